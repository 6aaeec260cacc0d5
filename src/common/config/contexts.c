/* Reads [[contexts]]: operating points, each with its own values of some fixed parameters. */
#include "common/config/sections.h"

#include "common/base/memory.h"

#include <math.h>
#include <string.h>

static bool is_variable(const struct config_node *item) {
    return strcmp(item->key, "name") != 0 && strcmp(item->key, "targets") != 0 &&
           strcmp(item->key, "constraints") != 0;
}

/* Adds the variables that [parameters] and the earlier contexts do not have. */
static bool declare_variables(struct config_node *context, struct config *config,
                              struct error *error) {
    const struct space *space = &config->space;
    for (size_t k = 0; k < context->count; k++) {
        struct config_node *item = context->items[k];
        if (!is_variable(item))
            continue;
        if (item->kind == NODE_TABLE)
            return node_fail(item, error,
                             "only \"targets\" is a table here; a variable is a number "
                             "or text, and a name with dots needs quotes");
        item->known = true;
        size_t i = space_find(space, item->key);
        if (i < space->n_values && space->parameters[i].free)
            return node_fail(item, error,
                             "is searched, so a context cannot fix it; give it a value "
                             "in [parameters] instead of a range");
        if (i < space->n_values)
            continue;
        struct parameter *variable = parameters_add(config, item->key, item, error);
        if (!variable)
            return false;
        struct parameter model = {0};
        config->schema->describe(config, item->key, &model);
        variable->unit = memory_printf("%s", model.unit ? model.unit : "");
    }
    return true;
}

static bool read_name(struct config_node *context, size_t index, struct space *space,
                      struct error *error) {
    const char *name = context->key;
    if (!node_text(context, "name", &name, error))
        return false;
    space->context_names[index] =
        name ? memory_printf("%s", name) : memory_printf("%zu", index + 1);
    name = space->context_names[index];
    if (!*name || strlen(name) > CONFIG_MAX_NAME)
        return node_fail(context, error, "a name must have 1 to %d bytes", CONFIG_MAX_NAME);
    for (size_t other = 0; other < index; other++)
        if (strcmp(space->context_names[other], name) == 0)
            return node_fail(context, error, "another context is named \"%s\"; rename one", name);
    return true;
}

/* The first `n_declared` parameters have a value in [parameters] to fall back on. */
static bool read_variables(struct config_node *context, size_t n_declared, struct space *space,
                           double *fixed, struct error *error) {
    for (size_t i = 0; i < space->n_values; i++) {
        struct parameter *parameter = &space->parameters[i];
        size_t k = node_index(context, parameter->name);
        if (k < context->count && is_variable(context->items[k])) {
            if (!parameter_read_value(context->items[k], parameter, true, &fixed[i], error))
                return false;
            if (isnan(parameter->start))
                parameter->start = fixed[i];
        } else if (i >= n_declared) {
            return node_fail(context, error,
                             "%s is missing, though another context sets it; check its spelling, "
                             "set it here too, or give it a default in [parameters]",
                             parameter->name);
        }
    }
    return true;
}

static void complete_space(struct space *space, size_t n_contexts) {
    space->n_contexts = n_contexts;
    space->context_names = NEW(char *, n_contexts);
    space->fixed = NEW(double, n_contexts * space->n_values);
    space->axes = NEW(struct axis, space->n_values);
    for (size_t i = 0; i < space->n_values; i++) {
        const struct parameter *parameter = &space->parameters[i];
        if (parameter->free)
            space->axes[space->dim++] = parameter->axis;
        for (size_t c = 0; c < n_contexts; c++)
            space->fixed[c * space->n_values + i] = parameter->free ? NAN : parameter->start;
    }
}

bool contexts_read(struct config_node *list, struct config *config, struct error *error) {
    struct space *space = &config->space;
    if (!list) {
        complete_space(space, 1);
        space->context_names[0] = memory_printf("%s", "");
        return true;
    }
    if (list->count == 0 || list->count > CONFIG_MAX_CONTEXTS)
        return node_fail(list, error, "must list 1 to %d contexts, each under a [[contexts]] line",
                         CONFIG_MAX_CONTEXTS);
    size_t n_declared = space->n_values;
    for (size_t c = 0; c < list->count; c++) {
        if (list->items[c]->kind != NODE_TABLE)
            return node_fail(list->items[c], error, "start each context with a [[contexts]] line");
        if (!declare_variables(list->items[c], config, error))
            return false;
    }
    complete_space(space, list->count);
    for (size_t c = 0; c < list->count; c++)
        if (!read_name(list->items[c], c, space, error) ||
            !read_variables(list->items[c], n_declared, space, space->fixed + c * space->n_values,
                            error))
            return false;
    return true;
}
