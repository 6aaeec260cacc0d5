#include "master/search/local/policy/regression.h"

#include "common/base/memory.h"
#include "master/search/numerics/linalg.h"

#include <math.h>

void weights_from_logs(size_t count, double *logs) {
    double highest = -INFINITY;
    for (size_t i = 0; i < count; i++)
        highest = fmax(highest, logs[i]);
    for (size_t i = 0; i < count; i++)
        logs[i] = logs[i] - highest > -30 ? exp(logs[i] - highest) : 0;
}

/* How far an estimate from `size` points is trusted, by the number of unknowns in it. */
static double shape_rate(double size, size_t dim, bool diagonal) {
    double side = (double)dim + 1;
    return size / (size + (diagonal ? 2 * side : side * side / 4));
}

void regression_fit(struct gaussian *gaussian, const struct weighted_points *data,
                    double lone_variance) {
    size_t dim = data->dim;
    double *covariance = gaussian->covariance, size = weighted_size(data);
    double divisor = weighted_moments(data, gaussian->mean, covariance) * (1 - 1 / size); /* Z */
    double variance = matrix_mean_diagonal(dim, covariance) / divisor;
    if (size > 1 + 1e-9 && variance > 1e-30) {
        double rate = shape_rate(size - 1, dim, false);
        for (size_t i = 0; i < dim * dim; i++)
            covariance[i] =
                rate * covariance[i] / divisor + (i % (dim + 1) ? 0 : 1 - rate) * variance;
    } else {
        matrix_set_identity(dim, covariance, lone_variance);
    }
    gaussian_factorize(gaussian);
}

/* Mean squared lengths of steps in the policy's own measure, as a share of the dimension. */
struct lengths {
    double weighted, plain;
};

/* The points as steps from the mean. One that an older policy drew, or that was rounded to an
 * axis's step, can be far out: it is shortened. */
static struct lengths take_steps(const struct gaussian *gaussian,
                                 const struct weighted_points *data, double *steps) {
    size_t dim = data->dim;
    double *lengths2 = NEW(double, data->count), longest = sqrt((double)dim) + 3, total = 0;
    struct lengths sums = {0};
    gaussian_distances2(gaussian, data->count, data->points, lengths2);
    for (size_t i = 0; i < data->count; i++) {
        double cut = fmin(1, longest / sqrt(lengths2[i]));
        for (size_t j = 0; j < dim; j++)
            steps[i * dim + j] = cut * (data->points[i * dim + j] - gaussian->mean[j]);
        double length = fmin(lengths2[i], longest * longest) / (double)dim;
        total += data->weights[i];
        sums.weighted += data->weights[i] * length;
        sums.plain += length;
    }
    free(lengths2);
    return (struct lengths){sums.weighted / total, sums.plain / (double)data->count};
}

void regression_update(struct gaussian *gaussian, const struct weighted_points *data,
                       bool diagonal) {
    size_t dim = data->dim;
    double *move = memory_new(dim * (1 + dim + data->count), sizeof(double)),
           *estimate = move + dim;
    double *steps = estimate + dim * dim;
    struct lengths lengths = take_steps(gaussian, data, steps);
    double total = weighted_moments(
        &(struct weighted_points){data->count, dim, steps, data->weights}, move, estimate);
    matrix_add_outer(dim, estimate, total, move);
    vector_add(dim, gaussian->mean, 1, move);

    /* The overall size is one unknown, so it is learnt faster than the shape. It grows if the
     * heavy steps are longer than the others: bounds shorten them all, and must not shrink it. */
    double growth = lengths.plain > 0 ? lengths.weighted / fmin(lengths.plain, 1) : 1;
    double size = weighted_size(data), rate = shape_rate(size, dim, diagonal);
    double size_rate = size * (double)dim / (size * (double)dim + 6);
    double scale = (1 - size_rate + size_rate * growth) / (1 - rate + rate * lengths.weighted);
    for (size_t i = 0; i < dim * dim; i++) {
        double blend = (1 - rate) * gaussian->covariance[i] + rate * estimate[i] / total;
        gaussian->covariance[i] = diagonal && i % (dim + 1) ? 0 : scale * blend;
    }
    gaussian_factorize(gaussian);
    free(move);
}
