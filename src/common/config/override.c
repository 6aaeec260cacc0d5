#include "common/config/sections.h"

#include "common/base/memory.h"
#include "common/config/secrets.h"
#include "common/config/toml.h"
#include "common/text/number.h"
#include "common/text/suggest.h"

#include <string.h>

static const char *const goals[] = {"maximize", "minimize", "targets"};

size_t override_key_length(const char *override) {
    size_t length = 0;
    for (bool quoted = false; override[length] && (quoted || override[length] != '='); length++)
        quoted ^= override[length] == '"';
    return length;
}

static void mark_as_typed(struct config_node *node) {
    node->line = 0;
    for (size_t i = 0; i < node->count; i++)
        mark_as_typed(node->items[i]);
}

/* What is not TOML is a number such as .5, or else text whose quotes the shell has taken off. */
static struct config_node *parse_value(const char *typed) {
    struct error ignored;
    char *line = memory_printf("value = %s", typed);
    struct config_node *root = toml_parse("", line, &ignored);
    free(line);
    struct config_node *value = NULL;
    if (root && root->count == 1) {
        value = root->items[--root->count];
    } else {
        value = node_new(NODE_TEXT, NULL, 0);
        if (!typed[strspn(typed, "0123456789+-.eE")] &&
            number_parse(typed, strlen(typed), '.', &value->number))
            value->kind = NODE_REAL;
    }
    node_free(root);
    if (!value->text && value->kind != NODE_TABLE && value->kind != NODE_ARRAY)
        value->text = memory_printf("%s", typed);
    mark_as_typed(value);
    return value;
}

/* Lists count from 1, as in contexts.2.torque. */
static size_t find_item(const struct config_node *node, const char *key) {
    if (node->kind != NODE_ARRAY)
        return node_index(node, key);
    char *end = NULL;
    size_t place = strtoul(key, &end, 10);
    return !*end && place >= 1 && place <= node->count ? place - 1 : node->count;
}

/* `path` is a chain of tables with one key each. Returns the new value, or NULL on error. */
static struct config_node *assign(struct config_node *node, const struct config_node *path,
                                  const char *typed, struct error *error) {
    size_t i = find_item(node, path->key);
    if (node->kind == NODE_ARRAY && i == node->count) {
        node_fail(node, error, "--set needs an item's number here, from 1 to %zu, not \"%s\"",
                  node->count, path->key);
        return NULL;
    }
    if (node->kind != NODE_TABLE && node->kind != NODE_ARRAY) {
        node_fail(node, error, "is one value, so --set cannot set \"%s\" in it", path->key);
        return NULL;
    }
    if (i == node->count)
        node_add(node, node_new(NODE_TABLE, path->key, 0));
    if (path->count)
        return assign(node->items[i], path->items[0], typed, error);

    struct config_node *value = parse_value(typed);
    free(value->key);
    value->key = node->kind == NODE_TABLE ? memory_printf("%s", path->key) : NULL;
    value->parent = node;
    node_free(node->items[i]);
    return node->items[i] = value;
}

/* An objective has one goal, so setting one drops the others. */
static void drop_other_goals(struct config_node *root, const char *key) {
    size_t chosen = 0;
    while (chosen < LENGTH(goals) && strcmp(goals[chosen], key) != 0)
        chosen++;
    if (chosen == LENGTH(goals))
        return;
    for (size_t g = 0; g < LENGTH(goals); g++)
        if (g != chosen)
            node_remove(root->items[node_index(root, "objective")], goals[g]);
    if (strcmp(key, "targets") == 0)
        return;
    const struct config_node *lists[] = {node_peek(root, "contexts"), node_peek(root, "cases")};
    for (size_t i = 0; i < LENGTH(lists); i++)
        for (size_t c = 0; lists[i] && c < lists[i]->count; c++)
            node_remove(lists[i]->items[c], "targets");
}

/* A misspelt name would add a fixed parameter and leave the one that was meant as it is. */
static bool check_parameter(const struct config_node *root, const struct config_node *path,
                            const char *typed, struct error *error) {
    size_t i = node_index(root, "parameters");
    if (strcmp(path->key, "parameters") != 0 || !path->count || i == root->count)
        return true;
    const struct config_node *table = root->items[i], *name = path->items[0];
    bool fixes = name->count ? strcmp(name->items[0]->key, "value") == 0 : !strchr(typed, '{');
    if (!fixes || table->kind != NODE_TABLE || node_index(table, name->key) < table->count)
        return true;
    const char **names = NEW(const char *, table->count);
    for (size_t k = 0; k < table->count; k++)
        names[k] = table->items[k]->key;
    error_set(error, ERROR_USAGE,
              "--set parameters.%.200s: [parameters] has no such key (a new one needs "
              "{ value = ... }); %s",
              name->key, suggest(name->key, table->count, names).text);
    free(names);
    return false;
}

/* The key as a chain of tables, or NULL. */
static struct config_node *parse_key(const char *override, size_t length, struct error *error) {
    struct config_node *keys = NULL;
    if (override[length] && !memchr(override, '\n', length)) {
        char *line = memory_printf("%.*s = 0", (int)length, override);
        keys = toml_parse("", line, error);
        free(line);
    }
    if (keys && keys->count == 1)
        return keys;
    node_free(keys);
    size_t shown = secrets_public_length(override);
    error_set(error, ERROR_USAGE, "--set %.*s%s: write table.key=value, as in --set run.seed=3",
              (int)(shown < 200 ? shown : 200), override, override[shown] ? "..." : "");
    return NULL;
}

const struct config_node *override_apply(struct config_node *root, const char *override,
                                         struct error *error) {
    size_t length = override_key_length(override);
    struct config_node *keys = parse_key(override, length, error);
    if (!keys)
        return NULL;
    const struct config_node *path = keys->items[0];
    const char *typed = override + length + 1;
    const struct config_node *value =
        check_parameter(root, path, typed, error) ? assign(root, path, typed, error) : NULL;
    if (value && path->count && strcmp(path->key, "objective") == 0)
        drop_other_goals(root, path->items[0]->key);
    node_free(keys);
    return value;
}
