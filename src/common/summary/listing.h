/* Lays out one context's optima in tables that fit the terminal. */
#pragma once

#include "common/display/table.h"
#include "common/summary/findings.h"
#include "common/summary/optima_table.h"

struct listing {
    const struct archive *archive;
    const struct optima_selection *selection;
    FILE *stream;
    size_t context, start;
    struct optima_span span;
    size_t *shown, n_shown;
    bool units; /* whether the latest table has a row of them */
    /* Whether any optimum printed so far is so. An untested one is noisy, and not confirmed. */
    bool unconverged, flat, on_rim, noisy, confirmed, untested;
};

/* A row for each optimum where that fits, and otherwise a column for each. With none to show, it
 * gives the context's best sample. */
void listing_print(struct listing *listing);
/* Adds a cell that says how much better the objective is than that of the sample `start`. */
void listing_add_gain(const struct archive *archive, struct table *table, size_t start,
                      double objective);
