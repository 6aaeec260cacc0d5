#include "check.h"

#include "common/archive/agreement.h"
#include "common/base/memory.h"
#include "common/base/rng.h"

enum { TRIALS = 2000, ROWS = 200 };

static void add_row(struct sample_table *table, double value, double output, enum stage stage) {
    samples_add(table, &(struct sample){.values = &value,
                                        .outputs = &output,
                                        .objective = output,
                                        .stage = (uint8_t)stage});
}

static double draw(struct rng *rng, double mean, double deviation) {
    double normal;
    rng_normals(rng, 1, &normal);
    return mean + deviation * normal;
}

struct outcome {
    size_t refusals, runs;
};

/* The worst case for a false alarm: all rows are alike, and the luckiest is simulated again. */
static struct outcome run_trials(double deviation, double change) {
    struct rng rng = rng_make(1, 0);
    struct outcome outcome = {0};
    for (size_t trial = 0; trial < TRIALS; trial++) {
        struct sample_table table;
        samples_init(&table, 1, 1);
        size_t best = 0;
        for (size_t row = 0; row < ROWS; row++) {
            add_row(&table, (double)row, draw(&rng, 5, deviation), STAGE_START);
            best = table.outputs[row] < table.outputs[best] ? row : best;
        }
        struct agreement *agreement = agreement_create(&table, (struct row_range){0, ROWS}, best);
        enum agreement_verdict verdict = AGREEMENT_UNDECIDED;
        for (struct difference difference; verdict == AGREEMENT_UNDECIDED; outcome.runs++)
            verdict =
                agreement_add(agreement, &(double){draw(&rng, 5 + change, deviation)}, &difference);
        outcome.refusals += verdict == AGREEMENT_DIFFERENT;
        agreement_free(agreement);
        samples_free(&table);
    }
    print_message("deviation %g, change %g: %zu of %d refused, in %.2f runs each\n", deviation,
                  change, outcome.refusals, TRIALS, (double)outcome.runs / TRIALS);
    return outcome;
}

static void an_exact_simulator_may_differ_by_rounding_only(void **state) {
    (void)state;
    struct outcome rounded = run_trials(0, 1e-6), changed = run_trials(0, 1e-5);
    assert_int_equal(rounded.refusals, 0);
    assert_int_equal(rounded.runs, TRIALS);
    assert_int_equal(changed.refusals, TRIALS);
    assert_int_equal(changed.runs, 3 * TRIALS);
}

static void noise_is_rarely_taken_for_a_change_or_a_change_for_noise(void **state) {
    (void)state;
    assert_in_range(run_trials(0.1, 0).refusals, 0, TRIALS / 200);
    assert_in_range(run_trials(0.1, 2).refusals, TRIALS - TRIALS / 200, TRIALS);
}

static void a_count_that_varies_elsewhere_may_differ_here(void **state) {
    (void)state;
    for (int varies = 0; varies <= 1; varies++) {
        struct sample_table table;
        samples_init(&table, 1, 1);
        add_row(&table, 1, 3, STAGE_START);
        add_row(&table, 2, 7, STAGE_START);
        add_row(&table, 2, 7 + varies, STAGE_REPEAT);
        struct agreement *agreement = agreement_create(&table, (struct row_range){0, 3}, 0);
        struct difference difference;
        for (int run = 0; run < 2; run++)
            assert_int_equal(agreement_add(agreement, &(double){4}, &difference),
                             AGREEMENT_UNDECIDED);
        assert_int_equal(agreement_add(agreement, &(double){4}, &difference),
                         varies ? AGREEMENT_SAME : AGREEMENT_DIFFERENT);
        agreement_free(agreement);
        samples_free(&table);
    }
}

static void two_runs_conflict_only_where_there_is_no_noise(void **state) {
    (void)state;
    struct sample_table first, second;
    samples_init(&first, 1, 1);
    samples_init(&second, 1, 1);
    add_row(&first, 1, 3, STAGE_START);
    add_row(&first, 2, 7, STAGE_START);
    add_row(&second, 2, 9, STAGE_START);
    struct difference difference;
    assert_false(agreement_find_conflict(&first, &second, false, &difference));
    assert_true(agreement_find_conflict(&first, &second, true, &difference));
    add_row(&first, 1, 3, STAGE_REPEAT);
    assert_true(agreement_find_conflict(&first, &second, false, &difference));
    assert_near(difference.fresh - difference.stored, 2, 0);
    add_row(&first, 1, 4, STAGE_REPEAT);
    assert_false(agreement_find_conflict(&first, &second, true, &difference));
    samples_free(&first);
    samples_free(&second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exact_simulator_may_differ_by_rounding_only),
        cmocka_unit_test(noise_is_rarely_taken_for_a_change_or_a_change_for_noise),
        cmocka_unit_test(a_count_that_varies_elsewhere_may_differ_here),
        cmocka_unit_test(two_runs_conflict_only_where_there_is_no_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
