/* Drives the scheduler through random orders of results, failures, deaths and late starts. */
#include "check.h"

#include "common/base/memory.h"
#include "common/base/rng.h"
#include "master/dispatch/scheduler.h"

enum { N_JOBS = 300, MOST_WORKERS = 9 };

struct world {
    struct scheduler scheduler;
    struct rng rng;
    double now, seconds, failing_share;
    bool bad[MOST_WORKERS];
    struct job *jobs[N_JOBS];
    size_t answers[N_JOBS], runs[N_JOBS];
    size_t submitted, answered, set_aside;
};

static void world_init(struct world *world, uint64_t seed, size_t n_workers, size_t retries) {
    *world = (struct world){.rng = rng_make(seed, 0), .seconds = 1};
    scheduler_init(&world->scheduler, n_workers, retries);
    for (size_t i = 0; i < N_JOBS; i++) {
        world->jobs[i] = job_create(&(struct config){.space.n_values = 1});
        world->jobs[i]->slot = (uint32_t)i;
        world->jobs[i]->values[0] = rng_uniform(&world->rng);
    }
}

static void world_free(struct world *world) {
    scheduler_free(&world->scheduler);
    for (size_t i = 0; i < N_JOBS; i++)
        free(world->jobs[i]);
}

static bool fails_anywhere(const struct world *world, const struct job *job) {
    return job->values[0] < world->failing_share;
}

static void circulate(struct world *world, size_t window) {
    struct scheduler *scheduler = &world->scheduler;
    for (struct job *job; (job = queue_pop(&scheduler->answered)); world->answered++)
        assert_int_equal(world->answers[job->slot]++, 0);
    struct job_queue fresh = {0};
    while (world->submitted < N_JOBS && world->submitted - world->answered < window)
        queue_push(&fresh, world->jobs[world->submitted++]);
    scheduler_submit(scheduler, &fresh);
    struct assignment assignment;
    while (scheduler_assign(scheduler, world->now, &assignment)) {
        assert_int_equal(scheduler->workers[assignment.worker].state, WORKER_ACTIVE);
        assert_int_equal(world->answers[assignment.first->slot], 0);
    }
}

/* One worker starts or reports. */
static void act(struct world *world, size_t worker) {
    struct scheduler *scheduler = &world->scheduler;
    struct job *job = scheduler_awaited(scheduler, worker);
    world->now += scheduler_busy_workers(scheduler) ? 1e-4 : 0.05;
    if (scheduler->workers[worker].state == WORKER_STARTING)
        scheduler_ready(scheduler, worker, world->now);
    if (!job)
        return;
    bool fails = world->bad[worker] || fails_anywhere(world, job);
    job->result = (struct simulation){fails ? SAMPLE_FAILED : SAMPLE_OK, 0, world->seconds, ""};
    world->runs[job->slot]++;
    world->set_aside += scheduler_report(scheduler, worker, world->now) < scheduler->n_workers;
}

/* A window of 0 is the default one. */
static void run(struct world *world, size_t window, double death_rate) {
    struct scheduler *scheduler = &world->scheduler;
    for (size_t step = 0; world->answered < N_JOBS; step++) {
        assert_true(step < 1000 * N_JOBS);
        size_t worker = rng_below(&world->rng, scheduler->n_workers);
        if (rng_uniform(&world->rng) < death_rate && scheduler->n_lost + 1 < scheduler->n_workers)
            scheduler_lose(scheduler, worker, rng_below(&world->rng, 2));
        else
            act(world, worker);
        circulate(world, window ? window : scheduler_appetite(scheduler, false));
    }
    assert_int_equal(scheduler_busy_workers(scheduler) + scheduler->n_held, 0);
}

static void every_job_is_answered_once_whatever_happens(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        struct rng rng = rng_make(seed, 1);
        struct world world;
        world_init(&world, seed, 1 + rng_below(&rng, MOST_WORKERS), rng_below(&rng, 3));
        world.seconds = seed % 2 ? 1 : 1e-5;
        world.failing_share = (double)rng_below(&rng, 5) / 4;
        for (size_t worker = 0; worker < MOST_WORKERS; worker++)
            world.bad[worker] = rng_below(&rng, 4) == 0;
        run(&world, rng_below(&rng, 60), seed % 3 ? 0.01 : 0);
        world_free(&world);
    }
}

static void bad_workers_leave_no_false_failure(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct world world;
        world_init(&world, seed, 8, 0);
        world.bad[1] = world.bad[4] = world.bad[5] = true;
        run(&world, seed % 2 * 8, 0);
        size_t runs = 0;
        for (size_t i = 0; i < N_JOBS; i++) {
            assert_int_equal(world.jobs[i]->result.status, SAMPLE_OK);
            runs += world.runs[i];
        }
        assert_int_equal(world.set_aside, 3);
        assert_in_range(runs, N_JOBS, N_JOBS + 3 * 12);
        world_free(&world);
    }
}

