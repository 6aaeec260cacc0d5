#include "master/search/local/model/lattice.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"

/* A dive takes at most this many solves over the dimension, and tries both sides of a parameter
 * that it rounds alone. More rounds better, and takes longer. */
enum { DIVE_WORK = 150, LEAST_DIVES = 3 };
/* A neighbour is tried if it could be better within this many standard deviations. */
static const double optimism = 2;
/* The other parameters may follow a step by this many times its whitened length. */
static const double following = 1.5;
/* If that cuts them short, they get this many times as much, a few times over. */
static const double widening = 3;
enum { WIDENINGS = 3 };
static const double leap_growth = 2;
enum { LEAPS = 5 };
/* Neighbours in one later round, unless more workers wait. */
enum { ROUND_SIZE = 3 };
/* The share of its gain that a step must keep, after paying for what rounding has broken. */
static const double kept_gain = 0.4;
/* Combinations of steps that a round rates, in up to eight dimensions: without continuous
 * parameters, and with. A random one moves about this many. */
enum { PURE_COMBINATIONS = 729, MIXED_COMBINATIONS = 81, MOVED_TOGETHER = 3 };

static const double *centre_of(const struct local_model *model) {
    return history_point(&model->core->history, model->near->centre);
}

/* The whitened length of one step of a parameter, where the others follow it in the metric. */
static double white_step(const struct local_model *model, size_t axis) {
    return axis_step_size(&model->core->problem.axes[axis], centre_of(model)[axis]) /
           vector_length(model->dim, model->unwhiten + axis * model->dim);
}

double lattice_spacing(const struct local_model *model) {
    double longest = 0;
    for (size_t i = 0; i < model->dim; i++)
        if (model->core->problem.axes[i].step > 0 && model->core->effects[i] != EFFECT_NONE)
            longest = fmax(longest, white_step(model, i));
    return longest;
}

static bool is_better(const struct local_model *model, const struct trial *trial,
                      const struct trial *other) {
    size_t limits = model->n_outputs - model->n_costs;
    if (trial->blocked != other->blocked)
        return other->blocked;
    return trial->blocked ? excess_sum(limits, trial_excesses(trial, model)) <
                                excess_sum(limits, trial_excesses(other, model))
                          : trial->prediction.cost < other->prediction.cost;
}

/* The unpinned parameter with the coarsest steps, or dim. */
static size_t coarsest(const struct local_model *model, const bool *pinned) {
    size_t chosen = model->dim;
    for (size_t i = 0; i < model->dim; i++)
        if (!pinned[i] && model->core->problem.axes[i].step > 0 &&
            (chosen == model->dim || white_step(model, i) > white_step(model, chosen)))
            chosen = i;
    return chosen;
}

static void dive(const struct subproblem *problem, bool *pinned, struct trial *trial,
                 struct trial *other) {
    const struct local_model *model = problem->model;
    const struct axis *axes = model->core->problem.axes;
    size_t dim = model->dim, loose = 0, dives = LEAST_DIVES + DIVE_WORK / dim;
    for (size_t i = 0; i < dim; i++)
        loose += !pinned[i] && axes[i].step > 0;
    subproblem_solve(problem, pinned, trial);
    size_t n_multipliers = multiplier_count(&model->core->history);
    double *relaxed_multipliers = memory_clone(trial->multipliers, n_multipliers, sizeof(double));
    bool on_edge = trial->on_edge;
    double relaxed_cost = trial->blocked ? 0 : trial->prediction.cost;
    for (; loose > 0; dives--) {
        size_t group = (loose + dives - 1) / dives, i = 0;
        double relaxed = 0;
        for (size_t k = 0; k < group; k++, loose--) {
            i = coarsest(model, pinned);
            pinned[i] = true;
            relaxed = trial->point[i];
            trial->point[i] = axis_neighbour(&axes[i], relaxed, 0);
        }
        double beyond = axis_neighbour(&axes[i], relaxed, relaxed > trial->point[i] ? 1 : -1);
        bool two_sided = group == 1 && beyond != trial->point[i] && relaxed != trial->point[i] &&
                         model->n_outputs > model->n_costs;
        if (two_sided) {
            vector_copy(dim, other->point, trial->point);
            other->point[i] = beyond;
            subproblem_solve(problem, pinned, other);
        }
        subproblem_solve(problem, pinned, trial);
        if (two_sided && is_better(model, other, trial))
            trial_copy(trial, other, model);
    }
    /* What the limits cost shows only while the parameters are free to press on them. */
    vector_copy(n_multipliers, trial->multipliers, relaxed_multipliers);
    trial->on_edge |= on_edge;
    /* A long step is worth taking though rounding leaves it just outside a limit. */
    double merit = trial->prediction.cost;
    for (size_t j = 0; j < model->n_outputs - model->n_costs; j++)
        merit += 2 * relaxed_multipliers[j] * fmax(trial_excesses(trial, model)[j], 0);
    trial->blocked &= !(relaxed_cost < 0 && merit < kept_gain * relaxed_cost);
    free(relaxed_multipliers);
}

