#include "tool/analysis/surroundings.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

/* Samples with less loss, in drops, are a search's last steps and say little of the shape. */
static const double telling_loss = 0.02;
enum { CLOSE_ROWS_SHARE = 8 };             /* they get one row in this many, unless more are left */
static const double least_distance = 1e-3; /* a slope over less may be rounding or noise */

/* Returns how many of the rows that it lists are telling. */
static size_t list_rows(const struct question *question, double most_loss, double radius,
                        size_t *rows, size_t *count) {
    size_t centre = question->optimum.row, telling = 0;
    for (size_t i = 0; i < question->n_rows; i++) {
        size_t row = question->rows[i];
        double loss = fabs(question_loss(question, row));
        if (loss <= most_loss &&
            history_distance(question->landscape->history, row, centre) <= radius &&
            landscape_same_choices(question->landscape, row, centre)) {
            rows[(*count)++] = row;
            telling += loss >= telling_loss;
        }
    }
    return telling;
}

/* Keeps an evenly spread share of the telling rows, and of the others as far as room is left. */
static size_t thin_rows(const struct question *question, size_t *rows, size_t count, size_t telling,
                        size_t room) {
    size_t totals[2] = {count - telling, telling}, quotas[2], credits[2] = {0, 0}, kept = 0;
    quotas[1] = telling < room - room / CLOSE_ROWS_SHARE ? telling : room - room / CLOSE_ROWS_SHARE;
    quotas[0] = totals[0] < room - quotas[1] ? totals[0] : room - quotas[1];
    for (size_t i = 0; i < count; i++) {
        size_t kind = fabs(question_loss(question, rows[i])) >= telling_loss;
        credits[kind] += quotas[kind];
        if (credits[kind] >= totals[kind]) {
            credits[kind] -= totals[kind];
            rows[kept++] = rows[i];
        }
    }
    return kept;
}

static void add_row(struct surroundings *surroundings, const struct question *question,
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
    double distance = vector_length(data->dim, offsets);
    surroundings->distances[data->count] = distance;
    surroundings->radius = fmax(surroundings->radius, distance);
    question_respond(question, row, responses);
    for (size_t i = question->first_excess; i < data->n_responses && distance > least_distance;
         i++) {
        double change = fabs(responses[i] - question->responses[i]);
        surroundings->slopes[i] = fmax(surroundings->slopes[i], change / distance);
    }
    data->weights[data->count++] = 1 / (1 + fabs(responses[RESPONSE_LOSS]));
}

void surroundings_gather(struct surroundings *surroundings, const struct question *question,
                         double most_loss, double radius) {
    size_t dim = question->landscape->history->dim, count = 0;
    size_t *rows = NEW(size_t, question->n_rows);
    size_t telling = list_rows(question, most_loss, radius, rows, &count);
    count = thin_rows(question, rows, count, telling, polynomials_useful_rows(dim));

    size_t n_responses = question->n_responses;
    *surroundings =
        (struct surroundings){.data = {0, dim, n_responses, NEW(double, count *dim),
                                       NEW(double, count *n_responses), NEW(double, count)},
                              .extents = NEW(double, 2 * dim),
                              .scales = NEW(double, dim),
                              .distances = NEW(double, count),
                              .slopes = NEW(double, n_responses)};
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
    free(surroundings->extents);
    free(surroundings->scales);
    free(surroundings->slopes);
    free(surroundings->distances);
}
