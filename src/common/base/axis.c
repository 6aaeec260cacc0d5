#include "common/base/axis.h"

#include <math.h>

double axis_to_unit(const struct axis *axis, double value) {
    if (axis->log)
        return (log(value) - log(axis->min)) / (log(axis->max) - log(axis->min));
    return (value - axis->min) / (axis->max - axis->min);
}

double axis_levels(const struct axis *axis) {
    /* The slack keeps the last level when rounding leaves the ratio just short of it. */
    return axis->step > 0 ? floor((axis->max - axis->min) / axis->step + 1e-9) + 1 : INFINITY;
}

double axis_decimals(const struct axis *axis) {
    double scale = pow(10, 14 - ceil(log10(fmax(fabs(axis->min), fabs(axis->max)))));
    return scale >= 1 && scale <= 1e22 && axis->step * scale >= 1e3 ? scale : 0;
}

double axis_level(const struct axis *axis, double index) {
    double value = axis->min + index * axis->step, scale = axis_decimals(axis);
    if (scale > 0)
        value = round(value * scale) / scale;
    return fmax(axis->min, fmin(value, axis->max)) + 0.0;
}

double axis_from_unit(const struct axis *axis, double unit) {
    double value = axis->min;
    if (unit >= 1)
        value = axis->max;
    else if (unit > 0 && axis->log)
        value = exp(log(axis->min) + unit * (log(axis->max) - log(axis->min)));
    else if (unit > 0)
        value = axis->min + unit * (axis->max - axis->min);
    value = value < axis->min ? axis->min : value > axis->max ? axis->max : value;
    if (axis->step > 0)
        return axis_level(axis,
                          fmin(round((value - axis->min) / axis->step), axis_levels(axis) - 1));
    return value;
}

double axis_neighbour(const struct axis *axis, double unit, int count) {
    double level = round((axis_from_unit(axis, unit) - axis->min) / axis->step) + count;
    return axis_to_unit(axis, axis_level(axis, fmin(fmax(level, 0), axis_levels(axis) - 1)));
}

double axis_step_size(const struct axis *axis, double unit) {
    if (axis->step == 0)
        return 0;
    return fabs(axis_neighbour(axis, unit, unit > 0.5 ? -1 : 1) - axis_neighbour(axis, unit, 0));
}
