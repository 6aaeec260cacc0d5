/* How the descent from a start point uses several workers, whose results come in any order. */
#include "check.h"

#include "master/search/search.h"

enum { DIM = 6, WORKERS = DIM + 1, SEEDS = 5 };

/* It is worse than most random points. */
static const double start[DIM] = {0.15, 0.15, 0.15, 0.15, 0.15, 0.15};

struct job {
    struct proposal proposal;
    double point[DIM];
};

static struct job ask(struct search *search) {
    struct job job;
    assert_int_equal(search_ask(search, &job.proposal, job.point), ASK_POINT);
    return job;
}

/* Tells the job's result, and gives its worker the next. */
static void finish(struct search *search, struct job *job) {
    double reward = 0;
    for (size_t i = 0; i < DIM; i++)
        reward -= cosh(3 * (job->point[i] - 0.6));
    search_tell(search, &(struct search_result){.ticket = job->proposal.ticket,
                                                .stage = job->proposal.stage,
                                                .point = job->point,
                                                .reward = reward});
    *job = ask(search);
}

static struct search *fill_workers(uint64_t seed, struct job *jobs) {
    static const struct axis axes[DIM] = {{.max = 1}, {.max = 1}, {.max = 1},
                                          {.max = 1}, {.max = 1}, {.max = 1}};
    struct search *search =
        search_create(&(struct search_problem){.dim = DIM,
                                               .axes = axes,
                                               .seed = seed,
                                               .budget = 5000,
                                               .in_flight = WORKERS,
                                               .options = search_options_default()});
    search_suggest(search, start);
    for (size_t k = 0; k < WORKERS; k++)
        jobs[k] = ask(search);
    return search;
}

static void the_first_probes_go_out_with_the_start(void **state) {
    (void)state;
    struct job jobs[WORKERS];
    struct search *search = fill_workers(1, jobs);
    assert_int_equal(jobs[0].proposal.stage, STAGE_START);
    for (size_t axis = 0; axis < DIM; axis++)
        for (size_t i = 0; i < DIM; i++)
            assert_int_equal(jobs[1 + axis].point[i] != start[i], i == axis);
    for (size_t k = 0; k < WORKERS; k++)
        finish(search, &jobs[k]);
    /* They are not asked for again: the next point is a step, downhill in every parameter. */
    assert_int_equal(jobs[WORKERS - 1].proposal.stage, STAGE_MODEL);
    for (size_t i = 0; i < DIM; i++)
        assert_true(jobs[WORKERS - 1].point[i] > start[i]);
    search_destroy(search);
}

/* The rounds that the other workers finish while the start's simulation goes on. */
static size_t basins_before_the_start(uint64_t seed, size_t rounds) {
    struct job jobs[WORKERS];
    struct search *search = fill_workers(seed, jobs);
    while (rounds-- > 0)
        for (size_t k = 1; k < WORKERS; k++)
            finish(search, &jobs[k]);
    size_t count = search_cluster_count(search);
    search_destroy(search);
    return count;
}

static void a_slow_start_is_not_overtaken_but_one_that_hangs_is(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        assert_int_equal(basins_before_the_start(seed, 3), 0);
        assert_true(basins_before_the_start(seed, 10) > 0);
    }
}

static void a_step_does_not_wait_for_the_probes_that_go_with_it(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct job jobs[WORKERS], *step = &jobs[WORKERS - 1];
        struct search *search = fill_workers(seed, jobs);
        for (size_t k = 0; k < WORKERS; k++)
            finish(search, &jobs[k]);
        for (size_t k = 0; k + 1 < WORKERS; k++)
            finish(search, &jobs[k]);
        assert_int_equal(jobs[0].proposal.cluster, step->proposal.cluster);
        finish(search, step);
        assert_int_equal(step->proposal.stage, STAGE_MODEL);
        assert_int_equal(step->proposal.cluster, jobs[0].proposal.cluster);
        search_destroy(search);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_probes_go_out_with_the_start),
        cmocka_unit_test(a_slow_start_is_not_overtaken_but_one_that_hangs_is),
        cmocka_unit_test(a_step_does_not_wait_for_the_probes_that_go_with_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
