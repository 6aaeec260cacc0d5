/* The readers of a config's parts, in the order in which config_load runs them. */
#pragma once

#include "common/config/config.h"
#include "common/config/node.h"

/* Applies one "key=value" of --set to the tree. Returns the new value, or NULL on error. */
const struct config_node *override_apply(struct config_node *root, const char *override,
                                         struct error *error);
/* Up to its "=", or all of it if there is none. */
size_t override_key_length(const char *override);

/* Either table may be NULL. */
bool settings_read_run(struct config_node *table, struct config *config, struct error *error);
bool settings_read_search(struct config_node *table, struct search_options *options,
                          struct error *error);

/* Fills space.parameters. */
bool parameters_read(struct config_node *table, struct config *config, struct error *error);
/* Appends a blank fixed parameter, unless the name is taken or there are too many. */
struct parameter *parameters_add(struct config *config, const char *name,
                                 const struct config_node *place, struct error *error);
/* A number, true or false, or one of the parameter's labels. With `open`, new text joins them. */
bool parameter_read_value(struct config_node *node, struct parameter *parameter, bool open,
                          double *value, struct error *error);

/* Adds the variables of the contexts and cases, and completes the space. */
bool contexts_read(struct config *config, struct error *error);

/* Reads [map], which may be NULL, and marks the variables that separate maps. */
bool maps_read(struct config_node *table, struct config *config, struct error *error);

/* Compiles the formulas of derived parameters, once the space is complete. */
bool relations_derive(struct space *space, struct error *error);
/* A derived parameter's formula as written. */
const char *relations_formula(const struct parameter *parameter);
/* Gives the objective the constraints that curves and the limits of derived parameters imply. */
bool relations_constrain(struct config *config, struct error *error);

/* Sets config->objective even on failure. The table may be NULL. */
bool objective_read(struct config_node *table, struct config *config, struct error *error);

/* Refuses a variable of the cases, or of a CSV file of contexts, that seems to be misspelt. */
bool variables_check_use(const struct config *config, struct error *error);

/* config_load for a schema that starts from settings of its own. */
struct config *config_load_with(const struct config_source *source,
                                const struct simulator_schema *schema, void *settings,
                                struct error *error);
