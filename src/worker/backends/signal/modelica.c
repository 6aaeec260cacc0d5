#include "worker/backends/signal/modelica.h"

#include "common/base/memory.h"
#include "common/text/suggest.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum part { NAMES, PLACES, CONSTANTS, SAMPLES, PARTS };
static const char *const part_names[PARTS] = {"name", "dataInfo", "data_1", "data_2"};

struct modelica {
    bool transposed;
    matvar_t *parts[PARTS];
    size_t count;
    char **names; /* without blanks, since one tool writes a[1,2] and the other a[1, 2] */
};

static size_t extent(const matvar_t *matrix, bool transposed, int dimension) {
    return matrix->dims[dimension != transposed];
}

static double element(const matvar_t *matrix, bool transposed, size_t row, size_t column) {
    return transposed ? matrix_at(matrix, column, row) : matrix_at(matrix, row, column);
}

static char *without_blanks(char *text) {
    char *next = text;
    for (const char *at = text; *at; at++)
        if (*at != ' ')
            *next++ = *at;
    *next = '\0';
    return text;
}

static char *row_text(const matvar_t *matrix, bool transposed, size_t row) {
    size_t length = extent(matrix, transposed, 1);
    char *text = NEW(char, length + 1);
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(int)fmax(-128, fmin(255, element(matrix, transposed, row, i)));
    return without_blanks(text);
}

static bool row_is(const matvar_t *matrix, size_t row, const char *text) {
    char *found = row < matrix->dims[0] ? row_text(matrix, false, row) : NULL;
    bool same = found && strcmp(found, text) == 0;
    free(found);
    return same;
}

static bool load_parts(mat_t *file, struct modelica *results, struct error *error) {
    for (size_t part = 0; part < PARTS; part++) {
        if (!matrix_load(file, part_names[part], &results->parts[part], error))
            return false;
        bool optional = part == CONSTANTS; /* a model may have no parameter */
        if (!optional && (!matrix_is_plain(results->parts[part]) || !results->parts[part]->nbytes))
            return error_set(error, ERROR_USAGE,
                             "the Modelica result lacks its %s, as if the simulation stopped early",
                             part_names[part]);
    }
    size_t count = extent(results->parts[NAMES], results->transposed, 0);
    if (extent(results->parts[PLACES], results->transposed, 0) != count ||
        extent(results->parts[PLACES], results->transposed, 1) < 2)
        return error_set(error, ERROR_USAGE,
                         "the Modelica result's dataInfo does not fit its names");
    results->names = NEW(char *, count);
    for (; results->count < count; results->count++)
        results->names[results->count] =
            row_text(results->parts[NAMES], results->transposed, results->count);
    return true;
}

bool modelica_open(mat_t *file, struct modelica **results, struct error *error) {
    matvar_t *kind = NULL;
    *results = NULL;
    if (!matrix_load(file, "Aclass", &kind, error))
        return false;
    if (matrix_is_plain(kind) && row_is(kind, 0, "Atrajectory")) {
        *results = NEW(struct modelica, 1);
        (*results)->transposed = row_is(kind, 3, "binTrans");
    }
    Mat_VarFree(kind);
    return !*results || load_parts(file, *results, error);
}

void modelica_close(struct modelica *results) {
    if (!results)
        return;
    for (size_t part = 0; part < PARTS; part++)
        Mat_VarFree(results->parts[part]);
    for (size_t i = 0; i < results->count; i++)
        free(results->names[i]);
    free(results->names);
    free(results);
}

static bool find_variable(const struct modelica *results, const char *name, size_t *index,
                          struct error *error) {
    char *wanted = without_blanks(memory_printf("%s", name));
    for (*index = 0; *index < results->count && strcmp(results->names[*index], wanted) != 0;)
        ++*index;
    free(wanted);
    return *index < results->count ||
           error_set(error, ERROR_USAGE, "there is no variable \"%s\"; %s", name,
                     suggest(name, results->count, (const char *const *)results->names).text);
}

/* A variable's value at each sample, or the time if there is no name. NULL on error. */
static double *read_variable(const struct modelica *results, const char *name,
                             struct error *error) {
    bool transposed = results->transposed;
    size_t index = 0;
    if (name && !find_variable(results, name, &index, error))
        return NULL;
    /* Block 0 is the time. A negative column is an alias with the opposite sign. */
    double block = name ? element(results->parts[PLACES], transposed, index, 0) : 0;
    double column = block != 0 ? element(results->parts[PLACES], transposed, index, 1) : 1;
    const matvar_t *data = results->parts[block == 1 ? CONSTANTS : SAMPLES];
    if (!(block >= 0 && block <= 2) || !matrix_is_plain(data) || !data->nbytes ||
        !(fabs(column) >= 1 && fabs(column) <= (double)extent(data, transposed, 1))) {
        error_set(error, ERROR_USAGE, "the Modelica result holds no values of \"%s\"", name);
        return NULL;
    }
    size_t count = extent(results->parts[SAMPLES], transposed, 0);
    double *values = NEW(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = copysign(1, column) *
                    element(data, transposed, block == 1 ? 0 : i, (size_t)fabs(column) - 1);
    return values;
}

bool modelica_read(const struct modelica *results, const struct selection *selection,
                   struct trace *trace, struct error *error) {
    const char *time = selection->time_optional ? NULL : selection->time.heading;
    if (time && strcasecmp(time, "time") == 0)
        time = NULL;
    snprintf(trace->time_name, sizeof trace->time_name, "%s", time ? time : "time");
    trace->signal.count = extent(results->parts[SAMPLES], results->transposed, 0);
    trace->signal.value = read_variable(results, selection->signal.heading, error);
    trace->signal.time = trace->signal.value ? read_variable(results, time, error) : NULL;
    return trace->signal.time != NULL;
}
