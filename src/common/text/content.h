/* What a cell or a row holds. */
#pragma once

#include "common/text/cells.h"

/* With either decimal mark; true and false count. */
bool cell_is_number(const char *text);
/* What people and programs write for a value that nobody took: nothing, nan, NA, #N/A or a dash. */
bool cell_is_gap(const char *text);
/* A number, a date, a time of day, or a mark in place of one, such as NA, #DIV/0! or asterisks. */
bool cell_is_value(const char *text);
/* A value other than a dash, which also holds a place in a row of units. */
bool cell_is_reading(const char *text);
/* Neither empty, nor a value, nor what could be a damaged number. */
bool cell_is_word(const char *text);

size_t row_count(const struct cells *cells, const struct cell_row *row,
                 bool (*test)(const char *text));
/* A line of dashes, equals signs or the like. */
bool row_is_rule(const struct cells *cells, const struct cell_row *row);
