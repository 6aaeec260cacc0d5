#include "master/search/starts/start.h"

#include "master/search/local/policy/cma.h"

/* The widest first spread. Wider finds large basins sooner, and steps over small ones. */
static const double widest_spread = 0.12;
/* A generation takes at most this share of the evaluations so far. */
static const double generation_share = 0.01;

void offer_descent(struct offer *offer, const struct search_core *core, size_t row, double radius) {
    offer->solver = component_on(core, COMPONENT_MODEL) ? &model_solver : &cma_solver;
    offer->plan = (struct descent_plan){.start = row,
                                        .basin = NO_BASIN,
                                        .like = NO_BASIN,
                                        .radius = radius,
                                        .eagerness = 1,
                                        .patience = 1};
}

void offer_use_policy(struct offer *offer, const struct search_core *core, double growth) {
    offer->solver = &cma_solver;
    offer->plan.population =
        (size_t)fmin((double)cma_default_population(core->problem.dim) * growth,
                     generation_share * (double)core->spent);
}

void offer_check_of(struct offer *offer, const struct start_context *context, size_t basin,
                    enum check check, double radius) {
    const struct basin *known = &context->registry->basins[basin];
    offer_descent(offer, context->core, known->row, radius);
    if (known->estimate.population)
        offer->solver = &cma_solver;
    offer->plan.check = check;
    offer->plan.like = basin;
    offer->plan.eagerness = 0;
    offer->plan.patience = INFINITY;
}

double start_radius(const struct search_core *core, double length) {
    return fmin(length, widest_spread * sqrt((double)core->problem.dim));
}

double start_draw_share(struct search_core *core, double least) {
    return pow(least, rng_uniform(&core->rng));
}

bool start_is_new_basin(const struct start_context *context, const struct descent *descent) {
    return descent->basin != NO_BASIN && basin_stands(descent_basin(descent, context->registry)) &&
           (descent->plan.basin == NO_BASIN || descent->best != descent->plan.start);
}

bool start_is_fit(const struct search_core *core) {
    return core->problem.n_residuals && !core->problem.groups &&
           component_on(core, COMPONENT_RESIDUALS);
}
