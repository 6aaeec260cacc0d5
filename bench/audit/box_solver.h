/* NLopt's SLSQP with central differences, on the true problem, confined to a box. */
#pragma once

#include "posed.h"

/* Bit i is set if parameter i may move. */
typedef uint32_t axis_set;

/* The best allowed point that the solver meets within `radius` of the centre in the unit cube, or
 * the centre if there is none better. Steps are ignored. */
struct spot solve_in_box(const struct posed *posed, const struct spot *centre, axis_set moving,
                         double radius);
