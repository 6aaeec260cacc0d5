#include "tool/analysis/robustness.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <fnmatch.h>
#include <string.h>

enum { DRAWS = 1000 };
static const double default_share = 0.01, high_quantile = 0.95;
/* Probes that are closer together than this ratio would make a parabola of their errors. */
static const double least_spacing = 1.25;
static const double extrapolation = 5; /* times the farthest probe */
/* A probe on the other side counts as this much farther off, in the logarithm. */
static const double other_side = 3;
/* Under noise, a probe whose loss is less than this many standard deviations shows no shape. */
static const double least_signal = 8;
static const double least_offset = 1e-9; /* less is rounding, as on a bound */

static bool read_band(const char *text, struct scatter_band *band) {
    size_t length = strlen(text);
    bool relative = length && text[length - 1] == '%';
    char *digits = memory_printf("%.*s", (int)(length - relative), text), *end;
    double amount = strtod(digits, &end);
    bool read = end != digits && !end[strspn(end, " ")] && amount >= 0 && isfinite(amount);
    free(digits);
    *band = relative ? (struct scatter_band){.share_of_value = amount / 100}
                     : (struct scatter_band){.amount = amount};
    return read;
}

static bool read_scatter(struct scatter_band *bands, const struct space *space, const char *text,
                         struct error *error) {
    const char *equals = strrchr(text, '=');
    struct scatter_band band;
    if (!read_band(equals ? equals + 1 : text, &band) || (!equals && band.amount > 0))
        return error_set(error, ERROR_USAGE,
                         "--scatter %s: give a share of each value as in 3%% or 'pressure*=3%%', "
                         "or an amount in a parameter's unit as in fill_time=0.002",
                         text);
    int length = equals ? (int)(equals - text) : 0;
    while (length && text[length - 1] == ' ')
        length--;
    char *pattern = equals ? memory_printf("%.*s", length, text) : memory_printf("*");
    bool matched = false;
    for (size_t axis = 0; axis < space->dim; axis++) {
        const char *name = space->parameters[landscape_column(space, axis)].name;
        if (landscape_is_ordered(space, axis) &&
            (strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0)) {
            bands[axis] = band;
            matched = true;
        }
    }
    free(pattern);
    return matched || error_set(error, ERROR_USAGE,
                                "--scatter %s matches no searched parameter with a range", text);
}

static bool is_empty(struct scatter_band band) {
    return band.amount + band.share_of_value + band.share_of_range == 0;
}

bool scatter_request_read(struct scatter_request *request, const struct space *space, size_t count,
                          char *const *texts, struct error *error) {
    request->bands = NEW(struct scatter_band, space->dim);
    request->words = count ? texts_join(&(struct texts){count, (char **)texts}, ", ")
                           : memory_printf("%g%% of each range", 100 * default_share);
    for (size_t axis = 0; axis < space->dim && !count; axis++)
        request->bands[axis].share_of_range = space->axes[axis].step == 0 ? default_share : 0;
    for (size_t i = 0; i < count; i++)
        if (!read_scatter(request->bands, space, texts[i], error))
            return false;
    for (size_t axis = 0; axis < space->dim; axis++)
        if (!is_empty(request->bands[axis]))
            return true;
    return !count ||
           error_set(error, ERROR_USAGE, "--scatter %s moves no parameter: give one a band above 0",
                     request->words);
}

void scatter_request_free(struct scatter_request *request) {
    free(request->bands);
    free(request->words);
}

/* How the responses change along one axis, at the probes that succeeded. */
struct profile {
    size_t count, width;
    double *offsets, *changes;
    double *weights;    /* of each probe's loss in the sum over the draws */
    double farthest[2]; /* by side */
    bool noisy;
};

