#include "check.h"

#include "common/display/table.h"
#include "common/display/text.h"

#include <stdlib.h>

static void assert_line(const char *text, const char *expected) {
    char *line = text_line(text);
    assert_string_equal(line, expected);
    free(line);
}

static void only_harmless_characters_pass(void **state) {
    (void)state;
    assert_line("N·m µ 東", "N·m µ 東");
    assert_line("a\x1b[2J\r\n\t\x7f", "a\\x1b[2J\\x0d\\n\\t\\x7f");
    assert_line("\xc2\x9b", "\\xc2\\x9b"); /* the one-character form of ESC [ */
    assert_line("caf\xe9!", "caf\\xe9!");  /* Latin-1 */
    assert_line("\xe6\x9d", "\\xe6\\x9d"); /* cut off inside a character */
}

static void durations_roll_over_to_the_next_unit(void **state) {
    (void)state;
    const struct {
        double seconds;
        const char *text;
    } cases[] = {{0, "0 s"},        {35e-5, "350 us"}, {0.9999, "1 s"},   {59.7, "1m00s"},
                 {3599.9, "1h00m"}, {41400, "11h30m"}, {187200, "2d04h"}, {NAN, "-"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct short_text duration = text_duration(cases[i].seconds);
        assert_string_equal(duration.text, cases[i].text);
    }
}

static struct table make_table(void) {
    struct table table = table_make("lr");
    table_heading(&table, "name", "first", "", "second", NULL);
    table_heading(&table, "東µ", "1", "", "22", NULL);
    table_heading(&table, "short", NULL);
    return table;
}

static void assert_printed(struct table *table, const char *expected) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    table_print(table, stream);
    fclose(stream);
    assert_string_equal(text, expected);
    free(text);
}

static void columns_align_by_their_width_on_screen(void **state) {
    (void)state;
    struct table table = make_table();
    assert_int_equal(table_width(&table), 20);
    assert_printed(&table, "name   first  second\n"
                           "東µ        1      22\n"
                           "short\n");
    table = make_table();
    table_transpose(&table);
    assert_printed(&table, "name    東µ  short\n"
                           "first     1\n"
                           "second   22\n");
}

static void a_wide_table_repeats_its_labels(void **state) {
    (void)state;
    setenv("COLUMNS", "19", 1);
    struct table table = make_table();
    table.label_columns = 1;
    assert_printed(&table, "name   first\n東µ        1\nshort\n\n"
                           "name   second\n東µ        22\nshort\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_harmless_characters_pass),
        cmocka_unit_test(durations_roll_over_to_the_next_unit),
        cmocka_unit_test(columns_align_by_their_width_on_screen),
        cmocka_unit_test(a_wide_table_repeats_its_labels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
