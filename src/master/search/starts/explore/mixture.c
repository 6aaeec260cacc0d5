/* The cross-entropy method with a mixture of Gaussians (sections 4.2 and 4.3 of the report): each
 * generation is cut to its best samples and clustered, and the next is drawn from the clusters. */
#include "common/base/linalg.h"
#include "master/search/core/domain.h"
#include "master/search/starts/explore/explorer.h"

/* A draw's log density rides in its tag, in fixed point, so that open draws need no table. */
static const double density_units = 0x1p11, density_zero = 0x1p31;

static uint32_t pack_density(double log_density) {
    return (uint32_t)clamp(log_density * density_units + density_zero, 0, UINT32_MAX);
}

static double unpack_density(uint64_t tag) {
    return tag == NO_TAG ? 0 : ((double)tag - density_zero) / density_units;
}

/* log sum_k share_k N(x; mean_k, covariance_k) */
static double log_density(const struct mixture *mixture, const double *point) {
    double sum = -INFINITY;
    for (const struct cluster *each = mixture->clusters; each < mixture->clusters + mixture->count;
         each++) {
        double term = log(each->share) + gaussian_log_density(&each->gaussian, point);
        sum = fmax(sum, term) + log1p(exp(-fabs(sum - term)));
    }
    return sum;
}

static void ask(struct explorer_run *run, struct candidate *candidate) {
    const struct mixture *mixture = &run->mixture;
    struct rng *rng = &run->core->rng;
    double *point = candidate->point;
    candidate->tag = pack_density(0);
    if (!mixture->count) {
        uniform_explorer.ask(run, candidate);
        return;
    }
    size_t chosen = 0;
    for (double left = rng_uniform(rng); chosen + 1 < mixture->count; chosen++)
        if ((left -= mixture->clusters[chosen].share) < 0)
            break;
    gaussian_draw(&mixture->clusters[chosen].gaussian, rng, point);
    /* Mirrored at the bounds: with many parameters, a wide mixture hardly ever draws inside. */
    domain_mirror(&run->core->problem, point);
    candidate->stage = STAGE_POPULATION;
    candidate->tag = pack_density(log_density(mixture, point));
}

/* The generation moves to the archive, where it stays until the next is complete. */
static void refit(struct explorer_run *run) {
    run->archive.count = run->archive.count > 0; /* the best lives on */
    struct pool used = explorer_samples(run);
    run->population.count = run->archive.count = 0;
    pool_add_scored(&run->archive, &used);
    partition_samples(&used, run->partition, &run->core->rng, &run->mixture);
    run->gathered = true;
    for (size_t k = 0; k < run->mixture.count; k++)
        if (gaussian_spread(&run->mixture.clusters[k].gaussian) > EXPLORER_MEETING_DISTANCE)
            run->gathered = false;
    pool_free(&used);
}

static void tell(struct explorer_run *run, const struct outcome *outcome) {
    struct individual *added = pool_add_row(&run->population, &run->core->history, outcome->row);
    if (added)
        added->log_density = unpack_density(outcome->tag);
    if (run->population.count >= run->size)
        refit(run);
}

const struct explorer mixture_explorer = {
    .has_generations = true, .gathers = true, .ask = ask, .tell = tell};
