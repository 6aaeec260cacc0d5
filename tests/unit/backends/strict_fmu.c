/* A model with both the FMI 2 and the FMI 3 functions, which refuses calls that the standard
 * forbids. Its descriptions are in tests/e2e/test_fmu.py. The prototypes are written out here,
 * apart from the importer's, so that the two check each other.
 *
 * x' = gain * u. `sum` adds up the other parameters, the text's length and resources/offset.txt.
 * $HABIT names one way in which to behave as some real exporter's FMUs do. */
#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OK, WARNING, DISCARD, ERROR, FATAL };
enum { GAIN, U, X, SUM, COUNT, FLAG, GEAR, FAULT, INSTANCES, SMALL, TEXT, LEVEL, MATRIX };
enum { N_MATRIX = 6, N_VALUES = MATRIX + N_MATRIX };
enum { NO_FAULT, FAULT_ERROR, FAULT_FATAL, FAULT_CRASH, FAULT_END, FAULT_DISCARD };

struct callbacks {
    void (*log)(void *, const char *, int, const char *, const char *, ...);
};

struct model {
    enum { INSTANTIATED, INITIALIZING, STEPPING, TERMINATED, BROKEN } state;
    double values[N_VALUES], offset, time, stop;
    const struct callbacks *callbacks;
    void (*log)(void *, int, const char *, const char *);
};

static const double DEFAULT_GAIN = 1.5;
static int instances;

static bool has_habit(const char *name) {
    const char *habit = getenv("HABIT");
    return habit && strcmp(habit, name) == 0;
}

/* FMI 2 hands over a format, in which the importer is to name the variables. */
static void say(const struct model *model, int status, const char *text) {
    if (model->log)
        model->log(NULL, status, "logAll", text);
    else
        model->callbacks->log(NULL, "model", status, "logAll", "%s", text);
}

static struct model *create(const char *token, const char *offset_file) {
    if (instances > 0 && has_habit("dies at the second instance"))
        abort();
    char offset[32] = "";
    FILE *file = fopen(offset_file, "r");
    bool found = file && fgets(offset, sizeof offset, file);
    if (file)
        fclose(file);
    struct model *model = found && strcmp(token, "token") == 0 ? calloc(1, sizeof *model) : NULL;
    if (model) {
        model->offset = strtod(offset, NULL);
        model->values[GAIN] = DEFAULT_GAIN;
        model->values[U] = 1;
        model->values[INSTANCES] = ++instances;
        model->time = NAN;
    }
    return model;
}

static int move(struct model *model, unsigned from, unsigned to) {
    if (model->state != from)
        return ERROR;
    model->state = to;
    return OK;
}

static int set(struct model *model, uint32_t reference, double value) {
    bool input = reference == U || reference == LEVEL;
    if (input ? model->state != INITIALIZING && model->state != STEPPING
              : model->state > INITIALIZING)
        return ERROR;
    if (reference == GAIN && has_habit("overwrites the gain"))
        value = 0.75;
    if (reference != GAIN || !has_habit("ignores the gain"))
        model->values[reference] = value;
    return OK;
}

static int get(struct model *model, uint32_t reference, double *value) {
    if (reference == GAIN && has_habit("hides parameters")) {
        model->state = TERMINATED;
        return ERROR;
    }
    double *v = model->values;
    v[SUM] = model->offset + v[COUNT] + 10 * v[FLAG] + 100 * v[GEAR] + v[SMALL] + 1000 * v[TEXT];
    *value = v[reference];
    return model->state == INSTANTIATED ? ERROR : OK;
}

static void log_step(const struct model *model, int fault) {
    say(model, OK, "a step");
    if (fault == NO_FAULT)
        say(model, WARNING, "a harmless warning");
    if (fault == FAULT_DISCARD)
        say(model, DISCARD, model->log ? "body.x is\n  #2" : "#r2# is\n  ##2");
    if (fault == FAULT_ERROR) {
        say(model, WARNING, "trouble ahead");
        say(model, ERROR, "Error: The following error was detected at time: 0.5");
        say(model, ERROR, "singular at 100%");
        say(model, ERROR, "see the manual for possible causes");
    }
}

static int step(struct model *model, double time, double size) {
    if (model->state != STEPPING || !(fabs(time - model->time) < 1e-12) || size <= 0 ||
        time + size > model->stop || model->time + size > model->stop)
        return ERROR;
    int fault = time + size > 0.55 ? (int)model->values[FAULT] : NO_FAULT;
    if (fault == FAULT_CRASH)
        raise(SIGSEGV);
    log_step(model, fault);
    if (fault == FAULT_ERROR || fault == FAULT_FATAL)
        model->state = fault == FAULT_FATAL ? BROKEN : TERMINATED;
    model->time = fault == FAULT_END ? 0.55 : model->time + size;
    model->values[X] += (model->time - time) * model->values[GAIN] * model->values[U];
    return (int[]){OK, ERROR, FATAL, OK, DISCARD, DISCARD}[fault];
}

static void destroy(struct model *model) {
    if (model->state == BROKEN)
        abort();
    free(model);
}

void *fmi2Instantiate(const char *name, int kind, const char *guid, const char *uri,
                      const struct callbacks *callbacks, int visible, int logging) {
    char path[4096];
    size_t length = 0;
    if (!name[0] || kind != 1 || visible || !logging || strncmp(uri, "file:///", 8) != 0 ||
        strchr(uri, ' '))
        return NULL;
    for (uri += 7; *uri && length < 4000; uri += *uri == '%' ? 3 : 1)
        path[length++] = *uri == '%' ? (char)strtol((char[]){uri[1], uri[2], 0}, NULL, 16) : *uri;
    snprintf(path + length, sizeof path - length, "/offset.txt");
    struct model *model = create(guid, path);
    if (model)
        model->callbacks = callbacks;
    return model;
}

