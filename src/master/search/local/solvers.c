#include "master/search/local/solver.h"

#include "common/base/memory.h"

/* Checkpoints store the index, so add at the end. */
const struct solver *const solvers[] = {
    &model_solver, &cma_solver, &policy_solver, &scan_solver, NULL,
};

size_t solver_index(const struct solver *solver) {
    size_t index = 0;
    while (solvers[index] && solvers[index] != solver)
        index++;
    return index;
}

void solver_transfer(const struct solver **solver, struct codec *codec) {
    size_t index = solver_index(*solver);
    codec_index(codec, &index, LENGTH(solvers));
    *solver = solvers[index];
}
