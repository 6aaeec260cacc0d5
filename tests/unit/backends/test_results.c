/* Result text as simulators print it and people save it. */
#include "check.h"
#include "common/base/memory.h"
#include "worker/backends/command/results.h"

#include <string.h>

/* The right value, or else words of the error. */
struct example {
    const char *text;
    double value;
    const char *words;
};

static void check(struct source source, char decimal, size_t count,
                  const struct example *examples) {
    source.name = "gain";
    source.unit = "dB";
    source.file = "";
    source.key = source.key ? source.key : "";
    struct results results = {decimal, 1, &source, (const struct source *[]){&source}};
    for (const struct example *example = examples; example < examples + count; example++) {
        char *text = memory_printf("%s", example->text);
        double value = -99;
        struct error error = {0};
        bool ok = results_extract(&results, 0, "out", text, strlen(text), &value, NULL, &error);
        free(text);
        bool right = value == example->value || (isnan(value) && isnan(example->value));
        if (example->words ? ok || !strstr(error.message, example->words) : !ok || !right)
            fail_msg("\"%s\" gave %.17g: %s", example->text, value, ok ? "" : error.message);
    }
}

#define CHECK(source, decimal, ...)                                                                \
    check(source, decimal, LENGTH(((struct example[]){__VA_ARGS__})),                              \
          (struct example[]){__VA_ARGS__})
#define GIVES(text, value) ((struct example){text, value, NULL})
#define FAILS(text, words) ((struct example){text, 0, words})

static void pairs_are_read_whole_or_not_at_all(void **state) {
    (void)state;
    struct source source = {.kind = SOURCE_PAIR, .key = "gain"};
    CHECK(source, '.', GIVES("gain=2", 2), GIVES("\uFEFFgain = 1.5D-03\r\n", 1.5e-3),
          GIVES("title\r\rgain\t=\t0.5771964-104\r", 0.5771964e-104),
          GIVES("gain = 1\ngain = 2\nloop gain = 3\nregain = 4\n# gain = 5\n", 2),
          GIVES("a = 1, gain = 2; b=3\n", 2), GIVES("gain =  2e1 targ=  1 trig=  0\n", 20),
          GIVES("gain = 2 dB\n", 2), GIVES("gain = 2 [dB];  # was = 3\n", 2),
          GIVES("gain = nan\n", NAN), GIVES("{step 1}\ngain = 2\n", 2));
    CHECK(source, '.', GIVES("gain = 2\na = 1, loop gain = 3\n", 2),
          GIVES("gain = 2, peak jerk = 3\n", 2), GIVES("a = [1, 2] gain = 2\n", 2),
          GIVES("gain = 2\t# a = 1, gain = 3\n# a = 1, gain = 4\n", 2));
    CHECK(source, '.', GIVES("gain = 2\nstep = 40   error in gain = 3e-9\n", 2),
          GIVES("gain = 2\nstep = 40 error in gain = 3e-9\n", 2),
          GIVES("gain = 2\nstep=40\tloop gain=3\nstep = 4 s max gain = 5\n", 2),
          GIVES("gain = 2 loop gain = 3\n", 2), GIVES("t = 1 s gain = 2\n", 2),
          GIVES("gain = 1\nt = 1 m/s gain = 2\n", 2), GIVES("gain = 1\nt = 1 s  gain = 2\n", 2),
          GIVES("gain = 1\nloss = 1 dB gain = 2 dB phase = 3\n", 2),
          GIVES("gain = 2   =>   loss = 1\nif gain == 3\nstop at gain >= 4\n", 2),
          GIVES("gain = 2\nn = 1, f(a,gain) = 3\n", 2), GIVES("| a = 1 | gain = 2 |\n", 2),
          FAILS("step = 40 error in gain = 3e-9\n", "the nearest name is error in gain"),
          FAILS("gain = 1\nn = 1 K gain = 2\n", "may be a unit or a part of another name"),
          FAILS("gain = 2 kHz phase = 3\n", "not the output's unit"));
    struct source words = {.kind = SOURCE_PAIR, .key = "TOTAL RATE"};
    CHECK(words, '.', GIVES("  TOTAL VOLUME =   8.25     TOTAL RATE =   0.5\n", 0.5),
          GIVES("TOTAL VOLUME = 8.25 TOTAL RATE = 0.5 NET TOTAL RATE = 3\n", 0.5),
          GIVES("TOTAL VOLUME = 8.25 m3 TOTAL RATE = 0.5\n", 0.5));
    CHECK(source, '.', FAILS("gain = ********\n", "too wide"),
          FAILS("gain = 1.5abc", "not a number"), FAILS("gain = 2 kdB\n", "not the output's unit"),
          FAILS("gain = 1 234 b = 2\n", "after"), FAILS("gain = 1\ngain =\n", "not a number"),
          FAILS("gain = 1.2.3", "not a number"), FAILS("gain = 1,5\n", "simulator.decimal"),
          FAILS("gain = 1.5e", "not a number"),
          FAILS("gains = 1\n", "no line reads \"gain = ...\"; the nearest name is gains"),
          FAILS("", "empty"), FAILS("\xFF\xFEg", "UTF-16"));
    CHECK(source, ',', GIVES("gain = 1,5; b = 2,5\n", 1.5), FAILS("gain = 1.500\n", "has a point"));
}

