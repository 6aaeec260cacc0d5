/* One way to simulate a point. registry.c lists them all. */
#pragma once

#include "common/config/config.h"
#include "common/config/node.h"
#include "common/sample.h"
#include "worker/backends/variants.h"

#include <stdio.h>

/* The most that one run may print, and the largest result file. */
#define BACKEND_MAX_OUTPUT ((size_t)256 << 20)
/* The most files and folders in a folder of inputs. */
#define BACKEND_MAX_FILES 10000

/* The folder in the scratch folder whose files are kept after a failure. */
#define BACKEND_RUN_FOLDER "run"
/* The folder in the scratch folder where the loader looks first for libraries, unless the back end
 * runs programs. It is empty at first. */
#define BACKEND_LIBRARY_FOLDER "libraries"

/* What the process that holds a back end offers it. */
struct workplace {
    const char *scratch; /* a private folder that outlives crashes; NULL unless asked for */
    FILE *trace;         /* NULL unless the user wants each step explained */
    /* Time between true and false counts towards start_timeout instead of the point's timeout. */
    void (*set_starting)(bool starting);
};

struct evaluation {
    const double *values;
    size_t scenario;     /* see space.h */
    const void *variant; /* the scenario's, or NULL if the back end's own settings hold */
    double *outputs;     /* and then the trace terms; NaN at first */
    struct error error;  /* the cause of a failure */
    int signal;          /* the signal that seems to have caused it, or 0 */
    bool restart;        /* this process should not simulate another point */
    bool quoted;         /* the error needs none of what the simulator printed */
};

/* Only `name`, `settings_size`, `read` and `evaluate` are required. */
struct backend {
    const char *name;
    bool isolated;      /* it runs the user's code, so it gets a process of its own */
    bool needs_scratch; /* see struct workplace */
    bool runs_programs; /* so each run opens the simulator's files again */
    bool takes_text;    /* it hands over a text choice itself, not its index */
    size_t settings_size;

    /* The steps of struct simulator_schema. The settings start as zeros, and `release` frees what
     * they point to, after a failure too. */
    bool (*read)(void *settings, struct config_node *table, struct config *config,
                 struct error *error);
    void (*describe)(const void *settings, const char *name, struct parameter *defaults);
    bool (*bind)(void *settings, struct config_node *table, struct config *config,
                 struct error *error);
    void (*release)(void *settings);
    enum value_use (*uses)(const void *settings, size_t value); /* USE_UNKNOWN without it */

    /* Reads again the keys that variants.h lets differ, beside settings that have been bound. A
     * variant starts as zeros too. */
    size_t variant_size;
    bool (*read_variant)(void *variant, const void *settings, struct config_node *table,
                         struct config *config, struct error *error);
    void (*release_variant)(void *variant);

    /* Returns the state for the next three, or NULL. Without `open`, the settings are the state. */
    void *(*open)(void *settings, const struct config *config, const struct workplace *workplace,
                  struct error *error);
    enum sample_status (*evaluate)(void *state, struct evaluation *evaluation);
    /* Hands over the values without simulating. False if they are found not to arrive. */
    bool (*keeps_values)(void *state, struct evaluation *evaluation);
    void (*close)(void *state);
};

extern const struct backend builtin_backend;
extern const struct backend command_backend;
extern const struct backend fmu_backend;
extern const struct backend formula_backend;
extern const struct backend plugin_backend;

/* What config->simulator.settings points to. */
struct backend_settings {
    const struct backend *backend;
    void *own;
    struct variants variants;
    double start_timeout;
    bool fresh_process;
    size_t keep_failed;
    char *scratch_folder;            /* NULL for the system's */
    struct config_node *environment; /* NULL if none */
};

static inline const struct backend_settings *backend_settings(const struct config *config) {
    return config->simulator.settings;
}

/* Fills the config's outputs from `outputs`, a list of names or a table with an entry for each.
 * An entry is a unit, or a table in which the back end may read keys other than `unit`. For a
 * variant, it does nothing. */
bool backend_read_outputs(struct config_node *table, struct config *config, struct error *error);
/* The table that describes this output, or NULL if it has only a name. */
struct config_node *backend_output_table(struct config_node *table, size_t output);
/* The node to blame for this output. */
struct config_node *backend_output_node(struct config_node *table, size_t output);
/* Blames `place` for a name that is empty, too long or taken. */
bool backend_add_output(struct config *config, const char *name, const char *unit,
                        const struct config_node *place, struct error *error);
/* Notes that this file, or each file in this folder, decides the results. False for a folder
 * past the limit. */
bool backend_add_file(struct config *config, const char *path);

/* Ends an error with the simulator's own words, unless there are none or it has them. */
void backend_quote(struct error *error, const char *words);
/* The error of a run that printed more than BACKEND_MAX_OUTPUT. Returns false. */
bool backend_fail_flood(struct error *error);
