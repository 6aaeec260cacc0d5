/* Every point is answered exactly once, under any order of results, checkpoints and restarts. */
#include "check.h"
#include "rig.h"

#include "common/archive/trials.h"
#include "common/base/memory.h"
#include "common/base/rng.h"

#include <string.h>

enum { BUDGET = 240, MAP_BUDGET = 900, SEEDS = 6 };
static const char *const methods[] = {"auto", "sample", "de"};
static const struct planner_settings settings = {BUDGET, 7};

/* Gives a restart its settings, and may harm what it reads. Returns the worst outcome allowed. */
typedef enum restore_outcome (*upset)(struct rig *rig, struct rng *rng,
                                      struct planner_settings *next);

static enum restore_outcome no_upset(struct rig *rig, struct rng *rng,
                                     struct planner_settings *next) {
    (void)rig, (void)rng, (void)next;
    return RESTORE_EXACT;
}

static enum restore_outcome other_width(struct rig *rig, struct rng *rng,
                                        struct planner_settings *next) {
    (void)rig;
    next->in_flight = 1 + rng_below(rng, 12);
    return RESTORE_EXACT;
}

/* As on another processor, the replay soon gives other points. */
static enum restore_outcome other_numbers(struct rig *rig, struct rng *rng,
                                          struct planner_settings *next) {
    (void)rng, (void)next;
    rig->config->space.axes[1].max += 0.01;
    rig->config->space.parameters[1].axis.max += 0.01;
    return rig->config->space.n_cases ? RESTORE_RESTARTED : RESTORE_DIVERGED;
}

static enum restore_outcome other_release(struct rig *rig, struct rng *rng,
                                          struct planner_settings *next) {
    (void)rng, (void)next;
    rig->checkpoint.state.data[0]++;
    return RESTORE_RESTARTED;
}

static int compare_doubles(const void *a, const void *b) {
    return memcmp(a, b, sizeof(double));
}

/* Returns how many restarts had the worst outcome allowed. */
static size_t run(struct rig *rig, uint64_t seed, upset before_restart) {
    struct rng rng = rng_make(seed, 0);
    size_t budget = rig->settings.budget;
    double simulated[MAP_BUDGET], stored[MAP_BUDGET];
    size_t count = 0, worst = 0;
    for (rig_advance(rig); rig->planner.agenda.n_jobs > 0;) {
        size_t choice = rng_below(&rng, 40), running = rig_running(rig);
        if (choice == 0) {
            rig_checkpoint(rig);
        } else if (choice == 1 && before_restart) {
            struct planner_settings next = rig->settings;
            enum restore_outcome allowed = before_restart(rig, &rng, &next),
                                 outcome = rig_restart(rig, next);
            assert_true(outcome <= allowed);
            worst += outcome == allowed;
            rig_advance(rig);
        } else if (choice < 20 || running == 0) {
            rig_advance(rig);
        } else {
            assert_true(count < budget);
            simulated[count++] = rig_answer(rig, rng_below(&rng, running))->values[0];
        }
    }
    const struct sample_table *samples = &rig->archive->samples;
    /* Each context may be left with too little for a whole trial. */
    assert_in_range(count, budget - 2 * (space_runs_per_point(&rig->config->space) - 1), budget);
    assert_int_equal(samples->count, count);
    for (size_t row = 0; row < count; row++) {
        stored[row] = samples->values[row * samples->n_values];
        assert_int_not_equal(trials_worst(samples, row), NO_SAMPLE);
    }
    qsort(simulated, count, sizeof(double), compare_doubles);
    qsort(stored, count, sizeof(double), compare_doubles);
    assert_memory_equal(simulated, stored, count * sizeof(double));
    return worst;
}

static void reproducible_runs_ignore_timing_and_kills(void **state) {
    (void)state;
    for (size_t kind = 0; kind < 2 * LENGTH(methods); kind++) {
        struct rig calm, rig;
        rig_init(&calm, methods[kind / 2], true, kind % 2, settings);
        run(&calm, SEEDS, NULL);
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            rig_init(&rig, methods[kind / 2], true, kind % 2, settings);
            assert_true(run(&rig, seed, no_upset) > 0);
            assert_memory_equal(rig.archive->samples.values, calm.archive->samples.values,
                                calm.archive->samples.count * calm.archive->samples.n_values *
                                    sizeof(double));
            rig_free(&rig);
        }
        rig_free(&calm);
    }
}

