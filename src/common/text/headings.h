/* The names of a table's columns. */
#pragma once

#include "common/text/cells.h"

#define HEADINGS_NONE ((size_t)-1)

struct headings {
    size_t count;
    char **names; /* "" for a column without one */
    size_t line;
};

enum heading_match { HEADING_OTHER, HEADING_SIMILAR, HEADING_EXACT };
/* A similar heading differs in case or has a unit in brackets after the name. */
enum heading_match heading_match(const char *heading, const char *name);

/* The first column that matches at all, or HEADINGS_NONE. */
size_t headings_find(const struct headings *headings, const char *name);
bool headings_equal(const struct headings *a, const struct headings *b);
struct headings headings_of_row(const struct cells *cells, const struct cell_row *row);
struct headings headings_copy(const struct headings *headings);
void headings_free(struct headings *headings);

/* Reads a line of the log as the header of the row `data`. The heading of a vector becomes
 * "name[1]", "name[2]" and so on. The count is 0 if the line does not fit that row. */
struct headings headings_above(const struct cells *log, const struct cell_row *header,
                               const struct cell_row *data);
/* Names that the comments just above `data`, but not above `first`, give to its columns, one to a
 * line, as
 * `@ s0 legend "Density"` and `# column 2: speed` do. The count is 0 if they give none. */
struct headings headings_in_legends(const struct cells *log, const struct cell_row *first,
                                    const struct cell_row *data);
