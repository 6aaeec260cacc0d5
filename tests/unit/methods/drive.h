/* Drives a search as a master would, with results in random order, and asserts its contract at
 * every step. */
#pragma once

#include "check.h"

#include "common/base/rng.h"
#include "master/search/search.h"

#define DRIVE_MAX_DIM 100

/* On the unit cube unless it sets axes. */
struct landscape {
    size_t dim, budget;
    const struct axis *axes;
    double (*reward)(size_t dim, const double *x); /* NaN is a failure */
    double (*constraint)(const double *x);         /* optional: an excess */
    double (*screen)(const double *x);             /* optional: an excess */
    double noise;
};

struct record {
    struct proposal proposal;
    double reward, excess;
    double *point;
};

struct drive {
    const struct landscape *landscape;
    struct axis axes[DRIVE_MAX_DIM];
    struct search_problem problem;
    struct search *search;
    struct rng rng;
    struct record *open, *told;
    size_t n_open, n_told, told_capacity, n_imported;
};

void drive_start(struct drive *drive, const struct landscape *landscape,
                 struct search_options options, size_t in_flight, uint64_t seed);
void drive_end(struct drive *drive);
/* Tells a point that the search did not ask for. */
void drive_import(struct drive *drive, const double *point);
/* Fills the open places and tells one result. False once the search is done. */
bool drive_step(struct drive *drive);
/* Steps to the end and checks the listed optima and clusters. The caller frees the list. */
size_t drive_finish(struct drive *drive, struct optimum **optima);
/* The caller frees the codec's output. */
struct codec drive_save(struct drive *drive);
/* Replaces the search by a new one that has recalled the results and tried to load the bytes. */
bool drive_load(struct drive *drive, const void *bytes, size_t size);