int fmi2SetupExperiment(struct model *model, int has_tolerance, double tolerance, double start,
                        int has_stop, double stop) {
    if (has_habit("loads defaults in the set-up"))
        model->values[GAIN] = DEFAULT_GAIN;
    model->time = start;
    model->stop = has_stop ? stop : INFINITY;
    return has_tolerance && !(tolerance > 0) ? ERROR : move(model, INSTANTIATED, INSTANTIATED);
}

int fmi2EnterInitializationMode(struct model *model) {
    if (has_habit("loads defaults in initialization"))
        model->values[GAIN] = DEFAULT_GAIN;
    return move(model, INSTANTIATED, INITIALIZING);
}

int fmi2DoStep(struct model *model, double time, double size, int never_rewound) {
    return never_rewound ? step(model, time, size) : ERROR;
}

int fmi2GetBooleanStatus(struct model *model, int kind, int *value) {
    *value = model->values[FAULT] == FAULT_END;
    return kind == 3 ? OK : DISCARD;
}

int fmi2GetRealStatus(struct model *model, int kind, double *value) {
    *value = model->time;
    return kind == 2 ? OK : DISCARD;
}

int fmi2SetString(struct model *model, const uint32_t *references, size_t count,
                  const char *const *texts) {
    return count == 1 ? set(model, *references, (double)strlen(*texts)) : ERROR;
}

void *fmi3InstantiateCoSimulation(const char *name, const char *token, const char *resources,
                                  bool visible, bool logging, bool events, bool early,
                                  const uint32_t *intermediate, size_t n_intermediate,
                                  void *context,
                                  void (*log)(void *, int, const char *, const char *),
                                  void (*update)(void)) {
    char path[4096];
    if (!name[0] || !resources || visible || !logging || events || early || intermediate ||
        n_intermediate || context || !log || update)
        return NULL;
    snprintf(path, sizeof path, "%soffset.txt", resources);
    struct model *model = create(token, path);
    if (model)
        model->log = log;
    return model;
}

int fmi3EnterInitializationMode(struct model *model, bool has_tolerance, double tolerance,
                                double start, bool has_stop, double stop) {
    int status = fmi2SetupExperiment(model, has_tolerance, tolerance, start, has_stop, stop);
    return status == OK ? fmi2EnterInitializationMode(model) : status;
}

int fmi3DoStep(struct model *model, double time, double size, bool never_rewound, bool *event,
               bool *terminate, bool *early, double *reached) {
    int status = fmi2DoStep(model, time, size, never_rewound);
    *event = *early = false;
    *terminate = status == DISCARD && model->values[FAULT] == FAULT_END;
    *reached = model->time;
    return *terminate ? OK : status;
}

int fmi3SetString(struct model *model, const uint32_t *references, size_t count,
                  const char *const *texts, size_t n_values) {
    return n_values == 1 ? fmi2SetString(model, references, count, texts) : ERROR;
}

#define LIFE_CYCLE(version)                                                                        \
    int fmi##version##ExitInitializationMode(struct model *model) {                                \
        return move(model, INITIALIZING, STEPPING);                                                \
    }                                                                                              \
    int fmi##version##Terminate(struct model *model) {                                             \
        return move(model, STEPPING, TERMINATED);                                                  \
    }                                                                                              \
    void fmi##version##FreeInstance(struct model *model) {                                         \
        destroy(model);                                                                            \
    }
LIFE_CYCLE(2)
LIFE_CYCLE(3)

static int check_counts(const uint32_t *references, size_t count, size_t n_values) {
    return count == 1 && n_values == (*references == MATRIX ? N_MATRIX : 1) ? OK : ERROR;
}

#define ACCESS3(name, type)                                                                        \
    int fmi3Set##name(struct model *model, const uint32_t *references, size_t count,               \
                      const type values[], size_t n_values) {                                      \
        int status = check_counts(references, count, n_values);                                    \
        for (size_t i = 0; i < n_values && status == OK; i++)                                      \
            status = set(model, *references + i, (double)values[i]);                               \
        return status;                                                                             \
    }                                                                                              \
    int fmi3Get##name(struct model *model, const uint32_t *references, size_t count,               \
                      type values[], size_t n_values) {                                            \
        int status = check_counts(references, count, n_values);                                    \
        for (size_t i = 0; i < n_values && status == OK; i++) {                                    \
            double value = 0;                                                                      \
            status = get(model, *references + i, &value);                                          \
            values[i] = (type)value;                                                               \
        }                                                                                          \
        return status;                                                                             \
    }
ACCESS3(Float64, double)
ACCESS3(Float32, float)
ACCESS3(Int32, int32_t)
ACCESS3(Int64, int64_t)
ACCESS3(Boolean, bool)

#define ACCESS2(name, type, like)                                                                  \
    int fmi2Set##name(struct model *model, const uint32_t *references, size_t count,               \
                      const type values[]) {                                                       \
        return fmi3Set##like(model, references, count, values, 1);                                 \
    }                                                                                              \
    int fmi2Get##name(struct model *model, const uint32_t *references, size_t count,               \
                      type values[]) {                                                             \
        return fmi3Get##like(model, references, count, values, 1);                                 \
    }
ACCESS2(Real, double, Float64)
ACCESS2(Integer, int, Int32)
ACCESS2(Boolean, int, Int32)
