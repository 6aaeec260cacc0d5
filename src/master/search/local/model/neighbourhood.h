/* What a descent by model keeps from one fit to the next: the samples around its centre, and the
 * metric in which its basin is round. Lengths are in that metric. */
#pragma once

#include "master/search/core/core.h"
#include "master/search/numerics/warp.h"

struct row_list {
    size_t *rows, count, capacity;
};

struct neighbourhood {
    size_t centre;
    struct row_list samples;  /* that succeeded */
    struct row_list failures; /* the latest that failed, or fell over a cliff */
    double *metric;           /* dim x dim, with determinant 1; follows the Hessian */
    double *multipliers;      /* of the constraints, the rim, and each term of a group */
    struct {
        double first_reward;
        double unit;       /* the length of 1 in whitened coordinates */
        double smoothness; /* the length over which the Hessian changes */
        double signal;     /* the standard deviation of an entry of the Hessian, per length^2 */
        struct warp warp;
        uint64_t fits;
        /* The residuals have stopped falling fast, so their own curvature matters. */
        uint64_t creeping;
        /* It seems to have converged, which caution must not be the reason for. */
        uint64_t settling;
    } fitted;
};

static inline size_t multiplier_count(const struct history *history) {
    return history->n_constraints + 1 + history->n_residuals;
}

void neighbourhood_init(struct neighbourhood *near, const struct history *history, size_t centre,
                        double unit);
void neighbourhood_free(struct neighbourhood *near);
/* Ignores NO_ROW and rows that it has. */
void neighbourhood_add(struct neighbourhood *near, const struct history *history, size_t row);
/* Takes samples whose cost has jumped out of all proportion, as by a penalty, for failures. */
void neighbourhood_find_cliffs(struct neighbourhood *near, const struct search_core *core);
bool neighbourhood_has_failed(const struct neighbourhood *near, size_t row);
/* Takes the metric from the shape of a covariance. */
void neighbourhood_shape(struct neighbourhood *near, size_t dim, const double *covariance);
void neighbourhood_transfer(struct neighbourhood *near, const struct history *history,
                            struct codec *codec);
