/* Vectors of residuals, sized by the problem's `dim` and `n_residuals`. */
#pragma once

#include "formula.h"

/* Moré, Garbow and Hillstrom, "Testing unconstrained optimization software", ACM TOMS 7 (1981). */
FORMULA(rosenbrock);
FORMULA(freudenstein_roth);
FORMULA(jennrich_sampson);
FORMULA(helical_valley);
FORMULA(bard);
FORMULA(meyer);
FORMULA(box_3d);
FORMULA(powell_singular);
FORMULA(kowalik_osborne);
FORMULA(brown_dennis);
FORMULA(osborne_1);
FORMULA(osborne_2);
FORMULA(watson);
FORMULA(brown_almost_linear);
FORMULA(linear_full_rank);
FORMULA(linear_rank_1);
FORMULA(linear_rank_1_padded);
FORMULA(chebyquad);
