/* The files that a run finds in its folder. */
#pragma once

#include "common/config/config.h"
#include "worker/backends/command/template.h"

enum input_kind { INPUT_COPY, INPUT_LINK, INPUT_TEMPLATE };

struct input {
    enum input_kind kind;
    char *name;   /* in the run's folder */
    char *source; /* absolute */
    const struct config_node *node;
    char *text; /* these three are a template's */
    struct template *template;
    bool executable;
};

struct inputs {
    size_t count, capacity;
    struct input *items;
};

/* Reads `files`, `links` and `templates`. Call inputs_free even if this fails. */
bool inputs_read(struct inputs *inputs, struct config_node *table, struct config *config,
                 struct error *error);
/* Takes `source`. */
void inputs_add(struct inputs *inputs, enum input_kind kind, const char *name, char *source,
                const struct config_node *node);
/* Loads the templates, once the parameters are known. */
bool inputs_bind(struct inputs *inputs, const struct space *space, struct error *error);
void inputs_free(struct inputs *inputs);

/* The input that is, or is a folder above, this path in the run's folder; else NULL. */
const struct input *inputs_covering(const struct inputs *inputs, const char *path);

/* Both write into the current folder. */
bool inputs_place_files(const struct inputs *inputs, FILE *trace, struct error *error);
bool inputs_render(const struct inputs *inputs, const double *values, FILE *trace,
                   struct error *error);
