#include "load.h"

#include "common/base/memory.h"
#include "common/text/number.h"
#include "common/text/sheet.h"

static const char *const names[] = {"time", "speed"};

static void numbers_read_as_written(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double value;
    } good[] = {{"1.5D-03", 1.5e-3}, {"0.5771964-104", 0.5771964e-104},
                {"0.1+101", 1e100},  {" +.5\r", 0.5},
                {"\u22122", -2},     {"1e-320", 1e-320}};
    const char *bad[] = {"",    "*****", "1.5x", "1,5",      "0x10",
                         "1 2", "1.2.3", "1e",   "2024-101", "1.5-3"};
    double value = 0;
    for (size_t i = 0; i < LENGTH(good); i++) {
        assert_true(number_parse(good[i].text, strlen(good[i].text), '.', &value));
        assert_near(value, good[i].value, 0);
    }
    for (size_t i = 0; i < LENGTH(bad); i++)
        assert_false(number_parse(bad[i], strlen(bad[i]), '.', &value));
    assert_string_equal(number_format(0.1 + 0.2).text, "0.30000000000000004");
    assert_string_equal(number_format(1e5).text, "100000");
    const char *brief[] = {"0", "-0.1", "1e-08", "3e-09", "0.123456789012345", "1e+300", "inf"};
    for (size_t i = 0; i < LENGTH(brief); i++)
        assert_string_equal(number_format(strtod(brief[i], NULL)).text, brief[i]);
}

/* Reads the speed column into room for two values, and returns the number of rows or 0. */
static size_t read_speeds(const char *text, double *speeds, struct error *error) {
    struct sheet *sheet = sheet_parse("f.csv", text, strlen(text), LENGTH(names), names, error);
    size_t column = 0;
    bool done = sheet && sheet_find(sheet, "speed", false, &column, error);
    size_t rows = done ? sheet_rows(sheet) : 0;
    for (size_t row = 0; done && row < rows && row < 2; row++)
        done = sheet_number(sheet, row, column, &speeds[row], error);
    sheet_free(sheet);
    return done ? rows : 0;
}

static void every_spelling_gives_the_same_table(void **state) {
    (void)state;
    const char *spellings[] = {
        "time,speed\n0,1.5\n0.5,-2.125\n",
        "\ufefftime,speed\r\n0,1.5\r\n0.5,-2.125",
        "time,speed\r0,1.5\r0.5,-2.125\r",
        "sep=;\ntime;speed\n0;1,5\n0,5;-2,125\n",
        "time;speed\n0;1.5\n0.5;-2.125\n",
        "time\tspeed\n0\t1,5\n0,5\t-2,125\n",
        "\"time\",\"speed\"\n\"0\",\"1,5\"\n\"0,5\",\"-2,125\"\n",
        "Log of time and speed,,\nspeed,,\n,,\n\ntime,speed,\n\n0,1.5,\n,,\n0.5,-2.125,\n\n",
        "Time [s], Speed (m/s)\n0, 1.5\n0.5, -2.125\n",
        "time,speed\ns,m/s\n0,1.5\n0.5,-2.125\n",
        "# time speed\n0 1.5\n# half way\n0.5 -2.125\n",
        "   time \t speed\n------------\n 0.0D+00   1.5D+00 \n time speed\n 5.0D-01\t-2.125D+00\n",
        "note,speed,time\n\"a, \"\"b\"\"\nc\",1.5,0\n,-2.125,0.5\n",
        "speed\n1,5\n-2,125\n",
        "  \tspeed\n\t1.5\n\t-2.125\n",
    };
    for (size_t i = 0; i < LENGTH(spellings); i++) {
        double speeds[2] = {0};
        struct error error = {0};
        if (read_speeds(spellings[i], speeds, &error) != 2 || speeds[0] != 1.5 ||
            speeds[1] != -2.125)
            fail_msg("%s gave %g and %g. %s", spellings[i], speeds[0], speeds[1], error.message);
    }
}

static void doubtful_tables_are_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"time,speed\n0,1,5\n", "f.csv:2: the row has 3 cells, not 2; with decimal commas"},
        {"time speed\n0 1\n\n2\n", "f.csv:4: the row has 1 cell"},
        {"time,speed\n0,\"1,500\"\n", "f.csv:2: speed: \"1,500\" may be thousands or decimals"},
        {"time;speed\n0,5;1.500\n", "\"1.500\" may be thousands or decimals"},
        {"time;speed\n0;1.234,5\n", "not a plain number"},
        {"time,speed\n0,1\n1,*****\n", "f.csv:3: speed: \"*****\""},
        {"time,speed\n***,***\n1,2\n", "f.csv:2: speed: \"***\""},
        {"speed,time\n#DIV/0!,0\n1,1\n", "f.csv:2: speed: \"#DIV/0!\""},
        {"speed time\n1 0\n#N/A 1\n", "f.csv:3: speed: \"#N/A\""},
        {"speed;time\n####;0\n1;1\n", "f.csv:2: speed: \"####\""},
        {"speed,time\nn/a,n/a\n1,1\n", "f.csv:2: speed: \"n/a\""},
        {"time,speed\n0,\n", "f.csv:2: speed: the cell is empty"},
        {"time,speed,note\n0,1,\"open\n1,2,\n", "f.csv:2: a quote is never closed"},
        {"time,sped\n0,1\n", "no column is headed \"speed\"; the nearest is \"sped\""},
        {"speed,time,speed\n0,1,2\n", "columns 1 and 3"},
        {"time,speed[1]\n0,1\n", "no column is headed \"speed\""},
        {"0,1\n", "no header row"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        double speeds[2];
        struct error error = {0};
        assert_int_equal(read_speeds(cases[i][0], speeds, &error), 0);
        assert_mentions(error.message, cases[i][1]);
    }
}

static void a_header_is_optional_without_names(void **state) {
    (void)state;
    const char *spellings[] = {"0 1.5\n1 2.5\n",     "Run 7\n0,1.5\n1,2.5\n", "t;v\n0;1,5\n1;2,5\n",
                               "2\n0 1.5\n1 2.5\n",  "0 ****\n1 2.5\n",       "t,v\nn/a,1\n1,2.5\n",
                               "true,1\nfalse,2.5\n"};
    for (size_t i = 0; i < LENGTH(spellings); i++) {
        struct error error;
        double value = 0;
        struct sheet *sheet = sheet_search("f", spellings[i], strlen(spellings[i]),
                                           &(struct table_query){.n_columns = 2}, &error);
        assert_non_null(sheet);
        assert_int_equal(sheet_rows(sheet), 2);
        assert_true(sheet_number(sheet, 1, 1, &value, &error));
        assert_near(value, 2.5, 0);
        sheet_free(sheet);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_read_as_written),
        cmocka_unit_test(every_spelling_gives_the_same_table),
        cmocka_unit_test(doubtful_tables_are_refused),
        cmocka_unit_test(a_header_is_optional_without_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
