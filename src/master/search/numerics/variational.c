#include "master/search/numerics/variational.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/numerics/kmeans.h"

/* A component with less mass is removed, and odds below e to the second number count as 0. */
static const double least_mass = 1e-5, least_log_odds = -40;
/* Corduneanu and Bishop leave the means almost free. */
static const double free_mean_precision = 1e-3;
/* As a share of the mean variance. It keeps the prior proper when the data lie in a subspace. */
static const double prior_ridge = 1e-3;

/* The recurrence up to 10, then the asymptotic series (Abramowitz and Stegun 6.3.18). */
static double digamma(double x) {
    double sum = 0;
    while (x < 10)
        sum -= 1 / x++;
    double y = 1 / (x * x);
    return sum + log(x) - 0.5 / x - y * (1.0 / 12 - y * (1.0 / 120 - y * (1.0 / 252 - y / 240)));
}

void variational_init(struct variational *mixture, const struct weighted_points *data,
                      size_t capacity, double dirichlet_prior) {
    size_t dim = data->dim;
    *mixture = (struct variational){.data = *data,
                                    .mean_precision = dirichlet_prior > 0 ? 1 : free_mean_precision,
                                    .dirichlet_prior = dirichlet_prior,
                                    .components = NEW(struct component, capacity),
                                    .responsibilities = NEW(double, capacity * data->count)};
    gaussian_init(&mixture->prior, dim);
    double *covariance = mixture->prior.covariance;
    double total = weighted_moments(data, mixture->prior.mean, covariance);
    double ridge = prior_ridge * matrix_mean_diagonal(dim, covariance);
    for (size_t i = 0; i < dim * dim; i++)
        covariance[i] = (covariance[i] + (i % (dim + 1) ? 0 : ridge)) / total;
}

void variational_free(struct variational *mixture) {
    for (size_t k = 0; k < mixture->count; k++)
        gaussian_free(&mixture->components[k].posterior);
    gaussian_free(&mixture->prior);
    free(mixture->components);
    free(mixture->responsibilities);
}

static double *responsibilities_of(const struct variational *mixture, size_t component) {
    return mixture->responsibilities + component * mixture->data.count;
}

double *variational_add(struct variational *mixture, double prior_variance) {
    struct component *component = &mixture->components[mixture->count];
    *component = (struct component){.prior_variance = prior_variance};
    gaussian_init(&component->posterior, mixture->data.dim);
    return responsibilities_of(mixture, mixture->count++);
}

/* Equations 10.51 to 10.53 and 10.60 to 10.63. `scratch` has room for the points and a vector. */
static void maximize(struct variational *mixture, size_t index, double *scratch) {
    struct component *component = &mixture->components[index];
    struct weighted_points share = mixture->data;
    size_t dim = share.dim;
    double *mean = component->posterior.mean, *scatter = component->posterior.covariance;
    double *offset = scratch + share.count;
    for (size_t i = 0; i < share.count; i++)
        scratch[i] = share.weights[i] * responsibilities_of(mixture, index)[i];
    share.weights = scratch;
    component->mass = weighted_moments(&share, mean, scatter);

    double prior_share = mixture->mean_precision / (mixture->mean_precision + component->mass);
    for (size_t j = 0; j < dim; j++)
        offset[j] = mixture->prior.mean[j] - mean[j];
    vector_add(dim, mean, prior_share, offset);
    matrix_add_outer(dim, scatter, prior_share * component->mass, offset);
    for (size_t j = 0; j < dim; j++)
        scatter[j * dim + j] += (double)dim * component->prior_variance;
    if (component->prior_variance == 0)
        vector_add(dim * dim, scatter, 1, mixture->prior.covariance);
    gaussian_factorize(&component->posterior);
}

