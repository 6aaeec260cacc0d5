#include "master/search/follow/differences.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"

/* Lengths in the cube. Longer probes see through rounded outputs, and shorter ones past bends. */
static const double stencil_length = 1e-3, shortest_probe = 1e-6, longest_probe = 1e-3;
static const double probe_rise = 10; /* tolerances */
/* Opposite probes that rise by less than this share of what B expects show a flat direction. */
static const double least_rise = 0.01;
/* A probe is the opposite of another if it is off by less than this share. */
static const double least_mirror = 1e-6;
/* A probe adds nothing if less than this share of it points in a new direction. */
static const double least_novelty = 0.05;
/* B learns from a drift of at least this many probes, and not from a change of slope whose cosine
 * with it is below the second number (Nocedal and Wright 2006, equation 6.26). */
static const double least_drift = 3, least_cosine = 0.1;

/* Returns how far the probe had to be moved to be allowed. */
static double place_probe(const struct search_core *core, const double *from, double length,
                          const double *direction, double *probe) {
    double moved = 0;
    vector_copy(core->problem.dim, probe, from);
    vector_add(core->problem.dim, probe, length, direction);
    domain_repair(&core->problem, probe);
    for (size_t i = 0; i < core->problem.dim; i++)
        moved += pow(probe[i] - from[i] - length * direction[i], 2);
    return sqrt(moved);
}

/* Adds a probe along the direction, or against it if the bounds and screens bend that less. */
static void add_probe(const struct search_core *core, const double *from, double length,
                      const double *direction, struct batch *batch) {
    double *probe = batch_add(batch);
    double moved_back = place_probe(core, from, -length, direction, probe);
    if (moved_back + least_novelty * length < place_probe(core, from, length, direction, probe))
        place_probe(core, from, -length, direction, probe);
}

/* The batch has x + a_i, then x + a_i + a_j for j <= i. Each a runs along an axis, as far as the
 * screens let it, and has room to be doubled. */
void differences_plan_stencil(const struct quadratic *model, size_t centre, struct batch *batch) {
    const double *point = history_point(&model->core->history, centre);
    size_t dim = model->dim;
    double *moves = NEW(double, dim *dim);
    matrix_set_identity(dim, moves, 1);
    batch_begin(batch, STAGE_FOLLOW);
    for (size_t i = 0; i < dim; i++) {
        double *move = moves + i * dim;
        add_probe(model->core, point, 2 * stencil_length, move, batch);
        for (size_t j = 0; j < dim; j++)
            move[j] = (batch->points[i * dim + j] - point[j]) / 2;
        place_probe(model->core, point, 1, move, batch->points + i * dim);
    }
    for (size_t i = 0; i < dim; i++)
        for (size_t j = 0; j <= i; j++) {
            double *probe = batch_add(batch);
            place_probe(model->core, batch->points + i * dim, 1, moves + j * dim, probe);
        }
    free(moves);
}

/* The rows d_i with sum_i d_i a_i' = I on the span of the moves a. The caller frees them. */
static double *find_duals(const struct quadratic *model, size_t centre, const struct batch *batch) {
    size_t dim = model->dim;
    double *duals = NEW(double, (2 * dim + 2) * dim), *directions = duals + dim * dim;
    double *sizes = directions + dim * dim, *move = sizes + dim;
    for (size_t i = 0; i < dim; i++)
        matrix_add_outer(dim, directions, 1, quadratic_way(model, centre, batch->rows[i], move));
    matrix_eigen(dim, directions, sizes);
    for (size_t i = 0; i < dim; i++) {
        quadratic_way(model, centre, batch->rows[i], move);
        for (size_t k = 0; k < dim; k++)
            if (sizes[k] > pow(least_novelty * stencil_length, 2))
                vector_add(dim, duals + i * dim,
                           vector_dot(dim, directions + k * dim, move) / sizes[k],
                           directions + k * dim);
    }
    return duals;
}

/* a_i'B a_j = y(a_i + a_j) - y(a_i) - y(a_j) + y(0), for the weighted outputs. */
static void stencil_curvature(struct quadratic *model, size_t centre, const struct batch *batch,
                              const double *duals) {
    size_t dim = model->dim;
    double *bent = NEW(double, dim);
    vector_fill(dim * dim, model->curvature, 0);
    for (size_t i = 0; i < dim; i++) {
        vector_fill(dim, bent, 0);
        for (size_t j = 0; j < dim; j++) {
            size_t pair = i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
            vector_add(dim, bent,
                       quadratic_weighted_change(model, centre, batch->rows[dim + pair]) -
                           quadratic_weighted_change(model, centre, batch->rows[i]) -
                           quadratic_weighted_change(model, centre, batch->rows[j]),
                       duals + j * dim);
        }
        for (size_t k = 0; k < dim; k++)
            vector_add(dim, model->curvature + k * dim, duals[i * dim + k], bent);
    }
    free(bent);
}

