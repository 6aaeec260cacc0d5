/* A PI controller around the plant 1 / (lag s + 1)^3, as an FMI 2.0 co-simulation.
 * A modelling tool would export this; it has only the functions that a plain simulation calls. */
#include <math.h>
#include <stdlib.h>

enum { OK = 0, ERROR = 3 };

/* The value references of modelDescription.xml. The last four are the states. */
enum { KP, KI, LAG, SETPOINT, INTEGRAL, FIRST, SECOND, OUTPUT, N_VALUES };

static void find_rates(const double *x, double *rates) {
    double error = x[SETPOINT] - x[OUTPUT];
    rates[INTEGRAL] = error;
    rates[FIRST] = (x[KP] * error + x[KI] * x[INTEGRAL] - x[FIRST]) / x[LAG];
    rates[SECOND] = (x[FIRST] - x[SECOND]) / x[LAG];
    rates[OUTPUT] = (x[SECOND] - x[OUTPUT]) / x[LAG];
}

/* The classic Runge-Kutta method. */
static void advance(double *x, double step) {
    static const double ahead[] = {0, 0.5, 0.5, 1};
    static const double weights[] = {1, 2, 2, 1};
    double rates[N_VALUES] = {0};
    double sum[N_VALUES] = {0};
    for (int stage = 0; stage < 4; stage++) {
        double trial[N_VALUES];
        for (int i = 0; i < N_VALUES; i++)
            trial[i] = x[i] + ahead[stage] * step * rates[i];
        find_rates(trial, rates);
        for (int i = 0; i < N_VALUES; i++)
            sum[i] += weights[stage] * rates[i];
    }
    for (int i = 0; i < N_VALUES; i++)
        x[i] += step * sum[i] / 6;
}

void *fmi2Instantiate(const char *name, int kind, const char *guid, const char *resources,
                      const void *callbacks, int visible, int logging) {
    (void)name, (void)kind, (void)guid, (void)resources, (void)callbacks, (void)visible;
    (void)logging;
    double *x = calloc(N_VALUES, sizeof *x);
    if (x) {
        x[KP] = 0.3;
        x[KI] = 0.1;
        x[LAG] = x[SETPOINT] = 1;
    }
    return x;
}

void fmi2FreeInstance(void *model) {
    free(model);
}

int fmi2SetupExperiment(void *model, int has_tolerance, double tolerance, double start,
                        int has_stop, double stop) {
    (void)has_tolerance, (void)tolerance, (void)start, (void)has_stop, (void)stop;
    return model ? OK : ERROR;
}

int fmi2EnterInitializationMode(void *model) {
    return model ? OK : ERROR;
}

int fmi2ExitInitializationMode(void *model) {
    return ((double *)model)[LAG] > 0 ? OK : ERROR;
}

int fmi2Terminate(void *model) {
    return model ? OK : ERROR;
}

int fmi2SetReal(void *model, const unsigned *references, size_t count, const double *values) {
    for (size_t i = 0; i < count; i++) {
        if (references[i] > SETPOINT)
            return ERROR;
        ((double *)model)[references[i]] = values[i];
    }
    return OK;
}

int fmi2GetReal(void *model, const unsigned *references, size_t count, double *values) {
    for (size_t i = 0; i < count; i++) {
        if (references[i] >= N_VALUES)
            return ERROR;
        values[i] = ((double *)model)[references[i]];
    }
    return OK;
}

int fmi2DoStep(void *model, double time, double step, int never_rewound) {
    (void)time, (void)never_rewound;
    double *x = model;
    long count = lround(ceil(step / (0.1 * x[LAG])));
    for (long i = 0; i < count; i++)
        advance(x, step / (double)count);
    return OK;
}