static struct profile profile_make(const struct question *question, size_t axis) {
    size_t width = question->n_responses;
    struct profile profile = {.width = width, .noisy = question->noise > 0};
    for (size_t side = 2 * axis; side < 2 * axis + 2; side++) {
        const struct leeway_probe *probe;
        double last = 0;
        for (size_t left = leeway_chain(&question->leeway, side, &probe); left > 0;
             left--, probe++) {
            double loss = question_loss(question, probe->row);
            bool outermost = left == 1 || isnan(question_loss(question, probe[1].row));
            if (probe->distance < least_spacing * last || isnan(loss) ||
                (fabs(loss) < least_signal * question->noise && !outermost))
                continue;
            last = probe->distance;
            size_t at = profile.count++;
            profile.offsets = memory_resize(profile.offsets, profile.count, sizeof(double));
            profile.changes = memory_resize(profile.changes, profile.count * width, sizeof(double));
            profile.offsets[at] = side % 2 ? last : -last;
            question_respond(question, probe->row, profile.changes + at * width);
            vector_add(width, profile.changes + at * width, -1, question->responses);
        }
        profile.farthest[side % 2] = last;
    }
    profile.weights = NEW(double, profile.count);
    return profile;
}

static size_t nearest_probe(const struct profile *profile, double offset, size_t but) {
    size_t nearest = but;
    double least = INFINITY;
    for (size_t i = 0; i < profile->count; i++) {
        double ratio = profile->offsets[i] / offset;
        double gap = fabs(log(fabs(ratio))) + (ratio < 0 ? other_side : 0);
        if (i != but && gap < least) {
            least = gap;
            nearest = i;
        }
    }
    return nearest;
}

/* On the parabola through the optimum and the two nearest probes. Beside a cliff that swings
 * wildly, so the loss inside a probe is kept between nothing and that probe's. Two on one side
 * would magnify noise, so there the second lies on the other. */
static void profile_at(struct profile *profile, double offset, double *changes) {
    size_t near = nearest_probe(profile, offset, SIZE_MAX);
    size_t next = nearest_probe(profile, profile->noisy ? -offset : offset, near);
    double a = profile->offsets[near], b = profile->offsets[next];
    const double *at_a = profile->changes + near * profile->width;
    const double *at_b = profile->changes + next * profile->width;
    double share = near == next ? 0 : (offset - a) / (b - a);
    for (size_t i = 0; i < profile->width; i++)
        changes[i] = offset * ((1 - share) * at_a[i] / a + share * at_b[i] / b);
    profile->weights[near] += offset * (1 - share) / a;
    profile->weights[next] += offset * share / b;
    double loss = at_a[RESPONSE_LOSS];
    if (offset / a > 0 && offset / a < 1)
        changes[RESPONSE_LOSS] = clamp(changes[RESPONSE_LOSS], fmin(loss, 0), fmax(loss, 0));
}

/* The draws so far, to which one axis after another is added. */
struct draws {
    const struct question *question;
    size_t dim, width;
    double *points;  /* DRAWS x dim, in the axes' units */
    double *changes; /* DRAWS x width */
    bool *failed;
    size_t pinned;
    double weights, squared_weights; /* of the probes' losses in the mean loss */
    struct rng rng;
};

/* Values stay within their bounds, beyond which nothing is known. */
static double draw_value(const struct axis *axis, double value, struct scatter_band band,
                         double draw) {
    if (band.share_of_range > 0)
        return axis_from_unit(axis, axis_to_unit(axis, value) + draw * band.share_of_range);
    return clamp(value + draw * (band.amount + band.share_of_value * fabs(value)), axis->min,
                 axis->max);
}

/* Where a constraint leaves no room for probes on one side, those on the other stand in. */
static double profile_cover(const struct profile *profile, bool up, struct reach reach) {
    double other = reach.limit == REACH_CONSTRAINT ? profile->farthest[!up] : 0;
    return extrapolation * fmax(profile->farthest[up], other);
}

/* Returns the mean loss that the axis adds, or NaN if its probes do not go far enough. The loss of
 * a fit also gets the product of this axis's residuals with those of the axes before. */
