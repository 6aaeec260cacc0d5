/* The config's contexts and cases as lists of tables, whichever way they were written. */
#pragma once

#include "common/config/config.h"
#include "common/config/node.h"

/* Sets config->contexts and config->cases, and gives every entry a name. It needs only the tree, so
 * that [simulator] can refer to their variables. Without a choice it keeps all contexts. */
bool scenarios_list(struct config *config, const struct context_choice *choice,
                    struct error *error);
/* The rows of the CSV file that this node names, as a list of tables. NULL on error. */
struct config_node *scenarios_read_sheet(struct config *config, struct config_node *file,
                                         struct error *error);
/* The key of a target that a heading such as "speed.sigma" ends in, or NULL. */
const char *scenarios_target_key(const char *heading);

/* A scenario's table in either list, or NULL if the config has no such list. */
struct config_node *scenario_context(const struct config *config, size_t scenario);
struct config_node *scenario_case(const struct config *config, size_t scenario);
/* What a scenario has for a variable or a fixed parameter, or its name for "case" and "context".
 * NULL on error. */
const struct config_node *scenario_value(const struct config *config, size_t scenario,
                                         const char *name, struct error *error);
/* Ends an error with the case and context that it arose in. Returns false. */
bool scenario_blame(const struct config *config, size_t scenario, struct error *error);
