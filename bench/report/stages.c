/* Times each stage of `hierarchical` on 1,000, 10,000 and 100,000 samples of 30 parameters. */
#include "common/base/clock.h"
#include "common/base/memory.h"
#include "master/search/local/policy/policy.h"
#include "master/search/methods/surrogate/ucb.h"
#include "master/search/numerics/linalg.h"
#include "master/search/starts/cluster/partition.h"

#include <cblas.h>
#include <stdio.h>

enum { DIM = 30, REPEATS = 3 };

/* Four wells, at the corners of a square in the first two coordinates. */
static double reward_at(const double *x) {
    double sum = 0;
    for (size_t i = 0; i < DIM; i++) {
        double offset = fabs(x[i] - 0.5) - (i < 2 ? 0.3 : 0);
        sum -= offset * offset;
    }
    return sum;
}

static struct pool draw_samples(size_t count, struct rng *rng) {
    struct pool samples = {.dim = DIM};
    for (size_t row = 0; row < count; row++) {
        double point[DIM];
        rng_uniforms(rng, DIM, point);
        pool_add(&samples, point, (struct member){.reward = reward_at(point), .row = row});
    }
    pool_keep_best(&samples, count);
    return samples;
}

/* A stage gets the samples, best first, and its variant. */
struct job {
    struct pool samples;
    struct rng rng;
    const void *variant;
};

static void weigh(struct job *job) {
    free(importance_weights(&job->samples, 0));
}

static void cluster(struct job *job) {
    struct partition_plan plan = *(const struct partition_plan *)job->variant;
    plan.weighted = true;
    plan.share = 0.5;
    plan.max_clusters = search_options_default().max_clusters;
    plan.dirichlet_prior = search_options_default().dirichlet_prior;
    struct part *parts;
    for (size_t k = partition_samples(&job->samples, &plan, &job->rng, &parts); k-- > 0;)
        gaussian_free(&parts[k].gaussian);
    free(parts);
}

static void update_policy(struct job *job) {
    struct policy_plan plan = {job->variant, job->samples.count,
                               .elite = search_options_default().elite};
    struct gaussian gaussian;
    gaussian_init(&gaussian, DIM);
    vector_fill(DIM, gaussian.mean, 0.5);
    matrix_set_identity(DIM, gaussian.covariance, 1.0 / 12);
    gaussian_factorize(&gaussian);
    void *state = plan.rule->create ? plan.rule->create(&gaussian) : NULL;
    plan.rule->update(state, &plan, &job->samples, &gaussian);
    if (state)
        plan.rule->destroy(state);
    gaussian_free(&gaussian);
}

/* One fit, then an update and a choice among ten policies for each batch of samples. */
static void model(struct job *job) {
    struct ucb ucb;
    ucb_init(&ucb, job->variant, DIM, 2);
    ucb_survey(&ucb, &job->samples, &job->rng);
    for (size_t i = 0; i + 10 < job->samples.count; i += rwr_rule.default_batch(DIM)) {
        ucb_learn(&ucb, pool_point(&job->samples, i + 1), job->samples.members[i + 1]);
        ucb_choose(&ucb, 10, pool_point(&job->samples, i));
    }
    ucb_free(&ucb);
}

static void search(struct job *job) {
    struct axis axes[DIM];
    for (size_t i = 0; i < DIM; i++)
        axes[i] = (struct axis){.max = 1};
    struct search_problem problem = {DIM, axes, .budget = job->samples.count,
                                     .options = search_options_default()};
    problem.options.method = *(const int *)job->variant;
    struct search *run = search_create(&problem);
    struct proposal proposal;
    double point[DIM];
    while (search_ask(run, &proposal, point) == ASK_POINT)
        search_tell(run, &(struct search_result){proposal.ticket, proposal.stage, point,
                                                 .reward = reward_at(point)});
    search_destroy(run);
}

struct stage_case {
    const char *name;
    void (*run)(struct job *job);
    const void *variant;
};

/* The least CPU time of a few tries, in milliseconds. */
static double time_stage(const struct stage_case *stage, size_t count) {
    double least = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        struct job job = {.rng = rng_make(1, 0), .variant = stage->variant};
        job.samples = draw_samples(count, &job.rng);
        double start = clock_read(CLOCK_PROCESS_CPUTIME_ID);
        stage->run(&job);
        least = fmin(least, clock_read(CLOCK_PROCESS_CPUTIME_ID) - start);
        pool_free(&job.samples);
    }
    return 1e3 * least;
}

int main(void) {
    const struct stage_case stages[] = {
        {"Space filling (`sample`)", search, &(int){METHOD_SAMPLE}},
        {"DE/nrand/1 (`de-nrand`)", search, &(int){METHOD_DE_NRAND}},
        {"Importance weights", weigh, NULL},
        {"Eigenmap and VBEM", cluster, &(struct partition_plan){cluster_by_vbem, .embedded = true}},
        {"Eigenmap and Corduneanu-Bishop", cluster,
         &(struct partition_plan){cluster_by_corduneanu_bishop, .embedded = true}},
        {"Eigenmap and splitting", cluster,
         &(struct partition_plan){cluster_by_splitting, .embedded = true}},
        {"VBEM alone", cluster, &(struct partition_plan){.label = cluster_by_vbem}},
        {"Nearest-better clustering", cluster,
         &(struct partition_plan){.label = cluster_by_nearest_better}},
        {"RWR", update_policy, &rwr_rule},
        {"Cross-entropy", update_policy, &cross_entropy_rule},
        {"CMA-ES", update_policy, &cma_es_rule},
        {"GP and UCB", model, &gp_surrogate},
        {"Networks and UCB", model, &network_surrogate},
        {"A whole run of `hierarchical`", search, &(int){METHOD_HIERARCHICAL}},
    };
    openblas_set_num_threads(1);
    puts("| Stage, in ms | 1,000 | 10,000 | 100,000 |\n|---|---|---|---|");
    for (size_t i = 0; i < LENGTH(stages); i++) {
        printf("| %s |", stages[i].name);
        for (size_t count = 1000; count <= 100000; count *= 10)
            printf(" %.1f |", time_stage(&stages[i], count));
        putchar('\n');
    }
    return EXIT_SUCCESS;
}
