#include "master/planning/allowed.h"

#include "common/archive/layout.h"
#include "common/archive/trial_screens.h"
#include "common/base/memory.h"
#include "common/import/known.h"
#include "master/search/search.h"

#include <math.h>
#include <string.h>

/* Each draw is repaired, so a few tell whether some of the constraints can hold together. */
enum { BLAMING_DRAWS = 100 };

/* One context's constraints on parameters, as a search sees them. */
struct screens {
    const struct config *config;
    size_t context, count;
    bool *ignored;
    double *values; /* of the latest point screened */
};

static void screen_point(void *opaque, const double *point, double *excesses) {
    struct screens *screens = opaque;
    space_expand(&screens->config->space, screens->context, point, screens->values);
    trial_screens_evaluate(screens->config, screens->context, screens->values, excesses);
    for (size_t i = 0; i < screens->count; i++)
        excesses[i] = screens->ignored[i] ? -1 : excesses[i];
}

static struct screens screens_make(const struct config *config, size_t context) {
    size_t count = trial_screens_count(config, context);
    return (struct screens){config, context, count, NEW(bool, count),
                            NEW(double, config->space.n_values)};
}

static void screens_free(struct screens *screens) {
    free(screens->ignored);
    free(screens->values);
}

static struct search_problem problem_of(struct screens *screens) {
    const struct config *config = screens->config;
    size_t scenarios = space_scenarios(&config->space);
    return (struct search_problem){
        .dim = config->space.dim,
        .axes = config->space.axes,
        .n_screens = screens->count,
        .screen = screen_point,
        .screen_context = screens,
        .seed = config->run.seed,
        .stream = screens->context,
        .budget = (config->run.max_evaluations + scenarios - 1) / scenarios,
        .options = config->search,
    };
}

/* The index of the constraint that the values break most, or the count. */
static size_t most_broken(const struct config *config, size_t context, const double *values,
                          size_t count) {
    double *excesses = NEW(double, count);
    trial_screens_evaluate(config, context, values, excesses);
    size_t worst = count;
    for (size_t i = 0; i < count; i++)
        if (excesses[i] > (worst == count ? 0 : excesses[worst]))
            worst = i;
    free(excesses);
    return worst;
}

const char *allowed_broken(const struct config *config, size_t context, const double *values) {
    size_t count = trial_screens_count(config, context);
    size_t worst = most_broken(config, context, values, count);
    return worst < count ? trial_screens_text(config, context, worst) : NULL;
}

static bool find_by_search(const struct config *config, size_t context, double *values) {
    double *point = NEW(double, config->space.dim);
    bool found = space_start(&config->space, point);
    space_expand(&config->space, context, point, values);
    if (!found || allowed_broken(config, context, values)) {
        struct screens screens = screens_make(config, context);
        struct search_problem problem = problem_of(&screens);
        struct search *search = search_create(&problem);
        found = search_ask(search, &(struct proposal){0}, point) == ASK_POINT;
        space_expand(&config->space, context, point, values);
        search_destroy(search);
        screens_free(&screens);
    }
    free(point);
    return found;
}

/* Whether `values` lie in the ranges, and are allowed once the fixed ones are this context's. */
static bool adopt(const struct config *config, size_t context, double *values) {
    double *point = NEW(double, config->space.dim);
    bool inside = space_reduce(&config->space, values, point);
    if (inside)
        space_expand(&config->space, context, point, values);
    free(point);
    return inside && !allowed_broken(config, context, values);
}

static bool find_in_archive(const struct config *config, size_t context, const char *path,
                            double *values) {
    enum layout_fault fault;
    struct archive *archive = layout_read(path, (struct layout_request){.detail = ARCHIVE_FULL},
                                          &fault, &(struct error){0});
    bool found = false;
    for (size_t row = 0; archive && !found && row < archive->samples.count; row++) {
        const struct space *old = &archive->problem.space;
        for (size_t i = 0; i < config->space.n_values; i++) {
            size_t column = space_find(old, config->space.parameters[i].name);
            values[i] =
                column < old->n_values ? samples_at(&archive->samples, row).values[column] : NAN;
        }
        found = space_in_context(&config->space, context, values) && adopt(config, context, values);
    }
    archive_free(archive);
    return found;
}

/* A file that cannot be read has no points here; importing it reports why. */
static bool find_in_file(const struct config *config, size_t context, const char *path,
                         double *values) {
    if (known_is_archive(path))
        return find_in_archive(config, context, path, values);
    struct known_points points;
    if (!known_read(config, path, &points, &(struct error){0}))
        return false;
    size_t width = config->space.n_values;
    bool found = false;
    for (size_t i = 0; !found && i < points.count; i++) {
        memcpy(values, points.values + i * width, width * sizeof *values);
        found = points.contexts[i] == context && adopt(config, context, values);
    }
    known_free(&points);
    return found;
}

/* Whether a point meets the constraints that are not ignored. It is then in screens->values. */
static bool can_hold(struct screens *screens) {
    struct search_problem problem = problem_of(screens);
    return search_finds_allowed(&problem, BLAMING_DRAWS);
}

/* Ignores all but an irreducible infeasible set, by Chinneck's additive method and deletion
 * filter: add broken constraints until they conflict, then drop each that the conflict can spare.
 */
static void isolate_conflict(struct screens *screens) {
    memset(screens->ignored, true, screens->count * sizeof *screens->ignored);
    while (can_hold(screens)) {
        size_t worst =
            most_broken(screens->config, screens->context, screens->values, screens->count);
        if (worst == screens->count || !screens->ignored[worst]) {
            memset(screens->ignored, false, screens->count * sizeof *screens->ignored);
            return;
        }
        screens->ignored[worst] = false;
    }
    for (size_t i = 0; i < screens->count; i++)
        if (!screens->ignored[i]) {
            screens->ignored[i] = true;
            screens->ignored[i] = !can_hold(screens);
        }
}

bool allowed_explain(const struct config *config, size_t context, struct error *error) {
    struct screens screens = screens_make(config, context);
    isolate_conflict(&screens);
    struct texts blamed = {0};
    for (size_t i = 0; i < screens.count; i++) {
        const char *text = trial_screens_text(config, context, i);
        if (!screens.ignored[i] && texts_find(&blamed, text) == blamed.count)
            texts_add(&blamed, text);
    }
    char *list = texts_join(&blamed, "\n  ");
    const char *name = config->space.context_names[context];
    error_set(error, ERROR_USAGE,
              "no allowed point was found%s%s. Loosen the constraints or widen the ranges; if you "
              "know an allowed point, give it as start values. No point tried meets %s:\n  %s",
              *name ? " in context " : "", name,
              blamed.count == 1 ? "this constraint" : "these constraints together", list);
    free(list);
    texts_free(&blamed);
    screens_free(&screens);
    return false;
}

bool allowed_find(const struct config *config, size_t context, double *values,
                  struct error *error) {
    bool found = find_by_search(config, context, values) ||
                 find_in_archive(config, context, config->run.archive, values);
    for (size_t i = 0; !found && i < config->run.n_start_from; i++)
        found = find_in_file(config, context, config->run.start_from[i], values);
    return found || allowed_explain(config, context, error);
}

bool allowed_require(const struct config *config, struct error *error) {
    double *values = NEW(double, config->space.n_values);
    bool found = true;
    for (size_t context = 0; found && context < config->space.n_contexts; context++)
        found =
            !trial_screens_count(config, context) || allowed_find(config, context, values, error);
    free(values);
    return found;
}
