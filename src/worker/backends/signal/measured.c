#include "worker/backends/signal/measured.h"

#include "common/base/memory.h"
#include "common/text/file.h"
#include "worker/backends/backend.h"
#include "worker/backends/signal/recording.h"

#include <math.h>

static bool load(const char *path, struct selection selection, bool chosen, struct trace *trace,
                 struct error *error) {
    size_t size = 0;
    char *bytes = file_read(path, BACKEND_MAX_OUTPUT, &size, error);
    struct recording *recording = bytes ? recording_open(path, bytes, size, error) : NULL;
    bool ok = recording && recording_read(recording, &selection, trace, error);
    /* If it got as far as a column, the namesake exists and no other may stand in for it. */
    if (recording && !ok && !chosen && selection.signal.heading && !trace->name[0]) {
        struct error second;
        selection.signal.heading = NULL;
        ok = recording_read(recording, &selection, trace, &second);
        if (!ok && trace->name[0])
            *error = second;
    }
    recording_close(recording);
    free(bytes);
    return ok;
}

/* Loggers write such numbers in a gap. Far from all the others, one is hardly a reading. */
static bool check_for_fillers(const struct signal *signal, struct error *error) {
    static const double fillers[] = {-999,    -999.25,  -999.9, -999.99, -9999,
                                     -9999.9, -9999.99, -99999, -999999};
    double filler = 0, largest = 0;
    for (size_t i = 0; i < signal->count; i++) {
        bool suspect = false;
        for (size_t k = 0; k < LENGTH(fillers); k++)
            suspect |= signal->value[i] == fillers[k];
        filler = suspect ? signal->value[i] : filler;
        largest = suspect ? largest : fmax(largest, -signal->value[i]);
    }
    return largest >= -filler / 2 ||
           error_set(error, ERROR_USAGE,
                     "%g seems to mark a gap; if so set missing = %g, else missing = []", filler,
                     filler);
}

static void leave_out(struct signal *signal, double filler) {
    size_t kept = 0;
    for (size_t i = 0; i < signal->count; i++) {
        signal->time[kept] = signal->time[i];
        signal->value[kept] = signal->value[i];
        kept += signal->value[i] != filler;
    }
    signal->count = kept;
}

static bool read_fillers(struct signal *signal, struct config_node *list, struct error *error) {
    for (size_t i = 0; i < node_list_count(list); i++) {
        double filler = 0;
        if (!node_number(node_list_item(list, i), NULL, NODE_ANY, &filler, error))
            return false;
        leave_out(signal, filler);
    }
    return true;
}

/* With dates, only the simulated signal shows where the window lies. */
static bool check_window(const struct measure *measure, bool check_fillers, struct error *error) {
    const struct signal *all = &measure->measured.signal;
    struct signal inside = {.value = NEW(double, all->count)};
    bool finite = true;
    for (size_t i = 0; i < all->count; i++)
        if (measure->measured.base.dated || measure->window_base.dated ||
            !(all->time[i] < measure->from || all->time[i] > measure->to)) {
            inside.value[inside.count++] = all->value[i];
            finite &= isfinite(all->value[i]) != 0;
        }
    bool ok =
        (inside.count > 0 || error_set(error, ERROR_USAGE, "no sample lies between from and to")) &&
        (finite ||
         error_set(error, ERROR_USAGE, "%s holds an infinite value", measure->measured.name)) &&
        (!check_fillers || check_for_fillers(&inside, error));
    free(inside.value);
    return ok;
}

bool measured_read(struct measure *measure, struct config_node *table, const char *signal,
                   struct config *config, struct error *error) {
    struct selection selection = {.use = TRACE_MEASURED,
                                  .time_optional = true,
                                  .order = measure->date_order,
                                  .year = measure->window_base.year};
    char *path = NULL;
    if (!node_require(table, "measured", "\"rig.csv\"", error) ||
        !column_choice_read(table, "column", &selection.signal, error))
        return false;
    bool chosen = selection.signal.heading || selection.signal.number;
    selection.signal.heading = chosen ? selection.signal.heading : signal;
    size_t time = node_index(table, "time"); /* a key of the back end's, if it has such */
    if (time < table->count && table->items[time]->kind == NODE_TEXT)
        selection.time.heading = table->items[time]->text;

    struct config_node *file = node_find(table, "measured"), *missing = node_find(table, "missing");
    bool ok =
        node_existing_path(file, NULL, &path, error) &&
        (load(path, selection, chosen, &measure->measured, error) || node_blame(file, error)) &&
        read_fillers(&measure->measured.signal, missing, error) &&
        (check_window(measure, !missing, error) || node_blame(file, error));
    if (ok)
        backend_add_file(config, path);
    free(path);
    return ok;
}
