/* A plugin for tests/e2e/test_search_quality.py: four equal wells in the unit cube.
 * The outputs are the cost as measured, with noise of 0.01, its true value, and the well. */
#include "common/base/rng.h"

#include <math.h>
#include <mmopt/simulator.h>

int mmopt_sim_evaluate(void *state, size_t n_params, const double *params, size_t n_outputs,
                       double *outputs) {
    static struct rng rng = {.seed = 7};
    double noise;
    (void)state;
    if (n_outputs != 3)
        return 1;
    outputs[1] = INFINITY;
    for (int well = 0; well < 4; well++) {
        double cost = 0;
        for (size_t i = 0; i < n_params; i++)
            cost += pow(params[i] - 0.5 - 0.3 * sin((1.3 + 0.4 * well) * (double)i + 2 * well), 2);
        if (cost < outputs[1]) {
            outputs[1] = cost;
            outputs[2] = well;
        }
    }
    rng_normals(&rng, 1, &noise);
    outputs[0] = outputs[1] + 0.01 * noise;
    return 0;
}
