#include "check.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/row_tree.h"
#include "master/search/local/policy/cma.h"
#include "master/search/numerics/trust_step.h"

enum { DIM = 3, LIMITS = 4 };

static double model_value(const struct trust_problem *problem, const double *step) {
    double value = vector_dot(DIM, problem->gradient, step);
    for (size_t i = 0; i < DIM; i++)
        value += problem->curvatures[i] * step[i] * step[i] / 2;
    return value;
}

static bool meets_limits(const struct trust_problem *problem, const double *step) {
    for (size_t j = 0; j < LIMITS; j++)
        if (vector_dot(DIM, problem->normals + j * DIM, step) > problem->room[j] + 1e-7)
            return false;
    return true;
}

static void no_random_step_as_short_beats_the_trust_step(void **state) {
    (void)state;
    struct rng rng = rng_make(1, 0);
    for (int trial = 0; trial < 100; trial++) {
        double gradient[DIM], normals[LIMITS * DIM], room[LIMITS], step[DIM], multipliers[LIMITS];
        double curvatures[DIM] = {0.01 * trial, 1, 30}, other[DIM];
        rng_normals(&rng, DIM, gradient);
        rng_normals(&rng, LENGTH(normals), normals);
        rng_uniforms(&rng, LIMITS, room);
        struct trust_problem problem = {DIM, LIMITS, gradient, curvatures, normals, room, 0};
        struct trust_solution solution = {.step = step, .multipliers = multipliers};
        assert_true(trust_step_solve(&problem, &solution));
        assert_true(meets_limits(&problem, step));
        double length2 = vector_dot(DIM, step, step);
        assert_true(length2 <= 1 && (!solution.on_edge || length2 > 0.9));
        for (int k = 0; k < 2000; k++) {
            rng_normals(&rng, DIM, other);
            for (size_t i = 0; i < DIM; i++)
                other[i] = step[i] + 0.1 * other[i];
            if (meets_limits(&problem, other) &&
                vector_dot(DIM, other, other) <= (solution.on_edge ? length2 : 1))
                assert_true(model_value(&problem, other) >= model_value(&problem, step) - 1e-6);
        }
    }
}

static void limits_out_of_reach_are_reported(void **state) {
    (void)state;
    double gradient[] = {1}, curvatures[] = {1}, normals[] = {1}, room[] = {-2}, step[1],
           multiplier[1];
    struct trust_problem problem = {1, 1, gradient, curvatures, normals, room, 0};
    struct trust_solution solution = {.step = step, .multipliers = multiplier};
    assert_false(trust_step_solve(&problem, &solution));
}

static void the_tree_agrees_with_a_full_scan(void **state) {
    (void)state;
    struct history history;
    history_init(&history, &(struct search_problem){.dim = DIM});
    struct row_tree tree = {.history = &history};
    struct rng rng = rng_make(2, 0);
    double point[DIM];
    for (size_t row = 0; row < 2000; row++) {
        rng_uniforms(&rng, DIM, point);
        point[1] = round(3 * point[1]) / 3;
        history_add(&history, point, &(struct search_result){.reward = rng_uniform(&rng)}, point);
        row_tree_add(&tree, row, 0);
    }
    for (size_t row = 0; row < history.count; row += 7) {
        double nearest = INFINITY;
        for (size_t other = 0; other < history.count; other++)
            if (history.rewards[other] > history.rewards[row])
                nearest = fmin(nearest, history_distance(&history, row, other));
        struct row_query query = row_query_near(history_point(&history, row));
        struct row_match match = {.distance2 = INFINITY};
        query.better_than = row;
        row_tree_nearest(&tree, query, 1, &match);
        assert_true(sqrt(match.distance2) == nearest);
    }
    row_tree_free(&tree);
    history_free(&history);
}

enum { POLICY_DIM = 8, GENERATION = 10 };

/* A cigar along the main diagonal, with a condition number of 1e4. */
static double cigar(const double *point) {
    double sum = 0;
    for (size_t i = 0; i < POLICY_DIM; i++)
        sum += point[i];
    double along2 = sum * sum / POLICY_DIM;
    return along2 + 1e4 * (vector_dot(POLICY_DIM, point, point) - along2);
}

static int compare_costs(const void *left, const void *right) {
    return cigar(*(const double *const *)left) < cigar(*(const double *const *)right) ? -1 : 1;
}

static void the_policy_learns_a_narrow_valley(void **state) {
    (void)state;
    double start[POLICY_DIM], points[GENERATION][POLICY_DIM];
    const double *ranked[GENERATION];
    struct rng rng = rng_make(3, 0);
    struct cma cma;
    vector_fill(POLICY_DIM, start, 1);
    cma_init(&cma, POLICY_DIM, start, 0.01, NULL);
    for (int generation = 0; generation < 300; generation++) {
        for (size_t k = 0; k < GENERATION; k++) {
            cma_sample(&cma, &rng, points[k]);
            ranked[k] = points[k];
        }
        qsort(ranked, GENERATION, sizeof *ranked, compare_costs);
        cma_update(&cma, GENERATION, ranked);
    }
    assert_true(cigar(cma.mean) < 1e-9);
    assert_near(log10(cma.scales[POLICY_DIM - 1] / cma.scales[POLICY_DIM / 2]), 2, 0.4);
    cma_free(&cma);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_random_step_as_short_beats_the_trust_step),
        cmocka_unit_test(limits_out_of_reach_are_reported),
        cmocka_unit_test(the_tree_agrees_with_a_full_scan),
        cmocka_unit_test(the_policy_learns_a_narrow_valley),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
