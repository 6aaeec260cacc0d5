/* An output that compares a simulated trace with a measured one. Beside that one number, each
 * simulation gives "trace terms" that a search can model: the residuals, or for a long trace their
 * coordinates in an orthonormal basis and the norm of the rest. Either way their squares add up to
 * those of the residuals. For KGE they are its three components. */
#pragma once

#include "common/sample.h"

#include <stdbool.h>
#include <stdint.h>

/* Archives store these values. */
enum fit_kind { FIT_ERROR, FIT_LOG_ERROR, FIT_NSE, FIT_KGE, FIT_KIND_COUNT };

struct trace_fit {
    size_t output;
    size_t variant; /* cases and contexts with measured files of their own have fits of their own */
    int32_t kind;   /* enum fit_kind */
    size_t first, count; /* its trace terms */
    size_t n_points;     /* that are compared; 0 if only a simulation can tell */
    double sigma;        /* of each point; NaN if none */
    /* For drawing; empty in a config that is loaded without its files. */
    size_t length, n_segments; /* the latter is 0 if the terms are the residuals themselves */
    double *time, *measured;   /* length */
    size_t *segment_ends;
};

struct trace_fits {
    size_t count;
    struct trace_fit *items;
    size_t n_terms;     /* of the variant that has the most */
    size_t n_scenarios; /* 0 if all have variant 0 */
    size_t *variants;   /* of each scenario */
};

/* Takes over the fit's arrays, and returns the place of its first term. A variant's fits must come
 * in a row. */
size_t trace_fits_add(struct trace_fits *fits, struct trace_fit fit);
/* NULL if this output is no such comparison. */
const struct trace_fit *trace_fits_find(const struct trace_fits *fits, size_t scenario,
                                        size_t output);
/* Makes room for `variants`, which start at 0. */
void trace_fits_vary(struct trace_fits *fits, size_t n_scenarios);
/* Whether their terms mean the same. */
bool trace_fits_same(const struct trace_fits *fits, const struct trace_fits *others);
struct trace_fits trace_fits_clone(const struct trace_fits *fits);
void trace_fits_free(struct trace_fits *fits);

/* The output's value for a perfect fit. */
double trace_fit_ideal(const struct trace_fit *fit);
/* Writes its terms, scaled so that their squares add up to `cost`, and returns the place after
 * them. If `terms` is NULL or NaN, the last one stands for all. */
double *trace_fit_residuals(const struct trace_fit *fit, const double *terms, double cost,
                            double *residuals);
