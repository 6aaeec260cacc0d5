/* Reads from a config where each output comes from. */
#include "common/base/memory.h"
#include "worker/backends/backend.h"
#include "worker/backends/command/results.h"
#include "worker/backends/system/folder.h"

#include <string.h>

static bool read_file_name(struct config_node *table, const char *key, const char **file,
                           struct error *error) {
    if (!node_text(table, key, file, error))
        return false;
    if (strcmp(*file, "-") == 0)
        *file = "";
    *file = folder_plain_name(*file);
    return !(*file)[0] || folder_contains(*file) ||
           node_fail(node_find(table, key), error,
                     "must be a relative path inside the run's own folder, so that no run reads "
                     "another's results");
}

static bool read_table_number(struct config_node *table, long *number, struct error *error) {
    struct config_node *node = node_find(table, "table");
    if (node && (node->kind != NODE_INTEGER || node->integer == 0))
        return node_mismatch(node, "a table's number from 1, or -1 for the last", error);
    *number = node ? node->integer : 0;
    return true;
}

static bool read_signal(struct source *source, struct config_node *table, struct config *config,
                        struct error *error) {
    struct selection *selection = &source->selection;
    if (!node_find(table, "signal"))
        selection->signal.heading = source->name;
    return column_choice_read(table, "signal", &selection->signal, error) &&
           column_choice_read(table, "time", &selection->time, error) &&
           read_table_number(table, &selection->table, error) &&
           measure_read(&source->measure, table, selection->signal.heading, config, error);
}

static bool read_kind(struct source *source, struct config_node *table, struct error *error) {
    static const char *const keys[] = {"key", "json", "pattern", "signal"};
    const char *given = NULL;
    for (size_t i = 0; i < LENGTH(keys); i++) {
        if (!node_find(table, keys[i]))
            continue;
        if (given)
            return node_fail(table, error, "has both %s and %s; give one", given, keys[i]);
        given = keys[i];
        source->kind = (enum source_kind)i;
    }
    static const char *const signal_keys[] = {"measure", "measured", "at",   "from",
                                              "to",      "time",     "table"};
    for (size_t i = 0; i < LENGTH(signal_keys) && !given; i++)
        if (node_find(table, signal_keys[i]))
            source->kind = SOURCE_SIGNAL;
    return true;
}

static bool read_source(struct source *source, struct config_node *table, struct config *config,
                        struct error *error) {
    if (!read_file_name(table, "file", &source->file, error) || !read_kind(source, table, error))
        return false;
    if (source->kind == SOURCE_PAIR || source->kind == SOURCE_JSON) {
        source->key = source->name;
        return node_text(table, source->kind == SOURCE_PAIR ? "key" : "json", &source->key, error);
    }
    if (source->kind == SOURCE_PATTERN) {
        const char *pattern = NULL;
        if (!node_text(table, "pattern", &pattern, error))
            return false;
        source->pattern = reading_pattern_compile(pattern, error);
        return source->pattern || node_blame(node_find(table, "pattern"), error);
    }
    return read_signal(source, table, config, error);
}

static int compare_outputs(const void *left, const void *right) {
    const struct source *a = left;
    const struct source *b = right;
    int order = strcmp(a->file, b->file);
    return order ? order : (a->output > b->output) - (a->output < b->output);
}

static int compare_keys(const void *left, const void *right) {
    const struct source *a = *(const struct source *const *)left;
    const struct source *b = *(const struct source *const *)right;
    int order = strcmp(a->file, b->file);
    return order ? order : strcmp(a->key, b->key);
}

bool results_read(struct results *results, struct config_node *table, struct config *config,
                  struct error *error) {
    static const char *const marks[] = {".", ",", NULL};
    int mark = 0;
    const char *file = "";
    if (!backend_read_outputs(table, config, error) ||
        !read_file_name(table, "results", &file, error) ||
        !node_choice(table, "decimal", marks, &mark, error))
        return false;
    results->decimal = marks[mark][0];
    results->count = config->simulator.n_outputs;
    results->sources = NEW(struct source, results->count);
    for (size_t i = 0; i < results->count; i++) {
        results->sources[i] = (struct source){.output = i,
                                              .name = config->simulator.outputs[i],
                                              .unit = config->simulator.output_units[i],
                                              .file = file,
                                              .key = ""};
        if (!read_source(&results->sources[i], backend_output_table(table, i), config, error))
            return false;
    }
    qsort(results->sources, results->count, sizeof *results->sources, compare_outputs);
    results->by_key = NEW(const struct source *, results->count);
    for (size_t i = 0; i < results->count; i++)
        results->by_key[i] = &results->sources[i];
    qsort(results->by_key, results->count, sizeof *results->by_key, compare_keys);
    return true;
}

void results_free(struct results *results) {
    for (size_t i = 0; i < results->count; i++) {
        pcre2_code_free(results->sources[i].pattern);
        measure_free(&results->sources[i].measure);
    }
    free(results->sources);
    free(results->by_key);
}
