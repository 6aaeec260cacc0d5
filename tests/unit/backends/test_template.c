#include "check.h"
#include "common/base/memory.h"
#include "common/base/rng.h"
#include "sample_space.h"
#include "worker/backends/command/template.h"

#include <string.h>

static struct error error;

static char *render(const char *text, double x) {
    struct template *template = template_parse("deck", text, sample_space(), &error);
    char *rendered = template ? template_render(template, (double[]){x, -2e6, 1, 7}, &error) : NULL;
    template_free(template);
    return rendered;
}

static void values_are_written_as_asked(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double x;
        const char *expected;
    } cases[] = {
        {"{{x}} {{ n }} {{mode}} {{a.b[1:2]}}", 0.1, "0.1 -2000000 very stiff 7"},
        {"{{x}}", 2, "2.0"},
        {"{{x:10.3f}}|{{x:-7.1f}}|{{x:%+08.2f}}", 1.25, "     1.250|1.2    |+0001.25"},
        {"{{x:.2e}} {{x:.2E}} {{x:10.2D}} {{x:g}}", 0.0015, "1.50e-03 1.50E-03   1.50D-03 0.0015"},
        {"{{n:9d}}{{mode:-12s}}|{{a.b[1:2]:03d}}", 0, " -2000000very stiff  |007"},
        {"{{x:8}}", M_PI, "3.141593"},
        {"{{x:8}}", -1.23456e-7, "-1.23e-7"},
        {"{{x:8}}", 123456789, "1.2346e8"},
        {"{{x:8}}", 12, "     12."},
        {"{{{x}}} {{1,2},{3,4}} {{x},{n}} {{1}}", 0.5, "{0.5} {{1,2},{3,4}} {{x},{n}} {{1}}"},
        {"{{\"{{\"}}x}} {{", 0.5, "{{x}} {{"},
        {"{{1-x}} {{-x}} {{ (x + 1) / 2 }} {{max(x, 1):6.2f}}", 0.25, "0.75 -0.25 0.625   1.00"},
        {"{{x > 0 ? 2 : 8}} {{x < 0 ? 2 : 8:3d}} {{2*a.b[1:2]}}", 1, "2.0   8 14"},
        {"{{n+1}} {{n/2}} {{1.0*n}} {{2*x}} {{-x*0}}", 1, "-1999999 -1000000.0 -2000000.0 2.0 0.0"},
        {"{{ceil(x/0.3)+1}} {{1/4}} {{1 -\n x}}", 1, "5 0.25 0.0"},
        {"{{1, 1/3}} {{-1 2}} {{\"a\", \"b\"}} {{}} {{\nf();\n}} {{1,{{x}}}}", 1,
         "{{1, 1/3}} {{-1 2}} {{\"a\", \"b\"}} {{}} {{\nf();\n}} {{1,1.0}}"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char *rendered = render(cases[i].text, cases[i].x);
        assert_string_equal(rendered ? rendered : error.message, cases[i].expected);
        free(rendered);
    }
}

static void every_digit_survives(void **state) {
    (void)state;
    struct rng rng = rng_make(1, 0);
    for (int i = 0; i < 2000; i++) {
        double x = (rng_uniform(&rng) - 0.5) * pow(10, 60 * rng_uniform(&rng) - 30);
        char *rendered = render("{{x}}", x);
        assert_near(strtod(rendered, NULL), x, 0);
        free(rendered);
    }
}

static void mistakes_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"a\n{{mdoe}}", "deck:2: {{mdoe}} is not a parameter; did you mean \"mode\"?"},
        {"{{x} and", "lacks its closing }}"},
        {"{{1-y}}", "neither a parameter nor a formula"},
        {"{{2x}}", "is not a parameter"},
        {"{{1,5*x}}", "decimals with a point"},
        {"{{$x}}", "is not a parameter"},
        {"{{1 +}}", "neither"},
        {"{{1-x} and", "lacks its closing }}"},
        {"{{sqrt(-x)}}", "{{sqrt(-x)}} gives nan"},
        {"{{x/2:9d}}", "x/2 is not a whole number"},
        {"{{x:%n}}", "is not a format"},
        {"{{x:999f}}", "is not a format"},
        {"{{x:}}", "is not a format"},
        {"{{x:5d}}", "needs whole numbers"},
        {"{{x:5s}}", "is a number"},
        {"{{mode:5f}}", "is text"},
        {"{{x:6.2f}}", "the value of x does not fit in 6 columns"},
        {"{{x:3}}", "does not fit in 3 columns"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_null(render(cases[i][0], 12345.678));
        if (!strstr(error.message, cases[i][1]))
            fail_msg("%s gave: %s", cases[i][0], error.message);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_written_as_asked),
        cmocka_unit_test(every_digit_survives),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
