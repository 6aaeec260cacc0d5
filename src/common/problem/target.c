#include "common/problem/target.h"

#include <math.h>

struct target target_blank(char *name) {
    return (struct target){name, .value = NAN, .min = NAN, .max = NAN, .weight = 1, .sigma = NAN};
}

const struct trace_fit *target_fit(const struct target *target) {
    return target->fit && target->value == trace_fit_ideal(target->fit) ? target->fit : NULL;
}

size_t target_count_points(const struct target *target) {
    return target_fit(target) && target->fit->kind <= FIT_LOG_ERROR ? target->fit->n_points : 1;
}

void target_set_sigma(struct target *target, double sigma) {
    target->sigma = sigma;
    target->weight = (double)target_count_points(target) / (sigma * sigma);
}

size_t target_count_limits(const struct target *target) {
    return (size_t)!isnan(target->min) + !isnan(target->max);
}

double target_miss(const struct target *target, double measure) {
    if (!isnan(target->value))
        return measure - target->value;
    if (!isfinite(measure))
        return NAN;
    return measure < target->min ? measure - target->min : fmax(measure - target->max, 0);
}

double target_level(const struct target *target, double miss) {
    if (!isnan(target->value))
        return target->value;
    return miss < 0 || isnan(target->max) ? target->min : target->max;
}

double target_cost(const struct target *target, double measure) {
    double miss = target_miss(target, measure);
    return target->weight * miss * miss;
}

double *target_limit_residuals(const struct target *target, double measure, double *residuals) {
    if (!isnan(target->min))
        *residuals++ = sqrt(target->weight) * (target->min - measure);
    if (!isnan(target->max))
        *residuals++ = sqrt(target->weight) * (measure - target->max);
    return residuals;
}
