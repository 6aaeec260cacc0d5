/* Parses TOML into config nodes. */
#pragma once

#include "common/config/node.h"

#define TOML_MAX_DEPTH 16

/* Returns the root table, or NULL with a usage error that starts with "name:line:". */
struct config_node *toml_parse(const char *name, const char *text, struct error *error);