static double add_axis(struct draws *draws, struct profile *profile, size_t index,
                       struct scatter_band band, const struct reach *reaches) {
    struct axis axis = draws->question->landscape->axes[index];
    size_t n_residuals = draws->question->shape.rooted ? 0 : draws->question->shape.n_terms;
    double *own = NEW(double, draws->width), sum = 0;
    bool pinned = false;
    axis.step = 0;
    for (size_t k = 0; k < DRAWS; k++) {
        double *value = &draws->points[k * draws->dim + index], unit = axis_to_unit(&axis, *value);
        *value = draw_value(&axis, *value, band, 2 * rng_uniform(&draws->rng) - 1);
        double offset = axis_to_unit(&axis, *value) - unit;
        struct reach reach = reaches[offset > 0];
        if (reach.limit == REACH_FAILURE && fabs(offset) > reach.distance) {
            draws->failed[k] = true;
            continue;
        }
        double covered = profile_cover(profile, offset > 0, reach);
        if (fabs(offset) > covered + REACH_ON_BOUND) {
            pinned = true;
            sum += reach.limit == REACH_CONSTRAINT ? 0 : NAN;
            offset = copysign(covered, offset);
        }
        if (!profile->count || fabs(offset) <= least_offset)
            continue;
        double *total = draws->changes + k * draws->width;
        profile_at(profile, offset, own);
        sum += own[RESPONSE_LOSS];
        own[RESPONSE_LOSS] +=
            2 * vector_dot(n_residuals, own + RESPONSE_RESIDUALS, total + RESPONSE_RESIDUALS);
        vector_add(draws->width, total, 1, own);
    }
    free(own);
    draws->pinned += pinned;
    for (size_t i = 0; i < profile->count; i++) {
        draws->weights += profile->weights[i] / DRAWS;
        draws->squared_weights += pow(profile->weights[i] / DRAWS, 2);
    }
    return sum / DRAWS;
}

static struct robustness sum_up(const struct draws *draws, size_t culprit) {
    const struct question *question = draws->question;
    size_t end = question->first_excess + question->shape.n_constraints;
    double losses[DRAWS], sum = 0, broken = 0, disallowed = 0;
    size_t count = 0;
    for (size_t k = 0; k < DRAWS; k++) {
        const double *changes = draws->changes + k * draws->width;
        bool breaks = draws->failed[k];
        for (size_t i = question->first_excess; i < end; i++)
            breaks |= question->responses[i] + changes[i] > 0;
        broken += breaks;
        disallowed += !question_allows(question, draws->points + k * draws->dim);
        if (!draws->failed[k])
            sum += losses[count++] = question->drop * changes[RESPONSE_LOSS];
    }
    /* Each probe has its own noise, and all share the error of the optimum's mean. */
    double error = hypot(optimum_noise(&question->optimum) * sqrt(draws->squared_weights),
                         question->optimum.standard_error * draws->weights);
    return (struct robustness){count ? sum / (double)count : NAN,
                               count ? values_quantile(count, losses, high_quantile) : NAN,
                               count ? error : NAN,
                               broken / DRAWS,
                               disallowed / DRAWS,
                               culprit,
                               draws->pinned,
                               SIZE_MAX};
}

struct robustness robustness_find(const struct question *question, const struct reach *reaches,
                                  const struct scatter_request *request) {
    size_t dim = question->leeway.dim, width = question->n_responses;
    struct draws draws = {question,
                          dim,
                          width,
                          NEW(double, DRAWS *dim),
                          NEW(double, DRAWS *width),
                          NEW(bool, DRAWS),
                          .rng = rng_make(0, 0)};
    for (size_t k = 0; k < DRAWS; k++)
        vector_copy(dim, draws.points + k * dim, question->point);
    double most = 0, loss = NAN;
    size_t culprit = SIZE_MAX;
    struct robustness robustness = ROBUSTNESS_UNKNOWN;
    for (size_t axis = 0; axis < dim; axis++) {
        struct scatter_band band = request->bands[axis];
        if (is_empty(band))
            continue;
        struct profile profile = profile_make(question, axis);
        loss = add_axis(&draws, &profile, axis, band, reaches + 2 * axis);
        free(profile.offsets);
        free(profile.changes);
        free(profile.weights);
        if (isnan(loss)) {
            robustness.unprobed = axis;
            break;
        }
        culprit = loss > most ? axis : culprit;
        most = fmax(most, loss);
    }
    if (!isnan(loss))
        robustness = sum_up(&draws, culprit);
    free(draws.points);
    free(draws.changes);
    free(draws.failed);
    return robustness;
}
