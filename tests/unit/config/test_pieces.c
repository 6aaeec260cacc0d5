/* What reaches the search of objectives and constraints that have kinks, alternatives or
 * equalities. */
#include "load.h"

#include "common/base/memory.h"

#define HEAD                                                                                       \
    X "w = -2\noil = { choices = ['thin', 'a < b or c'] }\nfuel = { choices = ['gas', 'thin'] "    \
      "}\n" SIMULATOR "[objective]\n"

enum { ROOM = 64, TRIALS = 200 };

static struct config *load_with(const char *key, const char *text) {
    char *override = memory_printf("objective.%s=%s", key, text);
    struct config *config = load(HEAD "minimize = 'a'\n", override);
    free(override);
    return config;
}

static struct score score_at_random(struct config *config, struct rng *rng, double *room) {
    double values[4], outputs[] = {4 * rng_uniform(rng) - 2, 4 * rng_uniform(rng) - 2};
    space_draw(&config->space, 0, rng, values);
    struct score score = {.residuals = room, .constraints = room};
    assert_true(objective_score(config->objective, 0, values, outputs, &score));
    return score;
}

static double sum_of_largest(const struct objective_shape *shape, const double *terms) {
    double sum = 0, largest = -INFINITY;
    for (size_t i = 0; i < shape->n_residuals; i++) {
        largest = fmax(largest, terms[i]);
        if (i + 1 == shape->n_residuals || shape->groups[i + 1] != shape->groups[i]) {
            sum += largest;
            largest = -INFINITY;
        }
    }
    return sum;
}

static void groups_add_up_to_the_cost(void **state) {
    (void)state;
    static const struct {
        const char *goal, *text;
        size_t n_terms;
    } cases[] = {
        {"minimize", "abs(a)", 2},
        {"minimize", "x + 2 * abs(a - 1e-3) - min(a, b) / 4 + b^2", 5},
        {"minimize", "max(abs(a), abs(b), x)", 5},
        {"minimize", "max(abs(a) + abs(b), 1)", 5},
        {"minimize", "-w * abs(a) + -3 * -max(a, b)", 4},
        {"minimize", "sum(abs(a), x, abs(b)) / 2", 5},
        {"minimize", "max(log(0 * x), a)", 2},
        {"maximize", "min(a, b) - 0.5 * (abs(x) + a)", 5},
        {"maximize", "w * abs(a)", 2},
        {"minimize", "avg(abs(a), x, abs(b), 2)", 5},
        {"maximize", "-3 * avg(max(a, b), abs(x)) + b", 5},
        {"minimize", "20 * log10(max(abs(a), abs(b))) - w", 4},
        {"minimize", "max(abs(a), abs(b))^2 / 3", 4},
        {"minimize", "pow(1 + avg(abs(a), abs(b)), 1.5)", 4},
        {"minimize", "sqrt(abs(a) + abs(b) + x^2)", 5},
        {"minimize", "(max(a, b) - min(a, b))^2", 4},
        {"minimize", "sqrt(max(0 * a, 0 * b))", 2},
        {"maximize", "1 / (1 + max(a^2, b))", 2},
        {"maximize", "ln(3 + min(a, b))", 2},
        {"maximize", "0.5^max(a, b)", 2},
        {"maximize", "log(max(abs(a), abs(b)))", 0},
        {"minimize", "max(a, b)^2", 0},
        {"minimize", "1 / min(a, b)", 0},
        {"minimize", "(max(abs(a), abs(b)) - 1)^2", 0},
        {"minimize", "(max(a, b) - min(a, x))^2", 0},
        {"minimize", "max(abs(a), abs(b))^(1 + x)", 0},
        {"minimize", "x + exp(max(a, b))", 0},
        {"minimize", "sin(max(a, b))", 0},
        {"minimize", "abs(a)^2", 0},
        {"minimize", "log(max(a, 1e-12))", 0},
        {"maximize", "abs(a)", 0},
        {"minimize", "a + b", 0},
        {"minimize", "min(a, b) - abs(x)", 0},
        {"minimize", "b * abs(a) + x * abs(a) + w * abs(a)", 0},
        {"minimize", "1 / abs(a) + abs(a)^2 + 2^-abs(b)", 0},
        {"minimize", "abs(a) + 1 > b", 0},
    };
    struct rng rng = rng_make(1, 0);
    for (size_t k = 0; k < LENGTH(cases); k++) {
        struct config *config = load_with(cases[k].goal, cases[k].text);
        struct objective_shape shape = objective_shape(config->objective, 0);
        if (shape.n_residuals != cases[k].n_terms)
            fail_msg("%s has %zu terms", cases[k].text, shape.n_residuals);
        for (size_t trial = 0; trial < TRIALS && shape.n_residuals; trial++) {
            double terms[ROOM];
            struct score score = score_at_random(config, &rng, terms);
            assert_near(sum_of_largest(&shape, terms), -score.reward, 1e-13);
        }
        config_free(config);
    }
}