/* Pins the parameters whose next step lies farther off than this. Returns whether any is loose. */
static bool pin_beyond(const struct local_model *model, double radius, bool *pinned,
                       struct trial *trial) {
    bool loose = false;
    vector_copy(model->dim, trial->point, centre_of(model));
    for (size_t i = 0; i < model->dim; i++) {
        bool stepped = model->core->problem.axes[i].step > 0;
        pinned[i] = stepped && white_step(model, i) / 2 > radius;
        loose |= stepped && !pinned[i];
    }
    return loose;
}

void lattice_solve(const struct subproblem *problem, struct trial *trial) {
    const struct local_model *model = problem->model;
    bool *pinned = NEW(bool, model->dim);
    bool loose = pin_beyond(model, problem->radius, pinned, trial);
    for (size_t i = 0; i < model->dim && problem->held_step > 0; i++)
        pinned[i] |= axis_step_size(&model->core->problem.axes[i], centre_of(model)[i]) >=
                     problem->held_step;
    if (!loose) {
        subproblem_solve(problem, pinned, trial);
        free(pinned);
        return;
    }
    struct trial other;
    trial_init(&other, model);
    dive(problem, pinned, trial, &other);
    /* Rounding can cost more than the move gains. */
    pin_beyond(model, 0, pinned, &other);
    subproblem_solve(problem, pinned, &other);
    if (is_better(model, &other, trial)) {
        vector_copy(multiplier_count(&model->core->history), other.multipliers, trial->multipliers);
        trial_copy(trial, &other, model);
    }
    trial_free(&other);
    free(pinned);
}

/* Keeps the batch's points in the order of their bounds, and at most `most` of them. */
static void add_ranked(struct batch *batch, double *bounds, size_t most, const double *point,
                       double bound) {
    size_t dim = batch->dim, place = batch->count;
    for (size_t k = 0; k < batch->count; k++)
        if (vector_distance2(dim, batch->points + k * dim, point) == 0)
            return;
    batch_add(batch);
    for (; place > 0 && bounds[place - 1] < bound; place--) {
        bounds[place] = bounds[place - 1];
        vector_copy(dim, batch->points + place * dim, batch->points + (place - 1) * dim);
    }
    bounds[place] = bound;
    vector_copy(dim, batch->points + place * dim, point);
    batch->count -= batch->count > most;
}

/* Moves the point to where it would be simulated. */
static size_t find_row(const struct search_core *core, double *unit) {
    double *point = NEW(double, core->problem.dim);
    domain_snap(&core->problem, unit, point);
    free(point);
    return history_find(&core->history, unit);
}

/* One round's candidates. */
struct neighbours {
    struct subproblem problem;
    struct batch *batch;
    size_t most, n_stepped, *stepped;
    bool *pinned;
    double *bounds;
    struct trial trial, other;
};

