/* Searches each parameter's whole range by itself, for costs that are a sum of one term for each.
 * A batch has the centre, which combines the sections' best knots, and one more knot of each. */
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/local/scan/section.h"
#include "master/search/local/solver.h"

/* Gains below this share of the span are left to the model that follows. Less tells closer ripples
 * apart, and polishes more of them. */
static const double least_gain_share = 1e-9;
/* That model starts where the cost has risen by this many such gains, or at the second width. */
static const double handed_rise = 1000, widest = 0.01;
/* The terms have proved not to add up once the centre has this many times lost half of the gain
 * that the sections promised. */
enum { MOST_SURPRISES = 3 };

struct scan_state {
    struct search_core *core;
    struct section *sections;
    double *centre, *widths; /* the second are those of the dips at the centre */
    struct {
        double cost, promised; /* at the last centre; the gain of the next */
        uint64_t rounds, surprises, moved;
    } now;
};

static void *create(struct search_core *core, void *workspace, const struct solver_start *start) {
    (void)workspace;
    size_t dim = core->problem.dim;
    struct scan_state *state = NEW(struct scan_state, 1);
    *state = (struct scan_state){core, NEW(struct section, dim), NEW(double, 2 * dim),
                                 .now = {.cost = -core->history.rewards[start->row]}};
    state->widths = state->centre + dim;
    vector_copy(dim, state->centre, history_point(&core->history, start->row));
    vector_fill(dim, state->widths, widest);
    for (size_t i = 0; i < dim; i++)
        section_add(&state->sections[i], (struct knot){state->centre[i], 0});
    return state;
}

static void destroy(void *opaque) {
    struct scan_state *state = opaque;
    for (size_t i = 0; i < state->core->problem.dim; i++)
        free(state->sections[i].knots);
    free(state->sections);
    free(state->centre);
    free(state);
}

static double cost_at(const struct history *history, size_t row) {
    return row_succeeded(history, row) ? -history->rewards[row] : INFINITY;
}

/* False if the centre has failed, so that there is nothing to compare with. */
static bool take_knots(struct scan_state *state, const struct batch *batch, double least_gain) {
    const struct history *history = &state->core->history;
    double cost = cost_at(history, batch->rows[0]);
    state->now.surprises += cost - state->now.cost > least_gain - state->now.promised / 2;
    state->now.cost = cost;
    state->now.rounds++;
    state->now.promised = 0;
    for (size_t k = 1, i = 0; k < batch->count && isfinite(cost); k++) {
        const double *point = batch->points + k * batch->dim;
        while (i + 1 < batch->dim && point[i] == state->centre[i])
            i++;
        double rise = cost_at(history, batch->rows[k]) - cost;
        section_add(&state->sections[i],
                    (struct knot){point[i], section_best(&state->sections[i])->cost + rise});
        state->now.promised += fmax(-rise, 0);
    }
    state->now.moved |= state->now.promised > least_gain;
    return isfinite(cost);
}

static bool is_one_basin(const struct scan_state *state, double least_gain) {
    size_t dim = state->core->problem.dim;
    for (size_t i = 0; i < dim; i++)
        if (!section_has_one_dip(&state->sections[i], least_gain))
            return false;
    return state->now.rounds >= LEAST_KNOTS;
}

/* False if every section is done. */
static bool plan_knots(struct scan_state *state, double least_gain, struct batch *batch) {
    for (size_t i = 0; i < batch->dim; i++) {
        state->centre[i] = section_best(&state->sections[i])->place;
        state->widths[i] =
            fmin(section_width(&state->sections[i], handed_rise * least_gain), widest);
    }
    batch_begin(batch, STAGE_HOP);
    vector_copy(batch->dim, batch_add(batch), state->centre);
    for (size_t i = 0; i < batch->dim; i++) {
        double place = section_next(&state->sections[i], &state->core->problem.axes[i], least_gain);
        if (isnan(place))
            continue;
        double *point = batch_add(batch);
        vector_copy(batch->dim, point, state->centre);
        point[i] = place;
    }
    return batch->count > 1 || state->now.promised > 0;
}

static enum verdict advance(void *opaque, const struct solver_aim *aim, struct batch *batch,
                            struct solver_status *status) {
    (void)aim;
    struct scan_state *state = opaque;
    double least_gain = least_gain_share * core_reward_scale(state->core).span;
    bool goes_on = (!batch->count || take_knots(state, batch, least_gain)) &&
                   state->now.surprises < MOST_SURPRISES && !is_one_basin(state, least_gain) &&
                   plan_knots(state, least_gain, batch);
    status->estimate.spread = vector_length(batch->dim, state->widths) / sqrt((double)batch->dim);
    return goes_on ? VERDICT_GO_ON : state->now.moved ? VERDICT_ARRIVED : VERDICT_STALLED;
}

static const double *centre(const void *state) {
    return ((const struct scan_state *)state)->centre;
}

static void covariance(const void *opaque, double *matrix) {
    const struct scan_state *state = opaque;
    size_t dim = state->core->problem.dim;
    matrix_set_identity(dim, matrix, 1);
    for (size_t i = 0; i < dim; i++)
        matrix[i * dim + i] = pow(state->widths[i], 2);
}

static double length2(const void *opaque, const double *offset) {
    const struct scan_state *state = opaque;
    double sum = 0;
    for (size_t i = 0; i < state->core->problem.dim; i++)
        sum += pow(offset[i] / state->widths[i], 2);
    return sum;
}

static void transfer(void *opaque, struct codec *codec) {
    struct scan_state *state = opaque;
    size_t dim = state->core->problem.dim;
    for (struct section *section = state->sections; section < state->sections + dim; section++) {
        CODEC_ARRAY(codec, section->knots, section->count, section->capacity);
        codec_require(codec, section->count > 0);
    }
    codec_doubles(codec, state->centre, 2 * dim);
    CODEC_VALUE(codec, state->now);
}

const struct solver scan_solver = {.create = create,
                                   .destroy = destroy,
                                   .advance = advance,
                                   .centre = centre,
                                   .covariance = covariance,
                                   .length2 = length2,
                                   .transfer = transfer};
