#include "tool/analysis/explain.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "common/summary/findings.h"

#include <cblas.h>

enum { BLOCK_ROWS = 256, STRETCHES = 3 };
static const double support_radius = 0.05; /* of the box's diagonal */
/* The way between two optima: its middle part, and how far beside it a sample may lie. */
static const double way_start = 0.2, way_radius = 0.1;
/* Under noise a valley is this many standard deviations deep. */
static const double valley_deviations = 3;
/* Breadth is given if the unknown widths cannot move it by more than this factor. */
static const double breadth_doubt = 1.5;

/* A context's optima, each with the rows to which it is the nearest. */
struct territories {
    const struct landscape *landscape;
    size_t count;
    struct optimum *optima;
    double *points;        /* count x dim */
    size_t *indices;       /* of each among the archive's optima */
    size_t *rows, *starts; /* optimum i has rows[starts[i]] up to rows[starts[i + 1]] */
};

static const double *point_of(const struct territories *territories, size_t optimum) {
    return territories->points + optimum * territories->landscape->history->dim;
}

/* Each row's nearest optimum p, which has the least |p|^2 - 2 x'p. */
static size_t *find_owners(const struct territories *territories) {
    const struct history *history = territories->landscape->history;
    size_t dim = history->dim, count = territories->count, *owners = NEW(size_t, history->count);
    double *norms = NEW(double, count), *products = NEW(double, BLOCK_ROWS *count);
    for (size_t i = 0; i < count; i++)
        norms[i] = vector_dot(dim, point_of(territories, i), point_of(territories, i));
    for (size_t first = 0; first < history->count; first += BLOCK_ROWS) {
        size_t rows = history->count - first < BLOCK_ROWS ? history->count - first : BLOCK_ROWS;
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)rows, (int)count, (int)dim, -2,
                    history_point(history, first), (int)dim, territories->points, (int)dim, 0,
                    products, (int)count);
        for (size_t row = 0; row < rows; row++) {
            double least = INFINITY;
            for (size_t i = 0; i < count; i++)
                if (products[row * count + i] + norms[i] < least) {
                    least = products[row * count + i] + norms[i];
                    owners[first + row] = i;
                }
        }
    }
    free(products);
    free(norms);
    return owners;
}

static void territories_make(struct territories *territories, const struct landscape *landscape,
                             struct optima_span span) {
    size_t n_rows = landscape->history->count, dim = landscape->history->dim;
    *territories = (struct territories){.landscape = landscape,
                                        .optima = NEW(struct optimum, span.count),
                                        .points = NEW(double, span.count *dim),
                                        .indices = NEW(size_t, span.count),
                                        .rows = NEW(size_t, n_rows),
                                        .starts = NEW(size_t, span.count + 2)};
    for (size_t i = span.first; i < span.first + span.count; i++) {
        struct optimum optimum =
            landscape_optimum(landscape, &landscape->archive->findings.optima[i]);
        if (optimum.row == NO_ROW)
            continue;
        size_t at = territories->count++;
        territories->optima[at] = optimum;
        territories->indices[at] = i;
        vector_copy(dim, territories->points + at * dim,
                    history_point(landscape->history, optimum.row));
    }
    if (!territories->count)
        return;
    size_t *owners = find_owners(territories), *starts = territories->starts;
    for (size_t row = 0; row < n_rows; row++)
        starts[owners[row] + 2]++;
    for (size_t i = 2; i < territories->count + 2; i++)
        starts[i] += starts[i - 1];
    for (size_t row = 0; row < n_rows; row++)
        territories->rows[starts[owners[row] + 1]++] = row;
    free(owners);
}

static void territories_free(struct territories *territories) {
    free(territories->optima);
    free(territories->points);
    free(territories->indices);
    free(territories->rows);
    free(territories->starts);
}

