/* Solves x' = f(t, x) one step at a time, and finds where an indicator z(t, x) passes between z > 0
 * and z <= 0. It is CVODE's variable-order BDF method, so the equations may be stiff. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

/* The values are those that CVODE expects. */
enum ode_status { ODE_FAILED = -1, ODE_OK = 0, ODE_TRY_SHORTER_STEP = 1 };

/* Fills f or z, or sets the error. */
typedef enum ode_status ode_function(void *context, double time, double *states, double *result,
                                     struct error *error);

struct ode {
    size_t n_states, n_indicators; /* either may be 0 */
    ode_function *derivatives, *indicators;
    void *context;
    double tolerance; /* relative */
    double max_step;
};

struct integrator;

/* Returns NULL on error. */
struct integrator *integrator_create(const struct ode *ode, struct error *error);
void integrator_free(struct integrator *integrator);

/* Call at the start and after each discontinuity. `nominals` are the states' typical sizes. */
void integrator_restart(struct integrator *integrator, double time, const double *states,
                        const double *nominals);
/* Takes one step, which ends at `limit` at the latest. If *crossed, it ended just past a change of
 * an indicator, or cannot rule one out; restart before the next. */
bool integrator_step(struct integrator *integrator, double limit, double *time, bool *crossed,
                     struct error *error);
/* The states at a time within the last step. They last until the next call. */
double *integrator_states_at(struct integrator *integrator, double time);
