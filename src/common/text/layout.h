/* Works out from its first rows how a sheet with named columns is laid out. */
#pragma once

#include "common/text/cells.h"

/* Rows are counted as cells_split does with this delimiter. */
struct layout {
    char delimiter;
    size_t header, first_row;
    size_t units; /* 0 if there is no such row */
};

/* See sheet_parse. False if no row holds any of the names. */
bool layout_find(const char *text, size_t size, size_t n_expected, const char *const *expected,
                 struct layout *layout);