static void json_is_read_by_name_or_path(void **state) {
    (void)state;
    struct source name = {.kind = SOURCE_PAIR, .key = "gain"};
    CHECK(name, '.', GIVES("{\"note\": \"a=1 gain=3 NaN\", \"gain\": 2, \"other\": NaN}", 2),
          GIVES("starting\n{\"gain\": 1}\n{\n \"gain\": 3\n}\ndone\n", 3),
          GIVES("{\"gain\": -Infinity}", NAN), GIVES("{\"gain\": true}", 1),
          FAILS("{\"gain\": 1}\n{\"gain\": 2", "not valid JSON"),
          FAILS("[\n{\"gain\": 1},\n{\"gain\": 2}", "not valid JSON"),
          FAILS("{\"gain\": 1, \"gain\": 2}", "duplicate"), FAILS("{\"gain\": \"2\"}", "is text"));
    struct source path = {.kind = SOURCE_JSON, .key = "runs[-1].a.b[0]"};
    CHECK(path, '.', GIVES("{\"runs\": [0, {\"a\": {\"b\": [4, 5]}}]}", 4),
          GIVES("{\"runs\": [{\"a.b[0]\": 6}]}", 6), FAILS("{\"runs\": []}", "has no"));
}

static void a_pattern_cannot_cut_a_number(void **state) {
    (void)state;
    struct error error;
    struct source source = {.kind = SOURCE_PATTERN};
    source.pattern = reading_pattern_compile("^Gain:.*?([\\d.]+)", &error);
    CHECK(source, '.', GIVES("Gain: 1\r\nGain: 2.5 \xB0\r\n Gain: 3", 2.5),
          GIVES("Gain: 1.5-200.25", 1.5), FAILS("Gain: 1.5D-03", "leaves out"),
          FAILS("Gain: 0.5771964-104", "leaves out"), FAILS("Gain: -1.5", "leaves out"),
          FAILS("Loss: 1", "nothing matches"));
    pcre2_code_free(source.pattern);
    assert_null(reading_pattern_compile("gain \\S+", &error));
    assert_null(reading_pattern_compile("gain (", &error));
}

static void tables_give_signals(void **state) {
    (void)state;
    struct source source = {.kind = SOURCE_SIGNAL, .selection.signal.heading = "v"};
    source.measure = measure_default();
    source.measure.kind = MEASURE_INTEGRAL;
    CHECK(source, '.', GIVES("time,v\n0,1\n0.5,3\n", 1),
          GIVES("\uFEFFRig 4\r\n\r\nv;Time\r\n1,0;0\r\n\r\n3,0;0,5\r\n", 1),
          GIVES(" index  time  v\n 0 0.0D+00 1.0D+00\n 1 5.0D-01 3.0D+00\n", 1),
          FAILS("time,v\n0,1\n0.5,****\n", "****"), FAILS("time,v\n1,1\n0,3\n", "must not fall"),
          FAILS("time,w\n0,1\n", "\"v\""));
    source.selection.signal = (struct column_choice){.number = 3};
    CHECK(source, '.', GIVES("0 9 1\n0.5 9 3\n", 1), FAILS("0 1\n1 2\n", "no column 3"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_are_read_whole_or_not_at_all),
        cmocka_unit_test(json_is_read_by_name_or_path),
        cmocka_unit_test(a_pattern_cannot_cut_a_number),
        cmocka_unit_test(tables_give_signals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
