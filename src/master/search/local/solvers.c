#include "master/search/local/solver.h"

#include "common/base/memory.h"

#define ADDRESS_OF(name) &(name),
const struct solver *const solvers[] = {SOLVERS(ADDRESS_OF) NULL};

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
