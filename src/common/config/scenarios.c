#include "common/config/scenarios.h"

#include "common/base/memory.h"
#include "common/text/number.h"

#include <stdio.h>
#include <string.h>

/* In contrast, [[cases]] and [cases.NAME] give a table for each. */
static bool is_table_of_lists(const struct config_node *table) {
    for (size_t i = 0; table->kind == NODE_TABLE && i < table->count; i++)
        if (table->items[i]->kind == NODE_ARRAY ||
            (table->items[i]->kind == NODE_TEXT && strcmp(table->items[i]->key, "csv") == 0))
            return true;
    return false;
}

static void add_text(struct config_node *table, const char *key, const char *text) {
    struct config_node *node = node_new(NODE_TEXT, key, table->line);
    node->text = memory_printf("%s", text);
    node_add(table, node);
}

/* Such as "torque=110". The caller frees it. */
static char *describe_value(const char *key, const struct config_node *value) {
    struct number_text number =
        number_format(value->kind == NODE_FLAG ? value->flag : value->number);
    return strcmp(key, "name") == 0 && value->text
               ? memory_printf("%s", value->text)
               : memory_printf("%s=%s", key, value->text ? value->text : number.text);
}

/* One of the lists that are combined becomes a list of tables, each with its part of the name. */
static struct config_node *read_factor(struct config *config, struct config_node *key,
                                       struct error *error) {
    if (strcmp(key->key, "csv") == 0)
        return scenarios_read_sheet(config, key, error);
    if (key->kind == NODE_TABLE || strcmp(key->key, "constraints") == 0) {
        node_fail(key, error,
                  "a table of lists holds only variables; write each one out under [[%s]], or put "
                  "what they share in [objective]",
                  key->parent->key);
        return NULL;
    }
    struct config_node *factor = node_new(NODE_ARRAY, NULL, key->line);
    for (size_t i = 0; i < node_list_count(key); i++) {
        const struct config_node *value = node_list_item(key, i);
        struct config_node *table = node_new(NODE_TABLE, NULL, value->line);
        char *name = describe_value(key->key, value);
        if (strcmp(key->key, "name") != 0)
            node_add(table, node_clone(value, key->key));
        add_text(table, "name", node_list_count(key) > 1 || !table->count ? name : "");
        free(name);
        node_add(factor, table);
    }
    return factor;
}

static struct config_node *join(const struct config_node *first, const struct config_node *second) {
    struct config_node *table = node_clone(first->file || !second->file ? first : second, NULL);
    const struct config_node *other = first->file || !second->file ? second : first;
    for (size_t i = 0; i < other->count; i++)
        if (strcmp(other->items[i]->key, "name") != 0)
            node_add(table, node_clone(other->items[i], other->items[i]->key));
    const char *left = node_peek(first, "name")->text, *right = node_peek(second, "name")->text;
    char *name = memory_printf("%s%s%s", left, *left && *right ? "," : "", right);
    table->line = table->file ? table->line : second->line;
    node_remove(table, "name");
    add_text(table, "name", name);
    free(name);
    return table;
}

static bool check_factor(const struct config_node *list, const struct config_node *factor,
                         const struct config_node *key, struct error *error) {
    if (factor->count == 0)
        return node_fail(key, error, "is empty; list at least one value");
    if (list->count * factor->count > CONFIG_MAX_CONTEXTS)
        return node_fail(key, error, "makes more %s than the limit of %d", key->parent->key,
                         CONFIG_MAX_CONTEXTS);
    for (size_t i = 0; i < factor->count; i++)
        for (size_t k = 0; k < factor->items[i]->count; k++) {
            const char *name = factor->items[i]->items[k]->key;
            if (strcmp(name, "name") != 0 && node_peek(list->items[0], name))
                return node_fail(key, error, "%s is both a list and a column of the file", name);
        }
    return true;
}

/* The last list varies fastest. Returns NULL on error. */
static struct config_node *combine(struct config *config, struct config_node *table,
                                   struct error *error) {
    struct config_node *list = node_new(NODE_ARRAY, table->key, table->line);
    node_add(list, node_new(NODE_TABLE, NULL, table->line));
    add_text(list->items[0], "name", "");
    for (size_t k = 0; list && k < table->count; k++) {
        struct config_node *factor = read_factor(config, table->items[k], error), *longer = NULL;
        if (factor && check_factor(list, factor, table->items[k], error))
            longer = node_new(NODE_ARRAY, table->key, table->line);
        for (size_t i = 0; longer && i < list->count * factor->count; i++)
            node_add(longer,
                     join(list->items[i / factor->count], factor->items[i % factor->count]));
        node_free(factor);
        node_free(list);
        list = longer;
    }
    if (list && list->count == 1 && !*node_peek(list->items[0], "name")->text)
        node_remove(list->items[0], "name");
    return list;
}

