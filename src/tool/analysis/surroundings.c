#include "tool/analysis/surroundings.h"

#include "common/archive/trial_screens.h"
#include "common/base/linalg.h"
#include "common/base/memory.h"

/* Samples with less loss, in drops, are a search's last steps and say little of the shape. */
static const double telling_loss = 0.02;
static const double least_distance = 1e-3; /* a slope over less may be rounding or noise */

double surroundings_loss(const struct reach_question *question, size_t row) {
    return (question->optimum.reward - question->landscape->history->rewards[row]) / question->drop;
}

/* Returns how many of the rows that it lists are telling. */
static size_t list_rows(const struct reach_question *question, double most_loss, double radius,
                        size_t *rows, size_t *count) {
    const struct history *history = question->landscape->history;
    const double *centre = history_point(history, question->optimum.row);
    size_t *choices = NEW(size_t, history->dim), n_choices = 0, telling = 0;
    for (size_t axis = 0; axis < history->dim; axis++)
        if (!landscape_is_ordered(&question->landscape->archive->problem.space, axis))
            choices[n_choices++] = axis;
    for (size_t i = 0; i < question->n_rows; i++) {
        size_t row = question->rows[i];
        const double *point = history_point(history, row);
        double loss = fabs(surroundings_loss(question, row));
        bool near =
            loss <= most_loss && vector_distance2(history->dim, point, centre) <= radius * radius;
        for (size_t j = 0; near && j < n_choices; j++)
            near = point[choices[j]] == centre[choices[j]];
        if (near)
            rows[(*count)++] = row;
        telling += near && loss >= telling_loss;
    }
    free(choices);
    return telling;
}

/* Keeps an evenly spread share of the telling rows, and of the others as far as room is left. */
static size_t thin_rows(const struct reach_question *question, size_t *rows, size_t count,
                        size_t telling, size_t room) {
    size_t totals[2] = {count - telling, telling}, quotas[2], credits[2] = {0, 0}, kept = 0;
    quotas[1] = telling < room - room / 8 ? telling : room - room / 8;
    quotas[0] = totals[0] < room - quotas[1] ? totals[0] : room - quotas[1];
    for (size_t i = 0; i < count; i++) {
        size_t kind = fabs(surroundings_loss(question, rows[i])) >= telling_loss;
        credits[kind] += quotas[kind];
        if (credits[kind] >= totals[kind]) {
            credits[kind] -= totals[kind];
            rows[kept++] = rows[i];
        }
    }
    return kept;
}

/* Only residuals whose squares add up to the loss are modelled here. */
static struct trial_shape modelled_shape(const struct reach_question *question) {
    struct trial_shape shape = trial_scorer_shape(question->scorer, question->landscape->context);
    shape.n_terms = shape.groups ? 0 : shape.n_terms;
    return shape;
}

size_t surroundings_responses(const struct reach_question *question, size_t *first_excess) {
    struct trial_shape shape = modelled_shape(question);
    *first_excess = RESPONSE_RESIDUALS + shape.n_terms;
    return *first_excess + shape.n_constraints + shape.n_screens;
}

void surroundings_respond(const struct reach_question *question, size_t row, double *responses) {
    const struct landscape *landscape = question->landscape;
    const struct sample_table *samples = &landscape->archive->samples;
    struct trial_scorer *scorer = question->scorer;
    struct trial_shape shape = modelled_shape(question);
    double loss = surroundings_loss(question, row), *residuals = responses + RESPONSE_RESIDUALS;
    double *excesses = residuals + shape.n_terms;
    responses[RESPONSE_LOSS] = loss;
    responses[RESPONSE_SQUARE] = loss * fabs(loss);
    trial_scorer_stack(scorer, samples, landscape->samples[row]);
    for (size_t i = 0; i < shape.n_terms; i++)
        residuals[i] =
            (i < shape.n_terms - shape.n_one_sided ? scorer->terms[i] : fmax(scorer->terms[i], 0)) /
            sqrt(question->drop);
    vector_copy(shape.n_constraints, excesses, scorer->constraints);
    trial_screens_evaluate(scorer->simulation.config, landscape->context,
                           samples_at(samples, landscape->samples[row]).values,
                           excesses + shape.n_constraints);
}

static void add_row(struct surroundings *surroundings, const struct reach_question *question,
                    size_t row) {
    const struct history *history = question->landscape->history;
    struct model_data *data = &surroundings->data;
    double *offsets = data->offsets + data->count * data->dim;
    double *responses = data->responses + data->count * data->n_responses;
    vector_copy(data->dim, offsets, history_point(history, row));
    vector_add(data->dim, offsets, -1, history_point(history, question->optimum.row));
    for (size_t axis = 0; axis < data->dim; axis++) {
        double *extent = &surroundings->extents[2 * axis + (offsets[axis] > 0)];
        *extent = fmax(*extent, fabs(offsets[axis]));
    }
    double distance = sqrt(vector_dot(data->dim, offsets, offsets));
    surroundings->distances[data->count] = distance;
    surroundings->radius = fmax(surroundings->radius, distance);
    surroundings_respond(question, row, responses);
    for (size_t i = 0; i < surroundings->n_constraints && distance > least_distance; i++) {
        size_t column = data->n_responses - surroundings->n_constraints + i;
        double change = fabs(responses[column] - surroundings->centre[column]);
        surroundings->slopes[i] = fmax(surroundings->slopes[i], change / distance);
    }
    data->weights[data->count++] = 1 / (1 + fabs(responses[RESPONSE_LOSS]));
}

void surroundings_gather(struct surroundings *surroundings, const struct reach_question *question,
                         double most_loss, double radius) {
    size_t dim = question->landscape->history->dim, count = 0;
    size_t *rows = NEW(size_t, question->n_rows);
    size_t telling = list_rows(question, most_loss, radius, rows, &count);
    count = thin_rows(question, rows, count, telling, polynomials_useful_rows(dim));

    size_t first_excess, n_responses = surroundings_responses(question, &first_excess);
    size_t n_constraints = n_responses - first_excess;
    *surroundings =
        (struct surroundings){.data = {0, dim, n_responses, NEW(double, count *dim),
                                       NEW(double, count *n_responses), NEW(double, count)},
                              .n_residuals = first_excess - RESPONSE_RESIDUALS,
                              .n_constraints = n_constraints,
                              .noise = optimum_noise(&question->optimum) / question->drop,
                              .centre = NEW(double, n_responses),
                              .extents = NEW(double, 2 * dim),
                              .scales = NEW(double, dim),
                              .distances = NEW(double, count),
                              .slopes = NEW(double, n_constraints)};
    surroundings_respond(question, question->optimum.row, surroundings->centre);
    surroundings->centre[RESPONSE_LOSS] = surroundings->centre[RESPONSE_SQUARE] = 0;
    for (size_t i = 0; i < count; i++)
        add_row(surroundings, question, rows[i]);
    free(rows);
    for (size_t axis = 0; axis < dim; axis++) {
        const double *extents = surroundings->extents + 2 * axis;
        surroundings->scales[axis] = fmax(fmax(extents[0], extents[1]), 1e-100);
        for (size_t i = 0; i < count; i++)
            surroundings->data.offsets[i * dim + axis] /= surroundings->scales[axis];
    }
}

void surroundings_free(struct surroundings *surroundings) {
    free(surroundings->data.offsets);
    free(surroundings->data.responses);
    free(surroundings->data.weights);
    free(surroundings->centre);
    free(surroundings->extents);
    free(surroundings->scales);
    free(surroundings->slopes);
    free(surroundings->distances);
}
