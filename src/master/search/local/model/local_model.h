/* A model of the outputs around a descent's centre: one Gaussian process (taylor_gp.h) over the
 * nearest samples, for the cost and for each constraint. With targets each residual r is modelled,
 * and the cost |r|^2 has the gradient 2 J'r and the Hessian 2 J'J + 2 sum r_k H_k.
 * A slope that is off by e adds |e's|^2 to what a step s is expected to cost. A share of that
 * counts, which keeps steps to the directions that the samples cover.
 *
 * Terms in groups are modelled too, and count with their multipliers. */
#pragma once

#include "master/search/core/scale.h"
#include "master/search/local/model/neighbourhood.h"

/* Workspace for one fit, in whitened coordinates; all descents share it. */
struct local_model {
    struct search_core *core;
    const struct neighbourhood *near; /* of the last fit */
    struct taylor_gp gp;
    size_t n_residuals;              /* 0 unless the cost is modelled as a sum of squares */
    const size_t *groups;            /* NULL unless it is modelled by the terms of groups */
    size_t dim, n_costs, n_outputs;  /* the outputs are the cost or its terms, then constraints */
    double *whiten, *unwhiten;       /* between offsets in the cube and whitened ones */
    double *axes;                    /* see taylor_gp_hessian */
    double *gradients;               /* of each output */
    double *gradient, *covariance;   /* of the cost; see taylor_gp_gradient_covariance */
    double caution;                  /* a step s is charged this times s' covariance s */
    double *hessian;                 /* of the cost plus the weighted constraints */
    double *directions, *curvatures; /* the Hessian's eigenvectors and eigenvalues */
    double *values, *weights;        /* of the samples, for each output and then combined */
    size_t values_capacity;
    bool *compressed; /* each constraint: it is modelled as asinh(excess) */
};

/* The model at one offset. The caller provides the room. */
struct prediction {
    double *outputs;   /* a modelled cost is a warped difference from the centre's */
    double *gradients; /* n_outputs x dim */
    double cost, *cost_gradient;
};

static inline bool local_model_is_underdetermined(const struct local_model *model) {
    return model->n_residuals && model->n_residuals < model->dim;
}

void local_model_init(struct local_model *model, struct search_core *core);
void local_model_free(struct local_model *model);
/* `noise` is the standard deviation of the cost plus the weighted constraints. False if the samples
 * allow no finite model. */
bool local_model_fit(struct local_model *model, struct neighbourhood *near, double noise);

void local_model_whiten(const struct local_model *model, const double *point, double *white);
void local_model_unwhiten(const struct local_model *model, const double *white, double *point);
void local_model_predict(struct local_model *model, const double *white,
                         struct prediction *prediction);
/* The Hessian of the cost plus the weighted constraints, with the residuals as predicted. */
void local_model_hessian(struct local_model *model, const struct prediction *prediction,
                         const double *multipliers, double *hessian);
/* Adds the Hessian that the predicted residuals would give if they were linear. */
void local_model_add_gauss_newton(const struct local_model *model,
                                  const struct prediction *prediction, double *hessian);
/* The term with the largest value in this one's group. */
size_t local_model_leader(const struct local_model *model, const double *values, size_t term);
/* The standard deviation of the predicted cost plus the weighted constraints. */
double local_model_doubt(struct local_model *model, const double *white);
/* The length in the cube of one of the Hessian's eigenvectors, which goes to `move`. */
double local_model_direction(const struct local_model *model, size_t index, double *move);

/* Whether the predicted cost is the quadratic that the fit gives. */
bool local_model_is_quadratic(const struct local_model *model);
/* The size of a middling eigenvalue of the Hessian; never 0. */
double local_model_curvature(const struct local_model *model);
/* About the sum of the cost's second derivatives along the parameters. */
double local_model_sharpness(const struct local_model *model);
/* Whether, of many residuals, no more respond than there are parameters: a needle on a datum. */
bool local_model_is_saturated(const struct local_model *model);
struct relief local_model_relief(const struct local_model *model);
/* Moves the metric towards the fitted Hessian. */
void local_model_learn_metric(struct local_model *model, struct neighbourhood *near,
                              double new_samples);
