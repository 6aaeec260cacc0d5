/* The rim of a zone where simulations fail, as one more constraint on a step. In whitened
 * coordinates it is a'x + c |x|^2 <= b. Samples tell only on which side they lie, so (a, c, b) is
 * drawn around the analytic centre of all values that agree with them (Goffin and Vial's cutting
 * planes, with Thompson sampling). Each step on the rim then halves what is in doubt. */
#pragma once

#include "master/search/local/model/local_model.h"

struct rim {
    bool active;
    double *coefficients; /* a, c, b; the caller provides the room */
};

/* Needs the model's fit to the same neighbourhood. */
void rim_draw(struct rim *rim, const struct local_model *model);
/* At most 0 on the side that succeeds. */
double rim_excess(const struct rim *rim, size_t dim, const double *white, double *gradient);
