#include "tool/analysis/question.h"

#include "common/archive/trial_screens.h"
#include "common/base/linalg.h"
#include "common/base/memory.h"

double question_loss(const struct question *question, size_t row) {
    return (question->optimum.reward - question->landscape->history->rewards[row]) / question->drop;
}

void question_respond(const struct question *question, size_t row, double *responses) {
    const struct landscape *landscape = question->landscape;
    const struct sample_table *samples = &landscape->archive->samples;
    struct trial_scorer *scorer = question->scorer;
    struct trial_shape shape = question->shape;
    double loss = question_loss(question, row), *excesses = responses + question->first_excess;
    responses[RESPONSE_LOSS] = loss;
    responses[RESPONSE_SQUARE] = loss * fabs(loss);
    trial_scorer_stack(scorer, samples, landscape->samples[row]);
    for (size_t i = 0; i < shape.n_terms; i++) {
        double term =
            i < shape.n_terms - shape.n_one_sided ? scorer->terms[i] : fmax(scorer->terms[i], 0);
        responses[RESPONSE_RESIDUALS + i] = term / sqrt(question->drop);
    }
    vector_copy(shape.n_constraints, excesses, scorer->constraints);
    trial_screens_evaluate(scorer->simulation.config, landscape->context,
                           samples_at(samples, landscape->samples[row]).values,
                           excesses + shape.n_constraints);
}

bool question_allows(const struct question *question, const double *point) {
    size_t count = question->shape.n_screens;
    double *excesses = NEW(double, count);
    trial_scorer_screen(question->scorer, question->landscape->context, point, excesses);
    while (count > 0 && excesses[count - 1] <= 0)
        count--;
    free(excesses);
    return count == 0;
}

static double respond_to_probe(const void *context, size_t row, double *excesses) {
    const struct question *question = context;
    double loss = question_loss(question, row);
    if (isnan(loss))
        return loss;
    double *responses = NEW(double, question->n_responses);
    question_respond(question, row, responses);
    vector_copy(question->leeway.n_excesses, excesses, responses + question->first_excess);
    free(responses);
    return loss;
}

static bool allows_probe(const void *context, size_t axis, double value) {
    const struct question *question = context;
    double *point = memory_clone(question->point, question->leeway.dim, sizeof *point);
    point[axis] = value;
    bool allowed = question_allows(question, point);
    free(point);
    return allowed;
}

void question_begin(struct question *question) {
    const struct landscape *landscape = question->landscape;
    const struct archive *archive = landscape->archive;
    size_t row = question->optimum.row, dim = landscape->history->dim;
    struct trial_shape shape = trial_scorer_shape(question->scorer, landscape->context);
    shape.n_terms = shape.groups ? 0 : shape.n_terms;
    question->shape = shape;
    question->first_excess = RESPONSE_RESIDUALS + shape.n_terms;
    question->n_responses = question->first_excess + shape.n_constraints + shape.n_screens;
    question->noise = optimum_noise(&question->optimum) / question->drop;
    question->point = NEW(double, dim);
    space_reduce(&archive->problem.space,
                 samples_at(&archive->samples, landscape->samples[row]).values, question->point);
    question->responses = NEW(double, question->n_responses);
    question_respond(question, row, question->responses);
    question->responses[RESPONSE_LOSS] = question->responses[RESPONSE_SQUARE] = 0;
    bool measurable = leeway_is_measurable(optimum_noise(&question->optimum), question->drop);
    question->leeway = (struct leeway){.dim = dim,
                                       .n_rows = measurable ? landscape->history->count : 0,
                                       .n_excesses = shape.n_constraints + shape.n_screens,
                                       .axes = landscape->axes,
                                       .points = landscape->history->points,
                                       .centre = row,
                                       .context = question,
                                       .respond = respond_to_probe,
                                       .allows = shape.n_screens ? allows_probe : NULL};
    leeway_find_probes(&question->leeway);
}

void question_end(struct question *question) {
    free(question->point);
    free(question->responses);
    free(question->leeway.probes);
}
