#include "worker/backends/signal/recording.h"

#include "common/base/memory.h"
#include "worker/backends/signal/columns.h"
#include "worker/backends/signal/matlab.h"
#include "worker/backends/signal/modelica.h"

#include <math.h>
#include <stdio.h>

struct recording {
    const char *path;
    struct columns *columns;
    mat_t *file;
    struct modelica *modelica;
};

struct recording *recording_open(const char *path, const char *bytes, size_t size,
                                 struct error *error) {
    if (matrix_file_is_likely(bytes, size) && matrix_file_is_cut_short(bytes, size)) {
        error_set(error, ERROR_USAGE, "%s: the MAT-file is cut short", path);
        return NULL;
    }
    struct recording *recording = NEW(struct recording, 1);
    recording->path = path;
    recording->file = matrix_open_file(path, bytes, size);
    if (!recording->file) {
        recording->columns = columns_open(path, bytes, size);
    } else if (!modelica_open(recording->file, &recording->modelica, error)) {
        error_prefix(error, "%s", path);
        recording_close(recording);
        return NULL;
    }
    return recording;
}

void recording_close(struct recording *recording) {
    if (!recording)
        return;
    columns_close(recording->columns);
    modelica_close(recording->modelica);
    if (recording->file)
        Mat_Close(recording->file);
    free(recording);
}

enum recording_kind recording_kind(const struct recording *recording) {
    return recording->modelica ? RECORDING_MODELICA
           : recording->file   ? RECORDING_MATLAB
                               : RECORDING_TEXT;
}

/* Makes a MAT-file's vectors what the use calls for. */
static bool suit_use(struct trace *trace, enum trace_use use, struct error *error) {
    struct signal *signal = &trace->signal;
    if (!signal->time)
        signal->time = NEW(double, signal->count);
    size_t kept = 0;
    for (size_t i = 0; i < signal->count; i++) {
        double time = use == TRACE_IN_ORDER ? (double)i : signal->time[i];
        if (use == TRACE_MEASURED && isnan(signal->value[i]))
            continue;
        if (!isfinite(time) || (use == TRACE_OVER_TIME && kept && time < signal->time[kept - 1]))
            return error_set(
                error, ERROR_USAGE,
                "%s is taken for the time, which must not fall, but its value %zu is %g",
                trace->time_name, i + 1, time);
        signal->time[kept] = time;
        signal->value[kept++] = signal->value[i];
    }
    signal->count = kept;
    return kept > 0 || error_set(error, ERROR_USAGE, "%s holds no number", trace->name);
}

static bool read_variable(const struct recording *recording, const struct selection *selection,
                          struct trace *trace, struct error *error) {
    if (!selection->signal.heading || selection->time.number)
        return error_set(error, ERROR_USAGE,
                         "in a MAT-file, name a variable, as in \"speed\" or \"y(:,2)\"");
    snprintf(trace->name, sizeof trace->name, "%s", selection->signal.heading);
    return (recording->modelica ? modelica_read(recording->modelica, selection, trace, error)
                                : matlab_read(recording->file, selection, trace, error)) &&
           suit_use(trace, selection->use, error);
}

bool recording_read(struct recording *recording, const struct selection *selection,
                    struct trace *trace, struct error *error) {
    *trace = (struct trace){0};
    if (recording->columns)
        return columns_read(recording->columns, selection, trace, error);
    return read_variable(recording, selection, trace, error) ||
           error_prefix(error, "%s", recording->path);
}
