/* A fast stand-in for a simulator with 30 parameters and 6 outputs. Their sum is least in 256
 * places, and it fails in a corner of the box. */
#include <mmopt/simulator.h>

enum { TWO_WAY = 8 };

int mmopt_sim_evaluate(void *state, size_t n_params, const double *params, size_t n_outputs,
                       double *outputs) {
    (void)state;
    if (!n_outputs || (params[0] > 0.7 && params[n_params - 1] > 0.4))
        return 1;
    for (size_t i = 0; i < n_outputs; i++)
        outputs[i] = 0;
    for (size_t i = 0; i < n_params; i++) {
        double x = params[i], miss = i < TWO_WAY ? 2 * x * x - 0.5 : x - 0.01 * (double)i;
        outputs[i % n_outputs] += (double)(1 + i % 4) * miss * miss;
    }
    return 0;
}
