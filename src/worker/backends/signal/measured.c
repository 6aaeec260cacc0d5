#include "worker/backends/signal/measured.h"

#include "common/base/memory.h"
#include "common/text/file.h"
#include "worker/backends/backend.h"
#include "worker/backends/signal/misfit.h"
#include "worker/backends/signal/recording.h"

#include <math.h>
#include <sys/param.h>

enum { TERMS_IN_ALL = 610, LEAST_TERMS = 2 * PROJECTION_ORDER + 1 };
_Static_assert(CONFIG_MAX_TRACE_TERMS / LEAST_TERMS >= CONFIG_MAX_OUTPUTS, "too many trace terms");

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

static int compare_samples(const void *a, const void *b) {
    const double *one = a, *other = b;
    size_t k = one[0] == other[0];
    return (one[k] > other[k]) - (one[k] < other[k]);
}

static void sort_by_time(struct signal *signal) {
    double *pairs = NEW(double, 2 * signal->count);
    for (size_t i = 0; i < signal->count; i++) {
        pairs[2 * i] = signal->time[i];
        pairs[2 * i + 1] = signal->value[i];
    }
    qsort(pairs, signal->count, 2 * sizeof *pairs, compare_samples);
    for (size_t i = 0; i < signal->count; i++) {
        signal->time[i] = pairs[2 * i];
        signal->value[i] = pairs[2 * i + 1];
    }
    free(pairs);
}

/* The measured samples in the window. They are all, and *exact is false, if only the simulated
 * signal shows where the window lies. Borrows from the measure. */
static struct signal find_window(const struct measure *measure, bool *exact) {
    const struct signal *all = &measure->measured.signal;
    double shift = 0;
    bool whole = isnan(measure->from) && isnan(measure->to);
    *exact = whole ||
             trace_align(&measure->measured, &measure->window_base, "", &shift, &(struct error){0});
    size_t first = 0, end = all->count;
    while (*exact && first < end && all->time[first] < measure->from + shift)
        first++;
    while (*exact && first < end && all->time[end - 1] > measure->to + shift)
        end--;
    return (struct signal){end - first, all->time + first, all->value + first};
}

static bool check_window(const struct measure *measure, const struct signal *inside,
                         bool check_fillers, struct error *error) {
    if (inside->count == 0)
        return error_set(error, ERROR_USAGE, "no sample lies between from and to");
    for (size_t i = 0; i < inside->count; i++)
        if (!isfinite(inside->value[i]))
            return error_set(error, ERROR_USAGE, "%s holds an infinite value",
                             measure->measured.name);
    return (!check_fillers || check_for_fillers(inside, error)) &&
           misfit_check(measure_fit_kind(measure), inside->count, inside->value, error);
}

/* The search's time and the archive's size grow with the terms, so the traces share a budget. */
static size_t most_terms(const struct config_node *outputs) {
    size_t n_traces = 0;
    for (size_t j = 0; j < outputs->count; j++) {
        const struct config_node *table = outputs->items[j];
        n_traces += table->kind == NODE_TABLE && node_index(table, "measured") < table->count;
    }
    return MAX(LEAST_TERMS, TERMS_IN_ALL / MAX(n_traces, 2));
}

static void plan_terms(struct measure *measure, const struct signal *inside, size_t budget) {
    struct signal shape = *inside;
    shape.value = memory_clone(inside->value, inside->count, sizeof(double));
    for (size_t i = 0; measure->kind == MEASURE_LOG_ERROR && i < shape.count; i++)
        shape.value[i] = log(shape.value[i]);
    measure->projection = projection_make(&shape, budget);
    measure->first_sample = (size_t)(inside->time - measure->measured.signal.time);
    free(shape.value);
}

static bool add_fit(struct measure *measure, struct config_node *table, bool check_fillers,
                    struct config *config, struct error *error) {
    bool exact = true;
    sort_by_time(&measure->measured.signal);
    struct signal inside = find_window(measure, &exact);
    if (!check_window(measure, &inside, check_fillers, error))
        return node_blame(node_find(table, "measured"), error);
    struct trace_fit fit = {.output = node_index(table->parent, table->key),
                            .variant = config->simulator.latest_variant,
                            .kind = (int32_t)measure_fit_kind(measure),
                            .count = KGE_TERMS,
                            .n_points = exact ? inside.count : 0,
                            .sigma = NAN,
                            .length = inside.count};
    if (fit.kind <= FIT_LOG_ERROR && !node_number(table, "sigma", 1e-150, 1e150, &fit.sigma, error))
        return false;
    if (fit.kind != FIT_KGE) {
        plan_terms(measure, &inside, most_terms(table->parent));
        fit.count = projection_count_terms(&measure->projection);
    }
    fit.time = memory_clone(inside.time, inside.count, sizeof(double));
    fit.measured = memory_clone(inside.value, inside.count, sizeof(double));
    fit.n_segments = measure->projection.n_segments;
    fit.segment_ends = memory_clone(measure->projection.ends, fit.n_segments, sizeof(size_t));
    measure->first_term = trace_fits_add(&config->simulator.fits, fit);
    return true;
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
        add_fit(measure, table, !missing, config, error);
    if (ok)
        backend_add_file(config, path);
    free(path);
    return ok;
}
