/* Fits Gaussian lines (height, place, width) to a measured spectrum. Every order of the true lines
 * is a best fit; two lines on one peak make a poorer one. */
#include "families.h"
#include "geometry.h"

#include "common/base/memory.h"

#include <math.h>
#include <string.h>

#define N_CHANNELS 32

static double channel_value(size_t dim, const double *lines, size_t channel) {
    double sum = 0;
    for (const double *line = lines; line < lines + dim; line += 3) {
        double offset = ((double)channel / (N_CHANNELS - 1) - line[1]) / line[2];
        sum += line[0] * exp(-offset * offset);
    }
    return sum;
}

static double evaluate(const struct problem *problem, const double *x, double *residuals) {
    const double *measured = problem->instance;
    for (size_t channel = 0; channel < N_CHANNELS; channel++)
        residuals[channel] = channel_value(problem->dim, x, channel) - measured[channel];
    return -vector_dot(N_CHANNELS, residuals, residuals);
}

/* Reads `order` as a number in the factorial base. */
static void reorder(size_t n_lines, const double *truth, size_t order, double *lines) {
    for (size_t k = 0; k < n_lines; k++) {
        size_t place = order % (k + 1);
        order /= k + 1;
        memmove(lines + 3 * k, lines + 3 * place, 3 * sizeof(double));
        memcpy(lines + 3 * place, truth + 3 * k, 3 * sizeof(double));
    }
}

void draw_spectrum(struct problem *problem, struct rng *rng) {
    size_t dim = problem->dim, n_lines = dim / 3;
    double truth[PROBLEM_MAX_DIM] = {0}, *measured = NEW(double, N_CHANNELS);
    for (size_t k = 0; k < n_lines; k++) {
        problem->axes[3 * k] = (struct axis){.min = 0.1, .max = 3};
        problem->axes[3 * k + 1] = (struct axis){.min = 0, .max = 1};
        problem->axes[3 * k + 2] = (struct axis){.min = 0.03, .max = 0.3};
        truth[3 * k] = draw_between(rng, 0.7, 2.5);
        truth[3 * k + 1] = ((double)k + draw_between(rng, 0.3, 0.7)) / (double)n_lines;
        truth[3 * k + 2] = draw_between(rng, 0.2, 0.45) / (double)n_lines;
    }
    for (size_t channel = 0; channel < N_CHANNELS; channel++)
        measured[channel] = channel_value(dim, truth, channel);
    problem->optima = NEW(double, problem->n_optima *dim);
    for (size_t order = 0; order < problem->n_optima; order++)
        reorder(n_lines, truth, order, problem->optima + order * dim);
    problem->n_residuals = N_CHANNELS;
    problem->instance = measured;
    problem->evaluate = evaluate;
}
