/* The points of the unit cube that may be simulated: on the axes' steps, and past the screens. */
#pragma once

#include "common/base/rng.h"
#include "master/search/search.h"

/* Whether the point lies in the cube. */
bool domain_contains(const struct search_problem *problem, const double *unit);
/* Folds a point into the cube, as if its faces were mirrors. */
void domain_mirror(const struct search_problem *problem, double *unit);
void domain_to_unit(const struct search_problem *problem, const double *point, double *unit);
/* Moves `unit` to where it would be simulated, and gives that point in the axes' units. */
void domain_snap(const struct search_problem *problem, double *unit, double *point);
/* Fills the screens' excesses at a point in the axes' units, and returns their violation. */
double domain_screen(const struct search_problem *problem, const double *point, double *excesses);
/* Moves `unit` to a nearby point of the cube that passes the screens. False if it finds none. */
bool domain_repair(const struct search_problem *problem, double *unit);
/* A uniform point, moved to where it passes the screens. False if it finds none. */
bool domain_draw(const struct search_problem *problem, struct rng *rng, double *unit);
/* The screens' excesses at a point of the cube and their slopes, n_screens x dim, by forward
 * differences. Between an axis's steps they are interpolated. */
void domain_screen_slopes(const struct search_problem *problem, const double *unit,
                          double *excesses, double *slopes);
/* The Hessian of the weighted sum of the screens along the continuous axes, off the bounds. */
void domain_screen_hessian(const struct search_problem *problem, const double *unit,
                           const double *weights, double *hessian);
/* In the unit cube; 0 if all axes are continuous. */
double domain_coarsest_step(const struct search_problem *problem);
/* The number of points; infinite if any axis is continuous. */
double domain_size(const struct search_problem *problem);
bool domain_is_finite(const struct search_problem *problem);
/* The point of a finite domain with this index. */
void domain_point_at(const struct search_problem *problem, uint64_t index, double *unit);
