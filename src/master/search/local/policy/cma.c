#include "master/search/local/policy/cma.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <cblas.h>
#include <math.h>

/* Table 1 of the tutorial, but for a faster sigma path: (mass + 2) / (dim + mass + 3), as many
 * implementations have it. The shape's update leaves out the small term for a stalled path. */
struct rates {
    size_t parents;
    double mass; /* the variance-effective number of parents */
    double shape_path, sigma_path, rank_one, rank_mu, damping;
};

static size_t state_length(size_t dim) {
    return 2 * dim * dim + 4 * dim;
}

void cma_decompose(struct cma *cma) {
    size_t dim = cma->dim;
    vector_copy(dim * dim, cma->axes, cma->shape);
    if (!matrix_eigen(dim, cma->axes, cma->scales))
        matrix_set_identity(dim, cma->shape, 1);
    double largest = fmax(cma->scales[dim - 1], 1e-200);
    double lift = fmax(0, 1e-14 * largest - cma->scales[0]);
    for (size_t i = 0; i < dim; i++) {
        cma->shape[i * dim + i] += lift;
        cma->scales[i] = sqrt(cma->scales[i] + lift);
    }
    cma->decomposed_at = cma->generation;
}

static int compare_draws(const void *left, const void *right) {
    const struct draw *first = left, *second = right;
    if (first->violation != second->violation)
        return first->violation < second->violation ? -1 : 1;
    if (first->reward != second->reward)
        return first->reward > second->reward ? -1 : 1;
    return first->point < second->point ? -1 : 1;
}

void draws_sort(size_t count, struct draw *draws) {
    qsort(draws, count, sizeof *draws, compare_draws);
}

size_t cma_default_population(size_t dim) {
    return 4 + (size_t)(3 * log((double)dim));
}

void cma_init(struct cma *cma, size_t dim, const double *mean, double sigma, const double *shape) {
    *cma = (struct cma){.dim = dim, .sigma = sigma};
    cma->mean = NEW(double, state_length(dim) + 3 * dim);
    cma->shape = cma->mean + dim;
    cma->axes = cma->shape + dim * dim;
    cma->scales = cma->axes + dim * dim;
    cma->shape_path = cma->scales + dim;
    cma->sigma_path = cma->shape_path + dim;
    cma->scratch = cma->sigma_path + dim;
    vector_copy(dim, cma->mean, mean);
    if (shape)
        vector_copy(dim * dim, cma->shape, shape);
    else
        matrix_set_identity(dim, cma->shape, 1);
    cma_decompose(cma);
}

void cma_free(struct cma *cma) {
    free(cma->mean);
    *cma = (struct cma){0};
}

void cma_sample(struct cma *cma, struct rng *rng, double *point) {
    size_t dim = cma->dim;
    rng_normals(rng, dim, cma->scratch);
    for (size_t i = 0; i < dim; i++)
        cma->scratch[i] *= cma->sigma * cma->scales[i];
    matrix_apply_transposed(dim, dim, cma->axes, cma->scratch, point);
    vector_add(dim, point, 1, cma->mean);
}

static struct rates choose_weights(size_t dim, size_t count, double *weights) {
    struct rates rates = {.parents = count / 2};
    double sums[2] = {0}, squares[2] = {0}, size = (double)dim;
    for (size_t i = 0; i < count; i++) {
        weights[i] = log(((double)count + 1) / 2 / ((double)i + 1));
        sums[i >= rates.parents] += fabs(weights[i]);
        squares[i >= rates.parents] += weights[i] * weights[i];
    }
    double mass = rates.mass = sums[0] * sums[0] / squares[0];
    rates.shape_path = (4 + mass / size) / (size + 4 + 2 * mass / size);
    rates.sigma_path = (mass + 2) / (size + mass + 3);
    rates.rank_one = 2 / ((size + 1.3) * (size + 1.3) + mass);
    rates.rank_mu =
        fmin(1 - rates.rank_one, 2 * (mass - 1.75 + 1 / mass) / ((size + 2) * (size + 2) + mass));
    rates.damping = 1 + 2 * fmax(0, sqrt((mass - 1) / (size + 1)) - 1) + rates.sigma_path;
    double negative = fmin(fmin(1 + rates.rank_one / rates.rank_mu,
                                1 + 2 * sums[1] * sums[1] / squares[1] / (mass + 2)),
                           (1 - rates.rank_one - rates.rank_mu) / (size * rates.rank_mu));
    for (size_t i = 0; i < count; i++)
        weights[i] *= i < rates.parents ? 1 / sums[0] : negative / sums[1];
    return rates;
}

/* In the axes' coordinates. Returns the squared length. */
static double whiten(const struct cma *cma, const double *step, double *white) {
    matrix_apply(cma->dim, cma->dim, cma->axes, step, white);
    for (size_t i = 0; i < cma->dim; i++)
        white[i] /= cma->scales[i];
    return vector_dot(cma->dim, white, white);
}

