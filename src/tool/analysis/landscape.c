#include "tool/analysis/landscape.h"

#include "common/base/memory.h"
#include "master/search/basins/shortlist.h"
#include "master/search/core/core.h"

static const double default_separation = 0.05; /* of the cube's diagonal */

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
    *landscape = (struct landscape){.archive = archive, .context = context};
    core_init(&landscape->core,
              &(struct search_problem){
                  .dim = space->dim, .axes = space->axes, .n_constraints = 1, .options = *options});
    double *point = NEW(double, 2 * space->dim);
    size_t capacity = 0;
    RESERVE(landscape->samples, capacity, 1);
    for (size_t sample = 0; sample < samples->count; sample++) {
        if ((size_t)samples->context[sample] != context ||
            !space_reduce(space, samples->values + sample * samples->n_values, point))
            continue;
        struct search_result result = {.stage = samples->stage[sample],
                                       .point = point,
                                       .reward =
                                           landscape_signed(landscape, samples->objective[sample]),
                                       .constraints = &samples->violation[sample]};
        size_t row = core_record(&landscape->core, &result, point + space->dim);
        RESERVE(landscape->samples, capacity, row + 1);
        landscape->samples[row] = sample;
    }
    free(point);
}

void landscape_free(struct landscape *landscape) {
    core_free(&landscape->core);
    free(landscape->samples);
}

static int compare_rows(const void *left, const void *right) {
    size_t first = *(const size_t *)left, second = *(const size_t *)right;
    return (first > second) - (first < second);
}

struct optimum landscape_optimum(const struct landscape *landscape,
                                 const struct archive_optimum *optimum) {
    const size_t *found = bsearch(&optimum->sample, landscape->samples,
                                  landscape->core.history.count, sizeof *found, compare_rows);
    return (struct optimum){.row = found ? (size_t)(found - landscape->samples) : NO_ROW,
                            .reward = landscape_signed(landscape, optimum->objective),
                            .standard_error = optimum->standard_error,
                            .repeats = optimum->repeats,
                            .cluster = optimum->cluster,
                            .converged = optimum->converged,
                            .flat = optimum->flat,
                            .on_rim = optimum->on_rim,
                            .tolerance = optimum->tolerance};
}

double landscape_noise(const struct optimum *optimum) {
    return optimum->standard_error * sqrt((double)optimum->repeats);
}

double landscape_separation(const struct landscape *landscape) {
    const struct search_problem *problem = &landscape->core.problem;
    return problem->options.separation > 0 ? problem->options.separation
                                           : default_separation * sqrt((double)problem->dim);
}

void landscape_list(const struct landscape *landscape, size_t count, struct optimum *optima,
                    struct archive_findings *findings) {
    count = shortlist_optima(&landscape->core, count, optima);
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
