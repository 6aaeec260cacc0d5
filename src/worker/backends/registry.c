/* The list of back ends, and the keys of [simulator] that they share. */
#include "common/base/memory.h"
#include "worker/backends/backend.h"
#include "worker/backends/simulator.h"

#include <math.h>
#include <string.h>

static const struct backend *const backends[] = {
    &plugin_backend, &command_backend, &fmu_backend, &formula_backend, &builtin_backend,
};

static bool read_backend(struct config_node *table, const struct backend **backend,
                         struct error *error) {
    const char *names[LENGTH(backends) + 1] = {0};
    for (size_t i = 0; i < LENGTH(backends); i++)
        names[i] = backends[i]->name;
    int choice = 0;
    if (!node_require(table, "backend", "\"command\"", error) ||
        !node_choice(table, "backend", names, &choice, error))
        return false;
    *backend = backends[choice];
    return true;
}

static bool read_environment(struct config_node *table, struct backend_settings *settings,
                             struct error *error) {
    if (!node_table(table, "environment", &settings->environment, error))
        return false;
    for (size_t i = 0; settings->environment && i < settings->environment->count; i++) {
        struct config_node *entry = settings->environment->items[i];
        const char *text = NULL;
        if (!node_text(entry, NULL, &text, error))
            return false;
        if (!entry->key[0] || strchr(entry->key, '='))
            return node_fail(entry, error, "a variable's name cannot be empty or hold \"=\"");
    }
    return true;
}

static bool read_isolation(struct config_node *table, const struct simulator_config *simulator,
                           struct backend_settings *settings, struct error *error) {
    settings->start_timeout = simulator->timeout > 0 ? fmax(simulator->timeout, 60) : 600;
    settings->keep_failed = 20;
    return node_duration(table, "start_timeout", &settings->start_timeout, error) &&
           node_flag(table, "fresh_process", &settings->fresh_process, error) &&
           node_count(table, "keep_failed", 0, 100000, &settings->keep_failed, error) &&
           read_environment(table, settings, error) &&
           (!settings->backend->needs_scratch ||
            node_existing_path(table, "scratch_folder", &settings->scratch_folder, error));
}

static bool schema_read(struct config_node *table, struct config *config, struct error *error) {
    const struct backend *backend = NULL;
    if (!read_backend(table, &backend, error))
        return false;
    struct simulator_config *simulator = &config->simulator;
    struct backend_settings *settings = NEW(struct backend_settings, 1);
    settings->backend = backend;
    settings->own = memory_new(1, backend->settings_size);
    simulator->settings = settings;
    simulator->backend = memory_printf("%s", backend->name);
    return node_duration(table, "timeout", &simulator->timeout, error) &&
           node_count(table, "retries", 0, 100, &simulator->retries, error) &&
           (!backend->isolated || read_isolation(table, simulator, settings, error)) &&
           (!backend->read_variant || variants_begin(&settings->variants, table, config, error)) &&
           backend->read(settings->own, table, config, error);
}

static void schema_describe(const struct config *config, const char *name,
                            struct parameter *defaults) {
    const struct backend_settings *settings = backend_settings(config);
    if (settings->backend->describe)
        settings->backend->describe(settings->own, name, defaults);
}

static bool schema_bind(struct config_node *table, struct config *config, struct error *error) {
    struct backend_settings *settings = config->simulator.settings;
    for (size_t i = 0; i < config->space.n_values && !settings->backend->takes_text; i++)
        if (!parameter_check_numeric(&config->space.parameters[i], error))
            return node_blame(config->space.parameters[i].place, error);
    return (!settings->backend->bind ||
            settings->backend->bind(settings->own, table, config, error)) &&
           variants_read(settings, table, config, error);
}

static enum value_use schema_uses(const struct config *config, size_t value) {
    const struct backend_settings *settings = backend_settings(config);
    if (variants_use(&settings->variants, config_name(config, value)))
        return USE_CERTAIN;
    return settings->backend->uses ? settings->backend->uses(settings->own, value) : USE_UNKNOWN;
}

static void schema_release(void *pointer) {
    struct backend_settings *settings = pointer;
    if (!settings)
        return;
    variants_free(settings);
    if (settings->backend->release)
        settings->backend->release(settings->own);
    free(settings->own);
    free(settings->scratch_folder);
    free(settings);
}

const struct simulator_schema simulator_schema = {
    .read = schema_read,
    .describe = schema_describe,
    .bind = schema_bind,
    .release = schema_release,
    .uses = schema_uses,
};
