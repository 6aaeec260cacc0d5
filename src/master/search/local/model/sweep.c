#include "master/search/local/model/sweep.h"

#include "common/base/linalg.h"
#include "master/search/local/model/model_plan.h"

/* It steps if at most this share of the cost would be left, within this many radii. */
static const double left_share = 0.003, sweep_reach = 3;

/* Such steps favour the first parameters, so they would miss the fit that is nearest to a start. */
bool model_sweep_pays(const struct local_model *model, size_t start) {
    return model->n_residuals >= model->dim && model->core->problem.in_flight == 1 &&
           start != model->core->start_row;
}

static bool finds_step(struct model_state *state, const struct solver_aim *aim) {
    struct model_workspace *work = state->work;
    if (!local_model_fit(&work->model, &state->near, model_noise(state, aim)))
        return false;
    struct subproblem problem = model_subproblem(state, aim);
    problem.radius *= sweep_reach;
    model_step_find(&work->step, &problem, &state->near, &state->merit);
    return work->step.gain >
           (1 - left_share) * fabs(work->model.core->history.rewards[state->near.centre]);
}

void model_sweep(struct model_state *state, const struct solver_aim *aim, struct batch *batch) {
    const struct local_model *model = &state->work->model;
    state->now.swept_by_step = !state->now.swept_by_step && finds_step(state, aim);
    if (state->now.swept_by_step)
        vector_copy(model->dim, batch_add(batch), state->work->step.trial.point);
    else
        model_plan_first_probe(model->core,
                               history_point(&model->core->history, state->near.centre),
                               model->dim - state->now.unswept--, state->now.trust.radius, batch);
}
