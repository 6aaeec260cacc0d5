/* Fits a model to the doubles on standard input and writes its results as doubles, so that
 * test_numerics.py can compare them with scikit-learn's.
 *
 *   gp:   count, dim, points, values, `count` query points
 *      -> lengths, noise, signal, mean, log likelihood, predicted means, predicted variances
 *   vbem: count, dim, points, first labels (0 to 2), Dirichlet prior
 *      -> the prior's covariance; for each component its mass, mean and W^-1; responsibilities */
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/numerics/gp.h"
#include "master/search/numerics/variational.h"

#include <stdio.h>

static void put(size_t count, const double *values) {
    fwrite(values, sizeof *values, count, stdout);
}

static void fit_gp(size_t count, size_t dim, const double *points) {
    const double *values = points + count * dim;
    double *predictions = NEW(double, 2 * count);
    struct gp gp;
    gp_init(&gp, dim, count + 3);
    gp_tune(&gp, count, points, values, 60, true);
    gp_predict(&gp, count, values + count, predictions, predictions + count);
    put(dim, gp.lengths);
    put(4, (double[]){gp.noise, gp.signal, gp.mean, gp_log_likelihood(&gp)});
    put(2 * count, predictions);
    gp_free(&gp);
    free(predictions);
}

static void fit_vbem(size_t count, size_t dim, const double *points) {
    const double *labels = points + count * dim;
    double *ones = NEW(double, count);
    vector_fill(count, ones, 1);
    struct variational mixture;
    variational_init(&mixture, &(struct weighted_points){count, dim, points, ones}, 3,
                     labels[count]);
    for (int k = 0; k < 3; k++) {
        double *row = variational_add(&mixture, 0);
        for (size_t i = 0; i < count; i++)
            row[i] = labels[i] == k;
    }
    variational_fit(&mixture, 10000, 1e-11);
    put(dim * dim, mixture.prior.covariance);
    for (size_t k = 0; k < mixture.count; k++) {
        put(1, &mixture.components[k].mass);
        put(dim, mixture.components[k].posterior.mean);
        put(dim * dim, mixture.components[k].posterior.covariance);
    }
    put(mixture.count * count, mixture.responsibilities);
    variational_free(&mixture);
    free(ones);
}

int main(int argc, char **argv) {
    static double input[10000];
    if (argc != 2 || fread(input, sizeof *input, LENGTH(input), stdin) < 2)
        return EXIT_FAILURE;
    (strcmp(argv[1], "gp") == 0 ? fit_gp : fit_vbem)((size_t)input[0], (size_t)input[1], input + 2);
    return EXIT_SUCCESS;
}
