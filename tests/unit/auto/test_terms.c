/* A cost made of smooth terms has kinks only on paper: the search must solve it as a smooth one. */
#include "check.h"

#include "common/base/memory.h"
#include "master/search/search.h"

enum { SEEDS = 10, MOST_TERMS = 12, MOST_DIM = 6, BUDGET = 1500 };

struct task {
    size_t dim, n_terms, n_one_sided;
    const size_t *groups;
    void (*terms)(const double *x, double *terms);
    double best;
};

static double cost_of(const struct task *task, const double *terms) {
    double cost = 0, largest = -INFINITY;
    for (size_t k = 0; k < task->n_terms; k++) {
        largest = fmax(largest, terms[k]);
        if (!task->groups)
            cost += pow(k + task->n_one_sided >= task->n_terms ? fmax(terms[k], 0) : terms[k], 2);
        else if (k + 1 == task->n_terms || task->groups[k + 1] != task->groups[k])
            cost += largest, largest = -INFINITY;
    }
    return cost;
}

/* Returns the evaluations until a sample is within 1e-5 of the best, and checks the list. */
static size_t solve(const struct task *task, uint64_t seed) {
    struct axis axes[MOST_DIM];
    for (size_t i = 0; i < task->dim; i++)
        axes[i] = (struct axis){.min = -3, .max = 4};
    struct search *search =
        search_create(&(struct search_problem){.dim = task->dim,
                                               .axes = axes,
                                               .n_residuals = task->n_terms,
                                               .n_one_sided = task->n_one_sided,
                                               .groups = task->groups,
                                               .seed = seed,
                                               .budget = BUDGET,
                                               .options = search_options_default()});
    struct proposal proposal;
    double point[MOST_DIM], terms[MOST_TERMS];
    size_t reached = 0;
    while (search_ask(search, &proposal, point) == ASK_POINT) {
        task->terms(point, terms);
        double cost = cost_of(task, terms);
        if (!reached && cost < task->best + 1e-5)
            reached = proposal.ticket + 1;
        search_tell(search, &(struct search_result){proposal.ticket, proposal.stage, point, -cost,
                                                    terms, NULL});
    }
    struct optimum *optima;
    assert_int_equal(search_optima(search, &optima), 1);
    assert_true(optima[0].converged && !optima[0].flat && reached);
    assert_near(-optima[0].reward, task->best, 1e-5);
    free(optima);
    search_destroy(search);
    return reached;
}

static void expect_at_most(struct task task, size_t mean_evaluations) {
    size_t total = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        total += solve(&task, seed);
    assert_in_range(total / SEEDS, 1, mean_evaluations);
}

static const size_t one_group[MOST_TERMS];

/* Charalambous and Bandler's second minimax problem. */
static void cb2(const double *x, double *terms) {
    terms[0] = x[0] * x[0] + pow(x[1], 4);
    terms[1] = pow(2 - x[0], 2) + pow(2 - x[1], 2);
    terms[2] = 2 * exp(x[1] - x[0]);
}

/* Rosen and Suzuki's problem, with each constraint added to the objective ten times. */
static void rosen_suzuki(const double *x, double *terms) {
    double a = x[0], b = x[1], c = x[2], d = x[3];
    terms[0] = a * a + b * b + 2 * c * c + d * d - 5 * a - 5 * b - 21 * c + 7 * d;
    terms[1] = terms[0] + 10 * (a * a + b * b + c * c + d * d + a - b + c - d - 8);
    terms[2] = terms[0] + 10 * (a * a + 2 * b * b + c * c + 2 * d * d - a - d - 10);
    terms[3] = terms[0] + 10 * (2 * a * a + b * b + c * c + 2 * a - b - d - 5);
}

static void a_worst_case_is_no_kink(void **state) {
    (void)state;
    expect_at_most((struct task){2, 3, 0, one_group, cb2, 1.9522245}, 25);
    expect_at_most((struct task){4, 4, 0, one_group, rosen_suzuki, -44}, 45);
}

static void chain(const double *x, double *terms) {
    for (size_t i = 0; i < MOST_DIM; i++) {
        terms[2 * i] = x[i] + 0.1 * pow(x[i], 3) + 0.5 * sin(x[(i + 1) % MOST_DIM]) - 1;
        terms[2 * i + 1] = -terms[2 * i];
    }
}

static void nor_is_a_sum_of_absolute_values(void **state) {
    (void)state;
    static const size_t pairs[MOST_TERMS] = {0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5};
    expect_at_most((struct task){MOST_DIM, MOST_TERMS, 0, pairs, chain, 0}, 45);
}

/* The first limit binds and the second does not: the best is 1/3, at (2/3, 5/3). */
static void limited(const double *x, double *terms) {
    terms[0] = x[0] - 1;
    terms[1] = x[1] - 2;
    terms[2] = x[0] + x[1] - 2;
    terms[3] = x[0] * x[0] - 4;
}

static void a_one_sided_residual_counts_only_where_it_is_positive(void **state) {
    (void)state;
    expect_at_most((struct task){2, 4, 2, NULL, limited, 1.0 / 3}, 12);
}

/* The first parameter causes all but a millionth of the cost in the middle of the box. */
static void lopsided(const double *x, double *terms) {
    for (size_t i = 0; i < MOST_DIM; i++)
        terms[i] = (i ? 1e-3 : 1) * (x[i] - (i ? 1 : 2));
}

static void a_fit_steps_before_it_has_probed_every_parameter_if_few_cause_the_cost(void **state) {
    (void)state;
    expect_at_most((struct task){MOST_DIM, MOST_DIM, 0, NULL, lopsided, 0}, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worst_case_is_no_kink),
        cmocka_unit_test(nor_is_a_sum_of_absolute_values),
        cmocka_unit_test(a_one_sided_residual_counts_only_where_it_is_positive),
        cmocka_unit_test(a_fit_steps_before_it_has_probed_every_parameter_if_few_cause_the_cost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