static void a_map_ignores_timing_and_kills(void **state) {
    (void)state;
    static const char *const goals[] = {
        "objective.minimize = '(abs(x) - 2 - load)^2 + (y - load * speed)^2'",
        "objective.minimize = '(x - 6 * load)^2 + y^2'",
        "objective.minimize = '(x - load)^2 + (y - speed)^2 + noise / 100'",
        "objective.minimize = '(x - load - wear)^2 + (y - speed)^2'\ncases.wear = [0, 1]",
        "objective.minimize = '(x - load)^2 + (y - z)^2 + (z - speed)^2'\n"
        "parameters.z = { min = 0, max = 2, step = 0.25 }",
        "objective = { minimize = 'x + load * y', constraints = 'x^2 + y^2 + 0 * noise <= 4 + "
        "speed' }",
        "objective.targets = { 'x * y - 2 - load - speed' = 0 }"};
    for (size_t kind = 0; kind < LENGTH(goals); kind++) {
        char *text = memory_printf(
            "run = { max_evaluations = 3, reproducible = true }\n"
            "parameters.x = { min = -6, max = 6 }\nparameters.y = { min = -6, max = 6 }\n"
            "simulator = { backend = 'formula', outputs.noise = '0' }\n"
            "contexts = { load = [0.0, 0.5, 1.0], speed = [0.0, 1.0] }\n%s",
            goals[kind]);
        struct planner_settings own = {MAP_BUDGET, 1 + 3 * (kind % 3)};
        struct rig calm, rig;
        rig_load(&calm, text, own);
        rig_load(&rig, text, own);
        run(&calm, SEEDS, NULL);
        assert_true(run(&rig, kind, no_upset) > 0);
        const struct sample_table *samples = &calm.archive->samples;
        assert_non_null(memchr(samples->stage, STAGE_FOLLOW, samples->count));
        assert_memory_equal(rig.archive->samples.values, samples->values,
                            samples->count * samples->n_values * sizeof(double));
        rig_free(&rig);
        rig_free(&calm);
        free(text);
    }
}

static void no_restart_loses_or_repeats_a_result(void **state) {
    (void)state;
    const upset upsets[] = {no_upset, other_width, other_numbers, other_release};
    for (size_t method = 0; method < LENGTH(methods); method++)
        for (size_t kind = 0; kind < LENGTH(upsets); kind++)
            for (uint64_t seed = 0; seed < 2 * (uint64_t)SEEDS; seed++) {
                struct rig rig;
                rig_init(&rig, methods[method], seed % 2, seed >= SEEDS, settings);
                assert_true(run(&rig, seed, upsets[kind]) > 0);
                rig_free(&rig);
            }
}

static void a_lowered_budget_is_not_exceeded(void **state) {
    (void)state;
    for (int cases = 0; cases < 2; cases++) {
        struct rig rig;
        rig_init(&rig, "auto", false, cases, settings);
        for (int i = 0; i < 20; i++) {
            rig_advance(&rig);
            rig_answer(&rig, 0);
        }
        rig_restart(&rig, (struct planner_settings){22, 7});
        for (rig_advance(&rig); rig_running(&rig) > 0; rig_advance(&rig))
            rig_answer(&rig, 0);
        assert_in_range(rig.archive->samples.count, cases ? 20 : 22, 22);
        rig_free(&rig);
    }
}

/* Crashes come back long before the first honest run does. */
static void quick_failures_wait_for_the_first_point_and_spare_the_budget(void **state) {
    (void)state;
    for (enum sample_status first = SAMPLE_OK; first <= SAMPLE_FAILED; first++) {
        struct rig rig;
        rig_init(&rig, "sample", false, false, settings);
        for (rig_advance(&rig); rig_running(&rig) > 1; rig_advance(&rig))
            rig_answer(&rig, 1)->result.status = SAMPLE_CRASHED;
        assert_false(rig.planner.given_up);
        assert_in_range(rig.planner.evaluations, 20, 20 + settings.in_flight);
        rig_answer(&rig, 0)->result.status = first;
        rig_advance(&rig);
        assert_int_equal(rig.planner.given_up, first != SAMPLE_OK);
        assert_int_equal(rig_running(&rig), first == SAMPLE_OK ? settings.in_flight : 0);
        rig_free(&rig);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reproducible_runs_ignore_timing_and_kills),
        cmocka_unit_test(a_map_ignores_timing_and_kills),
        cmocka_unit_test(no_restart_loses_or_repeats_a_result),
        cmocka_unit_test(a_lowered_budget_is_not_exceeded),
        cmocka_unit_test(quick_failures_wait_for_the_first_point_and_spare_the_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
