/* The functions that a simulator plugin exports. Each returns zero on success. */
#ifndef MMOPT_SIMULATOR_H
#define MMOPT_SIMULATOR_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__ /* so that they are exported under -fvisibility=hidden too */
#pragma GCC visibility push(default)
#endif

/* Optional. Called once in each simulator process with the config's `options` text.
 * Whatever it stores in *state is handed to the other two. */
int mmopt_sim_open(const char *options, void **state);

/* Required. Parameters and outputs are in the config's order and units. */
int mmopt_sim_evaluate(void *state, size_t n_params, const double *params, size_t n_outputs,
                       double *outputs);

/* Optional. */
void mmopt_sim_close(void *state);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
