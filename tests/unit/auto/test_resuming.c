/* `auto` is saved and loaded all along runs with every mix of five troubles, and must give the
 * samples and optima of a run that was left alone. */
#include "../methods/drive.h"

#include <stdlib.h>

enum { NOISE = 1, SCREEN = 2, CONSTRAINT = 4, STEPS = 8, FAILURES = 16, MIXES = 32 };
enum { DIM = 3, BUDGET = 500, SEEDS = 3, SAVE_INTERVAL = 7 };

/* Wells at x[0] = 0.25 and 0.75. Each trouble below cuts off the bottom of one or both, so that
 * descents end against it. */
static double wells(size_t dim, const double *x) {
    (void)dim;
    return -(pow(fabs(x[0] - 0.5) - 0.25, 2) + pow(x[1] - 0.4, 2) + pow(x[2] - 0.53, 2));
}

/* It fails in a zone, and at one in twenty other points. */
static double failing_wells(size_t dim, const double *x) {
    return x[0] > 0.72 || fmod((x[0] + x[1]) * 1e9, 1) < 0.05 ? NAN : wells(dim, x);
}

static double below_the_diagonal(const double *x) {
    return 0.75 - x[0] - x[1];
}

static double inside_a_cylinder(const double *x) {
    return 0.15 - hypot(x[1] - 0.35, x[2] - 0.5);
}

static struct landscape landscape_with(unsigned mix) {
    static const struct axis stepped[DIM] = {{.max = 1}, {.max = 1}, {.max = 1, .step = 0.05}};
    return (struct landscape){.dim = DIM,
                              .budget = BUDGET,
                              .axes = mix & STEPS ? stepped : NULL,
                              .reward = mix & FAILURES ? failing_wells : wells,
                              .constraint = mix & CONSTRAINT ? inside_a_cylinder : NULL,
                              .screen = mix & SCREEN ? below_the_diagonal : NULL,
                              .noise = mix & NOISE ? 3e-3 : 0};
}

static void expect_same_optima(struct drive *steady, struct drive *resumed) {
    struct optimum *expected, *found;
    size_t count = drive_finish(steady, &expected);
    assert_int_equal(drive_finish(resumed, &found), count);
    assert_int_equal(resumed->n_told, steady->n_told);
    for (size_t k = 0; k < count; k++) {
        assert_int_equal(found[k].row, expected[k].row);
        assert_int_equal(found[k].converged, expected[k].converged);
        assert_near(found[k].reward, expected[k].reward, 0);
    }
    free(expected);
    free(found);
}

static void expect_same_run(unsigned mix, uint64_t seed) {
    const size_t in_flight[SEEDS] = {1, 4, 16};
    struct landscape landscape = landscape_with(mix);
    struct drive steady, resumed;
    drive_start(&steady, &landscape, search_options_default(), in_flight[seed % SEEDS], seed);
    drive_start(&resumed, &landscape, search_options_default(), in_flight[seed % SEEDS], seed);
    if (seed == 1) {
        static const double start[DIM] = {0.5, 0.7, 0.6};
        search_suggest(steady.search, start);
        search_suggest(resumed.search, start);
    }
    for (size_t row = 0; drive_step(&steady); row++) {
        assert_true(drive_step(&resumed));
        const struct record *expected = &steady.told[row], *found = &resumed.told[row];
        for (size_t i = 0; i < DIM; i++)
            if (found->point[i] != expected->point[i] ||
                found->proposal.stage != expected->proposal.stage)
                fail_msg("mix %u, seed %d: row %zu differs", mix, (int)seed, row);
        if (row % SAVE_INTERVAL)
            continue;
        struct codec saved = drive_save(&resumed);
        if (!drive_load(&resumed, saved.output, saved.size))
            fail_msg("mix %u, seed %d: the checkpoint of row %zu does not load", mix, (int)seed,
                     row);
        free(saved.output);
    }
    expect_same_optima(&steady, &resumed);
    drive_end(&steady);
    drive_end(&resumed);
}

static void resuming_changes_nothing_under_any_mix(void **state) {
    (void)state;
    for (unsigned mix = 0; mix < MIXES; mix++)
        for (uint64_t k = 0; k < SEEDS; k++)
            expect_same_run(mix, (uint64_t)SEEDS * mix + k);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(resuming_changes_nothing_under_any_mix)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
