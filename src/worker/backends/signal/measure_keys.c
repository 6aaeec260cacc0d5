/* Reads a measure from a config. Only the keys that its kind uses are asked for. */
#include "worker/backends/backend.h"
#include "worker/backends/signal/measure.h"

#include <math.h>
#include <stdlib.h>

/* Unless the user names a column, it is the signal's namesake, or the only one beside the time. */
static bool find_measured(const struct sheet *sheet, const char *name, bool chosen, size_t time,
                          size_t *column, struct error *error) {
    bool obvious = !chosen && sheet_columns(sheet) == 2;
    if (obvious)
        *column = 1 - time;
    else if (!name)
        return error_set(error, ERROR_USAGE, "say which of its columns to use, with `column`");
    return obvious || sheet_find(sheet, name, false, column, error);
}

static bool load_measured(struct measure *measure, const char *path, const char *name, bool chosen,
                          struct error *error) {
    struct sheet *sheet = name ? sheet_read(path, BACKEND_MAX_OUTPUT, 1, &name, error) : NULL;
    if (!sheet && !chosen)
        sheet = sheet_read(path, BACKEND_MAX_OUTPUT, 0, NULL, error);
    if (!sheet)
        return false;
    struct signal *measured = &measure->measured;
    size_t time = signal_time_column(sheet);
    size_t column = 0;
    measured->count = sheet_rows(sheet);
    if (find_measured(sheet, name, chosen, time, &column, error))
        measured->time = signal_read_times(sheet, time, error);
    if (measured->time)
        measured->value = signal_read_values(sheet, column, error);

    bool ok = measured->time && measured->value;
    size_t used = 0;
    for (size_t i = 0; ok && i < measured->count; i++) {
        if (measured->time[i] < measure->from || measured->time[i] > measure->to)
            continue;
        used++;
        if (!isfinite(measured->value[i]))
            ok = error_set(error, ERROR_USAGE, "line %zu of %s has no finite value",
                           sheet_line(sheet, i), path);
    }
    sheet_free(sheet);
    return ok && (used > 0 || error_set(error, ERROR_USAGE, "no sample lies between from and to"));
}

static bool read_measured(struct measure *measure, struct config_node *table, const char *signal,
                          struct config *config, struct error *error) {
    char *path = NULL;
    const char *column = NULL;
    bool ok = node_require(table, "measured", "\"rig.csv\"", error) &&
              node_existing_path(table, "measured", &path, error) &&
              node_text(table, "column", &column, error) &&
              (load_measured(measure, path, column ? column : signal, column != NULL, error) ||
               node_blame(node_find(table, "measured"), error));
    if (ok)
        backend_add_file(config, path);
    free(path);
    return ok;
}

bool measure_read(struct measure *measure, struct config_node *table, const char *signal,
                  struct config *config, struct error *error) {
    *measure = measure_default();
    int kind = node_find(table, "at")         ? MEASURE_VALUE
               : node_find(table, "measured") ? MEASURE_ERROR
                                              : MEASURE_FINAL;
    int implied = kind;
    if (!node_choice(table, "measure", measure_names, &kind, error))
        return false;
    measure->kind = kind;
    if (implied != MEASURE_FINAL && kind != implied)
        return node_fail(node_find(table, "measure"), error, "must be \"%s\" to go with `%s`",
                         measure_names[implied], implied == MEASURE_VALUE ? "at" : "measured");
    if (kind == MEASURE_VALUE)
        return node_require(table, "at", "0.5", error) &&
               node_number(table, "at", NODE_ANY, &measure->at, error);

    if (!node_number(table, "from", NODE_ANY, &measure->from, error) ||
        !node_number(table, "to", NODE_ANY, &measure->to, error))
        return false;
    if (measure->to <= measure->from)
        return node_fail(node_find(table, "to"), error, "must be later than from");
    if (kind == MEASURE_ERROR)
        return read_measured(measure, table, signal, config, error);
    return (kind < MEASURE_OVERSHOOT ||
            node_number(table, "target", NODE_ANY, &measure->target, error)) &&
           (kind < MEASURE_RISE_TIME ||
            node_number(table, "otherwise", 0, 1e300, &measure->otherwise, error)) &&
           (kind != MEASURE_SETTLING_TIME ||
            node_number(table, "band", 1e-9, 0.5, &measure->band, error));
}

void measure_free(struct measure *measure) {
    free(measure->measured.time);
    free(measure->measured.value);
}
