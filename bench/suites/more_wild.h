/* The 53 least-squares problems of Moré and Wild, "Benchmarking derivative-free optimization
 * algorithms", SIAM J. Optim. 20 (2009). */
#pragma once

#include "published/published.h"

struct more_wild {
    int function;
    double target; /* best + 1e-5 (the objective at their start - best) */
    struct published source;
};

/* Ends with a NULL name. */
extern const struct more_wild more_wild[];
