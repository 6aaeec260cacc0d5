/* Decides which of the contexts' variables separate maps, and are never interpolated. */
#include "common/config/sections.h"

#include <math.h>

/* Gears and modes are numbered from 1, and are few. */
enum { HIGHEST_LABEL = 10 };

/* What the first context that sets the variable has for it, or NULL. */
static const struct config_node *find_setting(const struct config *config, const char *name) {
    const struct config_node *setting = NULL;
    for (size_t c = 0; config->contexts && !setting && c < config->contexts->count; c++)
        setting = node_peek(config->contexts->items[c], name);
    return setting;
}

/* Such as 1, 2, 3, written without a point. */
static bool counts_in_ones(const struct space *space, size_t value) {
    unsigned seen = 0;
    for (size_t context = 0; context < space->n_contexts; context++) {
        double number = space->fixed[context * space->n_values + value];
        if (!(number >= 1 && number <= HIGHEST_LABEL) || number != trunc(number))
            return false;
        seen |= 1U << (unsigned)number;
    }
    unsigned lowest = seen & -seen;
    return !space->parameters[value].pointed && ((seen + lowest) & seen) == 0;
}

static bool read_separator(struct config_node *item, struct config *config, struct error *error) {
    struct space *space = &config->space;
    const char *name = NULL;
    if (!node_text(item, NULL, &name, error))
        return false;
    size_t value = space_find(space, name);
    if (value == space->n_values)
        return node_fail(item, error, "no variable is named \"%.200s\"; %s", name,
                         space_suggest(space, name).text);
    if (!find_setting(config, name))
        return node_fail(item, error, "no context sets %s, so it cannot separate maps", name);
    space->parameters[value].separates = true;
    return true;
}

bool maps_read(struct config_node *table, struct config *config, struct error *error) {
    struct space *space = &config->space;
    struct config_node *named = node_find(table, "separate");
    for (size_t i = 0; i < space->n_values; i++) {
        struct parameter *parameter = &space->parameters[i];
        const struct config_node *setting = find_setting(config, parameter->name);
        parameter->separates = setting && !parameter->free &&
                               (parameter->labels || setting->kind == NODE_FLAG ||
                                (!named && counts_in_ones(space, i)));
    }
    for (size_t i = 0; i < node_list_count(named); i++)
        if (!read_separator(node_list_item(named, i), config, error))
            return false;
    return node_check_keys(table, error);
}