/* Notes the best sample of one territory on each stretch of the way from `from` to `to`. */
static void survey_way(const struct territories *territories, size_t from, size_t to, bool reverse,
                       size_t *best) {
    const struct history *history = territories->landscape->history;
    const double *start = point_of(territories, from), *end = point_of(territories, to);
    double length2 = vector_distance2(history->dim, start, end);
    for (size_t i = territories->starts[from]; i < territories->starts[from + 1]; i++) {
        size_t row = territories->rows[i];
        double behind2 = vector_distance2(history->dim, history_point(history, row), start);
        double ahead2 = vector_distance2(history->dim, history_point(history, row), end);
        double along = (behind2 - ahead2 + length2) / (2 * length2);
        double place = ((reverse ? 1 - along : along) - way_start) / (1 - 2 * way_start);
        if (!(place >= 0 && place < 1) ||
            behind2 / length2 - along * along > way_radius * way_radius)
            continue;
        size_t *stretch = &best[(size_t)(place * STRETCHES)];
        if (*stretch == NO_ROW || history_better(history, row, *stretch))
            *stretch = row;
    }
}

static void find_divide(const struct territories *territories, size_t own, size_t other,
                        struct explanation *explanation) {
    const struct history *history = territories->landscape->history;
    const struct optimum *first = &territories->optima[own], *second = &territories->optima[other];
    size_t best[STRETCHES], worst = NO_ROW, seen = 0;
    for (size_t i = 0; i < STRETCHES; i++)
        best[i] = NO_ROW;
    survey_way(territories, own, other, false, best);
    survey_way(territories, other, own, true, best);
    for (size_t i = 0; i < STRETCHES; i++) {
        seen += best[i] != NO_ROW;
        if (best[i] != NO_ROW && (worst == NO_ROW || history_better(history, worst, best[i])))
            worst = best[i];
    }
    if (!seen)
        return;
    double depth = fmin(first->reward, second->reward) - history->rewards[worst];
    if (isnan(depth))
        explanation->divide = DIVIDE_FAILURES;
    else if (history->violations[worst] > 0)
        explanation->divide = DIVIDE_INFEASIBLE;
    else if (depth >
             fmax(first->tolerance, second->tolerance) + valley_deviations * optimum_noise(first))
        explanation->divide = DIVIDE_VALLEY;
    else if (seen == STRETCHES)
        explanation->divide = DIVIDE_NONE;
    explanation->valley_depth = explanation->divide == DIVIDE_VALLEY ? depth : NAN;
}

static void explain_neighbour(const struct territories *territories, size_t own,
                              struct explanation *explanation) {
    size_t dim = territories->landscape->history->dim;
    const double *point = point_of(territories, own);
    size_t nearest = points_nearest(territories->count, dim, territories->points, point, own,
                                    &explanation->distance);
    for (size_t axis = 0; axis < dim; axis++)
        explanation->parameters[axis].difference =
            point_of(territories, nearest)[axis] - point[axis];
    explanation->neighbour = territories->indices[nearest];
    find_divide(territories, own, nearest, explanation);
}

/* The value this far from `unit`, or the last step before it. */
static double move_along(const struct axis *axis, double unit, double offset) {
    double value = axis_from_unit(axis, unit + offset);
    if (axis->step > 0 && fabs(axis_to_unit(axis, value) - unit) > fabs(offset) + 1e-12)
        value = axis_level(axis, round((value - axis->min) / axis->step) - copysign(1, offset));
    return value;
}

static void explain_parameter(const struct axis *axis, double unit, const struct reach *reaches,
                              struct parameter_explanation *parameter) {
    for (int side = 0; side < 2; side++) {
        struct reach reach = reaches[side];
        parameter->limits[side] = reach.limit;
        if (reach.limit == REACH_BOUND)
            parameter->ends[side] = axis_from_unit(axis, side);
        else if (reach.limit == REACH_UNKNOWN)
            parameter->ends[side] = NAN;
        else
            parameter->ends[side] = move_along(axis, unit, side ? reach.distance : -reach.distance);
        if (reach.limit == REACH_BOUND && reach.distance == 0)
            parameter->bound = side ? 1 : -1;
    }
    bool ended = reaches[0].limit > REACH_SAMPLES && reaches[1].limit > REACH_SAMPLES;
    parameter->width =
        ended ? axis_to_unit(axis, parameter->ends[1]) - axis_to_unit(axis, parameter->ends[0])
              : NAN;
}

