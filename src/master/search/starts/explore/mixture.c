/* The cross-entropy method with a mixture of Gaussians (sections 4.2 and 4.3 of the report): each
 * generation is cut to its best samples and clustered, and the next is drawn from the clusters. */
#include "common/base/memory.h"
#include "master/search/numerics/kmeans.h"
#include "master/search/numerics/linalg.h"
#include "master/search/starts/explore/explorer.h"

struct mixture {
    size_t count; /* 0 while draws are uniform */
    struct part *parts;
    double *shares;
};

static void *create(const struct exploration *exploration) {
    struct mixture *mixture = NEW(struct mixture, 1);
    mixture->shares = NEW(double, exploration->plan->partition.max_clusters);
    return mixture;
}

static void clear(struct mixture *mixture) {
    for (size_t k = 0; k < mixture->count; k++)
        gaussian_free(&mixture->parts[k].gaussian);
    free(mixture->parts);
}

static void destroy(void *state) {
    struct mixture *mixture = state;
    clear(mixture);
    free(mixture->shares);
    free(mixture);
}

static double log_density(const struct mixture *mixture, const double *point) {
    double sum = -INFINITY;
    for (size_t k = 0; k < mixture->count; k++) {
        double distance2;
        gaussian_distances2(&mixture->parts[k].gaussian, 1, point, &distance2);
        double term =
            log(mixture->shares[k]) + gaussian_log_density(&mixture->parts[k].gaussian, distance2);
        sum = fmax(sum, term) + log1p(exp(-fabs(sum - term)));
    }
    return sum;
}

static void ask(struct exploration *exploration, struct candidate *candidate) {
    double *point = candidate->point;
    const struct mixture *mixture = exploration->state;
    struct rng *rng = &exploration->core->rng;
    size_t dim = exploration->population.dim;
    if (!mixture->count) {
        rng_uniforms(rng, dim, point);
        candidate->tag = density_pack(0);
        return;
    }
    gaussian_draw(&mixture->parts[draw_weighted(mixture->count, mixture->shares, rng)].gaussian,
                  rng, point);
    /* Mirrored at the bounds: with many parameters, a wide mixture hardly ever draws inside. */
    for (size_t i = 0; i < dim; i++)
        point[i] = fabs(remainder(point[i], 2));
    candidate->stage = STAGE_POLICY;
    candidate->tag = density_pack(log_density(mixture, point));
}

/* The generation moves to the archive, where it stays until the next is complete. */
static void refit(struct exploration *exploration) {
    struct mixture *mixture = exploration->state;
    struct pool *kept = &exploration->archive;
    kept->count = kept->count > 0; /* the best lives on */
    pool_add_scored(kept, &exploration->population);
    exploration->population.count = 0;
    struct pool used = {.dim = kept->dim};
    pool_add_scored(&used, kept);
    pool_keep_best(kept, kept->count);
    clear(mixture);
    mixture->count = partition_samples(&used, &exploration->plan->partition,
                                       &exploration->core->rng, &mixture->parts);
    for (size_t k = 0; k < mixture->count; k++)
        mixture->shares[k] = mixture->parts[k].mass / (double)used.count;
    exploration->settled = fabs(used.members[0].reward - used.members[used.count - 1].reward) <=
                           core_reward_scale(exploration->core).tolerance;
    pool_free(&used);
}

static void tell(struct exploration *exploration, const struct outcome *outcome) {
    struct member member =
        member_of(outcome, outcome->tag == NO_TAG ? 0 : density_unpack(outcome->tag));
    if (member_scored(&member))
        pool_add(&exploration->population, outcome->point, member);
    if (exploration->population.count >= exploration->plan->population)
        refit(exploration);
}

static void transfer(struct exploration *exploration, struct codec *codec) {
    struct mixture *mixture = exploration->state;
    codec_index(codec, &mixture->count, exploration->plan->partition.max_clusters + 1);
    codec_doubles(codec, mixture->shares, mixture->count);
    if (codec->loading)
        mixture->parts = NEW(struct part, mixture->count);
    for (size_t k = 0; k < mixture->count; k++) {
        if (codec->loading)
            gaussian_init(&mixture->parts[k].gaussian, exploration->population.dim);
        gaussian_transfer(&mixture->parts[k].gaussian, codec);
    }
}

const struct explorer mixture_explorer = {HABIT_GATHERS, create, destroy, ask, tell, transfer};
