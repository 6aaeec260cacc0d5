/* Decides which source of descents gets the next evaluations, by an upper confidence bound on the
 * rate at which each finds new wanted optima. Old evidence fades, as the easy optima go first. */
#pragma once

#include "master/search/basins/registry.h"

enum source {
    SOURCE_QUICK, /* the best cluster of exploration samples, dropped at the first sign of a repeat
                   */
    SOURCE_PATIENT, /* the same, followed well down before any test */
    SOURCE_HOP,     /* a point near known optima */
    SOURCE_FUNNEL,  /* a policy around the best of a group of optima */
    SOURCE_WIDE,    /* a policy around a cluster of exploration samples */
    SOURCE_BLIND,   /* a policy from a point far from known optima, however poor it is */
    SOURCE_REVISIT, /* a paused basin, or a check that an optimum stands alone */
    SOURCE_COUNT,
};

struct allocation {
    double spent[SOURCE_COUNT], found[SOURCE_COUNT];
    double age; /* evaluations */
};

void allocation_charge(struct allocation *allocation, enum source source);
/* Each source's bound. `urgency` is what the caller knows of its worth beforehand. */
void allocation_bounds(const struct allocation *allocation, const struct search_core *core,
                       const double *urgency, double *bounds);
