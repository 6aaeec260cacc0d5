/* The gear-shift example on the unit cube, with the bounds and targets of gearshift.toml.
 * Its exact fits form a continuum, so any that lie far enough apart count as distinct optima. */
#include "families.h"

#include "worker/backends/simulator.h"

#include <math.h>
#include <mmopt/simulator.h>

static double evaluate(const struct problem *problem, const double *x, double *residuals) {
    const struct config *config = problem->instance;
    double point[PROBLEM_MAX_DIM] = {0}, values[PROBLEM_MAX_DIM], outputs[PROBLEM_MAX_RESIDUALS];
    struct score score = {.residuals = residuals};
    for (size_t i = 0; i < problem->dim; i++)
        point[i] = axis_from_unit(&config->space.axes[i], x[i]);
    space_expand(&config->space, 0, point, values);
    bool ok = mmopt_sim_evaluate(NULL, config->space.n_values, values, config->simulator.n_outputs,
                                 outputs) == 0 &&
              objective_score(config->objective, 0, values, outputs, &score);
    return ok ? score.reward : NAN;
}

static void release(void *config) {
    config_free(config);
}

bool open_gearshift(struct problem *problem, struct error *error) {
    char *library = "simulator.library='" GEARSHIFT_LIBRARY "'";
    struct config *config = config_open(GEARSHIFT_CONFIG, 1, &library, &simulator_schema, error);
    if (!config)
        return false;
    space_start(&config->space, problem->start);
    for (size_t i = 0; i < problem->dim; i++) {
        problem->axes[i] = (struct axis){.min = 0, .max = 1};
        problem->start[i] = axis_to_unit(&config->space.axes[i], problem->start[i]);
    }
    problem->n_residuals = objective_shape(config->objective, 0).n_residuals;
    problem->radius = 0.5;
    problem->evaluate = evaluate;
    problem->instance = config;
    problem->release = release;
    return true;
}
