/* Whole runs of `auto`, with its default options, on the awkward things that real problems do. */
#include "../methods/drive.h"

#include "common/base/memory.h"

#include <string.h>

enum { SEEDS = 3 };

/* Two equal wells, at 0.25 and at 0.75 along every parameter. */
static double wells(size_t dim, const double *x) {
    double costs[2] = {0};
    for (size_t i = 0; i < dim; i++) {
        costs[0] += (1 + (double)i) * pow(x[i] - 0.25, 2);
        costs[1] += (double)(dim - i) * pow(x[i] - 0.75, 2);
    }
    return -fmin(costs[0], costs[1]);
}

/* As a simulator that prints six digits gives it. */
static double printed_wells(size_t dim, const double *x) {
    return round(1e4 * (wells(dim, x) - 10)) / 1e4;
}

static double jitter(size_t dim, const double *x) {
    uint64_t bits;
    double sum = x[0] + 2 * x[dim - 1];
    memcpy(&bits, &sum, sizeof bits);
    struct rng rng = rng_make(bits, 0);
    return rng_uniform(&rng);
}

/* As an adaptive solver gives it: the same each time, but not smooth. */
static double jittery_wells(size_t dim, const double *x) {
    return wells(dim, x) + 1e-4 * jitter(dim, x);
}

static double flaky_wells(size_t dim, const double *x) {
    return jitter(dim, x) < 0.1 ? NAN : wells(dim, x);
}

static double wells_ignoring_the_last(size_t dim, const double *x) {
    return wells(dim - 1, x);
}

static double kinked_wells(size_t dim, const double *x) {
    double costs[2] = {0};
    for (size_t i = 0; i < dim; i++) {
        costs[0] = fmax(costs[0], fabs(x[i] - 0.25));
        costs[1] = fmax(costs[1], fabs(x[i] - 0.75));
    }
    return -fmin(costs[0], costs[1]);
}

static double rastrigin(size_t dim, const double *x) {
    double cost = 0;
    for (size_t i = 0; i < dim; i++)
        cost += pow(10 * x[i] - 6.2, 2) + 10 * (1 - cos(2 * M_PI * (10 * x[i] - 6.2)));
    return -cost;
}

static double failing_rastrigin(size_t dim, const double *x) {
    return x[0] < 0.3 ? NAN : rastrigin(dim, x);
}

/* Its floor is the diagonal, along which it falls gently to 0.7. */
static double sharp_ridge(size_t dim, const double *x) {
    double mean = 0, squares = 0;
    for (size_t i = 0; i < dim; i++)
        mean += x[i] / (double)dim;
    for (size_t i = 0; i < dim; i++)
        squares += pow(x[i] - mean, 2);
    return -(pow(mean - 0.7, 2) + 10 * sqrt(squares));
}

/* Three parameters end on a bound, and three on a kink just inside one. */
static double kinks_at_bounds(size_t dim, const double *x) {
    double cost = x[0] + x[1] + 1 - x[2];
    for (size_t i = 3; i < dim; i++)
        cost += i < 6 ? fabs(x[i] - 1e-3) : pow(x[i] - 0.4, 2);
    return -cost * (1 + x[6] * x[7]);
}

/* Its curvatures run from 10 to 1e5, along the waves of a cosine transform. */
static double slanted_bowl(size_t dim, const double *x) {
    double cost = 0, size = (double)dim;
    for (size_t k = 0; k < dim; k++) {
        double along = 0;
        for (size_t i = 0; i < dim; i++)
            along += (x[i] - 0.15 - 0.05 * (double)i) *
                     cos(M_PI * ((double)i + 0.5) * ((double)k + 0.5) / size);
        cost += 10 * pow(1e4, (double)k / (size - 1)) * along * along * 2 / size;
    }
    return -cost;
}

static double ring(size_t dim, const double *x) {
    (void)dim;
    return -pow(hypot(x[0] - 0.5, x[1] - 0.5) - 0.3, 2);
}

