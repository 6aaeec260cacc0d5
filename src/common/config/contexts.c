/* Reads the variables of contexts and cases: their own values of some fixed parameters. */
#include "common/config/sections.h"

#include "common/base/memory.h"
#include "common/config/scenarios.h"

#include <math.h>
#include <string.h>

static bool is_variable(const char *key) {
    return strcmp(key, "name") != 0 && strcmp(key, "targets") != 0 &&
           strcmp(key, "constraints") != 0;
}

static bool check_unit(const struct config_node *node, const char *unit, struct error *error) {
    return !node->unit || !*unit || strcasecmp(node->unit, unit) == 0 ||
           node_fail(
               node, error,
               "is in \"%s\" here, but in \"%s\" in the config; no unit is converted, so make "
               "the two agree",
               node->unit, unit);
}

static bool check_target_units(const struct config_node *targets,
                               const struct simulator_config *simulator, struct error *error) {
    for (size_t j = 0; targets && targets->file && j < simulator->n_outputs; j++) {
        const struct config_node *target = node_peek(targets, simulator->outputs[j]);
        for (size_t k = 0; target && k < target->count; k++)
            if (!check_unit(target->items[k], simulator->output_units[j], error))
                return false;
    }
    return true;
}

/* Adds the variable, unless [parameters] or an earlier table has it. */
static bool declare_variable(struct config_node *item, const char *kind, struct config *config,
                             struct error *error) {
    const struct space *space = &config->space;
    if (item->kind == NODE_TABLE)
        return node_fail(item, error,
                         "only \"targets\" is a table here; a variable is a number "
                         "or text, and a name with dots needs quotes");
    size_t i = space_find(space, item->key);
    if (i < space->n_values && space->parameters[i].free)
        return node_fail(item, error,
                         "is searched, so a %s cannot fix it; give it a value "
                         "in [parameters] instead of a range",
                         kind);
    if (i == space->n_values) {
        struct parameter *variable = parameters_add(config, item->key, item, error);
        if (!variable)
            return false;
        struct parameter model = {0};
        config->schema->describe(config, item->key, &model);
        const char *unit = model.unit && *model.unit ? model.unit : item->unit;
        variable->unit = memory_printf("%s", unit ? unit : "");
    }
    return check_unit(item, space->parameters[i].unit, error);
}

/* Notes in `setters` which list sets each value. */
static bool declare_variables(struct config_node *list, const char *kind, struct config *config,
                              const struct config_node **setters, struct error *error) {
    for (size_t t = 0; list && t < list->count; t++) {
        const struct config_node *table = list->items[t];
        for (size_t k = 0; k < table->count; k++) {
            struct config_node *item = table->items[k];
            if (!is_variable(item->key))
                continue;
            if (!declare_variable(item, kind, config, error))
                return false;
            const struct config_node **setter = &setters[space_find(&config->space, item->key)];
            if (*setter && *setter != list)
                return node_fail(item, error, "the contexts set it too; leave it to one of them");
            *setter = list;
        }
        if (!check_target_units(node_peek(table, "targets"), &config->simulator, error))
            return false;
    }
    return true;
}

static char **copy_names(const struct config_node *list) {
    char **names = NEW(char *, list ? list->count : 1);
    for (size_t t = 0; t < (list ? list->count : 1); t++)
        names[t] = memory_printf("%s", list ? node_peek(list->items[t], "name")->text : "");
    return names;
}

static void complete_space(struct config *config) {
    struct space *space = &config->space;
    space->n_contexts = config->contexts ? config->contexts->count : 1;
    space->context_names = copy_names(config->contexts);
    space->n_cases = config->cases ? config->cases->count : 0;
    space->case_names = config->cases ? copy_names(config->cases) : NULL;
    space->fixed = NEW(double, space_scenarios(space) * space->n_values);
    space->axes = NEW(struct axis, space->n_values);
    for (size_t i = 0; i < space->n_values; i++) {
        const struct parameter *parameter = &space->parameters[i];
        if (parameter->free)
            space->axes[space->dim++] = parameter->axis;
        for (size_t s = 0; s < space_scenarios(space); s++)
            space->fixed[s * space->n_values + i] = parameter->free ? NAN : parameter->start;
    }
}

/* The first `n_declared` parameters have a value in [parameters] to fall back on. */
static bool read_variables(struct config *config, size_t scenario, size_t n_declared,
                           const struct config_node **setters, struct error *error) {
    struct space *space = &config->space;
    double *fixed = space->fixed + scenario * space->n_values;
    for (size_t i = 0; i < space->n_values; i++) {
        if (!setters[i])
            continue;
        struct parameter *parameter = &space->parameters[i];
        bool of_case = setters[i] == config->cases;
        struct config_node *table = (of_case ? scenario_case : scenario_context)(config, scenario);
        struct config_node *item = node_peek(table, parameter->name);
        if (!item && i >= n_declared)
            return node_fail(table, error,
                             "%s is missing, though another %s sets it; check its spelling, "
                             "set it here too, or give it a default in [parameters]",
                             parameter->name, of_case ? "case" : "context");
        if (item && !parameter_read_value(item, parameter, true, &fixed[i], error))
            return false;
        if (item && isnan(parameter->start))
            parameter->start = fixed[i];
    }
    return true;
}

bool contexts_read(struct config *config, struct error *error) {
    const struct space *space = &config->space;
    size_t n_declared = space->n_values;
    const struct config_node **setters = NEW(const struct config_node *, CONFIG_MAX_VALUES);
    bool done = declare_variables(config->contexts, "context", config, setters, error) &&
                declare_variables(config->cases, "case", config, setters, error);
    if (done)
        complete_space(config);
    for (size_t scenario = 0; done && scenario < space_scenarios(space); scenario++)
        done = read_variables(config, scenario, n_declared, setters, error);
    free(setters);
    return done;
}
