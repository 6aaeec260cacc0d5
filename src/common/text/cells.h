/* Text split into rows of cells at one delimiter. Empty rows, and empty cells at a row's end, are
 * left out. sheet.c decides what the rows mean. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Offsets are 32 bits wide. */
#define CELLS_MAX_BYTES ((size_t)1 << 31)

struct cell_row {
    uint32_t first, width, line;
    uint32_t offset; /* of its line in the source */
    bool vectors;
    bool comment; /* its line starts with # or %, which is not part of its cells */
};

struct cells {
    const char *source, *source_end;
    char delimiter;
    char *text;       /* every cell, each with a NUL */
    uint32_t *starts; /* of each cell in the text */
    struct cell_row *rows;
    size_t size, n_cells, n_rows;
    size_t text_capacity, cells_capacity, rows_capacity;
    size_t open_quote; /* the line of a quote that is never closed, or 0 */
};

/* A blank as the delimiter stands for any run of blanks and tabs. Stops after `max_rows`. */
struct cells cells_split(const char *text, size_t size, char delimiter, size_t max_rows);
/* The same for what a simulator prints. Each number of a vector in brackets is a cell, comments may
 * be indented or start with @, and a stray quote ends with its line. */
struct cells cells_split_log(const char *text, size_t size, char delimiter);
void cells_free(struct cells *cells);

/* The row's first line as it stands in the source, for the caller to free. */
char *cells_line(const struct cells *cells, const struct cell_row *row);
/* Whether the cell belongs to the same vector as the one before it. */
bool cells_continue_vector(const struct cells *cells, const struct cell_row *row, size_t column);

/* "" past the row's end. */
static inline const char *cells_at(const struct cells *cells, const struct cell_row *row,
                                   size_t column) {
    return column < row->width ? cells->text + cells->starts[row->first + column] : "";
}