/* At a = 3 and b = 1, the piece of b lies below that of a by twice the function's slope at 3. */
static void pieces_follow_the_tangent_of_an_outer_function(void **state) {
    (void)state;
    const struct {
        const char *text;
        double value, slope;
    } cases[] = {
        {"20 * log10(max(a, b)) + 1", 20 * log10(3) + 1, 20 / (3 * log(10))},
        {"log2(max(a, b)) / 4", log2(3) / 4, 1 / (12 * log(2))},
        {"log(2 * max(a, b) + 1)", log(7), 2.0 / 7},
        {"sqrt(1 + max(a, b))", 2, 0.25},
        {"-exp(w * max(a, b))", -exp(-6), 2 * exp(-6)},
        {"exp(max(a, b))^3", exp(9), 3 * exp(9)},
        {"10^(max(a, b) / 3)", 10, 10 * log(10) / 3},
        {"w / sqrt(max(a, b)) / 2", -1 / sqrt(3), 0.5 / pow(3, 1.5)},
        {"-pow(max(a, b^2), -2)", -1.0 / 9, 2.0 / 27},
    };
    for (size_t k = 0; k < LENGTH(cases); k++) {
        struct config *config = load_with("minimize", cases[k].text);
        double terms[ROOM], tolerance = 1e-14 * (1 + cases[k].slope);
        struct score score = {.residuals = terms};
        assert_int_equal(objective_shape(config->objective, 0).n_residuals, 2);
        assert_true(objective_score(config->objective, 0, (double[]){0.5, -2, 0, 1},
                                    (double[]){3, 1}, &score));
        assert_near(score.objective, cases[k].value, tolerance);
        assert_near(terms[0], cases[k].value, tolerance);
        assert_near(terms[1], cases[k].value - 2 * cases[k].slope, tolerance);
        config_free(config);
    }
}

static void a_lone_target_below_its_formula_is_split(void **state) {
    (void)state;
    static const struct {
        const char *targets;
        bool split;
        size_t n_terms;
        double cost; /* at a = 3, b = -5 */
    } cases[] = {
        {"{ 'max(abs(a), abs(b))' = 0 }", true, 4, 25},
        {"{ 'avg(abs(a), abs(b))' = { value = -1, weight = 3 } }", true, 4, 75},
        {"{ 'max(a, b) - min(a, b)' = 0 }", true, 4, 64},
        {"{ 'max(abs(a), abs(b))' = 1 }", false, 1, 16},
        {"{ 'max(a, b)' = 0 }", false, 1, 9},
        {"{ 'abs(b)' = 0 }", false, 1, 25},
        {"{ 'max(abs(a), abs(b))' = { value = 0, sigma = 0.5 } }", false, 1, 100},
        {"{ 'max(abs(a), abs(b))' = { max = 1 } }", false, 1, 16},
        {"{ 'max(abs(a), abs(b))' = 0, a = 1 }", false, 2, 29},
        {"{ 'max(abs(a), abs(b))' = 0 }\n[[contexts]]\n[[contexts]]", false, 1, 25},
    };
    for (size_t k = 0; k < LENGTH(cases); k++) {
        char *text = memory_printf(HEAD "targets = %s\n", cases[k].targets);
        struct config *config = load(text, NULL);
        struct objective_shape shape = objective_shape(config->objective, 0);
        double terms[ROOM];
        struct score score = {.residuals = terms};
        assert_int_equal(shape.groups != NULL, cases[k].split);
        assert_int_equal(shape.n_residuals, cases[k].n_terms);
        assert_true(objective_score(config->objective, 0, (double[]){0.5, -2, 0, 1},
                                    (double[]){3, -5}, &score));
        assert_near(score.objective, cases[k].cost, 0);
        if (shape.groups)
            assert_near(sum_of_largest(&shape, terms), cases[k].cost, 1e-13);
        config_free(config);
        free(text);
    }
}

