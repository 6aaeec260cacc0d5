/* What sets each method apart from the others. */
#include "drive.h"
#include "problems/problem.h"

#include "common/base/memory.h"

static struct search_options options_for(enum search_method method) {
    struct search_options options = search_options_default();
    options.method = (int)method;
    return options;
}

static double himmelblau(size_t dim, const double *x) {
    (void)dim;
    return -pow(x[0] * x[0] + x[1] - 11, 2) - pow(x[0] + x[1] * x[1] - 7, 2);
}

static const struct axis square[] = {{.min = -6, .max = 6}, {.min = -6, .max = 6}};
static const struct landscape four_roots = {2, 6000, square, .reward = himmelblau};

/* How many quadrants hold a converged optimum; 0 if anything else is listed. */
static int count_roots(const struct landscape *landscape, struct search_options options,
                       size_t in_flight, uint64_t seed) {
    struct drive drive;
    struct optimum *optima;
    drive_start(&drive, landscape, options, in_flight, seed);
    size_t count = drive_finish(&drive, &optima);
    unsigned quadrants = 0;
    for (size_t k = 0; k < count; k++) {
        const double *x = drive.told[optima[k].row].point;
        if (optima[k].converged && optima[k].reward > -1e-4)
            quadrants |= 1U << (2 * (x[0] > 0) + (x[1] > 0));
    }
    free(optima);
    drive_end(&drive);
    return (size_t)__builtin_popcount(quadrants) == count ? (int)count : 0;
}

static void hierarchical_lists_the_four_roots_and_no_others(void **state) {
    (void)state;
    for (size_t in_flight = 1; in_flight <= 31; in_flight += 30) {
        int right = 0;
        for (uint64_t seed = 1; seed <= 20; seed++)
            right +=
                count_roots(&four_roots, options_for(METHOD_HIERARCHICAL), in_flight, seed) == 4;
        assert_in_range(right, 19, 20);
    }
}

static struct problem wedged;

static double wedged_reward(size_t dim, const double *x) {
    (void)dim;
    return wedged.evaluate(&wedged, x, NULL);
}

static void hierarchical_reaches_optima_on_many_bounds(void **state) {
    (void)state;
    struct search_options options = options_for(METHOD_HIERARCHICAL);
    options.tolerance = 1e-5;
    options.within = 0;
    struct error error;
    struct drive drive;
    struct optimum *optima;
    assert_true(problem_open(&wedged, "bounds-20", 2, NULL, &error));
    drive_start(&drive,
                &(struct landscape){wedged.dim, 20000, wedged.axes, .reward = wedged_reward},
                options, 1, 2);
    size_t count = drive_finish(&drive, &optima);
    assert_in_range(count, 2, 4);
    assert_true(optima[0].converged);
    for (size_t k = 0; k < count; k++)
        assert_near(optima[k].reward, wedged.best, 2 * options.tolerance);
    free(optima);
    drive_end(&drive);
    problem_close(&wedged);
}

/* The first three coordinates are best on a bound, and the next three a thousandth inside one. */
static double beside_bounds(size_t dim, const double *x) {
    double loss = x[0] + x[1] + 1 - x[2];
    for (size_t i = 3; i < dim; i++)
        loss += i < 6 ? fabs(x[i] - 1e-3) : pow(x[i] - 0.4, 2);
    return -loss;
}

static void an_optimum_just_inside_a_bound_is_not_moved_onto_it(void **state) {
    (void)state;
    struct search_options options = options_for(METHOD_HIERARCHICAL);
    options.tolerance = 1e-6;
    for (options.policy = POLICY_RWR; options.policy <= POLICY_CMA_ES; options.policy++) {
        struct drive drive;
        struct optimum *optima;
        drive_start(&drive, &(struct landscape){8, 20000, .reward = beside_bounds}, options, 1, 1);
        assert_int_equal(drive_finish(&drive, &optima), 1);
        assert_true(optima[0].converged);
        assert_near(optima[0].reward, 0, 2 * options.tolerance);
        free(optima);
        drive_end(&drive);
    }
}

static double slope(size_t dim, const double *x) {
    double sum = 0;
    for (size_t i = 0; i < dim; i++)
        sum += x[i];
    return sum;
}

static double rosenbrock(size_t dim, const double *x) {
    (void)dim;
    return -100 * pow(x[1] - x[0] * x[0], 2) - pow(1 - x[0], 2);
}

static void a_population_on_its_way_to_one_optimum_lists_one(void **state) {
    (void)state;
    static const struct axis box[] = {{.min = -2, .max = 2}, {.min = -2, .max = 2}};
    const struct landscape landscapes[] = {{6, 5000, .reward = slope},
                                           {2, 3000, box, .reward = rosenbrock}};
    const enum search_method methods[] = {METHOD_DE, METHOD_MIXTURE_CE};
    for (size_t i = 0; i < 12; i++) {
        struct drive drive;
        struct optimum *optima;
        drive_start(&drive, &landscapes[i % 2], options_for(methods[i / 2 % 2]), 1, 1 + i / 4);
        assert_int_equal(drive_finish(&drive, &optima), 1);
        free(optima);
        drive_end(&drive);
    }
}

