/* Parses TOML into config nodes. */
#pragma once

#include "common/config/node.h"

#define TOML_MAX_DEPTH 16

/* Returns the root table, or NULL with a usage error that starts with "name:line:". */
struct config_node *toml_parse(const char *name, const char *text, struct error *error);

/* A place in a text that toml_parse has accepted. It only moves forwards. */
struct toml_cursor {
    const char *at, *end;
    size_t line, column;
};
struct toml_cursor toml_cursor_at_start(const char *text);
/* Moves to where this node's value is written, and gives that with its quotes. NULL for a table, a
 * list, or a value that the cursor has passed. */
const char *toml_find_value(struct toml_cursor *cursor, const struct config_node *node,
                            size_t *length);
