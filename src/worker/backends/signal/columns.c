#include "worker/backends/signal/columns.h"

#include "common/base/memory.h"
#include "common/text/content.h"
#include "worker/backends/signal/timeline.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Outputs tend to share a table and its times, so the last of each is kept. */
struct columns {
    const char *name, *text;
    size_t size;
    struct sheet *sheet;
    double *times;
    struct time_base base;
    size_t time_column;
    enum date_order order;
    int year;
};

struct columns *columns_open(const char *name, const char *text, size_t size) {
    struct columns *columns = NEW(struct columns, 1);
    *columns = (struct columns){.name = name, .text = text, .size = size};
    return columns;
}

static void forget_table(struct columns *columns) {
    sheet_free(columns->sheet);
    free(columns->times);
    columns->sheet = NULL;
    columns->times = NULL;
}

void columns_close(struct columns *columns) {
    if (columns)
        forget_table(columns);
    free(columns);
}

static bool can_reuse(const struct sheet *sheet, const struct table_query *query) {
    size_t column = 0;
    struct error ignored;
    return sheet && sheet_is_alone(sheet) && !query->number &&
           query->n_columns <= sheet_columns(sheet) &&
           (!query->heading || sheet_find(sheet, query->heading, false, &column, &ignored));
}

static bool find_table(struct columns *columns, const struct selection *selection,
                       struct error *error) {
    const struct column_choice *signal = &selection->signal;
    size_t least = signal->number ? signal->number : signal->heading ? 1 : 2;
    struct table_query query = {signal->heading, least, selection->table};
    if (can_reuse(columns->sheet, &query))
        return true;
    forget_table(columns);
    columns->sheet = sheet_search(columns->name, columns->text, columns->size, &query, error);
    return columns->sheet != NULL;
}

static bool holds_numbers(const struct sheet *sheet, size_t column) {
    for (size_t row = 0; row < sheet_rows(sheet); row++)
        if (cell_is_number(sheet_text(sheet, row, column)))
            return true;
    return false;
}

static bool find_column(const struct timeline *timeline, struct column_choice choice,
                        size_t *column, struct error *error) {
    const struct sheet *sheet = timeline->sheet;
    if (choice.heading)
        return sheet_find(sheet, choice.heading, false, column, error);
    *column = choice.number - 1;
    size_t count = 0;
    for (size_t c = 0; !choice.number && c < sheet_columns(sheet) && count < 2; c++)
        if (!timeline_holds(timeline, c) && holds_numbers(sheet, c)) {
            *column = c;
            count++;
        }
    return choice.number || count == 1 ||
           error_set(error, ERROR_USAGE, "say which of its columns to use, with `column`");
}

/* EnergyPlus leaves a cell empty unless its column is due, and says so: "Power [W](Hourly)".
 * Elsewhere an empty cell is how a program writes NaN, or the end of a file that was cut short. */
static bool is_gap(const struct sheet *sheet, size_t row, size_t column, enum trace_use use) {
    const char *text = sheet_text(sheet, row, column);
    return use == TRACE_MEASURED ? cell_is_gap(text)
                                 : !*text && strstr(sheet_heading(sheet, column), "](");
}

static bool read_times(struct columns *columns, const struct timeline *timeline,
                       const struct selection *selection, struct error *error) {
    if (columns->times && columns->time_column == timeline->columns[TIME_MAIN] &&
        columns->order == selection->order && columns->year == selection->year)
        return true;
    free(columns->times);
    columns->times = timeline_read(timeline, selection, &columns->base, error);
    columns->time_column = timeline->columns[TIME_MAIN];
    columns->order = selection->order;
    columns->year = selection->year;
    return columns->times != NULL;
}

/* Judges the time of the signal's newest sample. */
static bool check_time(const struct signal *signal, const struct timeline *timeline,
                       enum trace_use use, struct error *error) {
    const double *newest = &signal->time[signal->count - 1];
    if (!isfinite(*newest))
        return error_set(error, ERROR_USAGE, "the time is missing");
    /* Only its order would show that a measured table's first column is no time. */
    bool may_fall = use == TRACE_MEASURED &&
                    (timeline->named || signal->count < 3 || newest[-1] < signal->time[0]);
    if (signal->count > 1 && newest[0] < newest[-1] && !may_fall)
        return error_set(error, ERROR_USAGE,
                         "this column is taken for the time, which must not fall; only min, max, "
                         "peak and final without from and to need none");
    bool stands = signal->count > 2 && newest[0] == newest[-2];
    return !stands || !timeline->dated || use == TRACE_MEASURED ||
           error_set(error, ERROR_USAGE,
                     "several rows have this time, so their spacing is unknown");
}

static bool read_samples(const struct columns *columns, const struct timeline *timeline,
                         size_t column, const struct selection *selection, struct signal *signal,
                         struct error *error) {
    const struct sheet *sheet = columns->sheet;
    size_t n_rows = sheet_rows(sheet);
    bool reversed = timeline_is_reversed(timeline, selection->order);
    *signal = (struct signal){0, NEW(double, n_rows), NEW(double, n_rows)};
    for (size_t i = 0; i < n_rows; i++) {
        size_t row = reversed ? n_rows - 1 - i : i;
        if (is_gap(sheet, row, column, selection->use))
            continue;
        if (!signal_read_value(sheet, row, column, &signal->value[signal->count], error))
            return false;
        bool timed = selection->use != TRACE_IN_ORDER;
        signal->time[signal->count++] = timed ? columns->times[row] : (double)i;
        if (timed && !check_time(signal, timeline, selection->use, error))
            return sheet_blame(sheet, row, timeline->columns[TIME_MAIN], error);
    }
    return signal->count > 0 || error_set(error, ERROR_USAGE, "%s: column %zu holds no number",
                                          columns->name, column + 1);
}

bool columns_read(struct columns *columns, const struct selection *selection, struct trace *trace,
                  struct error *error) {
    struct timeline timeline;
    size_t column = 0;
    if (!find_table(columns, selection, error) ||
        !timeline_find(&timeline, columns->sheet, selection, error) ||
        !find_column(&timeline, selection->signal, &column, error))
        return false;
    const char *heading = sheet_heading(columns->sheet, column);
    snprintf(trace->name, sizeof trace->name, *heading ? "column %zu (%s)" : "column %zu%s",
             column + 1, heading);
    snprintf(trace->unit, sizeof trace->unit, "%s", signal_unit_text(columns->sheet, column));
    size_t time = timeline.columns[TIME_MAIN];
    if (column == time && !timeline.named && selection->use != TRACE_IN_ORDER) {
        if (sheet_columns(columns->sheet) != 2)
            return error_set(error, ERROR_USAGE,
                             "%s: the first column is the signal, and none is headed \"time\"",
                             columns->name);
        timeline.columns[TIME_MAIN] = time = 1;
    }
    if (selection->use != TRACE_IN_ORDER) {
        if (!read_times(columns, &timeline, selection, error))
            return false;
        trace->base = columns->base;
    }
    snprintf(trace->time_name, sizeof trace->time_name, "column %zu", time + 1);
    return read_samples(columns, &timeline, column, selection, &trace->signal, error);
}