/* Plans the trial if it must be tried, could beat the centre, or is known to. */
static void consider(struct neighbours *round, bool must) {
    struct local_model *model = round->problem.model;
    const struct search_core *core = model->core;
    struct trial *trial = &round->trial;
    size_t centre = model->near->centre, row = find_row(core, trial->point);
    if (row != NO_ROW) {
        if (must || history_better(&core->history, row, centre))
            add_ranked(round->batch, round->bounds, round->most, trial->point, INFINITY);
        return;
    }
    if (trial->blocked && !must)
        return;
    double bound = optimism * local_model_doubt(model, trial->white) - trial->prediction.cost;
    bool promising =
        must || bound > round->problem.precision || core->history.violations[centre] > 0;
    if (promising && domain_repair(&core->problem, trial->point) &&
        (must || find_row(core, trial->point) == NO_ROW))
        add_ranked(round->batch, round->bounds, round->most, trial->point, bound);
}

/* Moves one parameter a step. At first the other steps stay, and later they follow. */
static void consider_single(struct neighbours *round, size_t i, int side, bool first) {
    const struct local_model *model = round->problem.model;
    double next = axis_neighbour(&model->core->problem.axes[i], centre_of(model)[i], side);
    if (next == centre_of(model)[i])
        return;
    round->problem.radius = following * (first ? white_step(model, i) : lattice_spacing(model));
    for (int tries = 0; tries == 0 || (tries < WIDENINGS && round->trial.on_edge); tries++) {
        round->problem.radius *= tries ? widening : 1;
        pin_beyond(model, first ? 0 : round->problem.radius, round->pinned, &round->trial);
        round->pinned[i] = true;
        round->trial.point[i] = next;
        dive(&round->problem, round->pinned, &round->trial, &round->other);
    }
    consider(round, first);
}

/* Moves several parameters a step each: in every combination, or in random ones of a few. */
static void consider_combinations(struct neighbours *round) {
    struct local_model *model = round->problem.model;
    size_t count = round->n_stepped;
    double all = pow(3, (double)count);
    double most = (count == model->dim ? PURE_COMBINATIONS : MIXED_COMBINATIONS) *
                  fmin(1, 8 / (double)model->dim);
    round->problem.radius = following * lattice_spacing(model) * sqrt((double)count);
    for (size_t index = 0; (double)index < fmin(all, most) && count > 1; index++) {
        pin_beyond(model, 0, round->pinned, &round->trial);
        for (size_t k = 0, digits = index; k < count; k++, digits /= 3) {
            size_t i = round->stepped[k];
            size_t digit = all <= most ? digits % 3
                           : rng_below(&model->core->rng, count) < MOVED_TOGETHER
                               ? 2 * rng_below(&model->core->rng, 2)
                               : 1;
            round->trial.point[i] =
                axis_neighbour(&model->core->problem.axes[i], centre_of(model)[i], (int)digit - 1);
        }
        subproblem_solve(&round->problem, round->pinned, &round->trial);
        consider(round, false);
    }
}

/* A valley that runs across the lattice may have its next good point many steps away. */
static void consider_leaps(struct neighbours *round) {
    round->problem.radius = lattice_spacing(round->problem.model);
    for (int k = 0; k < LEAPS; k++) {
        lattice_solve(&round->problem, &round->trial);
        consider(round, false);
        round->problem.radius *= leap_growth;
    }
}

void lattice_plan_neighbours(const struct subproblem *problem, bool first, bool thorough,
                             struct batch *batch) {
    const struct search_core *core = problem->model->core;
    size_t dim = core->problem.dim;
    struct neighbours round = {*problem, batch,
                               first ? 2 * dim
                                     : (size_t)fmax(ROUND_SIZE, (double)core->problem.in_flight),
                               .stepped = NEW(size_t, dim), .pinned = NEW(bool, dim)};
    round.bounds = NEW(double, round.most + 1);
    trial_init(&round.trial, problem->model);
    trial_init(&round.other, problem->model);
    for (size_t i = 0; i < dim; i++)
        if (core->problem.axes[i].step > 0 && core->effects[i] != EFFECT_NONE)
            round.stepped[round.n_stepped++] = i;
    for (size_t move = 0; move < 2 * round.n_stepped; move++)
        consider_single(&round, round.stepped[move / 2], move % 2 ? 1 : -1, first);
    if (!first)
        consider_leaps(&round);
    if (!first && thorough)
        consider_combinations(&round);
    trial_free(&round.trial);
    trial_free(&round.other);
    free(round.bounds);
    free(round.pinned);
    free(round.stepped);
}
