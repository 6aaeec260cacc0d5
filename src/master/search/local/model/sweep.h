/* How a fit begins with one worker: it probes one parameter at a time, each from the best point so
 * far. Where those probed so far can remove nearly all of the cost, it steps at once. The other
 * slopes are then measured in the valley, where they are needed, and not high on its wall. */
#pragma once

#include "master/search/local/model/model_state.h"

/* For a descent that knows no sample but its start. */
bool model_sweep_pays(const struct local_model *model, size_t start);
/* Plans its next point. There must be parameters left. */
void model_sweep(struct model_state *state, const struct solver_aim *aim, struct batch *batch);
