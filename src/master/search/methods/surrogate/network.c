/* An ensemble of small neural networks (section 6 of the report). Each has one hidden layer and
 * its own random start, so they agree where there are data and part where there are none. Their
 * hidden layers lie side by side, which makes one matrix product serve all. */
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/methods/surrogate/surrogate.h"

#include <cblas.h>

/* More networks know their doubt better, and more units and steps fit finer detail. All cost time.
 */
enum { NETWORKS = 5, WIDTH = 24, UNITS = NETWORKS * WIDTH, FIT_STEPS = 300, REFRESH_STEPS = 2 };
/* Adam's alpha, beta1, beta2 and epsilon. */
static const double learning_rate = 0.03, first_decay = 0.9, second_decay = 0.999, guard = 1e-8;
/* Inputs span this, over the root of their number. More starts the networks off more wavy. */
static const double input_span = 4;

struct ensemble {
    size_t dim, n_weights;
    uint64_t steps;
    /* UNITS x (dim + 1) into the hidden layer, UNITS out of it, then NETWORKS biases. */
    double *weights;
    double *first_moments, *second_moments; /* Adam's */
};

struct pass {
    double *inputs;  /* count x (dim + 1) */
    double *hidden;  /* count x UNITS */
    double *outputs; /* count x NETWORKS */
};

static void *create(size_t dim, size_t capacity) {
    (void)capacity;
    struct ensemble *ensemble = NEW(struct ensemble, 1);
    size_t size = UNITS * (dim + 2) + NETWORKS;
    double *block = NEW(double, 3 * size);
    *ensemble = (struct ensemble){dim, size, 0, block, block + size, block + 2 * size};
    return ensemble;
}

static void destroy(void *model) {
    struct ensemble *ensemble = model;
    free(ensemble->weights);
    free(ensemble);
}

/* Free its inputs to release it. */
static struct pass pass_make(size_t dim, size_t count, const double *points) {
    struct pass pass = {.inputs = memory_new(count * (dim + 1 + UNITS + NETWORKS), sizeof(double))};
    pass.hidden = pass.inputs + count * (dim + 1);
    pass.outputs = pass.hidden + count * UNITS;
    double scale = input_span / sqrt((double)dim);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < dim; j++)
            pass.inputs[i * (dim + 1) + j] = scale * (points[i * dim + j] - 0.5);
        pass.inputs[i * (dim + 1) + dim] = 1;
    }
    return pass;
}

static void forward(const struct ensemble *ensemble, size_t count, const struct pass *pass) {
    int inputs = (int)ensemble->dim + 1;
    const double *outgoing = ensemble->weights + UNITS * inputs, *biases = outgoing + UNITS;
    double *hidden = pass->hidden;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)count, UNITS, inputs, 1, pass->inputs,
                inputs, ensemble->weights, inputs, 0, hidden, UNITS);
#pragma omp simd
    for (size_t i = 0; i < count * UNITS; i++)
        hidden[i] /= 1 + fabs(hidden[i]); /* softsign: like tanh, and it vectorises */
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < NETWORKS; k++)
            pass->outputs[i * NETWORKS + k] =
                biases[k] + vector_dot(WIDTH, hidden + i * UNITS + k * WIDTH, outgoing + k * WIDTH);
}

/* The slopes of the mean squared error. It spoils the hidden layer. */
static void backward(const struct ensemble *ensemble, const struct training_set *set,
                     const struct pass *pass, double *slopes) {
    int inputs = (int)ensemble->dim + 1;
    const double *outgoing = ensemble->weights + UNITS * inputs;
    double *outgoing_slopes = slopes + UNITS * inputs, *bias_slopes = outgoing_slopes + UNITS;
    vector_fill(UNITS + NETWORKS, outgoing_slopes, 0);
    for (size_t i = 0; i < set->count; i++)
        for (size_t k = 0; k < NETWORKS; k++) {
            double error = (pass->outputs[i * NETWORKS + k] - set->values[i]) / (double)set->count;
            double *hidden = pass->hidden + i * UNITS + k * WIDTH;
            bias_slopes[k] += error;
            vector_add(WIDTH, outgoing_slopes + k * WIDTH, error, hidden);
#pragma omp simd
            for (size_t j = 0; j < WIDTH; j++) {
                double slack = 1 - fabs(hidden[j]);
                hidden[j] = error * outgoing[k * WIDTH + j] * slack * slack;
            }
        }
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, UNITS, inputs, (int)set->count, 1,
                pass->hidden, UNITS, pass->inputs, inputs, 0, slopes, inputs);
}

/* Adam (Kingma and Ba, arXiv 1412.6980) on the whole set. */
static void train(struct ensemble *ensemble, const struct training_set *set, int steps) {
    struct pass pass = pass_make(ensemble->dim, set->count, set->points);
    double *slopes = NEW(double, ensemble->n_weights);
    for (int step = 0; step < steps; step++) {
        forward(ensemble, set->count, &pass);
        backward(ensemble, set, &pass, slopes);
        double age = (double)++ensemble->steps;
        double rate =
            learning_rate * sqrt(1 - pow(second_decay, age)) / (1 - pow(first_decay, age));
        double *first = ensemble->first_moments, *second = ensemble->second_moments;
        for (size_t i = 0; i < ensemble->n_weights; i++) {
            first[i] += (1 - first_decay) * (slopes[i] - first[i]);
            second[i] += (1 - second_decay) * (slopes[i] * slopes[i] - second[i]);
            ensemble->weights[i] -= rate * first[i] / (sqrt(second[i]) + guard);
        }
    }
    free(slopes);
    free(pass.inputs);
}

static void fit(void *model, const struct training_set *set, struct rng *rng) {
    struct ensemble *ensemble = model;
    vector_fill(3 * ensemble->n_weights, ensemble->weights, 0);
    ensemble->steps = 0;
    rng_normals(rng, UNITS * (ensemble->dim + 2), ensemble->weights);
    for (size_t j = 0; j < UNITS; j++)
        ensemble->weights[UNITS * (ensemble->dim + 1) + j] /= sqrt(WIDTH);
    train(ensemble, set, FIT_STEPS);
}

static void refresh(void *model, const struct training_set *set, bool appended) {
    (void)appended;
    train(model, set, REFRESH_STEPS);
}

static void predict(const void *model, size_t count, const double *points, double *means,
                    double *variances) {
    const struct ensemble *ensemble = model;
    struct pass pass = pass_make(ensemble->dim, count, points);
    forward(ensemble, count, &pass);
    for (size_t i = 0; i < count; i++) {
        const double *outputs = pass.outputs + i * NETWORKS;
        means[i] = variances[i] = 0;
        for (size_t k = 0; k < NETWORKS; k++)
            means[i] += outputs[k] / NETWORKS;
        for (size_t k = 0; k < NETWORKS; k++)
            variances[i] += (outputs[k] - means[i]) * (outputs[k] - means[i]) / (NETWORKS - 1);
    }
    free(pass.inputs);
}

static void transfer(void *model, struct codec *codec) {
    struct ensemble *ensemble = model;
    CODEC_VALUE(codec, ensemble->steps);
    codec_doubles(codec, ensemble->weights, 3 * ensemble->n_weights);
}

const struct surrogate network_surrogate = {create, destroy, fit, refresh, predict, transfer};
