/* A plugin that sleeps for $SLEEPER_SECONDS on average, and then gives the wells' value. A run
 * can resume with another time, which it could not if that were in the config. */
#include "wells.h"

#include "common/base/clock.h"
#include "common/base/rng.h"
#include "mmopt/simulator.h"

#include <stdlib.h>
#include <unistd.h>

static double mean;
static struct rng rng;

int mmopt_sim_open(const char *options, void **state) {
    (void)options, (void)state;
    const char *seconds = getenv("SLEEPER_SECONDS");
    mean = seconds ? strtod(seconds, NULL) : 0;
    rng = rng_make((uint64_t)getpid(), 0);
    return 0;
}

int mmopt_sim_evaluate(void *state, size_t n_params, const double *params, size_t n_outputs,
                       double *outputs) {
    (void)state, (void)n_outputs;
    double normal = 0;
    rng_normals(&rng, 1, &normal);
    if (mean > 0)
        clock_sleep(mean * run_time_factor(normal));
    outputs[0] = wells(n_params, params);
    return 0;
}
