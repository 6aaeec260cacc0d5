/* A config's TOML values in written order, and getters whose errors read
 * "file:line: key: what is wrong and what would be right".
 *
 * A getter reads `key` of the table `node`, or `node` itself if `key` is NULL. If the key or the
 * table is absent it succeeds and leaves *value alone, so set the default first. Text stays the
 * tree's. Asking for a key makes it known; node_check_keys refuses the others. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>
#include <stdint.h>

enum node_kind { NODE_TABLE, NODE_ARRAY, NODE_TEXT, NODE_INTEGER, NODE_REAL, NODE_FLAG, NODE_DATE };

struct config_node {
    enum node_kind kind;
    char *key; /* NULL for the root and an array's items */
    struct config_node *parent;
    size_t count, capacity; /* of a table or array */
    struct config_node **items;
    char *text;    /* also of a date or an integer, and of whatever is typed after --set */
    double number; /* of an integer too */
    int64_t integer;
    bool flag;

    size_t line;   /* 0 if it came from the command line */
    size_t column; /* where the value starts, in characters from 1 */
    char *file;    /* the root's, and that of a value from a CSV file */
    char *folder;  /* the root's only; absolute */
    char *unit;    /* what a CSV file states, or NULL */
    bool known;
    size_t n_asked;
    char **asked;
};

/* NULL if absent. `table` may be NULL. */
struct config_node *node_find(struct config_node *table, const char *key);
/* The same without making the key known. */
struct config_node *node_peek(const struct config_node *table, const char *key);
/* The key's place in the table, or its count. This does not make the key known. */
size_t node_index(const struct config_node *table, const char *key);
const struct config_node *node_root(const struct config_node *node);
/* Fails if the key is absent. `example` is a value that would do, in TOML. */
bool node_require(struct config_node *table, const char *key, const char *example,
                  struct error *error);

bool node_table(struct config_node *node, const char *key, struct config_node **value,
                struct error *error);
bool node_array(struct config_node *node, const char *key, struct config_node **value,
                struct error *error);
bool node_text(struct config_node *node, const char *key, const char **value, struct error *error);
bool node_flag(struct config_node *node, const char *key, bool *value, struct error *error);
/* A number in [min, max]; NODE_ANY for any finite one. */
bool node_number(struct config_node *node, const char *key, double min, double max, double *value,
                 struct error *error);
#define NODE_ANY -1e300, 1e300
/* A whole number in [min, max]; 1e6 counts as one. */
bool node_count(struct config_node *node, const char *key, size_t min, size_t max, size_t *value,
                struct error *error);
/* The index into `choices`, which ends with NULL. */
bool node_choice(struct config_node *node, const char *key, const char *const *choices, int *value,
                 struct error *error);
/* Seconds above 0, from a number, inf, or text such as "11h30m", "2d", "500ms" or "11:30:00". */
bool node_duration(struct config_node *node, const char *key, double *value, struct error *error);
/* An absolute path; a relative one starts at the config's folder. The caller frees it. */
bool node_path(struct config_node *node, const char *key, char **value, struct error *error);
/* As node_path, and the file or folder must exist. */
bool node_existing_path(struct config_node *node, const char *key, char **value,
                        struct error *error);
/* For keys that take a list, where one bare value means a list of one. NULL gives no items. */
size_t node_list_count(const struct config_node *node);
struct config_node *node_list_item(struct config_node *node, size_t index);

/* Refuses the table's first key that no getter asked for, and suggests the nearest known one.
 * After `bind`, config_load does this to each table in [simulator] that had a key asked for. */
bool node_check_keys(const struct config_node *table, struct error *error);
bool node_check_tree(const struct config_node *root, struct error *error);

/* A usage error at this node. All three return false. */
bool node_fail(const struct config_node *node, struct error *error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* "must be <wanted>, not <what it is>". */
bool node_mismatch(const struct config_node *node, const char *wanted, struct error *error);
/* Puts the node's place before an error that something else made. */
bool node_blame(const struct config_node *node, struct error *error);

/* Building; see toml.h. node_add gives the item to the parent. */
struct config_node *node_new(enum node_kind kind, const char *key, size_t line);
/* A copy of the value and its place under another key, which no getter has asked for yet. */
struct config_node *node_clone(const struct config_node *node, const char *key);
void node_add(struct config_node *parent, struct config_node *item);
void node_remove(struct config_node *table, const char *key);
void node_free(struct config_node *node);
