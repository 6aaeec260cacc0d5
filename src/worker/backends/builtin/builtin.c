/* The test functions as a back end: one output, and parameters x1, x2, ... with known bounds. */
#include "common/base/memory.h"
#include "worker/backends/backend.h"
#include "worker/backends/builtin/functions.h"

static bool read_output(struct config_node *table, struct config *config, struct error *error) {
    struct config_node *outputs = node_find(table, "outputs");
    if (!outputs)
        return backend_add_output(config, "value", "", table, error);
    return backend_read_outputs(table, config, error) &&
           (config->simulator.n_outputs == 1 ||
            node_fail(outputs, error, "a builtin function has one output; give one name"));
}

static bool builtin_read(void *settings, struct config_node *table, struct config *config,
                         struct error *error) {
    size_t count = 0;
    while (function_name(count))
        count++;
    const char **names = NEW(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = function_name(i);
    int choice = 0;
    char *data = NULL;
    bool ok = node_require(table, "function", "\"himmelblau\"", error) &&
              node_choice(table, "function", names, &choice, error) &&
              node_existing_path(table, "data", &data, error) &&
              (function_open(settings, names[choice], data, error) ||
               node_blame(node_find(table, data ? "data" : "function"), error)) &&
              read_output(table, config, error);
    free(data);
    free(names);
    return ok;
}

static void builtin_describe(const void *settings, const char *name, struct parameter *defaults) {
    const struct function *function = settings;
    char *end = NULL;
    size_t number = name[0] == 'x' ? strtoul(name + 1, &end, 10) : 0;
    if (number >= 1 && number <= function->dim && !*end) {
        defaults->axis.min = function->lower[number - 1];
        defaults->axis.max = function->upper[number - 1];
    }
}

static bool builtin_bind(void *settings, struct config_node *table, struct config *config,
                         struct error *error) {
    const struct function *function = settings;
    if (config->space.n_values == function->dim)
        return true;
    return node_fail(node_find(table, "function"), error,
                     "%s takes %zu parameters, not %zu; write x = { count = %zu } in [parameters]",
                     function->name, function->dim, config->space.n_values, function->dim);
}

static void builtin_release(void *settings) {
    function_close(settings);
}

static enum sample_status builtin_evaluate(void *state, struct evaluation *evaluation) {
    evaluation->outputs[0] = function_evaluate(state, evaluation->values);
    return SAMPLE_OK;
}

const struct backend builtin_backend = {
    .name = "builtin",
    .settings_size = sizeof(struct function),
    .read = builtin_read,
    .describe = builtin_describe,
    .bind = builtin_bind,
    .release = builtin_release,
    .evaluate = builtin_evaluate,
};