/* The best x[1] follows the integer x[0], so no move along one parameter gains. */
static double coupled_integer(size_t dim, const double *x) {
    (void)dim;
    return -(pow(x[0] - 13, 2) / 100 + 1000 * pow(x[1] - x[0] / 25, 2));
}

struct finding {
    size_t count, flat, converged;
    size_t in_well[2]; /* listed within 0.02 of each well in the first two parameters */
    double best;
    unsigned idle; /* a bit for each parameter */
};

static struct finding find(const struct landscape *landscape, size_t in_flight, uint64_t seed) {
    struct drive drive;
    struct optimum *optima;
    drive_start(&drive, landscape, search_options_default(), in_flight, seed);
    struct finding finding = {.count = drive_finish(&drive, &optima)};
    assert_true(finding.count > 0);
    finding.best = optima[0].reward;
    for (size_t i = 0; i < finding.count; i++) {
        const double *x = drive.told[optima[i].row].point;
        finding.flat += optima[i].flat;
        finding.converged += optima[i].converged;
        finding.in_well[0] += hypot(x[0] - 0.25, x[1] - 0.25) < 0.02;
        finding.in_well[1] += hypot(x[0] - 0.75, x[1] - 0.75) < 0.02;
    }
    for (size_t i = 0; i < landscape->dim; i++)
        finding.idle |= (unsigned)search_is_idle(drive.search, i) << i;
    free(optima);
    drive_end(&drive);
    return finding;
}

static void expect_both_wells(struct landscape landscape) {
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct finding finding = find(&landscape, seed == 1 ? 8 : 1, seed);
        assert_int_equal(finding.count, 2);
        assert_true(finding.in_well[0] == 1 && finding.in_well[1] == 1 && !finding.flat);
    }
}

static void few_digits_make_no_extra_optima(void **state) {
    (void)state;
    expect_both_wells((struct landscape){.dim = 4, .budget = 4000, .reward = printed_wells});
}

static void solver_jitter_makes_no_extra_optima(void **state) {
    (void)state;
    expect_both_wells((struct landscape){.dim = 4, .budget = 4000, .reward = jittery_wells});
}

static void scattered_failures_hide_nothing(void **state) {
    (void)state;
    expect_both_wells((struct landscape){.dim = 4, .budget = 2000, .reward = flaky_wells});
}

static void stalls_on_kinks_are_not_optima(void **state) {
    (void)state;
    expect_both_wells((struct landscape){.dim = 5, .budget = 8000, .reward = kinked_wells});
}

static void an_idle_parameter_leaves_each_well_listed_once(void **state) {
    (void)state;
    struct landscape landscape = {.dim = 4, .budget = 2000, .reward = wells_ignoring_the_last};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct finding finding = find(&landscape, 1, seed);
        assert_int_equal(finding.count, 2);
        assert_int_equal(finding.flat, 2);
        assert_true(finding.in_well[0] == 1 && finding.in_well[1] == 1);
        assert_int_equal(finding.idle, 1 << 3);
    }
}

static void many_runners_up_do_not_crowd_out_the_best(void **state) {
    (void)state;
    struct landscape landscape = {.dim = 4, .budget = 20000, .reward = rastrigin};
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        assert_near(find(&landscape, 1, seed).best, 0, 1e-4);
}

/* Of 11^6 optima, descents could visit about 30. */
static void separate_parameters_are_solved_one_by_one(void **state) {
    (void)state;
    const struct axis mixed[] = {
        {.max = 1}, {.max = 1, .step = 0.02}, {.max = 1, .step = 0.001}, {.max = 1}, {.max = 1},
        {.max = 1}};
    const struct landscape landscapes[] = {
        {.dim = 6, .budget = 1500, .reward = rastrigin},
        {.dim = 6, .budget = 1500, .reward = rastrigin, .axes = mixed},
        {.dim = 6, .budget = 1500, .reward = failing_rastrigin}};
    for (size_t k = 0; k < LENGTH(landscapes); k++)
        for (uint64_t seed = 1; seed <= SEEDS; seed++)
            assert_near(find(&landscapes[k], seed == 1 ? 8 : 1, seed).best, 0, 1e-4);
}

