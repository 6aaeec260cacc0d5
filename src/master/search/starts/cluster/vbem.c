/* Variational Bayes EM, with a Dirichlet prior on the mixing weights (section 3.2.3 of the
 * report). A small prior empties the components that are not needed; a large one keeps them. */
#include "master/search/numerics/variational.h"

void cluster_by_vbem(const struct cluster_task *task, struct rng *rng, size_t *labels) {
    variational_cluster(task, task->dirichlet_prior, rng, labels);
}