static void pieces_of_constraints_are_smooth_and_leave_the_violation(void **state) {
    (void)state;
    static const struct {
        const char *text;
        size_t count;
        double pieces[4], violation; /* at a = 3, b = 5 */
    } cases[] = {
        {"abs(a - b) <= 1", 2, {-3, 1}, 1},
        {"max(a, b) <= 2", 2, {0.5, 1.5}, 1.5},
        {"min(a, b) >= 4", 2, {0.25, -0.25}, 0.25},
        {"abs(a) + abs(b) <= 4", 4, {1, -0.5, -1.5, -3}, 1},
        {"avg(abs(a), abs(b)) <= 2", 4, {1, -0.5, -1.5, -3}, 1},
        {"max(a, sqrt(5 * b))^2 <= 10", 2, {-0.5, 1.5}, 1.5},
        {"abs(a) >= 4", 1, {0.25}, 0.25},
        {"a == 2 +- 0.5", 2, {0.25, -0.75}, 0.25},
        {"a == 2", 2, {0.5 - 1e-5, -0.5 - 1e-5}, 0.5 - 1e-5},
        {"a <= 2 or b >= 10 || b <= 4", 1, {0.25}, 0.25},
        {"(a <= 2 and b <= 4) or 6 <= a <= 7", 1, {0.5}, 0.5},
        {"a <= 2 and b <= 4", 2, {0.5, 0.25}, 0.75},
        {"oil == 'a < b or c' or a <= 1", 1, {2}, 2},
        {"oil != fuel or a <= 1", 1, {2}, 2},
        {"\"thin\" == oil or a <= 1", 1, {-1}, 0},
        {"w == -2 or a <= 1", 1, {-1}, 0},
        {"sqrt(-a) <= 1 or b <= 10", 1, {-0.5}, 0},
    };
    for (size_t k = 0; k < LENGTH(cases); k++) {
        struct config *config = load_with("constraints", cases[k].text);
        double pieces[ROOM];
        struct score score = {.constraints = pieces};
        assert_int_equal(objective_shape(config->objective, 0).n_constraints, cases[k].count);
        assert_true(objective_score(config->objective, 0, (double[]){0.5, -2, 0, 1},
                                    (double[]){3, 5}, &score));
        assert_near(score.violation, cases[k].violation, 1e-15);
        for (size_t i = 0; i < cases[k].count; i++)
            assert_near(pieces[i], cases[k].pieces[i], 1e-15);
        config_free(config);
    }
}

static void too_many_kinks_stay_whole(void **state) {
    (void)state;
    char *text = repeated("", "abs(a) + ", 600, "b");
    struct config *config = load_with("minimize", text);
    assert_int_equal(objective_shape(config->objective, 0).n_residuals, 0);
    config_free(config);
    free(text);
}

static void equalities_on_parameters_hold_to_rounding(void **state) {
    (void)state;
    struct config *config = load_with("constraints", "3 * x - 0.3 == 0");
    double sides[2];
    assert_int_equal(objective_shape(config->objective, 0).n_screens, 2);
    objective_screen(config->objective, 0, (double[]){0.1, -2, 0, 0}, sides);
    assert_true(sides[0] < 0 && sides[1] < 0);
    objective_screen(config->objective, 0, (double[]){0.1 + 1e-12, -2, 0, 0}, sides);
    assert_true(sides[0] > 0 && sides[1] < 0);
    config_free(config);
}

static void a_context_adds_its_own_constraints(void **state) {
    (void)state;
    struct config *config = load(X TAIL "constraints = 'a <= 4'\n[[contexts]]\n[[contexts]]\n"
                                        "constraints = ['b <= 1', 'abs(x) <= 0.5']\n",
                                 NULL);
    assert_int_equal(config->space.n_values, 1);
    for (size_t c = 0; c < 2; c++) {
        struct score score = {0};
        assert_int_equal(objective_shape(config->objective, c).n_constraints, 1 + c);
        assert_int_equal(objective_shape(config->objective, c).n_screens, 2 * c);
        assert_true(objective_score(config->objective, c, (double[]){0}, (double[]){5, 3}, &score));
        assert_near(score.violation, c ? 2.25 : 0.25, 0);
    }
    assert_string_equal(objective_screen_text(config->objective, 1, 1), "abs(x) <= 0.5");
    config_free(config);
    assert_refused(X TAIL "[[contexts]]\nconstraints = ['c < 1']", NULL,
                   ":8: contexts[1].constraints");
}

static void mistakes_with_text_are_named(void **state) {
    (void)state;
    assert_refused(HEAD "minimize = \"oil == 'thinn' ? a : b\"", NULL, "did you mean \"thin\"?");
    assert_refused(HEAD "minimize = \"x == 'thin'\"", NULL, "compared with a text parameter");
    assert_refused(HEAD "minimize = \"oil < 'thin'\"", NULL, ":9: objective.minimize");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_add_up_to_the_cost),
        cmocka_unit_test(pieces_follow_the_tangent_of_an_outer_function),
        cmocka_unit_test(a_lone_target_below_its_formula_is_split),
        cmocka_unit_test(pieces_of_constraints_are_smooth_and_leave_the_violation),
        cmocka_unit_test(too_many_kinks_stay_whole),
        cmocka_unit_test(equalities_on_parameters_hold_to_rounding),
        cmocka_unit_test(a_context_adds_its_own_constraints),
        cmocka_unit_test(mistakes_with_text_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
