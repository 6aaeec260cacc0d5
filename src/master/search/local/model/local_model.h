/* A quadratic model of one cluster's cost around its centre, from a Gaussian process over the
 * nearest samples. With targets, each residual is modelled and the cost follows from them. */
#pragma once

#include "master/search/core/method.h"
#include "master/search/numerics/warp.h"

/* What a cluster keeps from one fit to the next. Lengths are in its metric. */
struct neighbourhood {
    size_t centre;
    size_t *rows, count, capacity; /* successful samples nearby */
    double *metric;                /* dim x dim, with determinant 1; follows the Hessian */
    double *multipliers;           /* of the constraints */
    struct {
        double unit;       /* the length of 1 in whitened coordinates */
        double smoothness; /* the length over which the Hessian changes */
        double signal;     /* the standard deviation of an entry of the Hessian, per length^2 */
        struct warp warp;
        uint64_t fits;
        /* The residuals have stopped falling fast, so their own curvature matters. */
        uint64_t creeping;
    } fitted;
};

/* Workspace for one fit, in whitened coordinates; all clusters share it. */
struct local_model {
    struct search_core *core;
    struct taylor_gp gp;
    size_t n_residuals;              /* 0 if the cost itself is modelled */
    size_t dim, n_costs, n_outputs;  /* the outputs are the cost or residuals, then constraints */
    double *whiten, *unwhiten;       /* between offsets in the cube and whitened ones */
    double *axes;                    /* see taylor_gp_hessian */
    double *gradients;               /* of each output */
    double *gradient, *covariance;   /* of the cost */
    double *hessian;                 /* of the cost plus the weighted constraints */
    double *directions, *curvatures; /* the Hessian's eigenvectors and eigenvalues */
    double *values, *weights;        /* of the samples, for each output and then combined */
    size_t values_capacity;
};

void neighbourhood_init(struct neighbourhood *near, const struct history *history, size_t centre,
                        double unit);
void neighbourhood_free(struct neighbourhood *near);
/* Ignores failed samples and those that it has. */
void neighbourhood_add(struct neighbourhood *near, const struct history *history, size_t row);
void neighbourhood_transfer(struct neighbourhood *near, const struct history *history,
                            struct codec *codec);
/* Takes the metric from the shape of a covariance. */
void neighbourhood_shape(struct neighbourhood *near, size_t dim, const double *covariance);

void local_model_init(struct local_model *model, struct search_core *core);
void local_model_free(struct local_model *model);
/* `noise` is the cost's standard deviation. False if the samples allow no finite model. */
bool local_model_fit(struct local_model *model, struct neighbourhood *near, double noise);
void local_model_constraint_hessian(struct local_model *model, size_t constraint, double *hessian);
/* The size of a middling eigenvalue of the Hessian; never 0. */
double local_model_curvature(const struct local_model *model);
/* About the sum of the cost's second derivatives along the parameters. */
double local_model_sharpness(const struct local_model *model, const struct neighbourhood *near);
/* Moves the metric towards the fitted Hessian. */
void local_model_learn_metric(struct local_model *model, struct neighbourhood *near,
                              double new_samples);
