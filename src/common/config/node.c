/* The tree, its keys and its errors. The typed getters are in getters.c. */
#include "common/config/node.h"

#include "common/base/memory.h"
#include "common/text/suggest.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct config_node *node_new(enum node_kind kind, const char *key, size_t line) {
    struct config_node *node = NEW(struct config_node, 1);
    node->kind = kind;
    node->key = key ? memory_printf("%s", key) : NULL;
    node->line = line;
    return node;
}

static char *clone_text(const char *text) {
    return text ? memory_printf("%s", text) : NULL;
}

struct config_node *node_clone(const struct config_node *node, const char *key) {
    struct config_node *clone = node_new(node->kind, key, node->line);
    clone->number = node->number;
    clone->integer = node->integer;
    clone->flag = node->flag;
    clone->text = clone_text(node->text);
    clone->file = clone_text(node->file);
    clone->unit = clone_text(node->unit);
    for (size_t i = 0; i < node->count; i++)
        node_add(clone, node_clone(node->items[i], node->items[i]->key));
    return clone;
}

void node_add(struct config_node *parent, struct config_node *item) {
    RESERVE(parent->items, parent->capacity, parent->count + 1);
    parent->items[parent->count++] = item;
    item->parent = parent;
}

size_t node_index(const struct config_node *table, const char *key) {
    for (size_t i = 0; table->kind == NODE_TABLE && i < table->count; i++)
        if (strcmp(table->items[i]->key, key) == 0)
            return i;
    return table->count;
}

struct config_node *node_peek(const struct config_node *table, const char *key) {
    size_t i = table ? node_index(table, key) : 0;
    return table && i < table->count ? table->items[i] : NULL;
}

void node_remove(struct config_node *table, const char *key) {
    size_t i = node_index(table, key);
    if (i == table->count)
        return;
    node_free(table->items[i]);
    memmove(table->items + i, table->items + i + 1, (--table->count - i) * sizeof *table->items);
}

void node_free(struct config_node *node) {
    if (!node)
        return;
    for (size_t i = 0; i < node->count; i++)
        node_free(node->items[i]);
    for (size_t i = 0; i < node->n_asked; i++)
        free(node->asked[i]);
    free(node->items);
    free(node->asked);
    free(node->key);
    free(node->text);
    free(node->file);
    free(node->folder);
    free(node->unit);
    free(node);
}

const struct config_node *node_root(const struct config_node *node) {
    while (node->parent)
        node = node->parent;
    return node;
}

/* As in `contexts[2].targets.jerk`; lists count from 1. */
static char *dotted_name(const struct config_node *node) {
    if (!node->parent)
        return memory_printf("%s", "");
    char *above = dotted_name(node->parent);
    size_t index = 0;
    while (node->parent->items[index] != node)
        index++;
    char *name = node->key ? memory_printf("%s%s%.200s", above, *above ? "." : "", node->key)
                           : memory_printf("%s[%zu]", above, index + 1);
    free(above);
    return name;
}

bool node_blame(const struct config_node *node, struct error *error) {
    char *name = dotted_name(node);
    if (!node->parent)
        error_prefix(error, "%s", node->file);
    else if (node->line)
        error_prefix(error, "%s:%zu: %s", node->file ? node->file : node_root(node)->file,
                     node->line, name);
    else
        error_prefix(error, "--set %s", name);
    free(name);
    error->kind = ERROR_USAGE;
    return false;
}

bool node_fail(const struct config_node *node, struct error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->kind = ERROR_USAGE;
    return node_blame(node, error);
}

static void remember(struct config_node *table, const char *key) {
    for (size_t i = 0; i < table->n_asked; i++)
        if (strcmp(table->asked[i], key) == 0)
            return;
    table->asked = memory_resize(table->asked, table->n_asked + 1, sizeof *table->asked);
    table->asked[table->n_asked++] = memory_printf("%s", key);
}

struct config_node *node_find(struct config_node *table, const char *key) {
    if (!table || table->kind != NODE_TABLE)
        return NULL;
    remember(table, key);
    size_t i = node_index(table, key);
    if (i == table->count)
        return NULL;
    table->items[i]->known = true;
    return table->items[i];
}

bool node_require(struct config_node *table, const char *key, const char *example,
                  struct error *error) {
    if (node_find(table, key))
        return true;
    for (size_t i = 0; i < table->count && table->kind == NODE_TABLE; i++)
        if (!table->items[i]->known && suggest_nearest(table->items[i]->key, 1, &key))
            return node_fail(table->items[i], error, "%s is missing; did you mean \"%s\"?", key,
                             key);
    return node_fail(table, error, "%s is missing; add it, as in %s = %s", key, key, example);
}

static bool refuse_key(const struct config_node *item, struct error *error) {
    const struct config_node *table = item->parent;
    const char *const *known = (const char *const *)table->asked;
    /* TOML reads `body.mass = {...}` as a table inside a table. */
    if (item->kind == NODE_TABLE && table->parent && table->parent->parent && table->key &&
        !suggest_nearest(item->key, table->n_asked, known))
        return node_fail(item, error, "unknown key; if \"%s.%s\" is one name, put it in quotes",
                         table->key, item->key);
    return node_fail(item, error, "unknown key; %s",
                     suggest(item->key, table->n_asked, known).text);
}

bool node_check_keys(const struct config_node *table, struct error *error) {
    for (size_t i = 0; table && table->kind == NODE_TABLE && i < table->count; i++)
        if (!table->items[i]->known)
            return refuse_key(table->items[i], error);
    return true;
}

bool node_check_tree(const struct config_node *root, struct error *error) {
    if (root->n_asked && !node_check_keys(root, error))
        return false;
    for (size_t i = 0; i < root->count; i++)
        if (!node_check_tree(root->items[i], error))
            return false;
    return true;
}

size_t node_list_count(const struct config_node *node) {
    if (!node)
        return 0;
    return node->kind == NODE_ARRAY ? node->count : 1;
}

struct config_node *node_list_item(struct config_node *node, size_t index) {
    return node->kind == NODE_ARRAY ? node->items[index] : node;
}
