/* Co-simulation: the FMU brings its own solver, and inputs hold their values over a step. */
#include "worker/backends/fmu/inputs.h"
#include "worker/backends/fmu/solver.h"

#include <math.h>

static double step_size(const struct experiment *experiment, size_t step) {
    return experiment->description.variable_step
               ? experiment_time(experiment, step + 1) - experiment_time(experiment, step)
               : experiment->step;
}

double co_simulation_stop_time(const struct experiment *experiment) {
    double sum = experiment->start; /* as an FMU with a clock of its own counts */
    double stop = experiment->stop;
    for (size_t step = 0; step < experiment->n_steps; step++) {
        double size = step_size(experiment, step);
        sum += size;
        stop = fmax(stop, fmax(sum, experiment_time(experiment, step) + size));
    }
    return stop;
}

/* In FMI 2 a model ends the simulation by discarding a step and saying so when asked. */
static bool has_ended(const struct instance *instance, double *reached) {
    fmi2_query *flag = instance->library.calls[CALL_QUERY_FLAG];
    fmi2_query *number = instance->library.calls[CALL_QUERY_NUMBER];
    int ended = 0;
    return flag && number && flag(instance->model, FMI2_TERMINATED, &ended) <= FMI_WARNING &&
           ended && number(instance->model, FMI2_LAST_SUCCESSFUL_TIME, reached) <= FMI_WARNING;
}

/* If the model ends the simulation, sets *ended_at to the time that it reached. */
static bool do_step(struct instance *instance, double time, double size, double *ended_at,
                    struct error *error) {
    void *call = instance->library.calls[CALL_DO_STEP];
    enum fmi_status status;
    bool ended = false;
    double reached = time + size;
    if (instance->library.version == 2) {
        status = ((fmi2_step *)call)(instance->model, time, size, 1);
        ended = status == FMI_DISCARD && has_ended(instance, &reached);
    } else {
        bool event = false;
        bool early = false;
        status = ((fmi3_step *)call)(instance->model, time, size, true, &event, &ended, &early,
                                     &reached);
    }
    if (ended)
        *ended_at = fmax(time, fmin(reached, time + size));
    return (ended && status == FMI_DISCARD) ||
           instance_check(instance, CALL_DO_STEP, status, error);
}

bool co_simulation_run(const struct experiment *experiment, struct instance *instance,
                       struct recording *recording, double *time, struct error *error) {
    double ended_at = NAN;
    *time = experiment->start;
    for (size_t step = 0; step < experiment->n_steps && isnan(ended_at); step++) {
        if ((recording->whole && !recording_add(recording, instance, *time, error)) ||
            !inputs_set(experiment, instance, INPUTS_FED, inputs_stretch_at(experiment, *time),
                        *time, error) ||
            !do_step(instance, *time, step_size(experiment, step), &ended_at, error))
            return false;
        *time = isnan(ended_at) ? experiment_time(experiment, step + 1) : ended_at;
    }
    return true;
}
