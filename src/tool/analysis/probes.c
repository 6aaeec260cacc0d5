#include "tool/analysis/probes.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "tool/analysis/surroundings.h"

static double respond(const void *question, size_t row, double *excesses) {
    double loss = surroundings_loss(question, row);
    if (isnan(loss))
        return loss;
    size_t first, width = surroundings_responses(question, &first);
    double *responses = NEW(double, width);
    surroundings_respond(question, row, responses);
    vector_copy(width - first, excesses, responses + first);
    free(responses);
    return loss;
}

void probes_centre(const struct reach_question *question, double *point) {
    const struct archive *archive = question->landscape->archive;
    size_t sample = question->landscape->samples[question->optimum.row];
    space_reduce(&archive->problem.space, samples_at(&archive->samples, sample).values, point);
}

bool probes_allow(const struct reach_question *question, const double *point) {
    size_t count = trial_scorer_shape(question->scorer, question->landscape->context).n_screens;
    double *excesses = NEW(double, count);
    trial_scorer_screen(question->scorer, question->landscape->context, point, excesses);
    while (count > 0 && excesses[count - 1] <= 0)
        count--;
    free(excesses);
    return count == 0;
}

static bool allows(const void *context, size_t axis, double value) {
    const struct reach_question *question = context;
    double *point = NEW(double, question->landscape->history->dim);
    probes_centre(question, point);
    point[axis] = value;
    bool allowed = probes_allow(question, point);
    free(point);
    return allowed;
}

struct leeway probes_find(const struct reach_question *question) {
    const struct landscape *landscape = question->landscape;
    size_t first, width = surroundings_responses(question, &first);
    bool screened = trial_scorer_shape(question->scorer, landscape->context).n_screens > 0;
    bool measurable = leeway_is_measurable(optimum_noise(&question->optimum), question->drop);
    struct leeway leeway = {.dim = landscape->history->dim,
                            .n_rows = measurable ? landscape->history->count : 0,
                            .n_excesses = width - first,
                            .axes = landscape->axes,
                            .points = landscape->history->points,
                            .centre = question->optimum.row,
                            .context = question,
                            .respond = respond,
                            .allows = screened ? allows : NULL};
    leeway_find_probes(&leeway);
    return leeway;
}
