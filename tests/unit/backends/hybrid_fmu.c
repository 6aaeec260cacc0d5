/* A model for model exchange, with both the FMI 2 and the FMI 3 functions, which refuses calls that
 * the standard forbids. Its descriptions are in tests/e2e/test_fmu_exchange.py.
 *
 *   a ball       h' = v, v' = -10 from h = 5; it bounces with v = -e v            (state events)
 *   a clock      `ticks` rises each `period`, and `echo` one iteration later      (time events)
 *   a ramp       ramp' = 1; after a step that takes it past 0.25, it is banked    (step events)
 *   an integral  area' = u + level
 *   a lag        lag' = -rate (lag - cos t), which can be stiff
 *   decays       x' = -x from 1, for as many further states as the importer asks
 *
 * `left_zero` is the time at which the indicator z = t, zero at first, was seen to be positive. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { OK, WARNING, DISCARD, ERROR };
enum { E, PERIOD, RATE, FAULT, U, LEVEL, TICKS, ECHO, BANK, BANKINGS, LEFT_ZERO, FIRST_STATE };
enum { H, V, RAMP, AREA, LAG, N_STATES, MAX_STATES = 1000, N_INDICATORS = 2 };
enum {
    NO_FAULT,
    END_AT_TICK,
    END_AFTER_STEP,
    DISCARD_ONCE,
    DISCARDS,
    FAILS,
    NOT_FINITE,
    RESTLESS,
    CHATTERS
};
enum mode { INSTANTIATED = 1, INITIALIZING = 2, EVENT = 4, CONTINUOUS = 8, TERMINATED = 16 };

struct model {
    enum mode mode;
    double values[FIRST_STATE], x[MAX_STATES];
    double time, stop, earliest, last_step; /* time may not go back before `earliest` */
    bool settled, discarded, sliding_up;
};

struct event_info {
    int again, terminate, nominals_changed, states_changed, has_next;
    double next;
};

static void *create(void) {
    struct model *model = calloc(1, sizeof *model);
    if (!model)
        return NULL;
    *model = (struct model){INSTANTIATED, .values = {[E] = 0.5, [PERIOD] = 0.7, [RATE] = 1},
                            .x = {[H] = 5}};
    for (size_t i = LAG; i < MAX_STATES; i++)
        model->x[i] = 1;
    return model;
}

static int move(struct model *model, unsigned from, enum mode to) {
    if (!(model->mode & from))
        return ERROR;
    model->mode = to;
    return OK;
}

static bool has_fault(const struct model *model, int fault) {
    return model->values[FAULT] == fault && model->time > 0.5;
}

static double next_tick(const struct model *model) {
    return (model->values[TICKS] + 1) * model->values[PERIOD];
}

void *fmi2Instantiate(const char *name, int kind, const char *guid) {
    return name[0] && kind == 0 && strcmp(guid, "token") == 0 ? create() : NULL;
}

int fmi2SetupExperiment(struct model *model, int has_tolerance, double tolerance, double start,
                        int has_stop, double stop) {
    model->time = model->earliest = model->last_step = start;
    model->stop = stop;
    return has_tolerance && tolerance > 0 && has_stop ? OK : ERROR;
}

int fmi2EnterInitializationMode(struct model *model) {
    return move(model, INSTANTIATED, INITIALIZING);
}

int fmi2ExitInitializationMode(struct model *model) {
    return move(model, INITIALIZING, EVENT);
}

int fmi2EnterEventMode(struct model *model) {
    if (model->last_step != model->time)
        return ERROR;
    model->earliest = model->time;
    model->settled = false;
    return move(model, CONTINUOUS, EVENT);
}

int fmi2EnterContinuousTimeMode(struct model *model) {
    return model->settled ? move(model, EVENT, CONTINUOUS) : ERROR;
}

int fmi2Terminate(struct model *model) {
    return move(model, EVENT | CONTINUOUS, TERMINATED);
}

void fmi2FreeInstance(struct model *model) {
    free(model);
}

int fmi2NewDiscreteStates(struct model *model, struct event_info *info) {
    double *v = model->values, *x = model->x;
    v[ECHO] = v[TICKS];
    v[TICKS] += model->time == next_tick(model);
    if (x[H] <= 0 && x[V] < 0)
        x[V] *= -v[E];
    if (x[RAMP] > 0.25) {
        v[BANK] += x[RAMP];
        v[BANKINGS]++;
        x[RAMP] = 0;
    }
    if (v[LEFT_ZERO] == 0)
        v[LEFT_ZERO] = model->time;
    model->sliding_up = x[AREA] <= 0;
    model->settled = v[ECHO] == v[TICKS] && !has_fault(model, RESTLESS);
    *info = (struct event_info){.again = !model->settled,
                                .terminate = v[FAULT] == END_AT_TICK && v[TICKS] == 2,
                                .states_changed = true,
                                .has_next = true,
                                .next = next_tick(model)};
    return model->mode == EVENT ? OK : ERROR;
}

int fmi2CompletedIntegratorStep(struct model *model, int never_rewound, int *event, int *end) {
    model->earliest = fmax(model->earliest, model->last_step);
    model->last_step = model->time;
    *event = model->x[RAMP] > 0.25;
    *end = has_fault(model, END_AFTER_STEP);
    return never_rewound ? move(model, CONTINUOUS, CONTINUOUS) : ERROR;
}

