/* Polynomials fitted to several responses around a point, by weighted least squares.
 *
 * Each is fitted again with one block of the rows left out. The blocks are runs of consecutive
 * rows, because samples from one step of a search lie close together and share their errors. The
 * left-out rows show whether a model holds, and the spread of the fits how sure it is. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MODEL_FOLDS = 8, MODEL_WHOLE = MODEL_FOLDS };

/* Each has the terms of the one before, and more. */
enum model_form { MODEL_LINEAR, MODEL_SEPARABLE, MODEL_QUADRATIC, MODEL_FORM_COUNT };

struct model_data {
    size_t count, dim, n_responses;
    double *offsets;   /* count x dim, from the point; best scaled to about [-1, 1] */
    double *responses; /* count x n_responses */
    double *weights;
};

struct polynomials {
    size_t dim, n_responses, n_terms;
    size_t n_forms; /* those that the data suffice for */
    double *factor; /* Cholesky factor of the normal equations of all rows */
    double *coefficients[MODEL_FORM_COUNT][MODEL_FOLDS + 1]; /* terms x n_responses */
    double *held_out[MODEL_FORM_COUNT]; /* count x n_responses: each row's unseen prediction */
};

/* The most rows that are worth fitting. */
size_t polynomials_useful_rows(size_t dim);
void polynomials_fit(struct polynomials *model, const struct model_data *data);
void polynomials_free(struct polynomials *model);

/* How much each response changes by a move along one axis. `fit` is a fold or MODEL_WHOLE. */
void polynomials_change(const struct polynomials *model, enum model_form form, size_t fit,
                        size_t axis, double offset, double *changes);
/* The standard error of such a change, for data with errors of 1 at weight 1. It is huge in
 * directions that the rows do not span. */
double polynomials_sensitivity(const struct polynomials *model, enum model_form form, size_t axis,
                               double offset);
