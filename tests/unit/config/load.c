#include "load.h"

#include "common/base/memory.h"
#include "common/config/node.h"

static bool read_simulator(struct config_node *table, struct config *config, struct error *error) {
    struct simulator_config *simulator = &config->simulator;
    struct config_node *outputs = node_find(table, "outputs");
    struct config_node *timeout = node_find(table, "timeout");
    node_find(table, "program");
    node_find(table, "environment");
    simulator->backend = memory_printf("stand-in");
    simulator->n_outputs = node_list_count(outputs);
    simulator->outputs = NEW(char *, simulator->n_outputs);
    simulator->output_units = NEW(char *, simulator->n_outputs);
    for (size_t j = 0; j < simulator->n_outputs; j++) {
        simulator->outputs[j] = memory_printf("%s", node_list_item(outputs, j)->text);
        simulator->output_units[j] = memory_printf("m");
    }
    return node_duration(timeout, NULL, &simulator->timeout, error);
}

static void describe(const struct config *config, const char *name, struct parameter *defaults) {
    (void)config;
    if (strcmp(name, "stiffness") == 0)
        *defaults = (struct parameter){.axis = {.min = 10, .max = 90}, .start = 20, .unit = "N/m"};
}

static bool bind_nothing(struct config_node *table, struct config *config, struct error *error) {
    (void)table, (void)config, (void)error;
    return true;
}

struct config *try_load(const char *text, const char *override, struct error *error) {
    static const struct simulator_schema schema = {read_simulator, describe, bind_nothing,
                                                   free,           NULL,     NULL};
    struct config_source source = {.path = "work/shift.toml",
                                   .folder = "/data/work",
                                   .text = (char *)text,
                                   .n_overrides = override ? 1 : 0,
                                   .overrides = (char **)&override};
    return config_load(&source, &schema, error);
}

struct config *load(const char *text, const char *override) {
    struct error error;
    struct config *config = try_load(text, override, &error);
    if (!config)
        fail_msg("%s", error.message);
    return config;
}

void assert_refused(const char *text, const char *override, const char *message) {
    struct error error = {0};
    if (try_load(text, override, &error))
        fail_msg("accepted, though it should give \"%s\"", message);
    assert_int_equal(error.kind, ERROR_USAGE);
    assert_mentions(error.message, message);
}

char *repeated(const char *start, const char *middle, size_t times, const char *end) {
    char *text = NEW(char, strlen(start) + times * strlen(middle) + strlen(end) + 1);
    char *at = stpcpy(text, start);
    for (size_t i = 0; i < times; i++)
        at = stpcpy(at, middle);
    stpcpy(at, end);
    return text;
}
