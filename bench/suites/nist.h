/* Nonlinear regressions of NIST's Statistical Reference Datasets. */
#pragma once

#include "published/published.h"

#include "common/base/error.h"

/* Each ends with a NULL name. A problem without `n_residuals` needs its data file. Those of
 * `more_nist` also get their boxes from the starts and the certified values in that file. */
extern const struct published nist[], more_nist[];

/* Completes the problem from FOLDER/NAME.dat. Returns its data, which the caller frees; NULL on
 * error. */
double *nist_read(struct published *problem, const char *folder, struct error *error);
