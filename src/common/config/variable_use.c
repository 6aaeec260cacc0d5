/* Any name makes a variable, so a misspelt one would leave a default in force without a word. */
#include "common/config/sections.h"

#include "common/base/memory.h"
#include "common/config/scenarios.h"

#include <string.h>

/* A shorter output without a target is too often one letter away from a true variable. */
enum { DISTINCTIVE_LENGTH = 4 };

static enum value_use find_use(const struct config *config, size_t value) {
    const struct space *space = &config->space;
    for (size_t k = 0; k < space->n_derivations; k++)
        if (formula_uses(space->derivations[k].formula, value, value + 1))
            return USE_CERTAIN;
    return objective_uses(config->objective, value) ? USE_CERTAIN
                                                    : config->schema->uses(config, value);
}

/* Whether an entry of the list has this key, in its table `inner` if that is not NULL. */
static bool list_sets(const struct config_node *list, const char *inner, const char *key) {
    for (size_t i = 0; list && i < list->count; i++)
        if (node_peek(inner ? node_peek(list->items[i], inner) : list->items[i], key))
            return true;
    return false;
}

static bool lacks_column(const struct config *config, const struct config_node *list,
                         const char *output) {
    const struct config_node *defaults = node_peek(node_peek(config->root, "objective"), "targets");
    return !list_sets(list, "targets", output) &&
           (node_peek(defaults, output) || list_sets(config->contexts, "targets", output) ||
            strlen(output) >= DISTINCTIVE_LENGTH);
}

/* The caller frees it. */
static char *without_target_key(const char *heading) {
    const char *key = scenarios_target_key(heading);
    return memory_printf("%.*s", (int)(strlen(heading) - (key ? strlen(key) + 1 : 0)), heading);
}

/* The output whose target a column is likely meant for, or NULL. */
static const char *find_meant_output(const struct config *config, const struct config_node *list,
                                     const char *heading) {
    const char *key = scenarios_target_key(heading), *meant = NULL;
    char *stem = without_target_key(heading);
    for (size_t j = 0; !meant && j < config->simulator.n_outputs; j++) {
        const char *output = config->simulator.outputs[j];
        if (suggest_is_slip(stem, output) && (key || lacks_column(config, list, output)))
            meant = output;
    }
    free(stem);
    return meant;
}

/* The text in [parameters] that a variable is likely meant to set, or NULL. */
static const char *find_meant_text(const struct config *config, const struct config_node *list,
                                   const char *name) {
    for (size_t i = 0; i < config->space.n_values; i++) {
        const struct parameter *other = &config->space.parameters[i];
        if (other->labels && !other->free && suggest_is_slip(name, other->name) &&
            !list_sets(list, NULL, other->name))
            return other->name;
    }
    return NULL;
}

/* Among the outputs, and the values that a case can set. */
static struct suggestion suggest_other(const struct config *config, size_t value) {
    const struct space *space = &config->space;
    char *name = without_target_key(space->parameters[value].name);
    const char *slip = NULL;
    size_t count = 0, total = space->n_values + config->simulator.n_outputs;
    const char **names = NEW(const char *, total);
    for (size_t i = 0; i < total; i++)
        if (i >= space->n_values ||
            (i != value && !space->parameters[i].free && !space->parameters[i].derived))
            names[count++] = config_name(config, i);
    for (size_t i = 0; i < count; i++)
        slip = suggest_is_slip(name, names[i]) ? names[i] : slip;
    struct suggestion suggestion = suggest(slip ? slip : name, count, names);
    free(names);
    free(name);
    return suggestion;
}

static bool check_variable(const struct config *config, const struct config_node *list,
                           size_t value, struct error *error) {
    static const char remedy[] = "to keep it as a variable, give it a value in [parameters]";
    const struct parameter *variable = &config->space.parameters[value];
    enum value_use use = find_use(config, value);
    if (use == USE_CERTAIN)
        return true;
    if (use == USE_NONE && !variable->labels)
        return node_fail(variable->place, error, "nothing uses this variable (%s); %s",
                         suggest_other(config, value).text, remedy);
    /* Other text is a label or a note. */
    bool is_fit_column = variable->place->file && !objective_formula(config->objective);
    const char *meant = variable->labels ? find_meant_text(config, list, variable->name)
                        : is_fit_column  ? find_meant_output(config, list, variable->name)
                                         : NULL;
    return !meant || node_fail(variable->place, error, "looks misspelt (did you mean \"%s\"?); %s",
                               meant, remedy);
}

bool variables_check_use(const struct config *config, struct error *error) {
    for (size_t i = 0; config->schema->uses && i < config->space.n_values; i++) {
        const struct config_node *place = config->space.parameters[i].place;
        const struct config_node *list = place->parent->parent;
        bool wanted = list && (list == config->cases || (list == config->contexts && place->file));
        if (wanted && !check_variable(config, list, i, error))
            return false;
    }
    return true;
}