static bool give_name(struct config_node *list, size_t index, struct error *error) {
    struct config_node *table = list->items[index];
    char number[32];
    snprintf(number, sizeof number, "%zu", index + 1);
    if (table->kind != NODE_TABLE)
        return node_fail(table, error, "start each one with a [[%s]] line, or give lists of values",
                         list->key);
    if (!node_peek(table, "name"))
        add_text(table, "name", table->key ? table->key : number);
    const char *name = NULL;
    if (!node_text(table, "name", &name, error))
        return false;
    if (!*name || strlen(name) > CONFIG_MAX_NAME)
        return node_fail(table, error, "a name must have 1 to %d bytes", CONFIG_MAX_NAME);
    for (size_t other = 0; other < index; other++)
        if (strcmp(node_peek(list->items[other], "name")->text, name) == 0)
            return node_fail(table, error, "another %.*s is named \"%s\"; rename or remove one",
                             (int)strlen(list->key) - 1, list->key, name);
    return true;
}

static bool make_list(struct config *config, const char *key, struct config_node **result,
                      struct error *error) {
    struct config_node *list = node_find(config->root, key);
    if (list && is_table_of_lists(list)) {
        if (!(list = combine(config, list, error)))
            return false;
        node_remove(config->root, key);
        node_add(config->root, list);
        list->known = true;
    }
    *result = list;
    if (list && (list->count == 0 || list->count > CONFIG_MAX_CONTEXTS))
        return node_fail(list, error,
                         "must list 1 to %d %s, each under a [[%s]] line; or under [%s], give "
                         "lists of values or csv = \"file.csv\"",
                         CONFIG_MAX_CONTEXTS, key, key, key);
    for (size_t i = 0; list && i < list->count; i++)
        if (!give_name(list, i, error))
            return false;
    return true;
}

static void keep_chosen(struct config *config, const struct context_choice *choice) {
    struct config_node *list = node_new(NODE_ARRAY, "contexts", config->contexts->line);
    for (size_t i = 0; i < choice->count; i++) {
        struct config_node *table = node_clone(config->contexts->items[choice->indices[i]], NULL);
        node_remove(table, "name");
        add_text(table, "name", choice->names[i]);
        node_add(list, table);
    }
    node_remove(config->root, "contexts");
    node_add(config->root, config->contexts = list);
    list->known = true;
}

bool scenarios_list(struct config *config, const struct context_choice *choice,
                    struct error *error) {
    if (!make_list(config, "contexts", &config->contexts, error) ||
        !make_list(config, "cases", &config->cases, error))
        return false;
    if (choice && config->contexts)
        keep_chosen(config, choice);
    return !config->contexts || !config->cases ||
           config->contexts->count * config->cases->count <= CONFIG_MAX_SCENARIOS ||
           node_fail(config->cases, error, "more cases over all contexts than the limit of %d",
                     CONFIG_MAX_SCENARIOS);
}

struct config_node *scenario_context(const struct config *config, size_t scenario) {
    return config->contexts ? config->contexts->items[scenario % config->contexts->count] : NULL;
}

struct config_node *scenario_case(const struct config *config, size_t scenario) {
    size_t n_contexts = config->contexts ? config->contexts->count : 1;
    return config->cases ? config->cases->items[scenario / n_contexts] : NULL;
}

const struct config_node *scenario_value(const struct config *config, size_t scenario,
                                         const char *name, struct error *error) {
    const struct config_node *own = scenario_case(config, scenario);
    const struct config_node *context = scenario_context(config, scenario);
    const struct config_node *parameter = node_peek(node_peek(config->root, "parameters"), name);
    const struct config_node *places[] = {
        node_peek(own, name),
        node_peek(context, name),
        strcmp(name, "case") == 0 ? node_peek(own, "name") : NULL,
        strcmp(name, "context") == 0 ? node_peek(context, "name") : NULL,
        parameter,
        node_peek(parameter, "value"),
    };
    for (size_t i = 0; i < LENGTH(places); i++)
        if (places[i] && places[i]->kind != NODE_TABLE && places[i]->kind != NODE_ARRAY)
            return places[i];
    error_set(error, ERROR_USAGE,
              "{{%s}} has no value; name a variable of the cases or contexts, or write {{case}} or "
              "{{context}} for their names",
              name);
    scenario_blame(config, scenario, error);
    return NULL;
}

bool scenario_blame(const struct config *config, size_t scenario, struct error *error) {
    const struct config_node *tables[] = {scenario_case(config, scenario),
                                          scenario_context(config, scenario)};
    for (size_t i = 0; i < LENGTH(tables); i++) {
        size_t length = strlen(error->message);
        if (tables[i])
            snprintf(error->message + length, sizeof error->message - length, " (in %s \"%s\")",
                     i ? "context" : "case", node_peek(tables[i], "name")->text);
    }
    return false;
}
