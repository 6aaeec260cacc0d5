/* A validated config file. */
#pragma once

#include "common/base/error.h"
#include "common/problem/objective.h"
#include "common/problem/space.h"
#include "common/sample.h"
#include "common/search_options.h"

#include <stdint.h>

#define CONFIG_MAX_BYTES (1 << 20)
#define CONFIG_MAX_VALUES 1000 /* parameters and contexts' variables */
#define CONFIG_MAX_OUTPUTS 10000
#define CONFIG_MAX_CONTEXTS 1000 /* and as many cases */
#define CONFIG_MAX_SCENARIOS 10000
#define CONFIG_MAX_TRACE_TERMS 130000
#define CONFIG_MAX_CHOICES 1000
#define CONFIG_MAX_CONSTRAINTS 1000
#define CONFIG_MAX_TARGETS 100000 /* over all scenarios */
#define CONFIG_MAX_NAME 200       /* bytes */

struct config;
struct formula;
struct config_node; /* one TOML value with its place in the file; see node.h */

/* Everything a config is made from. The master sends it to workers, and stores it in the archive
 * without its secrets. */
struct config_source {
    char *path;   /* as the user typed it, for messages */
    char *folder; /* absolute; paths in the config are relative to it */
    char *text;
    size_t n_overrides;
    char **overrides; /* "run.seed=3" */
};

/* What run.stop_when may use, in the order of its values. */
enum stop_name {
    STOP_OBJECTIVE,
    STOP_OPTIMA,
    STOP_EVALUATIONS,
    STOP_SINCE_GAIN,
    STOP_IS_SETTLED,
    STOP_NAME_COUNT,
};

struct run_config {
    char *archive; /* absolute */
    size_t max_evaluations;
    struct formula *stop_when; /* NULL if only the budget ends the run */
    double max_time;           /* seconds; infinite if unset */
    uint64_t seed;
    double checkpoint_interval;
    double worker_timeout; /* the silence after which a rank counts as lost */
    size_t in_flight;      /* 0: follow the worker count */
    bool reproducible;
    bool recheck;        /* simulate a stored point again before building on stored results */
    size_t n_start_from; /* CSV files and archives of known points; see known.h */
    char **start_from;   /* absolute */
};

/* config_free frees the text and the lists. */
struct simulator_config {
    char *backend;
    size_t n_outputs;
    char **outputs;
    char **output_units; /* "" if none */
    struct trace_fits fits;
    size_t latest_variant; /* the one being read; 0 for the back end's own settings */
    double timeout;        /* seconds; 0 if unset */
    size_t retries;
    size_t n_files; /* files that decide the results: library, program, templates, FMU */
    char **files;
    bool varies;    /* scenarios with the same values may differ in their outputs, by their files */
    void *settings; /* the back end's own; see struct simulator_schema */
};

/* How many numbers one simulation gives: the outputs, and then the trace terms. */
static inline size_t simulator_width(const struct simulator_config *simulator) {
    return simulator->n_outputs + simulator->fits.n_terms;
}

/* Whether a simulator makes use of a value. It is unknown where the simulator gets them all. */
enum value_use { USE_NONE, USE_UNKNOWN, USE_CERTAIN };

/* The back ends read their own keys, so the config knows none of them. */
struct simulator_schema {
    /* Runs before [parameters] is read. Reads all of [simulator] into config->simulator. */
    bool (*read)(struct config_node *table, struct config *config, struct error *error);
    /* Fills what the model itself says of this parameter, if anything: axis.min, axis.max and
     * start (NaN before), axis.step (0 before) and unit (NULL before; it is copied). */
    void (*describe)(const struct config *config, const char *name, struct parameter *defaults);
    /* Runs once config->space is complete, to resolve parameter names. */
    bool (*bind)(struct config_node *table, struct config *config, struct error *error);
    void (*release)(void *settings);
    /* Optional. A stored copy of this CSV file of cases, for the caller to free; or NULL. */
    char *(*recall_sheet)(const struct config *config, const char *name);
    /* Optional, after `bind`. Without it, no variable is refused for being unused. */
    enum value_use (*uses)(const struct config *config, size_t value);
};

struct config_sheet {
    char *name, *text;
};

struct config {
    struct config_source source;
    struct run_config run;
    struct space space;
    struct simulator_config simulator;
    struct objective *objective;
    enum over_cases over_cases;
    struct search_options search;
    const struct simulator_schema *schema;
    struct config_node *root;             /* so text from the getters lives as long as the config */
    struct config_node *contexts, *cases; /* see scenarios.h; NULL if there are none */
    size_t n_sheets;
    struct config_sheet sheets[2]; /* the CSV files behind those */
};

bool config_source_read(struct config_source *source, const char *path, size_t n_overrides,
                        char *const *overrides, struct error *error);
struct config_source config_source_copy(const struct config_source *source);
void config_source_free(struct config_source *source);

/* Copies the source. Returns NULL on error; release with config_free. */
struct config *config_load(const struct config_source *source,
                           const struct simulator_schema *schema, struct error *error);
void config_free(struct config *config);

/* Some of a config's contexts, in any order and under other names. */
struct context_choice {
    size_t count;
    const size_t *indices;
    char *const *names;
};

/* Loads a config again as if it had only those. */
struct config *config_with_contexts(const struct config *config,
                                    const struct context_choice *choice, struct error *error);

/* Reads and loads a file in one step. */
struct config *config_open(const char *path, size_t n_overrides, char *const *overrides,
                           const struct simulator_schema *schema, struct error *error);
/* Counts through the space's values and then the outputs. */
const char *config_name(const struct config *config, size_t index);