int fmi2SetTime(struct model *model, double time) {
    model->time = time;
    bool allowed = time >= model->earliest && time <= model->stop && time <= next_tick(model);
    return allowed ? move(model, CONTINUOUS, CONTINUOUS) : ERROR;
}

int fmi2SetContinuousStates(struct model *model, const double *x, size_t count) {
    memcpy(model->x, x, count * sizeof *x);
    return move(model, CONTINUOUS, CONTINUOUS);
}

int fmi2GetContinuousStates(struct model *model, double *x, size_t count) {
    memcpy(x, model->x, count * sizeof *x);
    return count >= N_STATES ? OK : ERROR;
}

int fmi2GetNominalsOfContinuousStates(struct model *model, double *nominals, size_t count) {
    for (size_t i = 0; i < count; i++)
        nominals[i] = 1;
    return model->mode == INSTANTIATED ? ERROR : OK;
}

int fmi2GetDerivatives(struct model *model, double *rates, size_t count) {
    const double *v = model->values, *x = model->x;
    if (has_fault(model, DISCARDS) || (has_fault(model, DISCARD_ONCE) && !model->discarded)) {
        model->discarded = true;
        return DISCARD;
    }
    rates[H] = x[V];
    rates[V] = has_fault(model, NOT_FINITE) ? NAN : -10;
    rates[RAMP] = 1;
    rates[AREA] = v[FAULT] != CHATTERS ? v[U] + v[LEVEL] : model->sliding_up ? 1 : -1;
    rates[LAG] = -v[RATE] * (x[LAG] - cos(model->time));
    for (size_t i = N_STATES; i < count; i++)
        rates[i] = -x[i];
    return has_fault(model, FAILS) ? ERROR : OK;
}

int fmi2GetEventIndicators(struct model *model, double *indicators, size_t count) {
    indicators[0] = model->values[FAULT] == CHATTERS ? model->x[AREA] : model->x[H];
    indicators[1] = model->time;
    return count == N_INDICATORS ? OK : ERROR;
}

int fmi2SetReal(struct model *model, const uint32_t *references, size_t count,
                const double *values) {
    unsigned modes = *references == U       ? INITIALIZING | EVENT | CONTINUOUS
                     : *references == LEVEL ? INITIALIZING | EVENT
                                            : INSTANTIATED | INITIALIZING;
    model->values[*references] = *values;
    return count == 1 && (model->mode & modes) ? OK : ERROR;
}

int fmi2GetReal(struct model *model, const uint32_t *references, size_t count, double *values) {
    *values = *references < FIRST_STATE ? model->values[*references]
                                        : model->x[*references - FIRST_STATE];
    return count == 1 && model->mode != INSTANTIATED ? OK : ERROR;
}

void *fmi3InstantiateModelExchange(const char *name, const char *token, const char *resources,
                                   bool visible, bool logging, void *context, void (*log)(void)) {
    return !resources && !visible && logging && !context && log ? fmi2Instantiate(name, 0, token)
                                                                : NULL;
}

int fmi3EnterInitializationMode(struct model *model, bool has_tolerance, double tolerance,
                                double start, bool has_stop, double stop) {
    int status = fmi2SetupExperiment(model, has_tolerance, tolerance, start, has_stop, stop);
    return status == OK ? fmi2EnterInitializationMode(model) : status;
}

int fmi3GetNumberOfContinuousStates(struct model *model, size_t *count) {
    *count = N_STATES;
    return model ? OK : ERROR;
}

int fmi3GetNumberOfEventIndicators(struct model *model, size_t *count) {
    *count = N_INDICATORS;
    return model ? OK : ERROR;
}

int fmi3UpdateDiscreteStates(struct model *model, bool *again, bool *terminate,
                             bool *nominals_changed, bool *states_changed, bool *has_next,
                             double *next) {
    struct event_info info;
    int status = fmi2NewDiscreteStates(model, &info);
    *again = info.again;
    *terminate = info.terminate;
    *nominals_changed = info.nominals_changed;
    *states_changed = info.states_changed;
    *has_next = info.has_next;
    *next = info.next;
    return status;
}

int fmi3CompletedIntegratorStep(struct model *model, bool never_rewound, bool *event, bool *end) {
    int wants_event = 0, wants_end = 0;
    int status = fmi2CompletedIntegratorStep(model, never_rewound, &wants_event, &wants_end);
    *event = wants_event;
    *end = wants_end;
    return status;
}

int fmi3SetFloat64(struct model *model, const uint32_t *references, size_t count,
                   const double *values, size_t n_values) {
    return n_values == 1 ? fmi2SetReal(model, references, count, values) : ERROR;
}

int fmi3GetFloat64(struct model *model, const uint32_t *references, size_t count, double *values,
                   size_t n_values) {
    return n_values == 1 ? fmi2GetReal(model, references, count, values) : ERROR;
}

#define SAME_AS(old, new) extern __typeof__(fmi2##old) fmi3##new __attribute__((alias("fmi2" #old)))
#define SAME(name) SAME_AS(name, name)
SAME(ExitInitializationMode);
SAME(EnterEventMode);
SAME(EnterContinuousTimeMode);
SAME(Terminate);
SAME(FreeInstance);
SAME(SetTime);
SAME(SetContinuousStates);
SAME(GetContinuousStates);
SAME(GetNominalsOfContinuousStates);
SAME(GetEventIndicators);
SAME_AS(GetDerivatives, GetContinuousStateDerivatives);
