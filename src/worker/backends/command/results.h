/* Where each of a program's outputs comes from. */
#pragma once

#include "worker/backends/command/reading.h"
#include "worker/backends/signal/measure.h"

enum source_kind { SOURCE_PAIR, SOURCE_JSON, SOURCE_PATTERN, SOURCE_SIGNAL };

struct source {
    size_t output;
    const char *name, *unit;
    const char *file; /* in the run's folder; "" for standard output */
    enum source_kind kind;
    const char *key; /* a pair's name or a JSON path; "" for the other kinds */
    pcre2_code *pattern;
    struct selection selection;
    struct measure measure;
};

struct results {
    char decimal;
    size_t count;
    struct source *sources;       /* sorted by file, then as written */
    const struct source **by_key; /* the same, by file and then key */
};

/* Reads `outputs` and the keys that go with it. Call results_free even if this fails. */
bool results_read(struct results *results, struct config_node *table, struct config *config,
                  struct error *error);
void results_free(struct results *results);

/* The index of the first source after those that share this one's file. */
size_t results_next_file(const struct results *results, size_t first);

/* Fills the outputs and trace terms whose file is that of source `first`, from this text, which it
 * may change. text[size] must exist. `origin` is the file's path, or else names the text in
 * messages and in the optional trace. */
bool results_extract(const struct results *results, size_t first, const char *origin, char *text,
                     size_t size, double *outputs, FILE *trace, struct error *error);
