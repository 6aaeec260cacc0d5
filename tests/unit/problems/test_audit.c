/* The audit's checker must find each kind of fault, and must let right lists pass. */
#include "check.h"

#include "audit/downhill.h"
#include "audit/known.h"
#include "audit/unit_cube.h"
#include "audit/verdict.h"
#include "common/base/memory.h"

#include <string.h>

enum mark { UNLISTED, OPEN, CONVERGED, FLAT };
enum { NONE = FAULT_COUNT, MOST_SAMPLES = 4 };

struct sample {
    enum mark mark;
    double x[5];
};

struct example {
    const char *problem;
    enum variant variant;
    int fault; /* the only one */
    size_t count;
    struct sample samples[MOST_SAMPLES];
};

static struct known read_known(const struct published *source) {
    struct known known;
    struct error error;
    assert_non_null(source);
    assert_true(known_read(&known, source, &error));
    return known;
}

static struct verdict judge_samples(const struct posed *posed, double best, size_t count,
                                    const enum mark *marks, const double *points) {
    struct optimum listed[MOST_SAMPLES];
    double objectives[MOST_SAMPLES] = {0};
    struct outcome outcome = {count, 0, points, objectives, listed};
    for (size_t row = 0; row < count; row++)
        if (marks[row] != UNLISTED)
            listed[outcome.n_listed++] = (struct optimum){
                .row = row, .converged = marks[row] >= CONVERGED, .flat = marks[row] == FLAT};
    return judge(posed, best, &outcome);
}

static void assert_only_fault(const struct posed *posed, const struct verdict *verdict, int only) {
    for (int fault = 0; fault < FAULT_COUNT; fault++)
        if (verdict->counts[fault] != (fault == only))
            fail_msg("%s, %s: %zu %s: %s", posed->source->name, variant_names[posed->variant],
                     verdict->counts[fault], fault_names[fault], verdict->examples[fault]);
}

static void check_examples(size_t count, const struct example *examples) {
    for (const struct example *example = examples; example < examples + count; example++) {
        const struct published *source = published_named(example->problem);
        struct known known = read_known(source);
        struct posed posed;
        double best, points[MOST_SAMPLES * 5];
        enum mark marks[MOST_SAMPLES];
        assert_true(known_pose(&known, source, FORM_OBJECTIVE, example->variant, &posed, &best));
        for (size_t row = 0; row < example->count; row++) {
            marks[row] = example->samples[row].mark;
            memcpy(points + row * posed.dim, example->samples[row].x, posed.dim * sizeof *points);
        }
        struct verdict verdict = judge_samples(&posed, best, example->count, marks, points);
        assert_only_fault(&posed, &verdict, example->fault);
    }
}

/* clang-format off */
#define TWO(first, second) 2, {first, second}
#define AT(mark, ...) {mark, {__VA_ARGS__}}

static void right_lists_pass(void **state) {
    static const struct example examples[] = {
        /* Poorer minima right beside better ones, across a low hill. */
        {"rastrigin-2", VARIANT_WIDE, NONE, TWO(AT(CONVERGED, 0, 0), AT(CONVERGED, 0.99496, 0))},
        {"freudenstein-roth", VARIANT_LOG1P, NONE,
         TWO(AT(CONVERGED, 5, 4), AT(CONVERGED, 11.4128, -0.896805))},
        /* A corner of the constraints, and a poorer one. */
        {"hs44", VARIANT_PLAIN, NONE, TWO(AT(CONVERGED, 0, 3, 0, 4), AT(CONVERGED, 3, 0, 4, 0))},
        /* A gain of less than a thousandth of the unit. */
        {"rosenbrock-2", VARIANT_PLAIN, NONE, 1, {AT(CONVERGED, 0.98, 0.9604)}},
        {"rosenbrock-2", VARIANT_NOISE, NONE, 1, {AT(CONVERGED, 0.9, 0.81)}},
        {"box-3d", VARIANT_PLAIN, NONE, TWO(AT(FLAT, 2, 2, 0), AT(FLAT, 6, 6, 0))},
        {"hs35", VARIANT_UNUSED, NONE, 1, {AT(FLAT, 1.33333, 0.77777, 0.44444, 0.5)}},
    };
    (void)state;
    check_examples(LENGTH(examples), examples);
}

