#include "master/search/local/policy/regression.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

/* The report's c. Higher follows the best samples more closely, and narrows sooner. */
static const double sharpness = 10;
/* A weight below e to this power, beside the largest, counts as 0. */
static const double least_log_weight = -30;
/* This many samples and this share of the rest survive any cut: at first, hardly one passes it. */
static const double uncut_samples = 8, uncut_share = 0.125;
/* A step counts as at most this many deviations longer than the typical one. */
static const double step_margin = 3;
/* The overall size moves half way once this many coordinates bear on it. Fewer is faster, and
 * more erratic. */
static const double size_evidence = 6;

static void score_samples(const struct pool *samples, double *scores) {
    const struct individual *first = samples->individuals, *end = first + samples->count;
    double highest = -INFINITY, lowest = INFINITY, worst_violation = 0;
    for (const struct individual *each = first; each < end; each++) {
        /* Halved, so that the range cannot overflow. */
        highest = fmax(highest, each->violation == 0 ? each->reward / 2 : NAN);
        lowest = fmin(lowest, each->violation == 0 ? each->reward / 2 : NAN);
        worst_violation = fmax(worst_violation, individual_scored(each) ? each->violation : 0);
    }
    for (const struct individual *each = first; each < end; each++)
        if (each->violation > 0)
            scores[each - first] = -1 - each->violation / worst_violation;
        else if (highest > lowest)
            scores[each - first] = (each->reward / 2 - highest) / (highest - lowest);
}

double *reward_weights(const struct pool *samples, double cut) {
    size_t count = samples->count;
    double *weights = NEW(double, count), highest = -INFINITY, total = 0;
    score_samples(samples, weights);
    for (size_t i = 0; i < count; i++) {
        bool dropped = cut > 0 && weights[i] < -cut &&
                       (double)i >= uncut_samples + uncut_share * (double)count;
        weights[i] =
            dropped ? -INFINITY : sharpness * weights[i] - samples->individuals[i].log_density;
        highest = fmax(highest, weights[i]);
    }
    for (size_t i = 0; i < count; i++) {
        weights[i] = weights[i] - highest > least_log_weight ? exp(weights[i] - highest) : 0;
        total += weights[i];
    }
    for (size_t i = 0; i < count; i++)
        weights[i] *= (double)count / total;
    return weights;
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
    double divisor = weighted_moments(data, gaussian->mean, covariance) * (1 - 1 / size);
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

/* The points as steps from the mean. One that was moved into the cube, or past a
 * screen, can be far out: it is shortened. */
static struct lengths take_steps(const struct gaussian *gaussian,
                                 const struct weighted_points *data, double *steps) {
    size_t dim = data->dim;
    double *lengths2 = NEW(double, data->count), longest = sqrt((double)dim) + step_margin,
           total = 0;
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
    double size_rate = size * (double)dim / (size * (double)dim + size_evidence);
    double scale = (1 - size_rate + size_rate * growth) / (1 - rate + rate * lengths.weighted);
    for (size_t i = 0; i < dim * dim; i++) {
        double blend = (1 - rate) * gaussian->covariance[i] + rate * estimate[i] / total;
        gaussian->covariance[i] = diagonal && i % (dim + 1) ? 0 : scale * blend;
    }
    gaussian_factorize(gaussian);
    free(move);
}
