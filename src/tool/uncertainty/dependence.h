/* Which parameters can vary on their own at an optimum, and how the other values follow them.
 * A choice from a list is held, and each equality on parameters takes one away. */
#pragma once

#include "common/config/config.h"

struct dependence {
    size_t dim;
    size_t *axes;      /* each independent one's index among the free parameters */
    double *gradients; /* n_values x dim: of each value, per unit of the cube along those */
};

struct dependence dependence_at(const struct config *config, size_t scenario, const double *values);
void dependence_free(struct dependence *dependence);
