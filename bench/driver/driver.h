/* Runs a search in this process as `in_flight` equally fast workers would: that many proposals are
 * kept open, and results are told in the order proposed. */
#pragma once

#include "master/search/search.h"

#include <stdio.h>

struct driver {
    struct search *search;
    const struct axis *axes; /* the caller's */
    size_t dim, n_constraints, budget, in_flight;
    size_t asked, told;
    /* By row. */
    double *points;
    struct proposal *proposals;
    size_t *rounds; /* when the result comes, if each simulation takes one round */

    double cpu_start, wall_start, handed_out, simulating; /* seconds */
};

extern const char *const driver_stage_names[];

void driver_open(struct driver *driver, const struct search_problem *problem);
void driver_close(struct driver *driver);

/* The point to simulate, which becomes row `told`; NULL once the search has ended. */
const double *driver_next(struct driver *driver);
/* That point's result. The reward is NaN if the simulation failed. */
void driver_tell(struct driver *driver, double reward, const double *residuals,
                 const double *constraints);

/* Writes that point's row, stage, cluster, objective, violation and place, if there is a file. */
void driver_dump(const struct driver *driver, FILE *file, double objective,
                 const double *constraints);
/* Ends a line with the row's point in the unit cube. */
void driver_dump_place(const struct driver *driver, FILE *file, size_t row);

const double *driver_point(const struct driver *driver, size_t row);
/* CPU time since opening, less the time from each driver_next to its driver_tell. */
double driver_search_seconds(const struct driver *driver);
