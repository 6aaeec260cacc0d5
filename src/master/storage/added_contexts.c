#include "master/storage/added_contexts.h"

#include "common/archive/problem.h"
#include "common/archive/trials.h"
#include "common/base/memory.h"

#include <math.h>
#include <string.h>

/* A text keeps its meaning, though further texts may change its index. */
static bool has_same_values(const struct space *old, size_t context, const struct space *space,
                            size_t place) {
    for (size_t i = 0; i < space->n_values; i++) {
        double before = old->fixed[context * old->n_values + i];
        double now = space->fixed[place * space->n_values + i];
        const char *old_text = parameter_label(&old->parameters[i], before);
        const char *text = parameter_label(&space->parameters[i], now);
        if (old_text && text ? strcmp(old_text, text) != 0 : before != now && !isnan(before + now))
            return false;
    }
    return true;
}

/* Names made from numbers shift as contexts are added, so they only decide between equal values,
 * unless they also choose the simulator's files. */
static size_t find_place(const struct space *old, size_t context, const struct config *config,
                         const bool *taken) {
    const struct space *space = &config->space;
    size_t found = space->n_contexts;
    for (size_t place = 0; place < space->n_contexts; place++) {
        if (taken[place] || !has_same_values(old, context, space, place))
            continue;
        if (strcmp(old->context_names[context], space->context_names[place]) == 0)
            return place;
        if (found == space->n_contexts && !config->simulator.varies)
            found = place;
    }
    return found;
}

bool added_contexts_find(struct added_contexts *added, const struct archive *archive,
                         const struct config *config) {
    const struct space *old = &archive->problem.space, *space = &config->space;
    *added = (struct added_contexts){.places = NEW(size_t, old->n_contexts)};
    bool *taken = NEW(bool, space->n_contexts + 1);
    bool all = old->n_contexts < space->n_contexts && old->n_values == space->n_values;
    for (size_t context = 0; all && context < old->n_contexts; context++) {
        added->places[context] = find_place(old, context, config, taken);
        taken[added->places[context]] = true;
        all = !taken[space->n_contexts];
    }
    free(taken);
    struct error ignored;
    if (all)
        added->config = config_with_contexts(
            config, &(struct context_choice){old->n_contexts, added->places, old->context_names},
            &ignored);
    if (added->config)
        problem_describe(&added->problem, added->config);
    if (added->config && problem_add_files(&added->problem, added->config, &ignored))
        return true;
    added_contexts_free(added);
    return false;
}

void added_contexts_apply(const struct added_contexts *added, const struct config *config,
                          struct archive *archive, struct tail *tail) {
    const struct space *space = &config->space;
    struct sample_table *old = &archive->samples, moved;
    tail_flush(tail, old);
    samples_init(&moved, old->n_values, old->n_outputs);
    samples_keep_trace_terms(&moved, old->n_trace_terms);
    trials_set_rule(&moved, old->cases.rule);
    double *values = NEW(double, space->n_values);
    for (size_t row = 0; row < old->count; row++) {
        struct sample sample = samples_at(old, row);
        size_t place = added->places[sample.context];
        size_t scenario = space_scenario(space, place, (size_t)sample.case_index);
        for (size_t i = 0; i < space->n_values; i++)
            values[i] = space->parameters[i].labels && space->parameters[i].separates
                            ? space->fixed[scenario * space->n_values + i]
                            : sample.values[i];
        sample.values = values;
        sample.context = (int32_t)place;
        samples_add(&moved, &sample);
    }
    free(values);
    samples_free(old);
    *old = moved;
}

void added_contexts_free(struct added_contexts *added) {
    archive_problem_free(&added->problem);
    config_free(added->config);
    free(added->places);
    *added = (struct added_contexts){0};
}

bool added_contexts_keep_maps(const struct added_contexts *added, const struct config *config,
                              struct error *error) {
    const struct space *old = &added->config->space;
    for (size_t i = 0; search_traits(&config->search).follows && i < old->n_values; i++) {
        bool varies = false, separated = old->parameters[i].separates;
        for (size_t c = 1; c < old->n_contexts; c++)
            varies |= old->fixed[c * old->n_values + i] != old->fixed[i];
        if (varies && separated != config->space.parameters[i].separates)
            return error_set(error, ERROR_USAGE,
                             "%s has %s so far, and with the added contexts its values suggest "
                             "otherwise. Say which is meant: map.separate lists the variables that "
                             "are never interpolated, and may be []",
                             old->parameters[i].name,
                             separated ? "separated maps" : "been interpolated");
    }
    return true;
}