static void hierarchical_clusters_again_after_some_updates(void **state) {
    (void)state;
    size_t explored[2] = {0};
    for (size_t often = 0; often < 2; often++) {
        struct search_options options = options_for(METHOD_HIERARCHICAL);
        options.updates = often ? 5 : 0;
        options.start_samples = 100;
        struct drive drive;
        drive_start(&drive, &four_roots, options, 1, 1);
        while (drive_step(&drive))
            explored[often] += drive.told[drive.n_told - 1].proposal.stage == STAGE_EXPLORE;
        drive_end(&drive);
    }
    assert_true(explored[1] > 2 * explored[0]);
}

/* Over five seeds. */
static double mean_roots(struct search_options options) {
    struct landscape landscape = four_roots;
    landscape.budget = 30000;
    int sum = 0;
    for (uint64_t seed = 1; seed <= 5; seed++)
        sum += count_roots(&landscape, options, 1, seed);
    return sum / 5.0;
}

static void niching_keeps_what_plain_methods_lose(void **state) {
    (void)state;
    struct search_options archiving = options_for(METHOD_DE_NRAND);
    archiving.dynamic_archive = true;
    assert_near(mean_roots(options_for(METHOD_CE)), 1, 0);
    assert_near(mean_roots(options_for(METHOD_DE)), 1, 0);
    assert_near(mean_roots(options_for(METHOD_DE_NRAND)), 4, 0);
    assert_near(mean_roots(archiving), 4, 0);
    assert_near(mean_roots(options_for(METHOD_NICHING_CE)), 4, 0.5);
    assert_near(mean_roots(options_for(METHOD_TWO_PHASE_CE)), 4, 0.5);
}

static void sample_fills_space_evenly_and_marks_nothing_converged(void **state) {
    (void)state;
    enum { DIM = 30, BINS = 4, BUDGET = 4000 };
    struct drive drive;
    struct optimum *optima;
    drive_start(&drive, &(struct landscape){DIM, BUDGET, .reward = himmelblau},
                options_for(METHOD_SAMPLE), 1, 1);
    for (size_t k = drive_finish(&drive, &optima); k-- > 0;)
        assert_false(optima[k].converged);
    /* Over the cells of each pair of axes, independent draws would give a chi-square of 15. */
    double chi_square = 0, expected = (double)BUDGET / (BINS * BINS);
    for (size_t axis = 1; axis < DIM; axis++) {
        double cells[BINS * BINS] = {0};
        for (size_t i = 0; i < BUDGET; i++) {
            const double *x = drive.told[i].point + axis;
            cells[BINS * (int)(BINS * x[-1]) + (int)(BINS * x[0])]++;
        }
        for (size_t i = 0; i < LENGTH(cells); i++)
            chi_square += pow(cells[i] - expected, 2) / expected / (DIM - 1);
    }
    assert_near(chi_square, 0, 3);
    free(optima);
    drive_end(&drive);
}

static void a_checkpoint_takes_a_larger_budget_but_no_other_stages(void **state) {
    (void)state;
    struct landscape landscape = four_roots;
    landscape.budget = 900;
    struct drive drive;
    drive_start(&drive, &landscape, options_for(METHOD_HIERARCHICAL), 1, 1);
    while (drive_step(&drive))
        continue;
    struct codec saved = drive_save(&drive);
    drive.problem.options.policy = POLICY_DIAGONAL_RWR;
    assert_false(drive_load(&drive, saved.output, saved.size));
    drive.problem.options.policy = POLICY_RWR;
    drive.problem.options.within = 0.01;
    drive.problem.budget = 6000;
    assert_true(drive_load(&drive, saved.output, saved.size));
    struct optimum *optima;
    assert_int_equal(drive_finish(&drive, &optima), 4);
    assert_int_equal(drive.n_told, 6000);
    free(optima);
    free(saved.output);
    drive_end(&drive);
}

static size_t count_peaks(const struct search *search) {
    struct optimum *peaks;
    size_t count = search_peaks(search, 0, NULL, 10, &peaks);
    free(peaks);
    return count;
}

static void store(struct search *search, double x, double y, double reward) {
    search_recall(search, &(struct search_result){NO_TICKET, STAGE_IMPORTED, (double[]){x, y},
                                                  .reward = reward});
}

static void the_end_of_a_path_is_a_peak_only_behind_a_valley(void **state) {
    (void)state;
    struct search_problem problem = {2, (struct axis[]){{.max = 1}, {.max = 1}},
                                     .options = search_options_default()};
    problem.options.within = INFINITY;
    struct search *search = search_create(&problem);
    store(search, 0.7, 0.5, 1);
    for (int step = 0; step < 200; step++)
        store(search, 0.5 - 1e-3 * step, 0.5, -step);
    assert_int_equal(count_peaks(search), 1);
    store(search, 0.6, 0.51, -50);
    assert_int_equal(count_peaks(search), 2);
    search_destroy(search);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hierarchical_lists_the_four_roots_and_no_others),
        cmocka_unit_test(hierarchical_reaches_optima_on_many_bounds),
        cmocka_unit_test(an_optimum_just_inside_a_bound_is_not_moved_onto_it),
        cmocka_unit_test(a_population_on_its_way_to_one_optimum_lists_one),
        cmocka_unit_test(hierarchical_clusters_again_after_some_updates),
        cmocka_unit_test(niching_keeps_what_plain_methods_lose),
        cmocka_unit_test(sample_fills_space_evenly_and_marks_nothing_converged),
        cmocka_unit_test(a_checkpoint_takes_a_larger_budget_but_no_other_stages),
        cmocka_unit_test(the_end_of_a_path_is_a_peak_only_behind_a_valley),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
