/* One searched parameter's range, and its map to the unit interval in which searches work. */
#pragma once

#include <stdbool.h>

struct axis {
    double min, max; /* min < max, and min > 0 on a log axis */
    double step;     /* values are min + k * step; 0 if continuous */
    bool log;
};

double axis_to_unit(const struct axis *axis, double value);
/* The nearest allowed value. 0 and 1 give the bounds exactly. */
double axis_from_unit(const struct axis *axis, double unit);
/* The number of allowed values; infinite if continuous. */
double axis_levels(const struct axis *axis);
/* Steps of 0.1 should give 0.3, not 0.30000000000000004. So they are rounded to multiples of one
 * over this power of ten, unless it is 0. */
double axis_decimals(const struct axis *axis);
/* The allowed value with this index, on an axis with a step. */
double axis_level(const struct axis *axis, double index);
/* The unit coordinate `count` steps from `unit` on an axis with a step, within its bounds. */
double axis_neighbour(const struct axis *axis, double unit, int count);
/* The unit distance to the next step towards the middle of an axis; 0 if it is continuous. */
double axis_step_size(const struct axis *axis, double unit);
