/* Works out from its first rows how a table is laid out. */
#pragma once

#include "common/text/cells.h"

#define LAYOUT_NO_HEADER SIZE_MAX

/* Rows are counted as cells_split does with this delimiter. */
struct layout {
    char delimiter;
    size_t header, first_row;
    size_t units; /* 0 if there is no such row */
    size_t width;
};

/* See sheet_parse. False if no row looks like a header or like data. */
bool layout_find(const char *text, size_t size, size_t n_expected, const char *const *expected,
                 struct layout *layout);

enum heading_match { HEADING_OTHER, HEADING_SIMILAR, HEADING_EXACT };
/* A similar heading differs in case or has a unit in brackets after the name. */
enum heading_match heading_match(const char *heading, const char *name);
/* A line of dashes or equals signs. */
bool row_is_rule(const struct cells *cells, const struct cell_row *row);
