#include "worker/backends/fmu/equations.h"

#include <math.h>

/* Far more than any chain of events at one instant that comes to an end. */
enum { MAX_EVENT_ITERATIONS = 10000 };

/* FMI 2 has the number in its description only. In FMI 3 it may depend on the sizes of arrays. */
static bool count(struct instance *instance, enum fmi_call call, size_t *number,
                  struct error *error) {
    fmi3_count *ask = instance->library.calls[call];
    if (ask && !instance_check(instance, call, ask(instance->model, number), error))
        return false;
    return *number <= FMU_MAX_ARRAY ||
           error_set(error, ERROR_RUNTIME,
                     "the FMU has more than the limit of %d states or event indicators",
                     FMU_MAX_ARRAY);
}

bool equations_count(struct instance *instance, size_t *n_states, size_t *n_indicators,
                     struct error *error) {
    *n_states = instance->description->n_states;
    *n_indicators = instance->description->n_indicators;
    return count(instance, CALL_COUNT_STATES, n_states, error) &&
           count(instance, CALL_COUNT_INDICATORS, n_indicators, error);
}

static enum fmi_status judge(struct instance *instance, enum fmi_call call, enum fmi_status status,
                             struct error *error) {
    return instance_check(instance, call, status, error) ? FMI_OK : status;
}

enum fmi_status equations_set_time(struct instance *instance, double time, struct error *error) {
    fmi_set_time *set_time = instance->library.calls[CALL_SET_TIME];
    return judge(instance, CALL_SET_TIME, set_time(instance->model, time), error);
}

enum fmi_status equations_transfer(struct instance *instance, enum fmi_call call, size_t count,
                                   double *values, struct error *error) {
    if (count == 0)
        return FMI_OK;
    if (!fmu_library_require(&instance->library, call, error))
        return FMI_ERROR;
    fmi_vector *transfer = instance->library.calls[call];
    return judge(instance, call, transfer(instance->model, values, count), error);
}

bool equations_complete_step(struct instance *instance, bool *event, bool *ended,
                             struct error *error) {
    void *call = instance->library.calls[CALL_COMPLETE_STEP];
    enum fmi_status status = FMI_OK;
    *event = *ended = false;
    if (call && instance->library.version == 3) {
        status = ((fmi3_complete_step *)call)(instance->model, true, event, ended);
    } else if (call) {
        int wants_event = 0, wants_end = 0;
        status = ((fmi2_complete_step *)call)(instance->model, 1, &wants_event, &wants_end);
        *event = wants_event;
        *ended = wants_end;
    }
    return instance_check(instance, CALL_COMPLETE_STEP, status, error);
}

static enum fmi_status update(const struct instance *instance, struct fmi2_event_info *info) {
    void *call = instance->library.calls[CALL_UPDATE_DISCRETE_STATES];
    if (instance->library.version == 2)
        return ((fmi2_update *)call)(instance->model, info);
    bool again = false, ended = false, nominals = false, states = false, has_next = false;
    enum fmi_status status = ((fmi3_update *)call)(instance->model, &again, &ended, &nominals,
                                                   &states, &has_next, &info->next_event);
    *info = (struct fmi2_event_info){again, ended, nominals, states, has_next, info->next_event};
    return status;
}

bool equations_settle(struct instance *instance, double *next_event, bool *ended,
                      struct error *error) {
    for (int i = 0; i < MAX_EVENT_ITERATIONS; i++) {
        struct fmi2_event_info info = {0};
        if (!instance_check(instance, CALL_UPDATE_DISCRETE_STATES, update(instance, &info), error))
            return false;
        *next_event = info.has_next_event ? info.next_event : INFINITY;
        *ended = info.terminate;
        if (!info.needs_update || *ended)
            return true;
    }
    return error_set(error, ERROR_RUNTIME, "an event does not settle in %d iterations",
                     MAX_EVENT_ITERATIONS);
}
