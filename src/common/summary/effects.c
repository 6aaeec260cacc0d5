#include "common/summary/effects.h"

#include "common/archive/outputs.h"
#include "common/base/memory.h"
#include "common/display/text.h"

static bool is_idle(const struct archive *archive, size_t context, size_t column) {
    const bool *idle = archive->findings.idle;
    return idle && idle[context * archive->problem.space.n_values + column];
}

struct texts effects_idle(const struct archive *archive, size_t context) {
    const struct space *space = &archive->problem.space;
    struct texts names = {0};
    for (size_t i = 0; i < space->n_values; i++)
        if (is_idle(archive, context, i))
            texts_add(&names, space->parameters[i].name);
    return names;
}

struct texts effects_idle_in_all(const struct archive *archive, const bool *contexts) {
    const struct space *space = &archive->problem.space;
    struct texts names = {0};
    for (size_t i = 0; i < space->n_values; i++) {
        size_t counted = 0, idle = 0;
        for (size_t context = 0; context < space->n_contexts; context++)
            if (!contexts || contexts[context]) {
                counted++;
                idle += is_idle(archive, context, i);
            }
        if (idle && idle == counted)
            texts_add(&names, space->parameters[i].name);
    }
    return names;
}

/* " in contexts a, b", or "" for all of the run's. The caller frees it. */
static char *name_contexts(const struct space *space, const bool *chosen) {
    struct texts names = {0};
    for (size_t context = 0; context < space->n_contexts; context++)
        if (chosen[context])
            texts_add(&names, space->context_names[context]);
    char *list = texts_join(&names, ", ");
    char *text = names.count == space->n_contexts
                     ? memory_printf("%s", "")
                     : memory_printf(" in context%s %s", text_plural(names.count), list);
    free(list);
    texts_free(&names);
    return text;
}

static bool same_idle(const struct archive *archive, size_t context, size_t other) {
    for (size_t i = 0; i < archive->problem.space.n_values; i++)
        if (is_idle(archive, context, i) != is_idle(archive, other, i))
            return false;
    return true;
}

/* One line for this context and the others left that have the same idle parameters, which are then
 * taken off. Returns whether there were any such parameters. */
static bool print_idle(const struct archive *archive, size_t context, bool *left, const char *gap,
                       FILE *stream) {
    const struct space *space = &archive->problem.space;
    bool *alike = NEW(bool, space->n_contexts);
    for (size_t other = context; other < space->n_contexts; other++) {
        alike[other] = left[other] && same_idle(archive, context, other);
        left[other] &= !alike[other];
    }
    struct texts idle = effects_idle(archive, context);
    char *names = texts_join(&idle, ", "), *where = name_contexts(space, alike);
    bool any = idle.count > 0;
    if (any)
        text_print(stream, "%s%s had no effect at the optima%s, so %s arbitrary.\n", gap, names,
                   where, idle.count == 1 ? "its value is" : "their values are");
    free(names);
    free(where);
    free(alike);
    texts_free(&idle);
    return any;
}

static void print_warning(const struct archive *archive, const bool *unresponsive, const char *gap,
                          FILE *stream) {
    char *where = name_contexts(&archive->problem.space, unresponsive);
    if (archive->samples.n_outputs)
        text_print(stream,
                   "%sWARNING: no parameter has had any effect on any output%s.\n"
                   "Every point gave the same outputs, so the simulator may not be getting the "
                   "parameters.\n`mmopt check` shows what it is given and what is read back.\n",
                   gap, where);
    else
        text_print(stream,
                   "%sWARNING: no parameter has had any effect on the objective%s.\n"
                   "Every point gave the same value.\n",
                   gap, where);
    free(where);
}

void effects_print(const struct archive *archive, const bool *contexts, const char *gap,
                   FILE *stream) {
    size_t count = archive->problem.space.n_contexts;
    int32_t *responses = outputs_responses(archive);
    bool *unresponsive = NEW(bool, count), *left = NEW(bool, count), warn = false, begun = false;
    for (size_t context = 0; context < count; context++) {
        bool counts = !contexts || contexts[context];
        unresponsive[context] = counts && responses[context] == RESPONSE_NONE;
        left[context] = counts && !unresponsive[context];
        warn |= unresponsive[context];
    }
    for (size_t context = 0; context < count; context++)
        if (left[context])
            begun |= print_idle(archive, context, left, begun ? "" : gap, stream);
    if (warn)
        print_warning(archive, unresponsive, gap, stream);
    free(responses);
    free(unresponsive);
    free(left);
}
