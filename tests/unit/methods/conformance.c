/* Crosses every method, and every choice of stage, with problems that each must survive. */
#include "drive.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

struct variant {
    char *name;
    struct search_options options;
};

static struct search_options options_of(void **state) {
    const struct variant *variant = *state;
    return variant->options;
}

/* How far from the best reward a method may end, on a problem whose rewards span about 1. */
static double slack(void **state) {
    enum search_method method = options_of(state).method;
    return method == METHOD_SAMPLE ? 3e-2 : method == METHOD_DE_NRAND ? 3e-3 : 1e-4;
}

static bool spends_all(void **state) {
    enum search_method method = options_of(state).method;
    return method == METHOD_AUTO || method == METHOD_HIERARCHICAL || method == METHOD_SAMPLE;
}

static double bowl(size_t dim, const double *x) {
    double sum = 0;
    for (size_t i = 0; i < dim; i++)
        sum -= (x[i] - 0.3) * (x[i] - 0.3);
    return sum;
}

/* Its best reward is 0, at x = 0.2 and x = 0.8 with the rest at 0.3. */
static double two_wells(size_t dim, const double *x) {
    double offset = fabs(x[0] - 0.5) - 0.3;
    return bowl(dim - 1, x + 1) - offset * offset;
}

static const struct landscape wells = {2, 5000, .reward = two_wells};

/* Runs to the end, and asserts that the list starts with the best and that every optimum which is
 * marked converged is as good. Returns how many are listed. */
static size_t reach(void **state, const struct landscape *landscape, size_t in_flight, double best,
                    double scale) {
    struct drive drive;
    struct optimum *optima;
    drive_start(&drive, landscape, options_of(state), in_flight, 1);
    size_t count = drive_finish(&drive, &optima);
    assert_true(count >= 1);
    for (size_t k = 0; k < count; k++)
        if (k == 0 || optima[k].converged)
            assert_near(optima[k].reward, best, scale * slack(state));
    if (spends_all(state))
        assert_int_equal(drive.n_told, landscape->budget);
    free(optima);
    drive_end(&drive);
    return count;
}

static void one_at_a_time(void **state) {
    assert_in_range(reach(state, &wells, 1, 0, 1), 1, 2);
}

static void results_in_any_order(void **state) {
    assert_in_range(reach(state, &wells, 31, 0, 1), 1, 2);
}

static void more_workers_than_evaluations(void **state) {
    reach(state, &(struct landscape){2, 300, .reward = two_wells}, 1000, 0, 0.1 / slack(state));
}

static void one_parameter(void **state) {
    assert_in_range(reach(state, &(struct landscape){1, 4000, .reward = two_wells}, 3, 0, 1), 1, 2);
}

static void hundred_parameters(void **state) {
    /* A uniform point scores -12.3 with a deviation of 1.4. */
    reach(state, &(struct landscape){100, 700, .reward = bowl}, 7, 0, 9.9 / slack(state));
}

static void tiny_budgets(void **state) {
    for (size_t budget = 1; budget < 40; budget += 1 + budget / 2)
        reach(state, &(struct landscape){3, budget, .reward = bowl}, 2, 0, 1.5 / slack(state));
}

static double corner(size_t dim, const double *x) {
    return bowl(dim - 1, x + 1) + x[0] - 1;
}

static void optimum_on_a_bound(void **state) {
    reach(state, &(struct landscape){2, 6000, .reward = corner}, 4, 0, 1);
}

static double huge_wells(size_t dim, const double *x) {
    return 1e200 * (two_wells(dim, (double[]){log10(x[0]) / 6, x[1] / 1e-9}) + 3);
}

static void any_units(void **state) {
    static const struct axis axes[] = {{1, 1e6, .log = true}, {.max = 1e-9}};
    assert_in_range(
        reach(state, &(struct landscape){2, 5000, axes, .reward = huge_wells}, 1, 3e200, 1e200), 1,
        2);
}

static double crashing_wells(size_t dim, const double *x) {
    return x[0] > 0.7 || fmod(x[1] * 1e9, 1) < 0.1 ? NAN : two_wells(dim, x);
}

static void failures(void **state) {
    struct search_options options = options_of(state);
    options.within = 0.01; /* the edge of the crash zone is a local optimum too */
    reach(&(void *){&(struct variant){.options = options}},
          &(struct landscape){2, 5000, .reward = crashing_wells}, 5, 0, 1);
}

static double always_fails(size_t dim, const double *x) {
    return bowl(dim, x) * NAN;
}

static double always_broken(const double *x) {
    return 1 + x[0];
}

