#include "load.h"

#include "common/base/memory.h"
#include "common/import/known.h"

#include <sys/mman.h>
#include <unistd.h>

#define PLAIN X "oil = { choices = ['thin', '-20C'] }\nmass = 5\n" TAIL
#define GEARS X TAIL "[[contexts]]\nname = 'low'\ngear = 1\n[[contexts]]\nname = 'high'\ngear = 2\n"

static bool read_csv(const char *toml, const char *csv, struct known_points *points,
                     struct error *error) {
    int file = memfd_create("points", 0);
    assert_int_equal(write(file, csv, strlen(csv)), strlen(csv));
    char *path = memory_printf("/proc/self/fd/%d", file);
    struct config *config = load(toml, NULL);
    bool done = known_read(config, path, points, error);
    config_free(config);
    free(path);
    close(file);
    return done;
}

static void rows_come_with_or_without_results(void **state) {
    (void)state;
    struct known_points points;
    struct error error;
    assert_true(read_csv(PLAIN,
                         "b;note;oil;x;a;status;mass\n"
                         "2,5;ours;'-20C;0,25;1;ok;5\n"
                         ";;thin;1;;;\n"
                         ";;thin;0,5;;crashed;5\n"
                         "1;out of range;thin;7;1;ok;5\n"
                         "1;another car;thin;1;1;ok;6\n",
                         &points, &error));
    assert_int_equal(points.count, 2);
    assert_int_equal(points.skipped, 3);
    assert_memory_equal(points.values, ((double[]){0.25, 1, 5, 1, 0, 5}), 6 * sizeof(double));
    assert_memory_equal(points.outputs, ((double[]){1, 2.5}), 2 * sizeof(double));
    assert_true(points.simulated[0] && !points.simulated[1]);
    known_free(&points);
}

static void rows_find_their_contexts(void **state) {
    (void)state;
    struct known_points points;
    struct error error;
    assert_true(
        read_csv(GEARS, "x,context,gear,a,b\n0.1\n0.2,high,,1,1\n0.3,,1,1,1\n", &points, &error));
    assert_int_equal(points.count, 4);
    assert_memory_equal(points.contexts, ((size_t[]){0, 1, 1, 0}), 4 * sizeof(size_t));
    assert_memory_equal(points.values, ((double[]){0.1, 1, 0.1, 2, 0.2, 2, 0.3, 1}),
                        8 * sizeof(double));
    known_free(&points);
}

static void mistakes_are_named(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {PLAIN, "x\n0.5\n", "no column is headed \"oil\""},
        {PLAIN, "x,oil\n", "no rows"},
        {PLAIN, "x,oil\n2,thin\n", ":2: x: 2 is outside the range from 0 to 1"},
        {PLAIN, "x,oil\n1,thinn\n", ":2: oil: \"thinn\" is not a choice; did you mean \"thin\"?"},
        {PLAIN, "x,oil\n,thin\n", ":2: x: the cell is empty"},
        {PLAIN, "x,oil,a,b\nnan,thin,1,1\n", ":2: x: "},
        {PLAIN, "x,oil,mass\n1,thin,6\n", "fixed parameters differ"},
        {PLAIN, "x,oil,a\n1,thin,6\n", "give all of the outputs or none"},
        {PLAIN, "x,oil,a [mm],b (m)\n1,thin,6,7\n", "a is in \"mm\" here, but in \"m\""},
        {PLAIN, "x,oil,a,b\n[s],,-,[km]\n1,thin,6,7\n", "b is in \"km\" here"},
        {GEARS, "x,a,b\n1,1,1\n", "a result needs its context"},
        {GEARS, "x,context\n1,hihg\n", "did you mean \"high\"?"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct known_points points;
        struct error error = {0};
        if (read_csv(cases[i][0], cases[i][1], &points, &error))
            fail_msg("%s was accepted", cases[i][1]);
        assert_mentions(error.message, cases[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_come_with_or_without_results),
        cmocka_unit_test(rows_find_their_contexts),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