static void points_on_a_slope_are_false(void **state) {
    static const struct example examples[] = {
        {"rosenbrock-2", VARIANT_PLAIN, FAULT_FALSE,
         TWO(AT(CONVERGED, 1, 1), AT(CONVERGED, 0.96, 0.9216))},
        {"rosenbrock-2", VARIANT_NOISE, FAULT_FALSE,
         TWO(AT(CONVERGED, 1, 1), AT(CONVERGED, 0.8, 0.64))},
        /* A saddle, where the gradient is exactly 0. */
        {"six-hump-camel", VARIANT_PLAIN, FAULT_FALSE,
         TWO(AT(CONVERGED, 0.0898, -0.7127), AT(CONVERGED, 0, 0))},
        /* On a curved constraint, and in a thin band. */
        {"hs12", VARIANT_PLAIN, FAULT_FALSE, TWO(AT(CONVERGED, 2, 3), AT(CONVERGED, 1.5, 4))},
        {"g06", VARIANT_PLAIN, FAULT_FALSE,
         TWO(AT(CONVERGED, 14.096, 0.845), AT(CONVERGED, 15, 5))},
        /* The best of its step, in a valley that runs across the steps. */
        {"rosenbrock-2", VARIANT_STEPS, FAULT_FALSE,
         TWO(AT(CONVERGED, 1, 1), AT(CONVERGED, 0.85, 0.7225))},
        /* Only a diagonal step gains. */
        {"hs12", VARIANT_GRID, FAULT_FALSE, TWO(AT(CONVERGED, 2, 3), AT(CONVERGED, 1.6, 3.6))},
    };
    (void)state;
    check_examples(LENGTH(examples), examples);
}

static void each_other_fault_is_found(void **state) {
    static const struct example examples[] = {
        {"hs12", VARIANT_PLAIN, FAULT_INFEASIBLE, 1, {AT(CONVERGED, 2, 3.000001)}},
        {"hs12", VARIANT_NOISE, FAULT_INFEASIBLE, 1, {AT(CONVERGED, 2.01, 3)}},
        {"powell-singular", VARIANT_PLAIN, FAULT_DUPLICATE,
         TWO(AT(CONVERGED, 0, 0, 0, 0), AT(CONVERGED, 0.05, -0.005, 0.02, 0.02))},
        {"beale", VARIANT_UNUSED, FAULT_DUPLICATE, TWO(AT(FLAT, 3, 0.5, 0), AT(FLAT, 3, 0.5, 1))},
        {"beale", VARIANT_PLAIN, FAULT_FLAT, 1, {AT(FLAT, 3, 0.5)}},
        /* Better minima lie a short way off, across hills. */
        {"rastrigin-2", VARIANT_WIDE, FAULT_FLAT, TWO(AT(CONVERGED, 0, 0), AT(FLAT, 2.98486, 0))},
        {"rosenbrock-2", VARIANT_PLAIN, FAULT_HIDDEN,
         TWO(AT(CONVERGED, 0.98, 0.9604), AT(UNLISTED, 1, 1))},
        {"hs44", VARIANT_PLAIN, FAULT_MISSED, 1, {AT(CONVERGED, 3, 0, 4, 0)}},
        {"beale", VARIANT_PLAIN, FAULT_OPEN, 1, {AT(OPEN, 3, 0.5)}},
        {"himmelblau", VARIANT_PLAIN, FAULT_LOST,
         TWO(AT(CONVERGED, 3, 2), AT(UNLISTED, -2.805118, 3.131312))},
        {"beale", VARIANT_PLAIN, FAULT_ECHO, TWO(AT(CONVERGED, 3, 0.5), AT(OPEN, 2, 0.3))},
        {"box-3d", VARIANT_PLAIN, FAULT_UNMARKED, 1, {AT(CONVERGED, 2, 2, 0)}},
    };
    (void)state;
    check_examples(LENGTH(examples), examples);
}
/* clang-format on */

/* Some point near the best is allowed and clearly worse, unless it is alone on a grid. */
static bool find_slope(const struct posed *posed, const struct spot *best, struct spot *slope) {
    struct rng rng = rng_make(2, 0);
    for (int k = 0; k < 2000; k++) {
        double x[MOST_PARAMETERS], reach = 1e-4 * pow(100, k / 2000.0);
        for (size_t i = 0; i < posed->dim; i++)
            x[i] = shifted(&posed->axes[i], best->x[i],
                           posed->axes[i].step > 0 ? 0 : reach * (2 * rng_uniform(&rng) - 1));
        *slope = posed_spot(posed, x);
        if (slope->allowed && posed_better_by(posed, slope->objective, 2e-3) > best->objective)
            return true;
    }
    return false;
}

