/* A quantity over time, taken to be linear between its samples. */
#pragma once

#include "common/text/sheet.h"

/* Times never fall. Two samples at one time are a jump, and the later one holds from then on. */
struct signal {
    size_t count; /* at least 1 */
    double *time, *value;
};

/* The index of the last sample at or before this time, or 0. */
size_t signal_index(const struct signal *signal, double time);
/* Before the first sample and after the last, their values hold. */
double signal_at(const struct signal *signal, double time);

/* The column named "time", else the first. */
size_t signal_time_column(const struct sheet *sheet);
/* What may be a column's unit: its heading from the first bracket on, else the cell below that. */
const char *signal_unit_text(const struct sheet *sheet, size_t column);
/* The seconds in the unit of time that a column states, or 0. */
double signal_time_unit(const struct sheet *sheet, size_t column);
/* A number, or a truth value as 1 or 0. */
bool signal_read_value(const struct sheet *sheet, size_t row, size_t column, double *value,
                       struct error *error);
/* Both return a column's numbers for the caller to free, or NULL. Times must not fall. */
double *signal_read_values(const struct sheet *sheet, size_t column, struct error *error);
double *signal_read_times(const struct sheet *sheet, size_t column, struct error *error);
