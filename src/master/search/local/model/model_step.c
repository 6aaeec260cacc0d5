#include "master/search/local/model/model_step.h"

#include "common/base/linalg.h"
#include "master/search/core/domain.h"
#include "master/search/local/model/lattice.h"

/* Breaking a constraint that the model thought slack costs this share of the cost's slope. */
static const double slack_weight = 0.5;
/* A constraint without a slope counts as this many radii away. */
static const double farthest_limit = 1e3;

static const double retry_share = 0.25, shortening = 0.6;
enum { MOST_TRIES = 4 };

double merit_of(const struct merit *merit, double cost, const double *excesses, bool simulated) {
    double total = 0;
    for (size_t j = 0; j < merit->count; j++) {
        const struct penalty *penalty = &merit->penalties[j];
        double excess = fmax((simulated && penalty->compressed ? asinh(excesses[j]) : excesses[j]) +
                                 penalty->margin,
                             0);
        if (excess > 0)
            total +=
                merit->restoring ? pow(excess / penalty->steepness, 2) : penalty->weight * excess;
    }
    return merit->restoring ? sqrt(total) : cost + total;
}

/* Powell's rule: a weight stays above its multiplier and falls slowly. */
static void update_merit(struct merit *merit, struct neighbourhood *near,
                         const struct subproblem *problem, const struct trial *centre,
                         const struct trial *trial) {
    const struct local_model *model = problem->model;
    double slope = vector_length(model->dim, model->gradient);
    merit->restoring = trial->blocked && model->core->history.violations[near->centre] > 0;
    for (size_t j = 0; j < merit->count; j++) {
        struct penalty *penalty = &merit->penalties[j];
        double multiplier = trial->multipliers[j];
        /* Distances to the limits must be those that the step has tried to shorten. */
        bool held = merit->restoring && problem->held_step > 0 && trial->free_slopes[j] > 0;
        penalty->steepness =
            fmax(held ? trial->free_slopes[j]
                      : vector_length(model->dim, trial_normal(centre, model, j)),
                 fabs(trial_excesses(centre, model)[j]) / (farthest_limit * problem->radius)) +
            1e-100;
        penalty->weight = fmax(fmax(2 * multiplier, penalty->weight / 2 + multiplier),
                               slack_weight * slope / penalty->steepness);
        /* Without noise, a centre that meets a constraint gains nothing by going further inside. */
        bool counts =
            trial_excesses(centre, model)[j] > 0 || noise_of_constraint(problem->noise, j) > 0;
        penalty->compressed = model->compressed[j];
        penalty->margin = counts ? trial->margins[j] : 0;
        /* The radius, when it binds, inflates the multipliers: leave that part out. */
        near->multipliers[j] =
            trial->on_edge ? fmin(multiplier, slope / penalty->steepness) : multiplier;
    }
}

static double gain_of(const struct merit *merit, const struct local_model *model,
                      const struct trial *centre, const struct trial *trial) {
    return merit_of(merit, 0, trial_excesses(centre, model), false) -
           merit_of(merit, trial->prediction.cost, trial_excesses(trial, model), false);
}

/* Rounds that do not settle can end above the centre. They do settle in a smaller ball. */
static void solve(const struct subproblem *problem, struct trial *trial) {
    const struct search_core *core = problem->model->core;
    bool feasible = core->history.violations[problem->model->near->centre] == 0;
    struct subproblem smaller = *problem;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        lattice_solve(&smaller, trial);
        trial->on_edge |= tries > 0;
        if (core->problem.n_screens) {
            trial->blocked |= !domain_repair(&core->problem, trial->point);
            subproblem_evaluate(problem, trial);
        }
        double length = vector_length(core->problem.dim, trial->white);
        if (!feasible || length == 0 || problem->noise->constraints ||
            (trial->prediction.cost <= 2 * problem->precision && !trial->blocked))
            return;
        smaller.radius = retry_share * fmin(length, smaller.radius);
    }
}

/* Most of a fit's gain often lies in a small part of its step. The rest is along directions that
 * the residuals hardly feel, where the model is worst. */
static void shorten(const struct subproblem *problem, struct trial *trial) {
    struct subproblem smaller = *problem;
    struct trial shorter;
    double enough = (1 - problem->sacrifice) * trial->prediction.cost;
    trial_init(&shorter, problem->model);
    for (int tries = 0; tries < MOST_TRIES && enough < 0 && !trial->blocked; tries++) {
        smaller.radius = shortening * vector_length(problem->model->dim, trial->white);
        solve(&smaller, &shorter);
        if (shorter.blocked || shorter.prediction.cost > enough)
            break;
        trial_copy(trial, &shorter, problem->model);
    }
    trial_free(&shorter);
}

void model_step_find(struct model_step *step, const struct subproblem *problem,
                     struct neighbourhood *near, struct merit *merit) {
    struct local_model *model = problem->model;
    const struct search_core *core = model->core;
    struct trial *trial = &step->trial, centre;
    solve(problem, trial);
    if (problem->sacrifice > 0)
        shorten(problem, trial);
    step->length = near->fitted.unit * vector_length(model->dim, trial->white);
    step->gain = -trial->prediction.cost;
    if (model->groups)
        vector_copy(model->n_costs, near->multipliers + merit->count + 1,
                    trial->multipliers + merit->count + 1);
    if (!merit->count)
        return;
    trial_init(&centre, model);
    vector_copy(model->dim, centre.point, history_point(&core->history, near->centre));
    subproblem_evaluate(problem, &centre);
    update_merit(merit, near, problem, &centre, trial);
    step->gain = gain_of(merit, model, &centre, trial);
    /* A step that reaches the feasible region must count as a gain, whatever it costs. */
    double relief = step->gain + trial->prediction.cost;
    if (!merit->restoring && core->history.violations[near->centre] > 0 && relief > 0 &&
        step->gain < relief / 4) {
        for (size_t j = 0; j < merit->count; j++)
            merit->penalties[j].weight *= 2 * trial->prediction.cost / relief;
        step->gain = gain_of(merit, model, &centre, trial);
    }
    trial_free(&centre);
}
