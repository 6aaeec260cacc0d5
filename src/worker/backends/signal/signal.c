#include "worker/backends/signal/signal.h"

#include "common/base/memory.h"
#include "common/text/unit.h"

#include <math.h>
#include <string.h>

size_t signal_index(const struct signal *signal, double time) {
    size_t low = 0;
    for (size_t high = signal->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (signal->time[middle] <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

double signal_at(const struct signal *signal, double time) {
    size_t i = signal_index(signal, time);
    if (i + 1 == signal->count || time <= signal->time[i])
        return signal->value[i];
    double share = (time - signal->time[i]) / (signal->time[i + 1] - signal->time[i]);
    return signal->value[i] + share * (signal->value[i + 1] - signal->value[i]);
}

size_t signal_time_column(const struct sheet *sheet) {
    size_t column = SHEET_NO_COLUMN;
    struct error ambiguous;
    bool found = sheet_find(sheet, "time", true, &column, &ambiguous) && column != SHEET_NO_COLUMN;
    return found ? column : 0;
}

const char *signal_unit_text(const struct sheet *sheet, size_t column) {
    const char *bracket = strpbrk(sheet_heading(sheet, column), "[(");
    return bracket ? bracket : sheet_subheading(sheet, column);
}

double signal_time_unit(const struct sheet *sheet, size_t column) {
    return unit_seconds(signal_unit_text(sheet, column));
}

bool signal_read_value(const struct sheet *sheet, size_t row, size_t column, double *value,
                       struct error *error) {
    if (sheet_number(sheet, row, column, value, error))
        return true;
    const char *text = sheet_text(sheet, row, column);
    *value = strcasecmp(text, "true") == 0 || strcmp(text, "T") == 0;
    return *value == 1 || strcasecmp(text, "false") == 0 || strcmp(text, "F") == 0;
}

double *signal_read_values(const struct sheet *sheet, size_t column, struct error *error) {
    size_t count = sheet_rows(sheet);
    double *values = NEW(double, count);
    bool ok = count > 0 || error_set(error, ERROR_USAGE, "the table has no rows of numbers");
    for (size_t i = 0; i < count && ok; i++)
        ok = signal_read_value(sheet, i, column, &values[i], error);
    if (ok)
        return values;
    free(values);
    return NULL;
}

double *signal_read_times(const struct sheet *sheet, size_t column, struct error *error) {
    double *times = signal_read_values(sheet, column, error);
    for (size_t i = 0; times && i < sheet_rows(sheet); i++)
        if (!isfinite(times[i]) || (i > 0 && times[i] < times[i - 1])) {
            error_set(error, ERROR_USAGE,
                      "column %zu is taken for the time, which must not fall, but line %zu has %s",
                      column + 1, sheet_line(sheet, i), sheet_text(sheet, i, column));
            free(times);
            return NULL;
        }
    return times;
}