/* An unknown width is at least what its sides have shown, and at most the range. */
static double find_breadth(const struct landscape *landscape, const struct reach *reaches,
                           const struct parameter_explanation *parameters) {
    size_t dim = landscape->history->dim, count = 0;
    double *least = NEW(double, 2 * dim), *most = least + dim;
    for (size_t axis = 0; axis < dim; axis++) {
        double width = parameters[axis].width;
        double shown = reaches[2 * axis].distance + reaches[2 * axis + 1].distance;
        least[count] = isnan(width) ? shown : width;
        most[count] = isnan(width) ? 1 : width;
        count += landscape->ordered[axis];
    }
    double low = count ? values_quantile(count, least, 0.5) : NAN;
    double high = count ? values_quantile(count, most, 0.5) : NAN;
    free(least);
    return high <= breadth_doubt * low ? sqrt(low * high) : NAN;
}

static void explain_reach(const struct question *question, const struct scatter_request *scatter,
                          struct explanation *explanation) {
    const struct history *history = question->landscape->history;
    size_t dim = history->dim;
    struct reach *reaches = NEW(struct reach, 2 * dim);
    reach_find(question, reaches);
    explanation->robustness = robustness_find(question, reaches, scatter);
    for (size_t axis = 0; axis < dim; axis++)
        explain_parameter(&question->landscape->axes[axis],
                          history_point(history, question->optimum.row)[axis], reaches + 2 * axis,
                          &explanation->parameters[axis]);
    explanation->breadth = find_breadth(question->landscape, reaches, explanation->parameters);
    free(reaches);
}

static void explain_one(const struct territories *territories, size_t own,
                        struct trial_scorer *scorer, double drop,
                        const struct scatter_request *scatter, struct explanation *explanation) {
    const struct history *history = territories->landscape->history;
    struct question question = {.landscape = territories->landscape,
                                .scorer = scorer,
                                .optimum = territories->optima[own],
                                .drop = drop,
                                .n_rows = territories->starts[own + 1] - territories->starts[own],
                                .rows = territories->rows + territories->starts[own]};
    *explanation =
        (struct explanation){.drop = drop,
                             .neighbour = NO_SAMPLE,
                             .distance = NAN,
                             .valley_depth = NAN,
                             .parameters = NEW(struct parameter_explanation, history->dim)};
    for (size_t i = 0; i < question.n_rows; i++)
        explanation->support +=
            history->violations[question.rows[i]] == 0 &&
            history->rewards[question.rows[i]] >= question.optimum.reward - drop &&
            history_distance(history, question.rows[i], question.optimum.row) <=
                support_radius * sqrt((double)history->dim);
    for (size_t axis = 0; axis < history->dim; axis++)
        explanation->parameters[axis].difference = NAN;
    if (territories->count > 1)
        explain_neighbour(territories, own, explanation);
    question_begin(&question);
    explain_reach(&question, scatter, explanation);
    question_end(&question);
}

static double choose_drop(const struct territories *territories) {
    return leeway_default_drop(
        search_span(territories->landscape->search, territories->optima[0].reward));
}

struct explanation *explain_optima(const struct archive *archive, const struct config *config,
                                   const bool *wanted, double drop,
                                   const struct scatter_request *scatter) {
    struct explanation *explanations = NEW(struct explanation, archive->findings.n_optima);
    struct trial_scorer scorer = trial_scorer_make(config);
    for (size_t context = 0; context < archive->problem.space.n_contexts; context++) {
        struct optima_span span = optima_of_context(&archive->findings, context);
        if (!span.count || !memchr(wanted + span.first, true, span.count))
            continue;
        struct landscape landscape;
        struct territories territories;
        landscape_load(&landscape, archive, context, &config->search);
        territories_make(&territories, &landscape, span);
        for (size_t i = 0; i < territories.count; i++)
            if (wanted[territories.indices[i]])
                explain_one(&territories, i, &scorer, drop > 0 ? drop : choose_drop(&territories),
                            scatter, &explanations[territories.indices[i]]);
        territories_free(&territories);
        landscape_free(&landscape);
    }
    trial_scorer_free(&scorer);
    return explanations;
}

void explanations_free(struct explanation *explanations, size_t count) {
    for (size_t i = 0; explanations && i < count; i++)
        free(explanations[i].parameters);
    free(explanations);
}
