/* Picks the delimiter and the table that hold a wanted column. */
#pragma once

#include "common/base/error.h"
#include "common/text/tables.h"

struct table_query {
    const char *heading; /* a column that it must have, or NULL */
    size_t n_columns;    /* how many it must have */
    long number;         /* which of several such tables, from 1 or back from -1; 0 if only one */
};

struct table_choice {
    struct tables tables;
    struct table *table;             /* NULL if none suits */
    const struct headings *headings; /* the table's own, or those of the one that it may continue */
};

/* Fails if several tables suit and the query does not choose. `name` is for messages. Release the
 * choice's tables after a failure too. */
bool table_choose(const char *name, const char *text, size_t size, const struct table_query *query,
                  struct table_choice *choice, struct error *error);
