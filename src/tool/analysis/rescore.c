#include "tool/analysis/rescore.h"

#include "common/archive/problem.h"
#include "common/base/memory.h"
#include "common/config/description.h"

#include <jansson.h>

/* JSON's strings and arrays are also TOML's. */
static bool add_override(struct texts *overrides, const char *key, json_t *value,
                         struct error *error) {
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    json_decref(value);
    if (!text)
        return error_set(error, ERROR_USAGE, "%s is not valid UTF-8", key);
    char *override = memory_printf("%s=%s", key, text);
    texts_add(overrides, override);
    free(override);
    free(text);
    return true;
}

static struct config *load(const struct archive *archive, struct config_source source,
                           const struct texts *overrides, struct error *error) {
    bool own = source.text == archive->run.source.text;
    source.n_overrides = overrides->count;
    source.overrides = overrides->items;
    return (own ? description_load : description_load_other)(&source, archive->problem.description,
                                                             error);
}

static json_t *all_constraints(const struct config *config, const struct goal_change *change) {
    struct archive_problem problem;
    problem_describe(&problem, config);
    for (size_t i = 0; i < change->n_constraints; i++)
        texts_add(&problem.constraints, change->constraints[i]);
    json_t *list = json_array();
    for (size_t i = 0; i < problem.constraints.count; i++)
        if (json_array_append_new(list, json_string(problem.constraints.items[i])) != 0) {
            json_decref(list);
            list = NULL;
        }
    archive_problem_free(&problem);
    return list;
}

static struct config *load_changed(const struct archive *archive,
                                   const struct config_source *source,
                                   const struct goal_change *change, struct error *error) {
    struct texts overrides = {0};
    struct config *config = NULL;
    for (size_t i = 0; i < source->n_overrides; i++)
        texts_add(&overrides, source->overrides[i]);
    for (size_t i = 0; i < change->n_overrides; i++)
        texts_add(&overrides, change->overrides[i]);
    const char *formula = change->minimize ? change->minimize : change->maximize;
    const char *key = change->minimize ? "objective.minimize" : "objective.maximize";
    if (!formula || add_override(&overrides, key, json_string(formula), error))
        config = load(archive, *source, &overrides, error);
    if (config && change->n_constraints) {
        json_t *constraints = all_constraints(config, change);
        config_free(config);
        config = add_override(&overrides, "objective.constraints", constraints, error)
                     ? load(archive, *source, &overrides, error)
                     : NULL;
    }
    texts_free(&overrides);
    return config;
}

static bool check_same_problem(const struct archive *archive, const struct config *config,
                               struct error *error) {
    char *lines;
    bool same = !(description_compare(archive->problem.description, config, &lines) &
                  ~(unsigned)CHANGE_OBJECTIVE);
    if (!same)
        error_set(error, ERROR_USAGE,
                  "only the objective, the constraints and [search] can differ from the run's:\n%s"
                  "To narrow a range, add a constraint such as --constraint \"gain <= 2\".",
                  lines);
    free(lines);
    return same;
}

struct config *rescore_config(const struct archive *archive, const struct goal_change *change,
                              struct error *error) {
    struct config_source file = {0};
    struct config *config = NULL;
    if (change->minimize && change->maximize)
        error_set(error, ERROR_USAGE, "choose one of --minimize and --maximize");
    else if (!change->config_path)
        config = load_changed(archive, &archive->run.source, change, error);
    else if (config_source_read(&file, change->config_path, 0, NULL, error))
        config = load_changed(archive, &file, change, error);
    config_source_free(&file);
    if (config && !check_same_problem(archive, config, error)) {
        config_free(config);
        return NULL;
    }
    if (config && !samples_have_trace_terms(&archive->samples, config->simulator.fits.n_terms))
        objective_ignore_traces(config->objective);
    return config;
}

void rescore_samples(struct archive *archive, const struct config *config) {
    struct archive_problem problem;
    problem_describe(&problem, config);
    archive_set_problem(archive, &problem);
    struct scorer scorer = scorer_make(config);
    for (size_t row = 0; row < archive->samples.count; row++) {
        struct sample sample = samples_at(&archive->samples, row);
        scorer_score(&scorer, &sample);
        samples_set_score(&archive->samples, row, sample.status, sample.objective,
                          sample.violation);
    }
    scorer_free(&scorer);
}
