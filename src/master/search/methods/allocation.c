#include "master/search/methods/allocation.h"

#include "master/search/core/device.h"

void allocation_charge(struct allocation *allocation, enum source source) {
    allocation->age++;
    /* It fades with the share of the run that has passed, whatever the budget. */
    double keep = 1 - 0.6 / (allocation->age + 100);
    for (int other = 0; other < SOURCE_COUNT; other++) {
        allocation->spent[other] *= keep;
        allocation->found[other] *= keep;
    }
    allocation->spent[source]++;
}

/* The finds are counts, so their standard deviation is their root. */
void allocation_bounds(const struct allocation *allocation, const struct search_core *core,
                       const double *urgency, double *bounds) {
    double dim = (double)core->problem.dim;
    for (int source = 0; source < SOURCE_COUNT; source++) {
        bool by_policy = source >= SOURCE_FUNNEL && source <= SOURCE_BLIND;
        /* A source starts as if it had spent part of one descent, as policies cost far more. */
        double found = allocation->found[source], first_try = (by_policy ? 50 : 2) * (dim + 1);
        double worth =
            device_on(core, DEVICE_UCB) ? 0.5 * (found + sqrt(found)) + urgency[source] : 1;
        bounds[source] = urgency[source] > 0 ? worth / (allocation->spent[source] + first_try) : 0;
    }
}