static void a_policy_follows_a_sharp_ridge_to_its_end(void **state) {
    (void)state;
    struct landscape landscape = {.dim = 6, .budget = 3000, .reward = sharp_ridge};
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        assert_near(find(&landscape, 1, seed).best, 0, 1e-5);
}

static void a_policy_converges_on_and_beside_the_bounds(void **state) {
    (void)state;
    struct landscape landscape = {.dim = 8, .budget = 8000, .reward = kinks_at_bounds};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct finding finding = find(&landscape, 1, seed);
        assert_true(finding.count == 1 && finding.converged == 1);
        assert_near(finding.best, 0, 1e-5);
    }
}

static void noise_hides_no_soft_direction(void **state) {
    (void)state;
    struct landscape landscape = {.dim = 14, .budget = 8000, .reward = slanted_bowl, .noise = 0.01};
    for (uint64_t seed = 1; seed <= 2 * (uint64_t)SEEDS; seed++)
        assert_near(find(&landscape, 1, seed).best, 0, 4 * landscape.noise);
}

static void an_integer_moves_with_its_valley(void **state) {
    (void)state;
    const struct axis axes[] = {{0, 20, 1, false}, {0, 1, 0, false}};
    struct landscape landscape = {.dim = 2, .budget = 600, .axes = axes, .reward = coupled_integer};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct finding finding = find(&landscape, 1, seed);
        assert_near(finding.best, 0, 1e-4);
        assert_int_equal(finding.count, 1);
    }
}

/* Every phase of a descent must survive a checkpoint, so it is saved and loaded all along. */
static void resuming_in_any_phase_changes_nothing(void **state) {
    (void)state;
    const struct landscape landscapes[] = {
        {.dim = 3, .budget = 1500, .reward = kinked_wells},
        {.dim = 2, .budget = 1500, .reward = rastrigin},
        {.dim = 2, .budget = 600, .reward = ring},
        {.dim = 3, .budget = 900, .reward = wells, .noise = 0.01}};
    for (const struct landscape *landscape = landscapes;
         landscape < landscapes + LENGTH(landscapes); landscape++) {
        struct drive steady, resumed;
        drive_start(&steady, landscape, search_options_default(), 3, 1);
        drive_start(&resumed, landscape, search_options_default(), 3, 1);
        while (drive_step(&steady)) {
            assert_true(drive_step(&resumed));
            size_t row = steady.n_told - 1;
            assert_memory_equal(steady.told[row].point, resumed.told[row].point,
                                landscape->dim * sizeof(double));
            if (row % 5)
                continue;
            struct codec saved = drive_save(&resumed);
            assert_true(drive_load(&resumed, saved.output, saved.size));
            free(saved.output);
        }
        drive_end(&steady);
        drive_end(&resumed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_digits_make_no_extra_optima),
        cmocka_unit_test(solver_jitter_makes_no_extra_optima),
        cmocka_unit_test(scattered_failures_hide_nothing),
        cmocka_unit_test(stalls_on_kinks_are_not_optima),
        cmocka_unit_test(an_idle_parameter_leaves_each_well_listed_once),
        cmocka_unit_test(many_runners_up_do_not_crowd_out_the_best),
        cmocka_unit_test(separate_parameters_are_solved_one_by_one),
        cmocka_unit_test(a_policy_follows_a_sharp_ridge_to_its_end),
        cmocka_unit_test(a_policy_converges_on_and_beside_the_bounds),
        cmocka_unit_test(noise_hides_no_soft_direction),
        cmocka_unit_test(an_integer_moves_with_its_valley),
        cmocka_unit_test(resuming_in_any_phase_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
