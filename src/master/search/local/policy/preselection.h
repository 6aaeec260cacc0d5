/* A Gaussian process over a policy's recent samples ranks each generation, so that only its most
 * promising draws are simulated. How many follows from how well the last ones were predicted
 * (Hansen, "A global surrogate assisted CMA-ES", 2019; Bajer et al., "Gaussian process surrogate
 * models for the CMA evolution strategy", 2019). */
#pragma once

#include "master/search/core/batch.h"
#include "master/search/core/core.h"
#include "master/search/local/policy/cma.h"
#include "master/search/numerics/warp.h"

/* Room for one fit, in the policy's whitened coordinates; all descents share it. */
struct ranker {
    struct search_core *core;
    struct taylor_gp gp;
    size_t centre;         /* the row that the process is about */
    double *whiten, *axes; /* dim x dim; the second as in taylor_gp_hessian */
    double *gradient;      /* of the cost, at the centre */
    double *values;
    size_t values_capacity;
};

struct preselection {
    size_t *rows, count, capacity; /* the latest samples that succeeded */
    struct {
        double error; /* the recent squared error of predictions, over a generation's variance */
        double bend, noise; /* as in taylor_gp */
        struct warp warp;
        uint64_t fits;
        uint64_t rest, next_rest; /* generations for which a useless model is not fitted */
    } now;
};

void ranker_init(struct ranker *ranker, struct search_core *core);
void ranker_free(struct ranker *ranker);

void preselection_init(struct preselection *preselection);
void preselection_add(struct preselection *preselection, const struct history *history,
                      const struct batch *batch);
/* False if there is no model for this generation. */
bool preselection_fit(struct preselection *preselection, struct ranker *ranker, struct cma *cma);
/* Whether its predictions explain any of the differences between draws. */
bool preselection_sees_shape(const struct preselection *preselection);
/* Straight after a fit, makes the policy narrower where the model is more curved:
 *
 *     C <- C^(1/2) |H|^(-rate) C^(1/2), with H the Hessian in the policy's metric
 *
 * (Glasmachers and Krause, "The Hessian estimation evolution strategy", 2020). Ranks alone need far
 * more draws to learn that, and at a ridge the policy collapses meanwhile. */
void preselection_reshape(const struct preselection *preselection, struct ranker *ranker,
                          struct cma *cma, size_t new_samples);
/* The reward at a point or its mirror image in the cube, by the last fit. */
double preselection_predict(const struct preselection *preselection, struct ranker *ranker,
                            const double *point);
/* Takes the rewards predicted for a generation, best first, and the batch of its first draws. */
void preselection_judge(struct preselection *preselection, const struct history *history,
                        size_t count, const double *predicted, const struct batch *batch);
/* How many draws of a generation to simulate. */
size_t preselection_size(const struct preselection *preselection, size_t population);
void preselection_transfer(struct preselection *preselection, const struct history *history,
                           struct codec *codec);