/* Returns whether a point on a slope was found to try. */
static bool check_stored_best(const struct posed *posed, double value, const double *point) {
    const enum mark converged = CONVERGED;
    /* Ten digits can put a point just outside a limit. */
    struct spot slope, best = slide_down(posed, posed_spot(posed, point), continuous_axes(posed));
    assert_near(best.objective, value, 1e-5 * published_scale(posed->source, value));
    struct verdict verdict = judge_samples(posed, value, 1, &converged, best.x);
    verdict.counts[FAULT_UNMARKED] = 0;
    assert_only_fault(posed, &verdict, NONE);
    if (!find_slope(posed, &best, &slope))
        return false;
    verdict = judge_samples(posed, value, 1, &converged, slope.x);
    verdict.counts[FAULT_MISSED]--;
    assert_only_fault(posed, &verdict, FAULT_FALSE);
    return true;
}

static void stored_bests_pass_and_points_beside_them_do_not(void **state) {
    size_t problems = 0, cases = 0, slopes = 0;
    (void)state;
    for (size_t index = 0; published_at(index); index++) {
        const struct published *source = published_at(index);
        struct known known = read_known(source);
        if (!is_audited(source))
            continue;
        problems++;
        assert_near(known.best[VARIANT_PLAIN], source->best,
                    1e-5 * published_scale(source, source->best));
        for (enum variant variant = 0; variant < VARIANT_COUNT; variant++) {
            struct posed posed;
            double best;
            if (variant == VARIANT_UNUSED ||
                !known_pose(&known, source, FORM_OBJECTIVE, variant, &posed, &best))
                continue;
            cases++;
            slopes += check_stored_best(
                &posed, best,
                known.points[has_own_best(source, variant) ? variant : VARIANT_PLAIN]);
        }
    }
    assert_true(problems >= 60 && slopes > cases / 2);
}

/* In the wide box a basin is a fiftieth of the range, and its neighbours are lower. */
static void a_slide_ends_in_the_basin_where_it_starts(void **state) {
    struct rng rng = rng_make(1, 0);
    struct posed posed;
    (void)state;
    assert_true(
        posed_make(&posed, published_named("rastrigin-2"), FORM_OBJECTIVE, VARIANT_WIDE, NULL));
    for (int k = 0; k < 300; k++) {
        double cell[2], x[2];
        for (size_t i = 0; i < 2; i++) {
            cell[i] = (double)rng_below(&rng, 25) - 12;
            x[i] = cell[i] + 0.8 * (rng_uniform(&rng) - 0.5);
        }
        struct spot bottom = slide_down(&posed, posed_spot(&posed, x), all_axes(&posed));
        for (size_t i = 0; i < 2; i++) {
            assert_near(bottom.x[i], cell[i], 0.1);
            assert_near(bottom.x[i] + 10 * M_PI * sin(2 * M_PI * bottom.x[i]), 0, 1e-3);
        }
    }
}

static void the_search_sees_the_variants(void **state) {
    const struct published *source = published_named("rosenbrock-2");
    struct known known = read_known(source);
    struct rng rng = rng_make(1, 0);
    struct posed posed[VARIANT_COUNT];
    double best, outputs[MOST_OUTPUTS], squares = 0, near[] = {1.1, 1.2113, 0}, corner[] = {10, 10};
    (void)state;
    for (enum variant variant = 0; variant < VARIANT_COUNT; variant++)
        assert_true(known_pose(&known, source, FORM_OBJECTIVE, variant, &posed[variant], &best));
    assert_near(posed_simulate(&posed[VARIANT_UNUSED], near, &rng, outputs), 0.010169, 1e-12);
    assert_near(posed_simulate(&posed[VARIANT_ROUNDED], near, &rng, outputs), 0.0102, 1e-12);
    assert_near(posed_simulate(&posed[VARIANT_LOG1P], near, &rng, outputs), log(1.010169), 1e-12);
    assert_near(posed_simulate(&posed[VARIANT_PENALTY], corner, &rng, outputs), 1e30, 0);
    assert_true(isnan(posed_simulate(&posed[VARIANT_RIM], (double[]){1, 1}, &rng, outputs)));
    for (int k = 0; k < 2000; k++)
        squares += pow(posed_simulate(&posed[VARIANT_NOISE], near, &rng, outputs) - 0.010169, 2);
    assert_near(sqrt(squares / 2000), 0.01, 0.001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_lists_pass),
        cmocka_unit_test(points_on_a_slope_are_false),
        cmocka_unit_test(each_other_fault_is_found),
        cmocka_unit_test(stored_bests_pass_and_points_beside_them_do_not),
        cmocka_unit_test(a_slide_ends_in_the_basin_where_it_starts),
        cmocka_unit_test(the_search_sees_the_variants),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
