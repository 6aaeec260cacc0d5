/* How far a simulated trace is from a measured one at the same times. */
#pragma once

#include "common/base/error.h"
#include "common/problem/trace_fit.h"

enum { KGE_TERMS = 3 };

/* Fails unless the measured values allow this kind of comparison. */
bool misfit_check(enum fit_kind kind, size_t count, const double *measured, struct error *error);
/* Simulated less measured, or the same of their logarithms. */
double misfit_residual(enum fit_kind kind, double simulated, double measured);
/* The output's value. For KGE it also gives the terms, unless that is NULL. */
double misfit_take(enum fit_kind kind, size_t count, const double *simulated,
                   const double *measured, double *kge_terms);