/* Returns the sigma path's length over what random selection would give. */
static double follow_paths(struct cma *cma, const struct rates *rates, const double *move) {
    size_t dim = cma->dim;
    double size = (double)dim, *white = cma->scratch, *turned = white + dim;
    whiten(cma, move, white);
    matrix_apply_transposed(dim, dim, cma->axes, white, turned);
    double rate = rates->sigma_path, gain = sqrt(rate * (2 - rate) * rates->mass);
    for (size_t i = 0; i < dim; i++)
        cma->sigma_path[i] = (1 - rate) * cma->sigma_path[i] + gain * turned[i];
    double length = sqrt(vector_dot(dim, cma->sigma_path, cma->sigma_path)) /
                    (sqrt(size) * (1 - 1 / (4 * size) + 1 / (21 * size * size)));
    double warm = sqrt(1 - pow(1 - rate, 2 * (double)cma->generation));
    rate = rates->shape_path;
    gain = length / warm < 1.4 + 2 / (size + 1) ? sqrt(rate * (2 - rate) * rates->mass) : 0;
    for (size_t i = 0; i < dim; i++)
        cma->shape_path[i] = (1 - rate) * cma->shape_path[i] + gain * move[i];
    return length;
}

void cma_update(struct cma *cma, size_t count, const double *const *ranked) {
    size_t dim = cma->dim;
    double *weights = NEW(double, count + 2 * (count + 1) * dim), *steps = weights + count;
    double *weighted = steps + (count + 1) * dim, *move = cma->scratch + 2 * dim;
    struct rates rates = choose_weights(dim, count, weights);
    /* A point that was not drawn from the policy may be far out (Hansen, arXiv 1110.4181). */
    double longest = sqrt((double)dim) + 2.5, total = 0;
    vector_fill(dim, move, 0);
    for (size_t k = 0; k < count; k++) {
        double *step = steps + k * dim;
        for (size_t i = 0; i < dim; i++)
            step[i] = (ranked[k][i] - cma->mean[i]) / cma->sigma;
        double length2 = whiten(cma, step, cma->scratch) + 1e-100;
        double cut = fmin(1, longest / sqrt(length2));
        if (k < rates.parents)
            vector_add(dim, move, weights[k] * cut, step);
        double factor = k < rates.parents ? cut * cut : (double)dim / length2;
        vector_add(dim, weighted + k * dim, rates.rank_mu * weights[k] * factor, step);
        total += weights[k];
    }
    cma->generation++;
    vector_add(dim, cma->mean, cma->sigma, move);
    double length = follow_paths(cma, &rates, move);
    vector_copy(dim, steps + count * dim, cma->shape_path);
    vector_add(dim, weighted + count * dim, rates.rank_one, cma->shape_path);
    int order = (int)dim;
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, order, order, (int)count + 1, 1, weighted,
                order, steps, order, 1 - rates.rank_one - rates.rank_mu * total, cma->shape, order);
    cma->sigma *= exp(fmin(1, rates.sigma_path / rates.damping * (length - 1)));
    cma->sigma = clamp(cma->sigma, 1e-100, 1e100);
    double change =
        (double)(cma->generation - cma->decomposed_at) * (rates.rank_one + rates.rank_mu);
    if (change * (double)dim > 0.5 || change > 0.05)
        cma_decompose(cma);
    free(weights);
}

void cma_stretch(struct cma *cma, const double *directions, const double *logs) {
    size_t dim = cma->dim;
    int order = (int)dim;
    double *scaled = NEW(double, 2 * dim * dim), *root = scaled + dim * dim, mean = 0;
    for (size_t k = 0; k < dim; k++)
        mean += logs[k] / (double)dim;
    for (size_t k = 0; k < dim; k++)
        for (size_t i = 0; i < dim; i++)
            scaled[k * dim + i] = exp(logs[k] - mean) * directions[k * dim + i] * cma->scales[i];
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, order, order, order, 1, scaled, order,
                cma->axes, order, 0, root, order);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, order, order, order, 1, root, order, root,
                order, 0, cma->shape, order);
    free(scaled);
    cma_decompose(cma);
}

double cma_spread(const struct cma *cma) {
    return cma->sigma * sqrt(vector_dot(cma->dim, cma->scales, cma->scales) / (double)cma->dim);
}

double cma_length2(const struct cma *cma, const double *offset) {
    return whiten(cma, offset, cma->scratch) / (cma->sigma * cma->sigma);
}

void cma_reflect(struct cma *cma, size_t axis, double face) {
    size_t dim = cma->dim;
    cma->mean[axis] = 2 * face - cma->mean[axis];
    cma->shape_path[axis] *= -1;
    cma->sigma_path[axis] *= -1;
    for (size_t k = 0; k < dim; k++) {
        cma->axes[k * dim + axis] *= -1;
        cma->shape[k * dim + axis] *= -1;
        cma->shape[axis * dim + k] *= -1;
    }
}

void cma_covariance(const struct cma *cma, double *covariance) {
    for (size_t i = 0; i < cma->dim * cma->dim; i++)
        covariance[i] = cma->sigma * cma->sigma * cma->shape[i];
}

void cma_transfer(struct cma *cma, struct codec *codec) {
    CODEC_VALUE(codec, cma->generation);
    CODEC_VALUE(codec, cma->decomposed_at);
    CODEC_VALUE(codec, cma->sigma);
    codec_doubles(codec, cma->mean, state_length(cma->dim));
}
