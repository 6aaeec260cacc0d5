/* Which optima are marked as lying on the rim of a failing zone. */
#include "../methods/drive.h"

#include <stdlib.h>
#include <string.h>

enum { SEEDS = 12 };

static double bowl(size_t dim, const double *x) {
    double cost = 1;
    for (size_t i = 0; i < dim; i++)
        cost += (double)(i + 1) * pow(x[i] - 0.3, 2) + 3 * pow(x[i] - 0.3, 4);
    return -cost;
}

/* Three points in ten fail, and the same ones each time. */
static double bowl_with_holes(size_t dim, const double *x) {
    uint64_t bits[2];
    memcpy(bits, x, sizeof bits);
    struct rng rng = rng_make(bits[0], bits[1]);
    return rng_uniform(&rng) < 0.3 ? NAN : bowl(dim, x);
}

static double bowl_cut_off(size_t dim, const double *x) {
    return x[0] + x[1] < 0.62 ? NAN : bowl(dim, x);
}

static size_t count_marked(double (*reward)(size_t, const double *), double best) {
    size_t marked = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct landscape landscape = {.dim = 2, .budget = 600, .reward = reward};
        struct drive drive;
        struct optimum *optima;
        drive_start(&drive, &landscape, search_options_default(), seed % 2 ? 1 : 8, seed);
        assert_true(drive_finish(&drive, &optima) > 0);
        assert_near(optima[0].reward, best, 1e-4);
        marked += optima[0].on_rim;
        free(optima);
        drive_end(&drive);
    }
    return marked;
}

/* A policy takes any frequent failures for a rim, which leaves a few. */
static void scattered_failures_are_no_rim(void **state) {
    (void)state;
    assert_in_range(count_marked(bowl_with_holes, -1), 0, 2);
}

static void an_optimum_just_inside_a_failing_zone_leaves_one_on_the_rim(void **state) {
    (void)state;
    assert_int_equal(count_marked(bowl_cut_off, -1 - 2 * 0.02 * 0.02 / 3), SEEDS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scattered_failures_are_no_rim),
        cmocka_unit_test(an_optimum_just_inside_a_failing_zone_leaves_one_on_the_rim),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
