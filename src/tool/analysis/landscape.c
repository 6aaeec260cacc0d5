#include "tool/analysis/landscape.h"

#include "common/archive/trials.h"
#include "common/base/memory.h"
#include "common/summary/findings.h"

size_t landscape_column(const struct space *space, size_t axis) {
    size_t column = 0;
    for (; !space->parameters[column].free || axis > 0; column++)
        axis -= space->parameters[column].free;
    return column;
}

bool landscape_is_ordered(const struct space *space, size_t axis) {
    return !space->parameters[landscape_column(space, axis)].n_choices;
}

/* Turns an objective into a reward, and back. */
static double landscape_signed(const struct landscape *landscape, double value) {
    return landscape->archive->problem.maximize ? value : 0 - value;
}

void landscape_load(struct landscape *landscape, const struct archive *archive, size_t context,
                    const struct search_options *options) {
    const struct space *space = &archive->problem.space;
    const struct sample_table *samples = &archive->samples;
    struct search *search = search_create(&(struct search_problem){
        .dim = space->dim, .axes = space->axes, .n_constraints = 1, .options = *options});
    *landscape = (struct landscape){archive,
                                    context,
                                    space->axes,
                                    search,
                                    search_history(search),
                                    .ordered = NEW(bool, space->dim)};
    for (size_t axis = 0; axis < space->dim; axis++)
        landscape->ordered[axis] = landscape_is_ordered(space, axis);
    double *point = NEW(double, space->dim);
    size_t capacity = 0;
    RESERVE(landscape->samples, capacity, 1);
    for (size_t sample = 0; sample < samples->count; sample++) {
        if ((size_t)samples->context[sample] != context || samples->stage[sample] == STAGE_CHECK ||
            trials_worst(samples, sample) != sample ||
            !space_reduce(space, samples->values + sample * samples->n_values, point))
            continue;
        struct search_result result = {.stage = samples->stage[sample],
                                       .point = point,
                                       .reward =
                                           landscape_signed(landscape, samples->objective[sample]),
                                       .constraints = &samples->violation[sample]};
        size_t row = landscape->history->count;
        search_recall(search, &result);
        RESERVE(landscape->samples, capacity, row + 1);
        landscape->samples[row] = sample;
    }
    free(point);
}

void landscape_free(struct landscape *landscape) {
    search_destroy(landscape->search);
    free(landscape->samples);
    free(landscape->ordered);
}

bool landscape_same_choices(const struct landscape *landscape, size_t row, size_t other) {
    const struct history *history = landscape->history;
    for (size_t axis = 0; axis < history->dim; axis++)
        if (!landscape->ordered[axis] &&
            history_point(history, row)[axis] != history_point(history, other)[axis])
            return false;
    return true;
}

static int compare_rows(const void *left, const void *right) {
    size_t first = *(const size_t *)left, second = *(const size_t *)right;
    return (first > second) - (first < second);
}

struct optimum landscape_optimum(const struct landscape *landscape,
                                 const struct archive_optimum *optimum) {
    size_t sample = trials_worst(&landscape->archive->samples, optimum->sample);
    const size_t *found = bsearch(&sample, landscape->samples, landscape->history->count,
                                  sizeof *found, compare_rows);
    size_t row = found ? (size_t)(found - landscape->samples) : NO_ROW;
    double tolerance = optimum->tolerance;
    if (found && !(tolerance > 0))
        tolerance = search_tolerance_at(landscape->search, row);
    return (struct optimum){.row = row,
                            .reward = landscape_signed(landscape, optimum->objective),
                            .standard_error = optimum->standard_error,
                            .repeats = optimum->repeats,
                            .cluster = optimum->cluster,
                            .converged = optimum->converged,
                            .flat = optimum->flat,
                            .on_rim = optimum->on_rim,
                            .tolerance = tolerance};
}

size_t landscape_add_optima(const struct landscape *landscape,
                            const struct archive_findings *findings, size_t count,
                            struct optimum **optima) {
    struct optima_span span = optima_of_context(findings, landscape->context);
    *optima = memory_resize(*optima, count + span.count, sizeof **optima);
    struct optimum *next = *optima + count;
    for (size_t i = span.first; i < span.first + span.count; i++) {
        *next = landscape_optimum(landscape, &findings->optima[i]);
        next += next->row != NO_ROW;
    }
    return (size_t)(next - *optima) - count;
}

void landscape_list(const struct landscape *landscape, size_t count, const struct optimum *optima,
                    struct archive_findings *findings) {
    findings->optima =
        memory_resize(findings->optima, findings->n_optima + count, sizeof *findings->optima);
    for (const struct optimum *optimum = optima; optimum < optima + count; optimum++)
        findings->optima[findings->n_optima++] =
            (struct archive_optimum){.sample = landscape->samples[optimum->row],
                                     .objective = landscape_signed(landscape, optimum->reward),
                                     .standard_error = optimum->standard_error,
                                     .repeats = optimum->repeats,
                                     .context = (int32_t)landscape->context,
                                     .cluster = optimum->cluster,
                                     .converged = optimum->converged,
                                     .flat = optimum->flat,
                                     .on_rim = optimum->on_rim,
                                     .tolerance = optimum->tolerance};
}
