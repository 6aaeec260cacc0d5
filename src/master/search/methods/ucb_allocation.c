#include "master/search/methods/ucb_allocation.h"

/* Evidence fades with this power of the run's age, whatever the budget. More follows a change
 * sooner, and forgets a rare find. */
static const double fading_power = 0.6, first_age = 100;

void allocation_charge(struct allocation *allocation, size_t start) {
    double keep = 1 - fading_power / (++allocation->age + first_age);
    for (size_t other = 0; other < MOST_STARTS; other++) {
        allocation->spent[other] *= keep;
        allocation->found[other] *= keep;
    }
    allocation->spent[start]++;
}

double allocation_bound(const struct allocation *allocation, const struct search_core *core,
                        size_t start, double prior, double first_cost) {
    if (prior == 0 || isinf(prior))
        return prior;
    double found = allocation->found[start];
    double worth = component_on(core, COMPONENT_UCB) ? (found + sqrt(found)) / 2 + prior : 1;
    return worth / (allocation->spent[start] + first_cost * ((double)core->problem.dim + 1));
}
