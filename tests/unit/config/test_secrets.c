#include "load.h"

#include "common/base/memory.h"
#include "common/config/secrets.h"

static struct secrets extract(const char *text, const char *override,
                              struct config_source *masked) {
    *masked = config_source_copy(
        &(struct config_source){"", "", (char *)text, override ? 1 : 0, (char **)&override});
    return secrets_extract(masked);
}

static void values_are_masked_however_they_are_written(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"[simulator]\nenvironment = { A = 'x', B = 12 } # why\n",
         "[simulator]\nenvironment = { A = \"***\", B = \"***\" } # why\n"},
        {"[simulator.environment]\r\nZ = \"a\\\"#b\"\r\nA = 0x1F # hex\r\n[run]\r\nA = 1",
         "[simulator.environment]\r\nZ = \"***\"\r\nA = \"***\" # hex\r\n[run]\r\nA = 1"},
        {"\xEF\xBB\xBFsimulator = { unit = 'µ€', 'environment' = {\t\"É\" = 'é', D = 1979-05-27 "
         "07:32:00}}",
         "\xEF\xBB\xBFsimulator = { unit = 'µ€', 'environment' = {\t\"É\" = \"***\", D = "
         "\"***\"}}"},
        {"simulator.environment.K = '''\none\ntwo''''\nrun.seed = 1\nsimulator.environment.L = 7",
         "simulator.environment.K = \"***\"\nrun.seed = 1\nsimulator.environment.L = \"***\""},
        {"[simulator.environment]\n# A = 'old'\r\nA = '#' # was \"older\"\n[run] # seed = 2",
         "[simulator.environment]\n# A ***\r\nA = \"***\" # was ***\n[run] # seed = 2"},
        {"# environment = { A = 'x' }\n# a = 1\n#[simulator.environment]\n#B='y'",
         "# environment ***\n# a = 1\n#[simulator.environment]\n#B***"},
        {"a = '''\n# environment = 1''''\nb = [\"environment\\\"#=\", '']",
         "a = '''\n# environment = 1''''\nb = [\"environment\\\"#=\", '']"},
        {"[parameters]\nenvironment = 'wet'", "[parameters]\nenvironment = 'wet'"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct config_source masked;
        struct secrets secrets = extract(cases[i][0], NULL, &masked);
        assert_string_equal(masked.text, cases[i][1]);
        secrets_free(&secrets);
        config_source_free(&masked);
    }
}

static void overrides_are_masked(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"simulator.environment.A=plain =text", "simulator.environment.A=***"},
        {"simulator.\"environment\".A=12 #34", "simulator.\"environment\".A=***"},
        {"simulator.environment={A='x',B='y'}", "simulator.environment={A=\"***\",B=\"***\"}"},
        {"simulator={retries=1,environment.A='x'}", "simulator={retries=1,environment.A=\"***\"}"},
        {"simulator.options=environment", "simulator.options=environment"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct config_source masked;
        struct secrets secrets = extract("", cases[i][0], &masked);
        assert_string_equal(masked.overrides[0], cases[i][1]);
        secrets_free(&secrets);
        config_source_free(&masked);
    }
}

static void echoes_are_masked_whole_or_cut_short(void **state) {
    (void)state;
    struct config_source masked;
    struct secrets secrets =
        extract("simulator.environment = { N = 4, K = \"line-one\\nline-two\", "
                "L = '0123456789abcdefghijklmnopqrstuvwxyz' }",
                "simulator.environment.T=hunter2", &masked);
    char message[] = "4 of hunter2hunter2, line-two, 0123456789abcdefghijklmnopqrstuvw... 0123456";
    secrets_mask(&secrets, message);
    assert_string_equal(message, "4 of ******, ***, ***... ***");
    secrets_free(&secrets);
    config_source_free(&masked);
}

static void echoes_are_masked_within_quotes_and_escaped(void **state) {
    (void)state;
    struct config_source masked;
    struct secrets secrets = extract("simulator.environment.P = 'pa/ss\\\\w@rd'", NULL, &masked);
    char message[] =
        "\"pa/ss\\\\w\" pa/ss\\; pa\\/ss\\\\\\\\w@rd pa%2Fss%5c%5cw%40rd pa/ss\\\\w@rd pa/ss\\ed";
    secrets_mask(&secrets, message);
    assert_string_equal(message, "\"***\" ***; *** *** *** pa/ss\\ed");
    secrets_free(&secrets);
    config_source_free(&masked);
}

static void errors_quote_no_value(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {X SIMULATOR "environment = { A = s3cret }", NULL, "shift.toml:5: not valid TOML"},
        {X SIMULATOR "[simulator.environment]\nB = 1\nA = 's3cret", NULL,
         "shift.toml:7: not valid"},
        {X SIMULATOR "environment = 'A=s3cret'", NULL, "environment: must be a table"},
        {X TAIL, "simulator.environment=A=s3cret", "environment: must be a table"},
        {X TAIL, "simulator.environment.A:s3cret", "write table.key=value"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct error error;
        assert_null(try_load(cases[i][0], cases[i][1], &error));
        assert_mentions(error.message, cases[i][2]);
        assert_null(strstr(error.message, "s3cret"));
    }
    assert_refused("[simulator.environment]\n[run]\nseed = one", NULL, "    seed = one");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_masked_however_they_are_written),
        cmocka_unit_test(overrides_are_masked),
        cmocka_unit_test(echoes_are_masked_whole_or_cut_short),
        cmocka_unit_test(echoes_are_masked_within_quotes_and_escaped),
        cmocka_unit_test(errors_quote_no_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
