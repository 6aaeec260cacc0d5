#include "common/config/config.h"

#include "common/base/memory.h"
#include "common/config/scenarios.h"
#include "common/config/secrets.h"
#include "common/config/sections.h"
#include "common/config/toml.h"
#include "common/problem/formula.h"
#include "common/text/file.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>

static char **copy_texts(char *const *texts, size_t count) {
    char **copy = NEW(char *, count);
    for (size_t i = 0; i < count; i++)
        copy[i] = memory_printf("%s", texts[i]);
    return copy;
}

static void free_texts(char **texts, size_t count) {
    for (size_t i = 0; texts && i < count; i++)
        free(texts[i]);
    free(texts);
}

bool config_source_read(struct config_source *source, const char *path, size_t n_overrides,
                        char *const *overrides, struct error *error) {
    *source = (struct config_source){0};
    source->text = file_read_text(path, CONFIG_MAX_BYTES, error);
    if (!source->text)
        return false;
    char *scratch = memory_printf("%s", path);
    source->folder = realpath(dirname(scratch), NULL);
    if (!source->folder)
        error_set(error, ERROR_USAGE, "cannot find the folder of %s: %s", path, strerror(errno));
    free(scratch);
    if (!source->folder) {
        config_source_free(source);
        return false;
    }
    source->path = memory_printf("%s", path);
    source->n_overrides = n_overrides;
    source->overrides = copy_texts(overrides, n_overrides);
    return true;
}

struct config_source config_source_copy(const struct config_source *source) {
    return (struct config_source){
        .path = memory_printf("%s", source->path),
        .folder = memory_printf("%s", source->folder),
        .text = memory_printf("%s", source->text),
        .n_overrides = source->n_overrides,
        .overrides = copy_texts(source->overrides, source->n_overrides),
    };
}

void config_source_free(struct config_source *source) {
    free(source->path);
    free(source->folder);
    free(source->text);
    free_texts(source->overrides, source->n_overrides);
    *source = (struct config_source){0};
}

static bool read_simulator(struct config_node *table, struct config *config, struct error *error) {
    if (!table)
        return node_fail(config->root, error,
                         "[simulator] is missing; add it with backend = \"command\", \"plugin\", "
                         "\"fmu\", \"builtin\" or \"formula\"");
    return config->schema->read(table, config, error);
}

static bool check_budget(struct config_node *run, const struct config *config,
                         struct error *error) {
    size_t budget = config->run.max_evaluations;
    return budget == 0 || budget >= config->space.n_cases ||
           node_fail(node_find(run, "max_evaluations"), error,
                     "counts simulations, and one point takes %zu: one for each case",
                     config->space.n_cases);
}

static bool read_tables(struct config *config, const struct context_choice *choice,
                        struct error *error) {
    struct config_node *root = config->root, *run = NULL, *parameters = NULL, *simulator = NULL,
                       *objective = NULL, *search = NULL, *map = NULL;
    node_find(root, "contexts");
    node_find(root, "cases");
    if (!node_table(root, "run", &run, error) ||
        !node_table(root, "parameters", &parameters, error) ||
        !node_table(root, "simulator", &simulator, error) ||
        !node_table(root, "objective", &objective, error) ||
        !node_table(root, "search", &search, error) || !node_table(root, "map", &map, error) ||
        !node_check_keys(root, error))
        return false;
    if (!parameters)
        return node_fail(root, error,
                         "[parameters] is missing; add it with lines such as x = { min = 0, max = "
                         "1 }, or start from `mmopt init`");
    return settings_read_run(run, config, error) &&
           settings_read_search(search, &config->search, error) &&
           scenarios_list(config, choice, error) && read_simulator(simulator, config, error) &&
           parameters_read(parameters, config, error) && contexts_read(config, error) &&
           maps_read(map, config, error) && relations_derive(&config->space, error) &&
           config->schema->bind(simulator, config, error) && node_check_tree(simulator, error) &&
           objective_read(objective, config, error) && check_budget(run, config, error) &&
           variables_check_use(config, error);
}

static bool parse(struct config *config, struct error *error) {
    const struct config_source *source = &config->source;
    config->root = toml_parse(source->path, source->text, error);
    if (!config->root) {
        secrets_mask_syntax_error(source, error);
        return false;
    }
    config->root->file = memory_printf("%s", source->path);
    config->root->folder = memory_printf("%s", source->folder);
    for (size_t i = 0; i < source->n_overrides; i++)
        if (!override_apply(config->root, source->overrides[i], error))
            return false;
    return secrets_check(config->root, error);
}

static struct config *load(const struct config_source *source,
                           const struct simulator_schema *schema, void *settings,
                           const struct context_choice *choice, struct error *error) {
    struct config *config = NEW(struct config, 1);
    config->schema = schema;
    config->simulator.settings = settings;
    config->source = config_source_copy(source);
    if (!parse(config, error) || !read_tables(config, choice, error)) {
        config_free(config);
        return NULL;
    }
    if (!config->run.max_evaluations)
        config->run.max_evaluations =
            DEFAULT_EVALUATIONS_PER_PARAMETER * config->space.dim * space_scenarios(&config->space);
    return config;
}

struct config *config_load_with(const struct config_source *source,
                                const struct simulator_schema *schema, void *settings,
                                struct error *error) {
    return load(source, schema, settings, NULL, error);
}

struct config *config_with_contexts(const struct config *config,
                                    const struct context_choice *choice, struct error *error) {
    return load(&config->source, config->schema, NULL, choice, error);
}

struct config *config_load(const struct config_source *source,
                           const struct simulator_schema *schema, struct error *error) {
    return config_load_with(source, schema, NULL, error);
}

void config_free(struct config *config) {
    if (!config)
        return;
    struct simulator_config *simulator = &config->simulator;
    if (simulator->settings)
        config->schema->release(simulator->settings);
    free(simulator->backend);
    free_texts(simulator->outputs, simulator->n_outputs);
    free_texts(simulator->output_units, simulator->n_outputs);
    free_texts(simulator->files, simulator->n_files);
    free(config->run.archive);
    formula_free(config->run.stop_when);
    free_texts(config->run.start_from, config->run.n_start_from);
    objective_free(config->objective);
    trace_fits_free(&simulator->fits);
    space_free(&config->space);
    for (size_t i = 0; i < config->n_sheets; i++) {
        free(config->sheets[i].name);
        free(config->sheets[i].text);
    }
    node_free(config->root);
    config_source_free(&config->source);
    free(config);
}

struct config *config_open(const char *path, size_t n_overrides, char *const *overrides,
                           const struct simulator_schema *schema, struct error *error) {
    struct config_source source;
    if (!config_source_read(&source, path, n_overrides, overrides, error))
        return NULL;
    struct config *config = config_load(&source, schema, error);
    config_source_free(&source);
    return config;
}

const char *config_name(const struct config *config, size_t index) {
    size_t n_values = config->space.n_values;
    return index < n_values ? config->space.parameters[index].name
                            : config->simulator.outputs[index - n_values];
}