/* Equations 10.46 and 10.64 to 10.66, without the terms that all components share. */
static void log_odds(const struct variational *mixture, size_t index) {
    const struct component *component = &mixture->components[index];
    double dim = (double)mixture->data.dim, freedom = dim + component->mass;
    double constant = mixture->dirichlet_prior > 0
                          ? digamma(mixture->dirichlet_prior + component->mass)
                          : log(component->mass);
    constant -= component->posterior.log_determinant / 2;
    constant -= dim / (mixture->mean_precision + component->mass) / 2;
    for (size_t j = 0; j < mixture->data.dim; j++)
        constant += digamma((freedom - (double)j) / 2) / 2;
    double *row = responsibilities_of(mixture, index);
    gaussian_distances2(&component->posterior, mixture->data.count, mixture->data.points, row);
    for (size_t i = 0; i < mixture->data.count; i++)
        row[i] = constant - freedom * row[i] / 2;
}

static void expect(struct variational *mixture) {
    size_t stride = mixture->data.count, end = mixture->count * stride;
    for (size_t k = 0; k < mixture->count; k++)
        log_odds(mixture, k);
    for (size_t i = 0; i < stride; i++) {
        double *column = mixture->responsibilities + i, highest = -INFINITY, sum = 0;
        for (size_t k = 0; k < end; k += stride)
            highest = column[k] > highest ? column[k] : highest;
        for (size_t k = 0; k < end; k += stride) {
            column[k] = column[k] - highest > least_log_odds ? exp(column[k] - highest) : 0;
            sum += column[k];
        }
        for (size_t k = 0; k < end; k += stride)
            column[k] = sum > 0 ? column[k] / sum : 0;
    }
}

static void remove_empty(struct variational *mixture) {
    size_t kept = 0;
    for (size_t k = 0; k < mixture->count; k++) {
        if (mixture->components[k].mass > least_mass)
            mixture->components[kept++] = mixture->components[k];
        else
            gaussian_free(&mixture->components[k].posterior);
    }
    mixture->count = kept;
}

void variational_fit(struct variational *mixture, int max_iterations, double tolerance) {
    double *scratch = NEW(double, mixture->data.count + mixture->data.dim), change = INFINITY;
    for (int iteration = 0; iteration < max_iterations && change > tolerance; iteration++) {
        change = iteration ? 0 : INFINITY;
        for (size_t k = 0; k < mixture->count; k++) {
            double before = mixture->components[k].mass;
            maximize(mixture, k, scratch);
            change = fmax(change, fabs(mixture->components[k].mass - before));
        }
        remove_empty(mixture);
        expect(mixture);
    }
    free(scratch);
}

void variational_label(const struct variational *mixture, size_t *labels) {
    for (size_t i = 0; i < mixture->data.count; i++) {
        labels[i] = 0;
        for (size_t k = 1; k < mixture->count; k++)
            if (responsibilities_of(mixture, k)[i] > responsibilities_of(mixture, labels[i])[i])
                labels[i] = k;
    }
}

static void variational_cluster(const struct cluster_task *task, double dirichlet_prior,
                                struct rng *rng, size_t *labels) {
    struct variational mixture;
    variational_init(&mixture, &task->data, task->max_clusters, dirichlet_prior);
    kmeans_label(&task->data, task->max_clusters, rng, labels);
    for (size_t k = 0; k < task->max_clusters; k++) {
        double *row = variational_add(&mixture, 0);
        for (size_t i = 0; i < task->data.count; i++)
            row[i] = labels[i] == k;
    }
    variational_fit(&mixture, VARIATIONAL_ITERATIONS, VARIATIONAL_TOLERANCE);
    variational_label(&mixture, labels);
    variational_free(&mixture);
}

/* Variational Bayes EM (section 3.2.3 of the report). A small Dirichlet prior on the mixing weights
 * empties the components that are not needed; a large one keeps them. */
void cluster_by_vbem(const struct cluster_task *task, struct rng *rng, size_t *labels) {
    variational_cluster(task, task->dirichlet_prior, rng, labels);
}

/* Corduneanu and Bishop (2001; section 3.2.4 of the report): the mixing weights have no prior and
 * are fitted by maximum likelihood, which drives those of needless components to zero. */
void cluster_by_corduneanu_bishop(const struct cluster_task *task, struct rng *rng,
                                  size_t *labels) {
    variational_cluster(task, 0, rng, labels);
}
