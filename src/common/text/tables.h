/* Finds the tables of numbers among the lines that a simulator prints.
 *
 * A block is a run of rows with values in the same columns. Blocks are one table if their header
 * repeats, or if only comments or messages part them, and their axis goes on. Wherever that is in
 * doubt they stay two tables with the same headings, so that a reader has to choose. */
#pragma once

#include "common/text/headings.h"

struct table {
    struct headings headings;
    const struct cell_row *units; /* the row between header and data, or NULL */
    size_t width;
    size_t count, capacity;
    struct cell_row *rows;
    const struct cell_row *misfit; /* the first row that is neither data nor a message, or NULL */
    bool labelled, vectors;        /* its first row holds words; it holds vectors */
    size_t axis, second;           /* the time or else the first column of values, and the next */
    size_t predecessor;            /* 1 + the table that this one may be the rest of, or 0 */
};

struct tables {
    struct cells cells;
    size_t start;
    size_t count, capacity;
    struct table *items;
};

/* Passes over the rows before the offset `start`. `wanted` is a heading that marks a line as a
 * header, or NULL. The text must outlive the result. */
struct tables tables_find(const char *text, size_t size, size_t start, char delimiter,
                          const char *wanted);
void tables_free(struct tables *tables);
