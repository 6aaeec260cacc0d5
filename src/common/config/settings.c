/* Reads [run] and [search]. */
#include "common/config/sections.h"

#include "common/base/memory.h"
#include "common/problem/formula.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_IN_FLIGHT = 1000000 };

static char *default_archive(const struct config_source *source) {
    const char *slash = strrchr(source->path, '/');
    const char *name = slash ? slash + 1 : source->path;
    const char *dot = strrchr(name, '.');
    /* Only .toml goes, or run.a and run.b would share an archive. */
    size_t stem = dot && strcasecmp(dot, ".toml") == 0 ? (size_t)(dot - name) : strlen(name);
    return memory_printf("%s/%.*s.h5", source->folder, (int)stem, name);
}

static bool read_start_from(struct config_node *list, struct run_config *run, struct error *error) {
    run->n_start_from = node_list_count(list);
    run->start_from = NEW(char *, run->n_start_from);
    for (size_t i = 0; i < run->n_start_from; i++) {
        struct config_node *item = node_list_item(list, i);
        if (!node_path(item, NULL, &run->start_from[i], error))
            return false;
        if (strcmp(run->start_from[i], run->archive) == 0)
            return node_fail(item, error,
                             "this is the run's own archive; set run.archive to a new "
                             "name, or drop this to resume it");
    }
    return true;
}

static bool read_stop_when(struct config_node *node, struct run_config *run, struct error *error) {
    static const char *const names[STOP_NAME_COUNT] = {"objective", "optima", "evaluations",
                                                       "since_gain", "settled"};
    if (node ? node->kind == NODE_FLAG && !node->flag : run->max_evaluations > 0)
        return true;
    if (node && node->kind != NODE_TEXT)
        return node_mismatch(node, "a condition such as \"objective <= 0.01\", or false", error);
    run->stop_when = formula_compile(node ? node->text : "settled", LENGTH(names), names, error);
    if (!run->stop_when)
        return node_blame(node, error);
    /* A bare number is nearly always true, and would end the run at its first result. */
    size_t sole = formula_sole_name(run->stop_when);
    bool compares = strpbrk(formula_spelling(run->stop_when), "<>=") != NULL;
    return (formula_uses(run->stop_when, 0, STOP_NAME_COUNT) && compares) ||
           sole == STOP_IS_SETTLED ||
           node_fail(node, error,
                     "must be \"settled\", or compare objective, optima, evaluations or "
                     "since_gain, as in \"settled || objective <= 0.01\"");
}

bool settings_read_run(struct config_node *table, struct config *config, struct error *error) {
    struct run_config *run = &config->run;
    size_t seed = 1;
    run->max_time = INFINITY;
    run->checkpoint_interval = 60;
    run->worker_timeout = 120;
    run->recheck = true;
    if (!node_path(table, "archive", &run->archive, error))
        return false;
    if (!run->archive)
        run->archive = default_archive(&config->source);
    bool done =
        node_count(table, "max_evaluations", 1, 1000000000000000, &run->max_evaluations, error) &&
        read_stop_when(node_find(table, "stop_when"), run, error) &&
        node_duration(table, "max_time", &run->max_time, error) &&
        node_count(table, "seed", 0, INT64_MAX, &seed, error) &&
        node_duration(table, "checkpoint_interval", &run->checkpoint_interval, error) &&
        node_duration(table, "worker_timeout", &run->worker_timeout, error) &&
        node_count(table, "in_flight", 1, MAX_IN_FLIGHT, &run->in_flight, error) &&
        node_flag(table, "reproducible", &run->reproducible, error) &&
        node_flag(table, "recheck", &run->recheck, error) &&
        read_start_from(node_find(table, "start_from"), run, error);
    run->seed = seed;
    return done && node_check_keys(table, error);
}

static bool read_option(struct config_node *table, const struct option_spec *spec,
                        struct search_options *options, struct error *error) {
    void *field = (char *)options + spec->offset;
    if (spec->kind == OPTION_REAL)
        return node_number(table, spec->name, spec->min, spec->max, field, error);
    if (spec->kind == OPTION_COUNT)
        return node_count(table, spec->name, (size_t)spec->min, (size_t)fmin(spec->max, 1e15),
                          field, error);
    if (spec->kind == OPTION_FLAG)
        return node_flag(table, spec->name, field, error);
    return node_choice(table, spec->name, spec->choices, field, error);
}

static bool refuse_option(const struct config_node *node, const struct option_spec *spec,
                          int method, struct error *error) {
    char users[256] = "";
    for (size_t m = 0, used = 0; m < METHOD_COUNT; m++)
        if (spec->methods >> m & 1)
            used += (size_t)snprintf(users + used, sizeof users - used, "%s%s", used ? ", " : "",
                                     search_method_names[m]);
    return node_fail(node, error, "has no effect on method \"%s\"; it is for %s",
                     search_method_names[method], users);
}

bool settings_read_search(struct config_node *table, struct search_options *options,
                          struct error *error) {
    *options = search_options_default();
    for (const struct option_spec *spec = search_option_specs; spec->name; spec++)
        if (!read_option(table, spec, options, error))
            return false;
    if (!node_check_keys(table, error))
        return false;
    /* Trying another method with --set sets aside the keys that the file has for its own. */
    const struct config_node *method = node_find(table, "method");
    const struct search_options defaults = search_options_default();
    for (const struct option_spec *spec = search_option_specs; spec->name; spec++) {
        const struct config_node *node = node_find(table, spec->name);
        if (!node || !spec->methods || spec->methods >> options->method & 1)
            continue;
        if (!method || method->line || !node->line)
            return refuse_option(node, spec, options->method, error);
        search_option_set(options, spec, search_option_value(&defaults, spec));
    }
    return true;
}
