/* The description has one flat object of dotted keys for each kind of change, and a "model" object
 * with what description_load needs in place of the simulator. Archives keep these keys, so
 * respelling one makes every older run look changed. */
#include "common/config/description.h"

#include "common/base/memory.h"
#include "common/config/secrets.h"
#include "common/config/sections.h"
#include "common/config/stored_model.h"
#include "common/display/text.h"
#include "common/text/number.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { MAX_LINES = 20 };

static void put(json_t *object, json_t *value, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
static void put(json_t *object, json_t *value, const char *format, ...) {
    char key[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(key, sizeof key, format, arguments);
    va_end(arguments);
    char *valid = text_line(key);
    json_object_set_new(object, valid, value);
    free(valid);
}

/* Numbers are text too, so that 2 equals 2.0 and messages show them as the user wrote them. */
static json_t *number(double value) {
    return json_string(number_format(value + 0.0).text);
}

static json_t *quoted(const char *text) {
    char *valid = text_line(text);
    json_t *value = json_sprintf("\"%s\"", valid);
    free(valid);
    return value;
}

static json_t *formula_text(const char *text) {
    char *packed = NEW(char, strlen(text) + 1), *end = packed;
    for (; *text; text++)
        if (!isspace((unsigned char)*text))
            *end++ = *text;
    json_t *value = quoted(packed);
    free(packed);
    return value;
}

static json_t *describe_columns(const struct config *config) {
    const struct space *space = &config->space;
    json_t *keys = json_object();
    for (size_t i = 0; i < space->n_values; i++) {
        const struct parameter *parameter = &space->parameters[i];
        put(keys, quoted(parameter->name), "parameter %zu", i + 1);
        for (size_t k = 0; parameter->labels && k < parameter->n_choices; k++)
            put(keys, quoted(parameter->labels[k]), "parameters.%s choice %zu", parameter->name,
                k + 1);
    }
    for (size_t j = 0; j < config->simulator.n_outputs; j++)
        put(keys, quoted(config->simulator.outputs[j]), "output %zu", j + 1);
    for (size_t c = 0; c < space->n_contexts && *space->context_names[c]; c++)
        put(keys, quoted(space->context_names[c]), "context %zu", c + 1);
    for (size_t k = 0; k < space->n_cases; k++)
        put(keys, quoted(space->case_names[k]), "case %zu", k + 1);
    return keys;
}

static json_t *describe_ranges(const struct config *config) {
    json_t *keys = json_object();
    for (size_t i = 0; i < config->space.n_values; i++) {
        const struct parameter *parameter = &config->space.parameters[i];
        const char *name = parameter->name;
        if (!parameter->free)
            continue;
        for (size_t k = 0; k < parameter->n_choices; k++)
            put(keys, number(parameter->choices[k]), "parameters.%s.choices[%zu]", name, k + 1);
        if (parameter->n_choices)
            continue;
        put(keys, number(parameter->axis.min), "parameters.%s.min", name);
        put(keys, number(parameter->axis.max), "parameters.%s.max", name);
        if (parameter->axis.step > 0)
            put(keys, number(parameter->axis.step), "parameters.%s.step", name);
        if (parameter->axis.log)
            put(keys, quoted("log"), "parameters.%s.scale", name);
    }
    return keys;
}

/* Whether this key under [simulator] cannot change a result. The name alone decides, so that a
 * config is described alike with and without its back end. */
static bool is_neutral(const struct config_node *node, const char *name) {
    static const char *const names[] = {"simulator.timeout", "simulator.retries",
                                        "simulator.start_timeout", "simulator.keep_failed",
                                        "simulator.scratch_folder"};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    const struct config_node *list = node->parent->parent;
    return node->key && (strcmp(node->key, "unit") == 0 || strcmp(node->key, "sigma") == 0) &&
           list && list->key && strcmp(list->key, "outputs") == 0;
}

/* Of a variable for the simulator, only the name is kept. Returns whether there was one. */
static bool mask_variables(json_t *keys) {
    static const char prefix[] = "simulator.environment.";
    const char *key = NULL;
    json_t *value = NULL;
    bool any = false;
    json_object_foreach(keys, key, value) {
        if (strncmp(key, prefix, strlen(prefix)) == 0)
            any |= json_string_set(value, "\"" SECRET_MASK "\"") == 0;
    }
    return any;
}

static void describe_node(json_t *keys, const struct config_node *node, const char *name) {
    if (is_neutral(node, name))
        return;
    for (size_t i = 0; i < node->count; i++) {
        const struct config_node *item = node->items[i];
        char *inner = item->key ? memory_printf("%s.%s", name, item->key)
                                : memory_printf("%s[%zu]", name, i + 1);
        describe_node(keys, item, inner);
        free(inner);
    }
    if (node->kind == NODE_INTEGER || node->kind == NODE_REAL)
        put(keys, number(node->number), "%s", name);
    else if (node->kind == NODE_FLAG)
        put(keys, json_string(node->flag ? "true" : "false"), "%s", name);
    else if (node->text)
        put(keys, quoted(node->text), "%s", name);
}

struct owner {
    char text[64];
};

/* Such as "contexts[2]", "cases[1]" or both. */
static struct owner owner_of(const struct space *space, size_t scenario) {
    struct owner owner = {"objective"};
    size_t context = scenario % space->n_contexts + 1, k = scenario / space->n_contexts + 1;
    if (space->n_contexts > 1 && space->n_cases)
        snprintf(owner.text, sizeof owner.text, "contexts[%zu].cases[%zu]", context, k);
    else if (space->n_contexts > 1)
        snprintf(owner.text, sizeof owner.text, "contexts[%zu]", context);
    else if (space->n_cases)
        snprintf(owner.text, sizeof owner.text, "cases[%zu]", k);
    return owner;
}

static json_t *describe_simulator(const struct config *config) {
    const struct space *space = &config->space;
    json_t *keys = json_object();
    describe_node(keys, node_find(config->root, "simulator"), "simulator");
    mask_variables(keys);
    for (size_t i = 0; i < space->n_values; i++) {
        const struct parameter *parameter = &space->parameters[i];
        if (parameter->derived)
            put(keys, formula_text(relations_formula(parameter)), "parameters.%s.formula",
                parameter->name);
        if (parameter->free || parameter->derived)
            continue;
        bool shared = true;
        for (size_t c = 1; c < space_scenarios(space); c++)
            shared &= space->fixed[c * space->n_values + i] == space->fixed[i];
        if (shared)
            put(keys, number(space->fixed[i]), "parameters.%s.value", parameter->name);
        for (size_t c = 0; !shared && c < space_scenarios(space); c++)
            put(keys, number(space->fixed[c * space->n_values + i]), "%s.%s",
                owner_of(space, c).text, parameter->name);
    }
    return keys;
}

/* Describes those from `index` on, and returns the index after the last. */
static size_t describe_constraints(json_t *keys, const struct objective *objective, size_t context,
                                   size_t index, const char *owner) {
    size_t counts[2] = {0};
    for (const struct constraint *each; (each = objective_constraint(objective, context, index));
         index++)
        put(keys, formula_text(each->text), "%s%sconstraint %zu on %s", owner, *owner ? " " : "",
            ++counts[each->screen], each->screen ? "parameters" : "outputs");
    return index;
}

static json_t *describe_objective(const struct config *config) {
    const struct objective *objective = config->objective;
    struct objective_shape shape = objective_shape(objective, 0);
    json_t *keys = json_object();
    if (objective_formula(objective))
        put(keys, formula_text(objective_formula(objective)), "objective.%s",
            shape.maximize ? "maximize" : "minimize");
    if (config->over_cases == OVER_WORST)
        put(keys, quoted("worst"), "objective.over_cases");
    size_t n_shared = describe_constraints(keys, objective, OBJECTIVE_EVERY_CONTEXT, 0, "");
    for (size_t c = 0; c < space_scenarios(&config->space); c++) {
        struct owner name = owner_of(&config->space, c);
        const char *owner = name.text;
        describe_constraints(keys, objective, c, n_shared, owner);
        for (size_t i = 0, count = objective_shape(objective, c).n_targets; i < count; i++) {
            const struct target *target = objective_target(objective, c, i);
            put(keys, quoted(target->name), "%s target %zu", owner, i + 1);
            static const char *const names[] = {"value", "min", "max", "weight"};
            const double numbers[] = {target->value, target->min, target->max, target->weight};
            for (size_t k = 0; k < LENGTH(names); k++)
                if (!isnan(numbers[k]))
                    put(keys, number(numbers[k]), "%s.targets.%s.%s", owner, target->name,
                        names[k]);
        }
    }
    return keys;
}

static const struct {
    const char *name;
    enum config_change change;
    json_t *(*describe)(const struct config *config);
} sections[] = {
    {"columns", CHANGE_COLUMNS, describe_columns},
    {"ranges", CHANGE_RANGES, describe_ranges},
    {"simulator", CHANGE_SIMULATOR, describe_simulator},
    {"objective", CHANGE_OBJECTIVE, describe_objective},
};

char *description_make(const struct config *config) {
    json_t *description = json_object();
    for (size_t s = 0; s < LENGTH(sections); s++)
        json_object_set_new(description, sections[s].name, sections[s].describe(config));
    json_object_set_new(description, "model", stored_model_make(config));
    char *text = memory_require(json_dumps(description, JSON_COMPACT));
    json_decref(description);
    return text;
}

void description_mask_secrets(char **description) {
    json_t *stored = json_loads(*description, 0, NULL);
    if (mask_variables(json_object_get(stored, "simulator"))) {
        free(*description);
        *description = memory_require(json_dumps(stored, JSON_COMPACT));
    }
    json_decref(stored);
}

bool description_has_secrets(const char *description) {
    json_t *stored = json_loads(description, 0, NULL);
    bool any = mask_variables(json_object_get(stored, "simulator"));
    json_decref(stored);
    return any;
}

struct differences {
    size_t count;
    char *lines;
    json_t *sigmas; /* see find_sigmas */
};

/* A description has only the weight that a sigma gives. This maps its key to the sigma. */
static json_t *find_sigmas(const struct config *config) {
    json_t *sigmas = json_object();
    for (size_t c = 0; c < space_scenarios(&config->space); c++) {
        struct owner owner = owner_of(&config->space, c);
        for (size_t i = 0, n = objective_shape(config->objective, c).n_targets; i < n; i++) {
            const struct target *target = objective_target(config->objective, c, i);
            if (!isnan(target->sigma))
                put(sigmas, number(target->sigma), "%s.targets.%s.weight", owner.text,
                    target->name);
        }
    }
    return sigmas;
}

static void note(struct differences *found, const char *key, const json_t *was, const json_t *is) {
    if (json_equal(was, is) || ++found->count > MAX_LINES)
        return;
    const char *before = json_is_string(was) ? json_string_value(was) : "not set";
    const char *now = is ? json_string_value(is) : "not set";
    const char *sigma = was ? json_string_value(json_object_get(found->sigmas, key)) : NULL;
    char *lines = sigma ? memory_printf("%s  %.*ssigma = %s changes the weight from %.200s to %s\n",
                                        found->lines, (int)(strlen(key) - strlen("weight")), key,
                                        sigma, before, now)
                        : memory_printf("%s  %s was %.200s and is now %.200s\n", found->lines, key,
                                        before, now);
    free(found->lines);
    found->lines = lines;
}

static void compare(json_t *before, json_t *now, struct differences *found) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(before, key, value) {
        note(found, key, value, json_object_get(now, key));
    }
    json_object_foreach(now, key, value) {
        if (!json_object_get(before, key))
            note(found, key, NULL, value);
    }
}

unsigned description_compare(const char *before, const struct config *config, char **lines) {
    json_t *stored = json_loads(before, 0, NULL);
    if (!stored) {
        *lines = memory_printf("  the archive's description of its config is damaged\n");
        return CHANGE_COLUMNS | CHANGE_RANGES | CHANGE_SIMULATOR | CHANGE_OBJECTIVE;
    }
    unsigned changes = 0;
    struct differences found = {.lines = memory_printf("%s", ""), .sigmas = find_sigmas(config)};
    for (size_t s = 0; s < LENGTH(sections); s++) {
        size_t count = found.count;
        json_t *now = sections[s].describe(config);
        compare(json_object_get(stored, sections[s].name), now, &found);
        changes |= found.count > count ? sections[s].change : 0;
        json_decref(now);
    }
    json_decref(stored);
    json_decref(found.sigmas);
    *lines = found.count > MAX_LINES
                 ? memory_printf("%s  and %zu more\n", found.lines, found.count - MAX_LINES)
                 : memory_printf("%s", found.lines);
    free(found.lines);
    return changes;
}

static json_t *model_of(const char *description) {
    json_t *stored = json_loads(description, 0, NULL);
    json_t *model = json_incref(json_object_get(stored, "model"));
    json_decref(stored);
    return model;
}

struct config *description_load(const struct config_source *source, const char *description,
                                struct error *error) {
    return config_load_with(source, &stored_model_schema, model_of(description), error);
}

struct config *description_load_other(const struct config_source *source, const char *description,
                                      struct error *error) {
    json_t *model = model_of(description);
    json_object_del(model, "sheets");
    return config_load_with(source, &stored_model_schema, model, error);
}
