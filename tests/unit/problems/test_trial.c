#include "check.h"

#include "common/base/memory.h"
#include "problems/trial.h"

#include <string.h>

static struct trial *open_trial(const char *name, uint64_t seed) {
    struct error error;
    struct trial *trial = trial_open(name, seed, NULL, &error);
    assert_non_null(trial);
    return trial;
}

static double true_reward(const struct problem *problem, const double *x) {
    double residuals[PROBLEM_MAX_RESIDUALS], sum = 0;
    double reward = problem->evaluate(problem, x, residuals);
    for (size_t i = 0; i < problem->n_residuals; i++)
        sum += residuals[i] * residuals[i];
    if (problem->n_residuals)
        assert_near(reward, -sum, 1e-12 * sum);
    return reward;
}

static void check_optimum(const struct problem *problem, const double *optimum, struct rng *rng) {
    assert_near(true_reward(problem, optimum), problem->best, 1e-12);
    for (int halvings = 0; halvings < 12; halvings++) {
        double x[PROBLEM_MAX_DIM];
        for (size_t i = 0; i < problem->dim; i++) {
            const struct axis *axis = &problem->axes[i];
            double step = ldexp(rng_uniform(rng) - 0.5, -halvings) * (axis->max - axis->min);
            assert_true(optimum[i] >= axis->min && optimum[i] <= axis->max);
            x[i] = fmin(fmax(optimum[i] + step, axis->min), axis->max);
        }
        assert_true(true_reward(problem, x) < problem->best);
    }
}

static void the_families_know_their_optima(void **state) {
    struct rng rng = rng_make(1, 0);
    size_t checked = 0;
    (void)state;
    for (size_t index = 0; strcmp(problem_group(index), "report") != 0; index++) {
        struct trial *trial = open_trial(problem_name(index), index + 1);
        const struct problem *problem = &trial->problem;
        for (size_t k = 0; problem->optima && k < problem->n_optima; k++, checked++)
            check_optimum(problem, problem->optima + k * problem->dim, &rng);
        if (problem->optima)
            assert_int_equal(trial_count_hits(trial, problem->n_optima, problem->optima),
                             problem->n_optima);
        trial_close(trial);
    }
    assert_true(checked > 100);
}

static void a_hit_is_accurate_and_new(void **state) {
    static const double points[][2] = {{3.01, 2}, {3, 2}, {3.0001, 2}, {-2.805118, 3.131312}};
    struct trial *trial = open_trial("himmelblau", 1);
    double residuals[PROBLEM_MAX_RESIDUALS];
    (void)state;
    for (size_t i = 0; i < LENGTH(points); i++)
        trial_evaluate(trial, points[i], residuals);
    assert_int_equal(trial->n_hits, 2);
    assert_int_equal(trial->hit_at[0], 2);
    assert_int_equal(trial->hit_at[1], 4);
    trial_close(trial);
}

static void noise_reaches_the_solver_but_not_the_score(void **state) {
    struct trial *trial = open_trial("noisy-5", 1);
    double x[5], residuals[PROBLEM_MAX_RESIDUALS], squares = 0;
    (void)state;
    memcpy(x, trial->problem.optima, sizeof x);
    while (true_reward(&trial->problem, x) > -0.025)
        x[0] += 0.01;
    for (int i = 0; i < 2000; i++)
        squares += pow(trial_evaluate(trial, x, residuals) - true_reward(&trial->problem, x), 2);
    assert_near(sqrt(squares / 2000), 0.01, 0.001);
    assert_int_equal(trial->n_hits, 0);
    trial_close(trial);
}

static void the_seed_picks_the_instance(void **state) {
    struct trial *trials[] = {open_trial("peaks-5", 1), open_trial("peaks-5", 1),
                              open_trial("peaks-5", 2)};
    (void)state;
    assert_int_equal(trial_count_hits(trials[1], 4, trials[0]->problem.optima), 4);
    assert_int_equal(trial_count_hits(trials[2], 4, trials[0]->problem.optima), 0);
    for (size_t i = 0; i < LENGTH(trials); i++)
        trial_close(trials[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_families_know_their_optima),
        cmocka_unit_test(a_hit_is_accurate_and_new),
        cmocka_unit_test(noise_reaches_the_solver_but_not_the_score),
        cmocka_unit_test(the_seed_picks_the_instance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