/* J a = (4 y(a) - y(2 a) - 3 y(0)) / 2. B needs multipliers, which a step on a first B gives. */
bool differences_take_stencil(struct quadratic *model, size_t centre, const struct batch *batch) {
    const struct history *history = &model->core->history;
    size_t dim = model->dim;
    bool whole = batch->count == dim * (dim + 3) / 2;
    for (size_t i = 0; i < batch->count; i++)
        whole &= row_succeeded(history, batch->rows[i]);
    if (!whole)
        return false;
    double *duals = find_duals(model, centre, batch);
    vector_fill(model->size, model->jacobian, 0);
    for (size_t k = 0; k < model->n_outputs; k++)
        for (size_t i = 0; i < dim; i++)
            vector_add(dim, model->jacobian + k * dim,
                       2 * quadratic_output(model, batch->rows[i], k) -
                           quadratic_output(model, batch->rows[dim + i * (i + 3) / 2], k) / 2 -
                           1.5 * quadratic_output(model, centre, k),
                       duals + i * dim);
    stencil_curvature(model, centre, batch, duals);
    struct quadratic_step step = {.point = NEW(double, dim)};
    if (history->n_constraints && quadratic_step(model, centre, 1, &step))
        stencil_curvature(model, centre, batch, duals);
    free(step.point);
    free(duals);
    return true;
}

/* A parameter at a bound gets a direction of its own, as it can move only one way. */
static void find_directions(const struct quadratic *model, size_t centre, double *directions,
                            double *curvatures) {
    const double *point = history_point(&model->core->history, centre);
    size_t dim = model->dim;
    quadratic_hessian(model, centre, NULL, directions);
    for (size_t i = 0; i < dim; i++)
        for (size_t j = 0; j < dim && fmin(point[i], 1 - point[i]) < longest_probe; j++)
            if (j != i)
                directions[i * dim + j] = directions[j * dim + i] = 0;
    matrix_eigen(dim, directions, curvatures);
}

/* The batch has a probe for each direction, and then maybe their opposites. */
void differences_plan_probes(const struct quadratic *model, size_t centre, double tolerance,
                             bool both_ways, struct batch *batch) {
    const struct search_core *core = model->core;
    size_t dim = model->dim;
    const double *point = history_point(&core->history, centre);
    double *directions = NEW(double, (dim + 1) * dim), *curvatures = directions + dim * dim;
    find_directions(model, centre, directions, curvatures);
    batch_begin(batch, STAGE_FOLLOW);
    for (size_t i = 0; i < dim; i++)
        add_probe(core, point,
                  clamp(sqrt(2 * probe_rise * tolerance / fabs(curvatures[i])), shortest_probe,
                        longest_probe),
                  directions + i * dim, batch);
    for (size_t i = 0; i < dim && both_ways; i++) {
        double *probe = batch_add(batch), *way = directions + i * dim;
        for (size_t j = 0; j < dim; j++)
            way[j] = point[j] - batch->points[i * dim + j];
        if (place_probe(core, point, 1, way, probe) > least_mirror * vector_length(dim, way))
            vector_copy(dim, probe, point);
    }
    free(directions);
}

/* The row of the probe opposite to this one, or else the centre's. */
static size_t opposite_of(const struct quadratic *model, size_t centre, const struct batch *batch,
                          size_t index) {
    size_t row = batch->count > model->dim ? batch->rows[model->dim + index] : NO_ROW;
    const struct history *history = &model->core->history;
    return row_succeeded(history, row) && history_distance(history, row, centre) > 0 ? row : centre;
}

static double bend_along(const struct quadratic *model, const double *way) {
    double sum = 0;
    for (size_t i = 0; i < model->dim; i++)
        sum += way[i] * vector_dot(model->dim, model->curvature + i * model->dim, way);
    return sum;
}

/* The secant equation is B s = y = (J_new - J_old)'w. Where both curvatures are positive BFGS meets
 * it, with B += y y' / y's - B s s'B / s'Bs. Else the symmetric rank-one update does, with
 * B += v v' / v's for v = y - B s (Nocedal and Wright 2006, equations 6.19 and 6.24). */
