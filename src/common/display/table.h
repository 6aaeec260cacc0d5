/* An aligned table for people. Any text is safe in a cell (see text.h).
 *
 *     struct table table = table_make("lrl");
 *     table_row(&table), table_text(&table, "gain"), table_number(&table, 0.25), ...
 *     table_print(&table, stdout);
 */
#pragma once

#include <stdio.h>

struct table_cell {
    size_t row, column;
    char *text;
};

struct table {
    const char *alignment; /* 'l' or 'r' for each column; the last stands for the rest */
    /* If not 0, a table wider than the terminal is printed in parts, each of which starts with
     * this many of the first columns. */
    size_t label_columns;
    size_t indent;
    size_t n_rows, n_columns, n_cells, capacity;
    struct table_cell *cells;
};

struct table table_make(const char *alignment);
/* Starts the next row. A header is a row like any other, and a row may be short or empty. */
void table_row(struct table *table);
/* Starts the next row with these texts. The list ends with NULL. */
void table_heading(struct table *table, ...) __attribute__((sentinel));
void table_text(struct table *table, const char *text);
void table_format(struct table *table, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* As text_number gives it. */
void table_number(struct table *table, double value);
/* Columns that are wholly empty are left out by all of these. */
size_t table_width(const struct table *table);
void table_transpose(struct table *table);
/* Frees the cells, like table_clear. */
void table_print(struct table *table, FILE *stream);
void table_clear(struct table *table);
