#include "master/search/local/policy/bounds.h"

#include "master/search/numerics/linalg.h"

#include <math.h>

/* A wider policy may touch a bound only on its way elsewhere. */
static const double widest_held = 0.01;
/* A held axis keeps this deviation: too little to matter, but the covariance stays regular. */
static const double held_deviation = 1e-9;
static const double hair = 1e-6;
/* The slope of a single bound does no harm. */
enum { LEAST_TOUCHED = 2 };

static double deviation(const struct gaussian *gaussian, size_t axis) {
    return sqrt(gaussian->covariance[axis * gaussian->dim + axis]);
}

static bool touches_bound(const struct gaussian *gaussian, size_t axis) {
    double gap = fmin(gaussian->mean[axis], 1 - gaussian->mean[axis]);
    return deviation(gaussian, axis) < widest_held && gap < 2 * deviation(gaussian, axis) + hair;
}

bool bounds_hold(struct gaussian *gaussian) {
    size_t dim = gaussian->dim, touched = 0;
    for (size_t i = 0; i < dim; i++)
        touched += touches_bound(gaussian, i);
    double narrowest = fmax(1e-3 * gaussian_spread(gaussian), 100 * held_deviation);
    bool changed = false;
    for (size_t i = 0; i < dim && touched >= LEAST_TOUCHED; i++) {
        if (!touches_bound(gaussian, i) || deviation(gaussian, i) < narrowest)
            continue;
        gaussian->mean[i] = gaussian->mean[i] < 0.5 ? 0 : 1;
        for (size_t j = 0; j < dim; j++)
            gaussian->covariance[i * dim + j] = gaussian->covariance[j * dim + i] = 0;
        gaussian->covariance[i * dim + i] = held_deviation * held_deviation;
        changed = true;
    }
    return changed;
}

bool bounds_admit(size_t dim, double *point) {
    for (size_t i = 0; i < dim; i++)
        if (!(point[i] >= -hair && point[i] <= 1 + hair))
            return false;
    vector_clamp_to_cube(dim, point);
    return true;
}

void bounds_pull_inside(struct gaussian *gaussian) {
    for (size_t i = 0; i < gaussian->dim * gaussian->dim; i++)
        gaussian->covariance[i] *= 0.8;
    for (size_t i = 0; i < gaussian->dim; i++) {
        double margin = fmin(deviation(gaussian, i), 0.5);
        gaussian->mean[i] = clamp(gaussian->mean[i], margin, 1 - margin);
    }
}