static void learn_from_drift(struct quadratic *model, size_t centre, const double *old_jacobian) {
    size_t dim = model->dim;
    double *change = NEW(double, 2 * dim), *bent = change + dim;
    matrix_apply(dim, dim, model->curvature, model->drift, bent);
    for (size_t k = 0; k < model->n_outputs; k++) {
        double weight = quadratic_weight(model, centre, k);
        vector_add(dim, change, weight, model->jacobian + k * dim);
        vector_add(dim, change, -weight, old_jacobian + k * dim);
    }
    double seen = vector_dot(dim, change, model->drift),
           expected = vector_dot(dim, bent, model->drift);
    if (!quadratic_is_fit(model) && seen > 0 && expected > 0) {
        matrix_add_outer(dim, model->curvature, 1 / seen, change);
        matrix_add_outer(dim, model->curvature, -1 / expected, bent);
    } else {
        vector_add(dim, change, -1, bent);
        if (fabs(seen - expected) >
            least_cosine * vector_length(dim, change) * vector_length(dim, model->drift))
            matrix_add_outer(dim, model->curvature, 1 / (seen - expected), change);
    }
    free(change);
}

/* B += (second difference - s'Bs) s s' / (s's)^2, for each pair of opposite probes at s and -s. */
static void learn_eigenvalues(struct quadratic *model, size_t centre, const struct batch *batch) {
    const struct history *history = &model->core->history;
    size_t dim = model->dim;
    double *way = NEW(double, dim);
    for (size_t i = 0; i < dim; i++) {
        size_t row = batch->rows[i], opposite = opposite_of(model, centre, batch, i);
        if (opposite == centre || !row_succeeded(history, row))
            continue;
        quadratic_way(model, centre, row, way);
        double miss = quadratic_weighted_change(model, centre, row) +
                      quadratic_weighted_change(model, centre, opposite) - bend_along(model, way);
        matrix_add_outer(dim, model->curvature, miss / pow(vector_dot(dim, way, way), 2), way);
    }
    free(way);
}

/* Each probe changes J only along its part that is orthogonal to the earlier ones. */
bool differences_take_probes(struct quadratic *model, size_t centre, const struct batch *batch) {
    const struct history *history = &model->core->history;
    size_t dim = model->dim, rank = 0;
    double *old = memory_clone(model->jacobian, model->n_outputs * dim, sizeof(double));
    double *basis = NEW(double, (dim + 1) * dim), *way = basis + dim * dim, shortest = INFINITY;
    bool whole = batch->count >= dim;
    for (size_t i = 0; i < dim && i < batch->count; i++) {
        size_t row = batch->rows[i], opposite = opposite_of(model, centre, batch, i);
        whole &= row_succeeded(history, row);
        if (!row_succeeded(history, row))
            continue;
        double *novel = basis + rank * dim;
        quadratic_way(model, opposite, row, way);
        vector_copy(dim, novel, way);
        double length = vector_length(dim, way);
        if (!(vector_orthonormalize(dim, novel, rank, basis) > least_novelty * length) ||
            length < least_novelty * shortest_probe)
            continue;
        /* A one-sided difference includes half the bend. */
        bool bends = opposite == centre && !quadratic_is_fit(model);
        quadratic_learn_change(model, opposite, row, novel, bends ? bend_along(model, way) / 2 : 0);
        shortest = fmin(shortest, length);
        rank++;
    }
    if (whole && vector_length(dim, model->drift) > least_drift * sqrt((double)dim) * shortest)
        learn_from_drift(model, centre, old);
    if (batch->count > dim)
        learn_eigenvalues(model, centre, batch);
    vector_fill(dim, model->drift, 0);
    free(old);
    free(basis);
    return whole && (rank == dim || model->core->problem.n_screens);
}

bool differences_deny_minimum(const struct quadratic *model, size_t centre, double tolerance,
                              const struct batch *batch) {
    const struct history *history = &model->core->history;
    double *way = NEW(double, model->dim);
    bool denied = false;
    for (size_t i = 0;
         i < model->dim && excess_sum(history->n_constraints, model->multipliers) == 0; i++) {
        size_t row = batch->rows[i], opposite = opposite_of(model, centre, batch, i);
        if (opposite == centre || !row_succeeded(history, row))
            continue;
        double rise =
            2 * history->rewards[centre] - history->rewards[row] - history->rewards[opposite];
        double expected = bend_along(model, quadratic_way(model, centre, row, way));
        denied |= rise < (expected > tolerance ? least_rise * expected : -tolerance / probe_rise);
    }
    free(way);
    return denied;
}
