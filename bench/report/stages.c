/* Times each stage of `hierarchical` on 1,000, 10,000 and 100,000 samples of 30 parameters. */
#include "common/base/clock.h"
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/local/policy/policy.h"
#include "master/search/local/policy/regression.h"
#include "master/search/methods/surrogate/ucb.h"
#include "master/search/starts/cluster/partition.h"

#include <cblas.h>
#include <stdio.h>

enum { DIM = 30, RWR_BATCH = 28, REPEATS = 3 };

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
        pool_add(&samples, point, (struct individual){.reward = reward_at(point), .row = row});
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
    free(reward_weights(&job->samples, 0));
}

static void cluster(struct job *job) {
    struct partition_plan plan = *(const struct partition_plan *)job->variant;
    plan.weighted = true;
    plan.share = 0.5;
    plan.max_clusters = search_options_default().max_clusters;
    plan.dirichlet_prior = search_options_default().dirichlet_prior;
    struct mixture mixture = {0};
    partition_samples(&job->samples, &plan, &job->rng, &mixture);
    mixture_free(&mixture);
}

static void update_policy(struct job *job) {
    struct search_options options = search_options_default();
    options.policy = *(const int *)job->variant;
    double mean[DIM], covariance[DIM * DIM];
    vector_fill(DIM, mean, 0.5);
    matrix_set_identity(DIM, covariance, 1.0 / 12);
    struct policy policy;
    policy_init(&policy, &options, DIM, mean, covariance);
    policy_update(&policy, &job->samples);
    policy_free(&policy);
}

/* One fit, then an update and a choice among ten policies for each batch of samples. */
static void model(struct job *job) {
    struct search_problem problem = {DIM, .options = search_options_default()};
    problem.options.surrogate = *(const int *)job->variant;
    struct ucb *ucb = ucb_create(&problem);
    ucb_restart(ucb, &job->samples, &job->rng);
    for (size_t i = 0; i + 10 < job->samples.count; i += RWR_BATCH) {
        ucb_learn(ucb, pool_point(&job->samples, i + 1), job->samples.individuals[i + 1]);
        ucb_choose(ucb, 10, pool_point(&job->samples, i));
    }
    ucb_destroy(ucb);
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
        {"RWR", update_policy, &(int){POLICY_RWR}},
        {"Cross-entropy", update_policy, &(int){POLICY_CE}},
        {"CMA-ES", update_policy, &(int){POLICY_CMA_ES}},
        {"GP and UCB", model, &(int){SURROGATE_GP}},
        {"Networks and UCB", model, &(int){SURROGATE_NETWORK}},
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
