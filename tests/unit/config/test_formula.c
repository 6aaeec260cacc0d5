#include "load.h"

#include "common/base/memory.h"
#include "common/problem/formula.h"

static const char *const names[] = {"x",      "y",   "body.v[2]", "der(x)",   "x1",
                                    "origin", "max", "Δp",        "oil temp", "unknown"};
static const double values[] = {3, 2, 10, 7, 100, 5, 4, 0.5, 90, NAN};

static double evaluate(const char *text) {
    struct error error;
    struct formula *formula = formula_compile(text, LENGTH(names), names, &error);
    if (!formula)
        fail_msg("%s: %s", text, error.message);
    double value = formula_evaluate(formula, values);
    formula_free(formula);
    return value;
}

static void assert_bad(const char *text, const char *message) {
    struct error error = {0};
    if (formula_compile(text, LENGTH(names), names, &error))
        fail_msg("%.80s was accepted", text);
    assert_mentions(error.message, message);
}

static void formulas_mean_what_they_do_on_paper(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {" x ", 3},
        {"x**2 + y^3", 17},
        {"-x^2", -9},
        {"-2**2", -4},
        {"2^3^2", 512},
        {"y**-1", 0.5},
        {"x - -y", 5},
        {"x / y / y", 0.75},
        {"1e3*x + .5 + 2.", 3002.5},
        {"x\u00a0+\n\ty", 5},
        {"body.v[2] - der(x)", 3},
        {"x1 + x", 103},
        {"origin or 0", 1},
        {"max(max, x, 1)", 4},
        {"Δp * oil temp", 45},
        {"x > y ? 1 : 2", 1},
        {"x > 1 && y < 1 || x == 3", 1},
        {"x > 1 and y != 2", 0},
        {"(x > 1) + (y > 1)", 2},
        {"pi", M_PI},
        {"log(e) + log10(x1)", 3},
        {"mod(-1, x)", 2},
        {"sqrt (x + 1) + abs(-y)", 4},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        if (evaluate(cases[i].text) != cases[i].value)
            fail_msg("%s gave %.17g", cases[i].text, evaluate(cases[i].text));
}

/* The compiler works out the same text. */
#define AS_IN_C(expression) assert_near(evaluate_at(#expression, n), expression, 0)

static double evaluate_at(const char *text, double n) {
    struct error error;
    struct formula *formula = formula_compile(text, 1, (const char *[]){"n"}, &error);
    assert_non_null(formula);
    double value = formula_evaluate(formula, &n);
    formula_free(formula);
    return value;
}

static void arithmetic_rounds_as_in_c(void **state) {
    (void)state;
    for (int i = 1; i <= 100; i++) {
        double n = i;
        AS_IN_C(ceil((n - 18) / 10));
        AS_IN_C((n + 2) / 10 == 5);
        AS_IN_C(n / 49 * 49);
        AS_IN_C(0.1 * n * 3 + 0.7 * n);
        AS_IN_C(n + 1e16 - 1e16);
        AS_IN_C(n * 1e308 / 1e308 > 1e9);
        AS_IN_C(n * (0.5 > 0.25) - 0.1 - 0.2);
        AS_IN_C(7 / -n * 3);
    }
    assert_near(evaluate_at("(0.5 && 0.25) + (0.3 || 0)", 0), 2, 0);
    assert_near(evaluate_at("n^3", 0.3), pow(0.3, 3), 0);
    assert_near(evaluate_at("mod(n, 3)", 1e17), 1, 0);
    assert_near(evaluate_at("mod(n, -3)", 7), -2, 0);
}

static void nan_is_never_hidden(void **state) {
    (void)state;
    const char *texts[] = {"min(1, sqrt(-x))", "min(sqrt(-x), 1)", "max(1, log(-x))",
                           "sign(sqrt(-x))",   "unknown > 1",      "0 * sqrt(-x)"};
    for (size_t i = 0; i < LENGTH(texts); i++)
        assert_true(isnan(evaluate(texts[i])));
}

static void mistakes_are_named(void **state) {
    (void)state;
    assert_bad("x = 5", "write ==");
    assert_bad("x += 5", "missing at \"= 5\"");
    assert_bad("1,5 * x", "decimals with a point");
    assert_bad("abs((1,5))", "decimals with a point");
    assert_bad("1 < x < 2", "a < b && b < c");
    assert_bad("2x", "operator is missing at \"x\"");
    assert_bad("x (y)", "unknown function \"x\"");
    assert_bad("orgin + 1", "unknown name \"orgin\"; did you mean \"origin\"?");
    assert_bad("body.v[3]", "did you mean \"body.v[2]\"?");
    assert_bad("sqr(x)", "did you mean \"sqrt\"?");
    assert_bad("v0", "unknown name");
    assert_bad("(x + 1", "closing parenthesis");
    assert_bad("x + 1)", "not opened");
    assert_bad("x *", "at the formula's end");
    assert_bad("", "missing");
    assert_bad("sin(x, y)", "sin");
    assert_bad("x ? 1", "else");
}

static void limits_hold(void **state) {
    (void)state;
    char *longest = repeated("x", "+y", FORMULA_MAX_LENGTH / 2 - 1, "");
    char *longer = repeated("x", "+y", FORMULA_MAX_LENGTH / 2, "");
    char *nested = repeated("", "(", 5000, "x");
    assert_near(evaluate(longest), FORMULA_MAX_LENGTH + 1, 0);
    assert_bad(longer, "limit");
    assert_bad(nested, "limit");
    free(longest);
    free(longer);
    free(nested);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formulas_mean_what_they_do_on_paper),
        cmocka_unit_test(arithmetic_rounds_as_in_c),
        cmocka_unit_test(nan_is_never_hidden),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(limits_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
