/* Keys of [simulator] that differ from one case or context to the next, as in
 * measured = "{{case}}.csv". Scenarios that give them the same values share a variant. */
#pragma once

#include "common/config/config.h"
#include "common/config/node.h"

struct backend_settings;
struct varied_key;

struct variants {
    size_t n_keys;
    struct varied_key *keys;
    size_t n_texts, texts_capacity;
    char **texts; /* all that the keys have held, as settings point into them */
    size_t count;
    void **items;       /* what the back end's read_variant made */
    void **of_scenario; /* NULL where the back end's own settings hold */
};

/* Finds the keys with placeholders, and gives them the values of the first scenario. */
bool variants_begin(struct variants *variants, struct config_node *table,
                    const struct config *config, struct error *error);
/* After the back end has bound its own settings: reads every other variant, and puts the keys back
 * as they were written. */
bool variants_read(struct backend_settings *settings, struct config_node *table,
                   struct config *config, struct error *error);
void variants_free(struct backend_settings *settings);

/* Whether one of the keys names this variable. */
bool variants_use(const struct variants *variants, const char *name);
