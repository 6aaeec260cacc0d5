/* Model exchange: the FMU gives its equations, and this solves them between events.
 * See FMI 3.0, section 3, for the kinds of event and the calls that each mode allows. */
#include "common/base/memory.h"
#include "worker/backends/fmu/equations.h"
#include "worker/backends/fmu/inputs.h"
#include "worker/backends/fmu/integrator.h"
#include "worker/backends/fmu/solver.h"

#include <math.h>

/* The solver's steps within one step_size. More mean that time has as good as stopped. */
enum { MAX_SOLVER_STEPS = 200000 };

struct run {
    const struct experiment *experiment;
    struct instance *instance;
    struct recording *recording;
    struct ode ode;
    struct integrator *integrator;
    double *states, *nominals; /* as the last event left them */

    double time;
    double stretch;    /* of the inputs */
    double next_event; /* the model's next time event */
    size_t next_step;  /* the first point on the grid of step_size that is not yet passed */
    size_t n_solver_steps, n_events; /* since the last such point, or row of inputs */
    bool ended;                      /* by the model */
};

/* Puts the model at a time and a state. */
static enum fmi_status present(const struct run *run, double time, double *states,
                               struct error *error) {
    enum fmi_status status = equations_set_time(run->instance, time, error);
    if (status != FMI_OK)
        return status;
    if (!inputs_set(run->experiment, run->instance, INPUTS_FED_CONTINUOUS, run->stretch, time,
                    error))
        return FMI_ERROR;
    return equations_transfer(run->instance, CALL_SET_STATES, run->ode.n_states, states, error);
}

static enum ode_status evaluate(const struct run *run, enum fmi_call call, size_t count,
                                double time, double *states, double *result, struct error *error) {
    enum fmi_status status = present(run, time, states, error);
    if (status == FMI_OK)
        status = equations_transfer(run->instance, call, count, result, error);
    return status == FMI_OK ? ODE_OK : status == FMI_DISCARD ? ODE_TRY_SHORTER_STEP : ODE_FAILED;
}

static enum ode_status find_derivatives(void *context, double time, double *states, double *result,
                                        struct error *error) {
    const struct run *run = context;
    return evaluate(run, CALL_GET_DERIVATIVES, run->ode.n_states, time, states, result, error);
}

static enum ode_status find_indicators(void *context, double time, double *states, double *result,
                                       struct error *error) {
    const struct run *run = context;
    return evaluate(run, CALL_GET_INDICATORS, run->ode.n_indicators, time, states, result, error);
}

static bool present_solution(const struct run *run, double time, struct error *error) {
    return present(run, time, integrator_states_at(run->integrator, time), error) == FMI_OK;
}

static bool is_over(const struct run *run) {
    return run->ended || run->time >= run->experiment->stop;
}

static bool record(const struct run *run, struct error *error) {
    return !run->recording->whole || recording_add(run->recording, run->instance, run->time, error);
}

/* Records the points of the grid that the last step has passed, but for one that has its row. */
static bool pass_grid(struct run *run, struct error *error) {
    struct recording *recording = run->recording;
    for (double time; (time = experiment_time(run->experiment, run->next_step)) < run->time;) {
        run->next_step++;
        run->n_solver_steps = run->n_events = 0;
        if (!recording->whole ||
            time - recording->times[recording->rows - 1] <= FMU_STEP_SLACK * run->experiment->step)
            continue;
        if (!present_solution(run, time, error) ||
            !recording_add(recording, run->instance, time, error))
            return false;
    }
    return true;
}

/* The model is in event mode, as it also is after initialization. */
static bool finish_event(struct run *run, struct error *error) {
    struct instance *instance = run->instance;
    size_t n = run->ode.n_states;
    if (!equations_settle(instance, &run->next_event, &run->ended, error))
        return false;
    if (is_over(run))
        return true;
    if (!(run->next_event > run->time)) /* some FMUs leave a past one standing */
        run->next_event = INFINITY;
    if (!instance_call(instance, CALL_ENTER_CONTINUOUS_MODE, error) ||
        equations_transfer(instance, CALL_GET_STATES, n, run->states, error) != FMI_OK ||
        (instance->library.calls[CALL_GET_NOMINALS] &&
         equations_transfer(instance, CALL_GET_NOMINALS, n, run->nominals, error) != FMI_OK))
        return false;
    integrator_restart(run->integrator, run->time, run->states, run->nominals);
    return record(run, error);
}

/* Signals get a row on either side of an event, which makes a jump of it. */
static bool handle_event(struct run *run, struct error *error) {
    run->n_events++;
    return record(run, error) && instance_call(run->instance, CALL_ENTER_EVENT_MODE, error) &&
           inputs_set(run->experiment, run->instance, INPUTS_FED, run->stretch, run->time, error) &&
           finish_event(run, error);
}

static bool check_progress(struct run *run, struct error *error) {
    if (++run->n_solver_steps <= MAX_SOLVER_STEPS)
        return true;
    bool chatters = run->n_events > MAX_SOLVER_STEPS / 10;
    return error_set(error, ERROR_RUNTIME,
                     "the model %s: CVODE took %d steps within one step_size; if that is right, "
                     "lower step_size",
                     chatters ? "chatters between events" : "makes no headway", MAX_SOLVER_STEPS);
}

/* One step of the solver. It stops at each row of the inputs, where their slopes change. */
static bool advance(struct run *run, struct error *error) {
    const struct experiment *experiment = run->experiment;
    double next_row = inputs_next_row(experiment, run->stretch);
    double limit = fmin(fmin(next_row, run->next_event), experiment->stop);
    bool state_event = false, step_event = false;
    if (!check_progress(run, error) ||
        !integrator_step(run->integrator, limit, &run->time, &state_event, error) ||
        !pass_grid(run, error) || !present_solution(run, run->time, error) ||
        !equations_complete_step(run->instance, &step_event, &run->ended, error))
        return false;
    if (run->ended)
        return true;

    bool at_row = run->time >= next_row;
    bool input_event = at_row && inputs_jump(experiment, run->stretch, run->time);
    if (at_row) {
        run->stretch = run->time;
        run->n_solver_steps = run->n_events = 0;
    }
    if (state_event || step_event || input_event || run->time >= run->next_event)
        return handle_event(run, error);
    return !at_row || is_over(run) || record(run, error);
}

bool model_exchange_run(const struct experiment *experiment, struct instance *instance,
                        struct recording *recording, double *time, struct error *error) {
    struct run run = {experiment, instance, recording, .time = experiment->start,
                      .stretch = inputs_stretch_at(experiment, experiment->start)};
    /* Within a step, an indicator that changes twice goes unseen; so step_size bounds it. */
    run.ode = (struct ode){.derivatives = find_derivatives,
                           .indicators = find_indicators,
                           .context = &run,
                           .tolerance = experiment->tolerance,
                           .max_step = experiment->step};
    if (equations_count(instance, &run.ode.n_states, &run.ode.n_indicators, error))
        run.integrator = integrator_create(&run.ode, error);
    bool ok = run.integrator != NULL;
    if (ok) {
        run.states = NEW(double, run.ode.n_states);
        run.nominals = NEW(double, run.ode.n_states);
        ok = finish_event(&run, error);
    }
    while (ok && !is_over(&run))
        ok = advance(&run, error);
    *time = run.time;
    integrator_free(run.integrator);
    free(run.states);
    free(run.nominals);
    return ok;
}