static void a_failing_region_costs_few_second_opinions(void **state) {
    (void)state;
    size_t runs = 0, worlds = 200;
    for (uint64_t seed = 0; seed < worlds; seed++) {
        struct world world;
        world_init(&world, seed, 4, 0);
        world.failing_share = 0.15;
        run(&world, 0, 0);
        for (size_t i = 0; i < N_JOBS; i++) {
            assert_int_equal(world.jobs[i]->result.status != SAMPLE_OK,
                             fails_anywhere(&world, world.jobs[i]));
            runs += world.runs[i];
        }
        assert_int_equal(world.set_aside, 0);
        world_free(&world);
    }
    assert_true((double)runs < 1.0003 * N_JOBS * (double)worlds);
}

static void a_first_failure_is_not_run_again_while_others_are_busy(void **state) {
    (void)state;
    struct world world;
    world_init(&world, 1, 2, 0);
    act(&world, 0);
    act(&world, 1);
    circulate(&world, 2);
    world.bad[0] = true;
    act(&world, 0);
    world.bad[0] = false;
    world.now += 60;
    circulate(&world, 2);
    run(&world, 2, 0);
    assert_int_equal(world.jobs[0]->result.status, SAMPLE_FAILED);
    assert_int_equal(world.runs[0], 1);
    world_free(&world);
}

static void a_point_that_kills_two_workers_is_given_up(void **state) {
    (void)state;
    struct world world;
    world_init(&world, 1, 3, 0);
    for (size_t worker = 0; worker < 2; worker++) {
        act(&world, worker);
        circulate(&world, 1);
        assert_ptr_equal(scheduler_awaited(&world.scheduler, worker), world.jobs[0]);
        scheduler_lose(&world.scheduler, worker, true);
    }
    assert_ptr_equal(world.scheduler.answered.first, world.jobs[0]);
    assert_int_equal(world.jobs[0]->result.status, SAMPLE_CRASHED);
    world_free(&world);
}

static void batches_and_limits_follow_the_measured_time(void **state) {
    (void)state;
    struct pace fast = {0}, slow = {0};
    assert_int_equal(pace_batch(&fast), 1);
    assert_true(pace_time_limit(&fast) >= 12 * 3600 && isfinite(pace_time_limit(&fast)));
    for (int i = 0; i < 1000; i++) {
        pace_observe(&fast, SAMPLE_OK, 2e-6);
        pace_observe(&slow, SAMPLE_OK, i == 7 ? 600 : 60);
    }
    assert_int_equal(pace_batch(&fast), 256);
    assert_int_equal(pace_batch(&slow), 1);
    assert_near(pace_time_limit(&fast), 30, 0);
    for (int i = 0; i < 9; i++) {
        pace_observe(&fast, SAMPLE_TIMEOUT, 30);
        pace_observe(&slow, SAMPLE_TIMEOUT, 12000);
    }
    assert_near(pace_time_limit(&fast), 3, 0);
    assert_near(pace_time_limit(&slow), 12000, 0);
}

/* Every `period`th run takes `slow` seconds, and the others `quick`. */
struct mix {
    double quick, slow;
    size_t period;
};

/* Returns the seconds that the runs took. */
static double run_mix(struct pace *pace, struct mix mix, size_t count) {
    double total = 0;
    pace_observe(pace, SAMPLE_OK, mix.quick);
    for (size_t i = 1; i <= count; i++) {
        double needed = i % mix.period ? mix.quick : mix.slow, limit = pace_time_limit(pace);
        pace_observe(pace, needed <= limit ? SAMPLE_OK : SAMPLE_TIMEOUT, fmin(needed, limit));
        total += fmin(needed, limit);
    }
    return total;
}

static void quick_runs_do_not_doom_slow_ones(void **state) {
    (void)state;
    const struct {
        struct mix mix;
        size_t most_timeouts;
    } cases[] = {{{1, 900, 2}, 0},       {{0.1, 60, 20}, 0}, {{10, 3000, 50}, 0},
                 {{1e-3, 25, 10}, 0},    {{0.1, 600, 1}, 4}, {{1e-3, 50, 10}, 16},
                 {{0.1, 3 * 3600, 1}, 8}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct pace pace = {0};
        run_mix(&pace, cases[i].mix, 5000);
        assert_in_range(pace.timeouts, 0, cases[i].most_timeouts);
    }
}

static void hangs_cost_a_bounded_time_each(void **state) {
    (void)state;
    struct pace some = {0}, all = {0};
    assert_true(run_mix(&some, (struct mix){1e-3, INFINITY, 10}, 1000) < 100 * 12);
    assert_true(run_mix(&all, (struct mix){1e-3, INFINITY, 1}, 1000) < 48 * 3600);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_job_is_answered_once_whatever_happens),
        cmocka_unit_test(bad_workers_leave_no_false_failure),
        cmocka_unit_test(a_failing_region_costs_few_second_opinions),
        cmocka_unit_test(a_first_failure_is_not_run_again_while_others_are_busy),
        cmocka_unit_test(a_point_that_kills_two_workers_is_given_up),
        cmocka_unit_test(batches_and_limits_follow_the_measured_time),
        cmocka_unit_test(quick_runs_do_not_doom_slow_ones),
        cmocka_unit_test(hangs_cost_a_bounded_time_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
