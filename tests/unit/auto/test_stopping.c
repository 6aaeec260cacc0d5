/* A search with a rule for stopping, on two wells with every mix of five troubles. */
#include "../methods/drive.h"

#include <stdlib.h>

enum { NOISE = 1, SCREEN = 2, CONSTRAINT = 4, STEPS = 8, FAILURES = 16, MIXES = 32 };
enum { BUDGET = 9000, SAVE_INTERVAL = 61, REPEATS = 12 };
static const double noise = 3e-4;

/* The bottoms, at x[0] = 0.25 and 0.75, lie clear of each trouble. */
static double two_wells(size_t dim, const double *x) {
    return dim == 2 ? -pow(fabs(x[0] - 0.5) - 0.25, 2) - pow(x[1] - 0.4, 2) : NAN;
}

static double two_wells_that_fail(size_t dim, const double *x) {
    return x[1] < 0.2 ? NAN : two_wells(dim, x);
}

static double low_enough(const double *x) {
    return x[1] - 0.8;
}

static double off_the_edge(const double *x) {
    return 0.1 - x[0];
}

static struct landscape troubled(unsigned mix) {
    static const struct axis stepped[] = {{.max = 1}, {.max = 1, .step = 0.05}};
    return (struct landscape){2,
                              BUDGET,
                              mix & STEPS ? stepped : NULL,
                              mix & FAILURES ? two_wells_that_fail : two_wells,
                              mix & CONSTRAINT ? low_enough : NULL,
                              mix & SCREEN ? off_the_edge : NULL,
                              mix & NOISE ? noise : 0};
}

typedef bool stop_rule(void *context, const struct search_standing *standing);

static bool once_settled(void *context, const struct search_standing *standing) {
    (void)context;
    return standing->settled;
}

static bool at_goal(void *goal, const struct search_standing *standing) {
    return standing->reward >= *(const double *)goal;
}

static void start(struct drive *drive, const struct landscape *landscape, stop_rule *stop,
                  double *goal, uint64_t seed) {
    const size_t in_flight[] = {1, 4, 31};
    drive_start(drive, landscape, search_options_default(), in_flight[seed % 3], seed);
    search_destroy(drive->search);
    drive->problem.stop = stop;
    drive->problem.stop_context = goal;
    drive->problem.surveyed = LEEWAY_OPTIMA;
    drive->search = search_create(&drive->problem);
}

static void reload(struct drive *drive) {
    struct codec saved = drive_save(drive);
    assert_true(drive_load(drive, saved.output, saved.size));
    free(saved.output);
}

static size_t runs_of(const struct drive *drive, size_t row) {
    const double *point = drive->told[row].point;
    size_t count = 0;
    for (size_t i = 0; i < drive->n_told; i++)
        count += drive->told[i].point[0] == point[0] && drive->told[i].point[1] == point[1];
    return count;
}

/* A noisy optimum was chosen by one set of repeats, and is listed with another. */
static void expect_both_wells(struct drive *drive) {
    struct optimum *optima;
    size_t count = drive_finish(drive, &optima);
    bool noisy = drive->landscape->noise > 0, seen[2] = {false, false};
    assert_int_equal(count, 2);
    for (size_t k = 0; k < count; k++) {
        const double *point = drive->told[optima[k].row].point;
        assert_true(optima[k].converged || !drive->problem.stop);
        seen[point[0] > 0.5] = true;
        assert_near(two_wells(2, point), 0, noisy ? 4 * noise : 1e-6);
        assert_true(!noisy || !drive->problem.stop ||
                    runs_of(drive, optima[k].row) >= 2 * (size_t)REPEATS);
    }
    assert_true(seen[0] && seen[1]);
    free(optima);
}

static void it_settles_with_both_wells_wherever_it_is_resumed(void **state) {
    (void)state;
    for (unsigned mix = 0; mix < MIXES; mix++) {
        struct landscape landscape = troubled(mix);
        struct drive steady, resumed;
        start(&steady, &landscape, once_settled, NULL, mix);
        start(&resumed, &landscape, once_settled, NULL, mix);
        expect_both_wells(&steady);
        assert_true(search_has_stopped(steady.search) && search_outlook(steady.search).settled);
        assert_in_range(steady.n_told, 1, BUDGET * 3 / 4);
        while (drive_step(&resumed))
            if (resumed.n_told % SAVE_INTERVAL == 0 || search_outlook(resumed.search).settling)
                reload(&resumed);
        assert_int_equal(resumed.n_told, steady.n_told);
        for (size_t row = 0; row < steady.n_told; row++)
            assert_memory_equal(resumed.told[row].point, steady.told[row].point,
                                2 * sizeof(double));
        drive_end(&steady);
        drive_end(&resumed);
    }
}

static void without_its_rule_a_settled_search_spends_the_budget(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct landscape landscape = troubled(seed % 2 ? NOISE : 0);
        struct drive drive;
        start(&drive, &landscape, once_settled, NULL, seed);
        expect_both_wells(&drive);
        reload(&drive);
        assert_false(drive_step(&drive));
        drive.problem.stop = NULL;
        drive.problem.budget = drive.n_told + 500;
        reload(&drive);
        expect_both_wells(&drive);
        assert_int_equal(drive.n_told, drive.problem.budget);
        assert_false(search_has_stopped(drive.search));
        drive_end(&drive);
    }
}

static void a_goal_under_noise_is_met_by_a_fresh_mean(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct landscape landscape = troubled(NOISE);
        struct drive drive;
        struct optimum *optima;
        double goal = -20 * noise;
        start(&drive, &landscape, at_goal, &goal, seed);
        assert_true(drive_finish(&drive, &optima) > 0);
        assert_true(search_has_stopped(drive.search) && optima[0].reward >= goal);
        assert_true(runs_of(&drive, optima[0].row) >= 2 * (size_t)REPEATS);
        assert_in_range(drive.n_told, 1, BUDGET / 4);
        free(optima);
        drive_end(&drive);
    }
}

/* One draw in forty at the bottom reaches it, and no mean of twelve does. */
static void a_lucky_draw_meets_no_goal(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct landscape landscape = troubled(NOISE);
        landscape.budget = 1500;
        landscape.noise = 0.02;
        struct drive drive;
        double goal = 2 * landscape.noise, luckiest = -INFINITY;
        start(&drive, &landscape, at_goal, &goal, seed);
        while (drive_step(&drive))
            luckiest = fmax(luckiest, drive.told[drive.n_told - 1].reward);
        assert_true(luckiest >= goal);
        assert_int_equal(drive.n_told, landscape.budget);
        drive_end(&drive);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_settles_with_both_wells_wherever_it_is_resumed),
        cmocka_unit_test(without_its_rule_a_settled_search_spends_the_budget),
        cmocka_unit_test(a_goal_under_noise_is_met_by_a_fresh_mean),
        cmocka_unit_test(a_lucky_draw_meets_no_goal)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