static void nothing_to_list(void **state) {
    const struct landscape landscapes[] = {{2, 600, .reward = always_fails},
                                           {2, 600, .reward = bowl, .constraint = always_broken}};
    for (size_t i = 0; i < LENGTH(landscapes); i++) {
        struct drive drive;
        struct optimum *optima;
        drive_start(&drive, &landscapes[i], options_of(state), 4, 1);
        assert_int_equal(drive_finish(&drive, &optima), 0);
        assert_int_equal(drive.n_told, 600);
        free(optima);
        drive_end(&drive);
    }
}

static double constant(size_t dim, const double *x) {
    return 7 + 0 * bowl(dim, x);
}

static void constant_objective(void **state) {
    assert_in_range(reach(state, &(struct landscape){3, 2500, .reward = constant}, 4, 7, 0), 1, 10);
}

static double off_the_diagonal(const double *x) {
    return 0.8 - x[0] - x[1];
}

static void constraint_edge(void **state) {
    struct landscape landscape = {2, 6000, .reward = bowl, .constraint = off_the_diagonal};
    reach(state, &landscape, 4, -0.02, 3);
}

static void screen_edge(void **state) {
    reach(state, &(struct landscape){2, 6000, .reward = bowl, .screen = off_the_diagonal}, 4, -0.02,
          3);
}

static double outside_speck(const double *x) {
    return fabs(x[0] - 0.9) + fabs(x[1] - 0.9) - 1e-3;
}

static void screen_leaves_a_speck(void **state) {
    struct landscape landscape = {2, 150, .reward = bowl, .screen = outside_speck};
    reach(state, &landscape, 4, -0.72, 2e-3 / slack(state));
}

static void steps(void **state) {
    static const struct axis axes[] = {{0, 1, .step = 0.1}, {.max = 1}, {0, 0.6, .step = 0.3}};
    assert_in_range(reach(state, &(struct landscape){3, 6000, axes, .reward = two_wells}, 4, 0, 1),
                    1, 2);
}

static void finite_space(void **state) {
    static const struct axis axes[] = {{0, 1, .step = 0.1}, {0, 0.9, .step = 0.15}};
    struct landscape landscape = {2, 1000, axes, .reward = two_wells};
    struct drive drive;
    struct optimum *optima;
    drive_start(&drive, &landscape, options_of(state), 4, 1);
    assert_in_range(drive_finish(&drive, &optima), 1, 2);
    assert_near(optima[0].reward, 0, 1e-20);
    assert_true(!spends_all(state) || search_exhausted(drive.search));
    assert_true(drive.n_told < landscape.budget);
    free(optima);
    drive_end(&drive);
}

static void noise(void **state) {
    struct landscape landscape = {2, 4000, .reward = two_wells, .noise = 1e-3};
    struct drive drive;
    struct optimum *optima;
    drive_start(&drive, &landscape, options_of(state), 4, 1);
    assert_true(drive_finish(&drive, &optima) >= 1);
    assert_near(two_wells(2, drive.told[optima[0].row].point), 0, 5e-3);
    free(optima);
    drive_end(&drive);
}

/* A needle that no search would find stands above the wells. */
static double needle(size_t dim, const double *x) {
    return fmax(two_wells(dim, x), 1 - 1e6 * hypot(x[0] - 0.5, x[1] - 0.9));
}

static void foreign_points(void **state) {
    for (size_t moment = 0; moment <= 1000; moment += 1000) {
        struct landscape landscape = {2, 1500, .reward = needle};
        struct drive drive;
        struct optimum *optima;
        drive_start(&drive, &landscape, options_of(state), 4, 1);
        search_suggest(drive.search, (double[]){0.25, 0.25});
        while (drive.n_told < moment && drive_step(&drive))
            continue;
        for (int i = 0; i < 300; i++)
            drive_import(&drive, (double[]){rng_uniform(&drive.rng), rng_uniform(&drive.rng)});
        drive_import(&drive, (double[]){0.5, 0.9});
        assert_true(drive_finish(&drive, &optima) >= 1);
        assert_near(optima[0].reward, 1, 0);
        assert_true(!spends_all(state) || drive.n_told == 1801);
        free(optima);
        drive_end(&drive);
    }
}

static double rough_wells(size_t dim, const double *x) {
    return x[1] > 0.9 ? NAN : two_wells(dim, x);
}

static const struct axis rough_axes[] = {{.max = 1}, {.max = 1}, {0, 1, .step = 0.05}};
static const struct landscape rough = {3, 3500, rough_axes, rough_wells,
                                       .screen = off_the_diagonal};

static void resuming_changes_nothing(void **state) {
    struct drive calm, disturbed;
    struct optimum *optima;
    drive_start(&calm, &rough, options_of(state), 6, 2);
    drive_start(&disturbed, &rough, options_of(state), 6, 2);
    for (size_t step = 0; drive_step(&calm); step++) {
        if (step % 173 == 0) {
            struct codec saved = drive_save(&disturbed);
            assert_true(drive_load(&disturbed, saved.output, saved.size));
            free(saved.output);
            search_optima(disturbed.search, &optima);
            free(optima);
        }
        assert_true(drive_step(&disturbed));
        assert_memory_equal(calm.told[step].point, disturbed.told[step].point, 3 * sizeof(double));
    }
    assert_false(drive_step(&disturbed));
    drive_end(&calm);
    drive_end(&disturbed);
}

