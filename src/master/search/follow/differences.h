/* Measures a model's slopes and curvature by finite differences around a centre. Each `plan` fills
 * a batch, and its `take` reads the answers and returns whether none was missing. */
#pragma once

#include "master/search/follow/quadratic.h"

/* Knowing nothing of a cost that is no fit: J along the axes, and all of B. */
void differences_plan_stencil(const struct quadratic *model, size_t centre, struct batch *batch);
bool differences_take_stencil(struct quadratic *model, size_t centre, const struct batch *batch);

/* J along the Hessian's eigenvectors, each so far that the cost changes by several tolerances. B
 * learns from how J has changed over the drift. With `both_ways` it also gets its eigenvalues. */
void differences_plan_probes(const struct quadratic *model, size_t centre, double tolerance,
                             bool both_ways, struct batch *batch);
bool differences_take_probes(struct quadratic *model, size_t centre, const struct batch *batch);
/* Whether two opposite probes show a saddle, or a flat direction where B has none. Call it before
 * taking them. */
bool differences_deny_minimum(const struct quadratic *model, size_t centre, double tolerance,
                              const struct batch *batch);
