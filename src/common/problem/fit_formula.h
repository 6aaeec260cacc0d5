/* An objective that is a formula of trace comparisons alone, such as minimize = "fit1 + 2 * fit2"
 * or maximize = "nse". What it lacks of a perfect fit is shared out among the traces, so that their
 * terms can be its residuals. */
#pragma once

#include "common/problem/scope.h"
#include "common/problem/trace_fit.h"

struct fit_formula {
    struct formula *formula; /* borrowed, like the scope and the fits */
    const struct scope *scope;
    double sign;            /* that makes it a cost */
    double least_cost;      /* that of a perfect fit; 0 if the formula is not of this kind */
    size_t n_fits, n_terms; /* 0 if the formula is not of this kind */
    bool rooted;            /* it grows as the errors do, and not as their squares */
    const struct trace_fit **fits;
};

struct fit_formula fit_formula_make(const struct scope *scope, const struct trace_fits *fits,
                                    size_t scenario, struct formula *formula, bool maximize);
/* Leaves one without terms. */
void fit_formula_free(struct fit_formula *formula);
/* Their squares add up to the cost less the least. */
void fit_formula_residuals(const struct fit_formula *formula, const double *row,
                           const double *terms, double *residuals);