/* A search that did load a damaged state must still keep within its memory and come to an end. */
static void use_loaded(struct drive *drive) {
    struct proposal proposal;
    struct optimum *optima;
    double point[3];
    for (int i = 0; i < 60 && search_ask(drive->search, &proposal, point) == ASK_POINT; i++)
        search_tell(drive->search, &(struct search_result){proposal.ticket, proposal.stage, point,
                                                           .reward = rough_wells(3, point)});
    size_t count = search_optima(drive->search, &optima);
    for (size_t k = 0; k < count; k++)
        assert_in_range(optima[k].row, 0, drive->n_told + 60);
    free(optima);
}

static void damaged_checkpoints(void **state) {
    struct drive drive;
    drive_start(&drive, &rough, options_of(state), 6, 2);
    while (drive.n_told < 1300 && drive_step(&drive))
        continue;
    struct codec saved = drive_save(&drive);
    for (size_t size = 0; size < saved.size; size += 1 + (saved.size - size) / 3)
        assert_false(drive_load(&drive, saved.output, size));
    for (int trial = 0; trial < 30; trial++) {
        unsigned char *bytes = memory_clone(saved.output, saved.size, 1);
        for (int flip = 0; flip <= trial / 4; flip++)
            bytes[rng_below(&drive.rng, saved.size)] ^= 1 << rng_below(&drive.rng, 8);
        if (drive_load(&drive, bytes, saved.size))
            use_loaded(&drive);
        free(bytes);
    }
    assert_true(drive_load(&drive, saved.output, saved.size));
    drive.problem.options.method = (drive.problem.options.method + 1) % METHOD_COUNT;
    assert_false(drive_load(&drive, saved.output, saved.size));
    free(saved.output);
    drive_end(&drive);
}

static int run_variant(struct variant variant) {
    struct CMUnitTest tests[] = {
        cmocka_unit_test(one_at_a_time),
        cmocka_unit_test(results_in_any_order),
        cmocka_unit_test(more_workers_than_evaluations),
        cmocka_unit_test(one_parameter),
        cmocka_unit_test(hundred_parameters),
        cmocka_unit_test(tiny_budgets),
        cmocka_unit_test(optimum_on_a_bound),
        cmocka_unit_test(any_units),
        cmocka_unit_test(failures),
        cmocka_unit_test(nothing_to_list),
        cmocka_unit_test(constant_objective),
        cmocka_unit_test(constraint_edge),
        cmocka_unit_test(screen_edge),
        cmocka_unit_test(screen_leaves_a_speck),
        cmocka_unit_test(steps),
        cmocka_unit_test(finite_space),
        cmocka_unit_test(noise),
        cmocka_unit_test(foreign_points),
        cmocka_unit_test(resuming_changes_nothing),
        cmocka_unit_test(damaged_checkpoints),
    };
    for (size_t i = 0; i < LENGTH(tests); i++)
        tests[i].initial_state = &variant;
    print_message("%s\n", variant.name);
    int failed = cmocka_run_group_tests_name(variant.name, tests, NULL, NULL);
    free(variant.name);
    return failed;
}

/* Each other value of each choice and flag, on the first method that reads it. */
static int run_choices(struct search_options defaults) {
    int failed = 0;
    for (const struct option_spec *spec = search_option_specs; spec->name; spec++) {
        bool flag = spec->kind == OPTION_FLAG;
        if (!spec->methods || __builtin_ctz(spec->methods) != defaults.method ||
            !(flag || spec->kind == OPTION_CHOICE))
            continue;
        for (int value = 0; flag ? value < 2 : spec->choices[value] != NULL; value++) {
            struct search_options options = defaults;
            if (value == search_option_value(&defaults, spec))
                continue;
            search_option_set(&options, spec, value);
            failed += run_variant((struct variant){
                memory_printf("%s with %s = %s", search_method_names[options.method], spec->name,
                              flag ? (value ? "true" : "false") : spec->choices[value]),
                options});
        }
    }
    return failed;
}

/* The argument names the method. */
int main(int argc, char **argv) {
    struct search_options options = search_options_default();
    while (argc == 2 && options.method < METHOD_COUNT &&
           strcmp(argv[1], search_method_names[options.method]) != 0)
        options.method++;
    if (options.method == METHOD_COUNT)
        return EXIT_FAILURE;
    char *name = memory_printf("%s", search_method_names[options.method]);
    return run_variant((struct variant){name, options}) + run_choices(options) > 0;
}
