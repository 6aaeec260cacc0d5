/* Corduneanu and Bishop (2001; section 3.2.4 of the report): the mixing weights have no prior and
 * are fitted by maximum likelihood, which drives those of needless components to zero. */
#include "master/search/numerics/variational.h"

void cluster_by_corduneanu_bishop(const struct cluster_task *task, struct rng *rng,
                                  size_t *labels) {
    variational_cluster(task, 0, rng, labels);
}
