/* Steps for parameters that take only certain values. The model treats them as continuous, and they
 * are rounded a few at a time while the others make up for it (diving). */
#pragma once

#include "master/search/core/batch.h"
#include "master/search/local/model/subproblem.h"

/* The best point on the lattice within the radius. */
void lattice_solve(const struct subproblem *problem, struct trial *trial);
/* The whitened length of the longest move to a neighbouring step; 0 if there are no steps. */
double lattice_spacing(const struct local_model *model);
/* Plans neighbours of the centre: one parameter a step aside, and the others as the model advises.
 * The first round takes them all. Later ones take those whose upper confidence bound beats the
 * centre, and a thorough one also moves several parameters at once. */
void lattice_plan_neighbours(const struct subproblem *problem, bool first, bool thorough,
                             struct batch *batch);
