#include "tool/analysis/reach.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "tool/analysis/surroundings.h"

enum { SCAN_STEPS = 16, BISECTIONS = 14, RADII = 4 };
static const double most_losses[] = {4, 32}; /* in drops; each is tried in turn */
static const double most_misfit = 0.25;      /* relative error on unseen samples */
static const double close_fit = 0.1;         /* with no more, fewer samples would not help */
static const double noise_allowance = 1.2;   /* a few repeats measure the noise only roughly */
static const double most_doubt = 0.2;        /* relative standard error of an answer */
static const double enough_doubt = 0.05;     /* with no more, other models need not be tried */
static const double extrapolation = 5;       /* times the farthest sample along that axis */
static const double least_misfit = 1e-4;     /* lets an exact fit still show what it cannot see */
static const double least_slope = 0.02;      /* of its steepest; a constraint with less is level */
static const double least_move = 0.01;       /* "at least this far" says nothing below it */
static const double sure_spreads = 3;        /* the margin by which a constraint surely holds */
/* A sample's error counts against its loss plus the first, and with a weight of at least the
 * second. */
static const double least_size = 0.25, least_weight = 1e-6;

/* One way to predict the loss: a form of model, and the responses that the loss is made from. */
struct predictor {
    const struct question *question;
    const struct surroundings *surroundings;
    const struct polynomials *model;
    enum model_form form;
    size_t source;     /* RESPONSE_LOSS, RESPONSE_SQUARE or RESPONSE_RESIDUALS */
    double scatter;    /* its relative error on unseen samples */
    double misfit;     /* the part of that which noise does not explain */
    double *responses; /* scratch */
};

struct move {
    size_t axis;
    double direction;
    size_t fit;
    bool constrained;
};

static double predicted_loss(const struct predictor *predictor, const double *responses) {
    if (predictor->source == RESPONSE_LOSS)
        return responses[RESPONSE_LOSS];
    if (predictor->source == RESPONSE_SQUARE)
        return copysign(sqrt(fabs(responses[RESPONSE_SQUARE])), responses[RESPONSE_SQUARE]);
    size_t count = predictor->question->shape.n_terms;
    const double *residuals = responses + RESPONSE_RESIDUALS;
    const double *centre = predictor->question->responses + RESPONSE_RESIDUALS;
    return vector_dot(count, residuals, residuals) - vector_dot(count, centre, centre);
}

/* Samples near the optimum are easy to predict, so each counts by its loss, up to one drop. */
static double row_weight(const struct model_data *data, size_t row) {
    return clamp(fabs(data->responses[row * data->n_responses + RESPONSE_LOSS]), least_weight, 1);
}

/* Errors count against the margin that a constraint has, plus what a move can take of it. */
static double constraint_misfit(const struct predictor *predictor, size_t column) {
    const struct surroundings *surroundings = predictor->surroundings;
    const struct model_data *data = &surroundings->data;
    double sum = 0, total = 0;
    for (size_t row = 0; row < data->count; row++) {
        size_t cell = row * data->n_responses + column;
        double error = predictor->model->held_out[predictor->form][cell] - data->responses[cell];
        double size = fabs(predictor->question->responses[column]) +
                      surroundings->slopes[column] * surroundings->distances[row];
        sum += row_weight(data, row) * error * error;
        total += row_weight(data, row) * size * size;
    }
    return total > 0 ? sqrt(sum / total) : 0;
}

static void measure_misfit(struct predictor *predictor) {
    const struct model_data *data = &predictor->surroundings->data;
    double sum = 0, from_noise = 0, total = 0;
    for (size_t row = 0; row < data->count; row++) {
        size_t first = row * data->n_responses;
        double loss = data->responses[first + RESPONSE_LOSS], weight = row_weight(data, row);
        double unseen =
            predicted_loss(predictor, predictor->model->held_out[predictor->form] + first);
        double size = least_size + fabs(loss), error = (unseen - loss) / size;
        sum += weight * error * error;
        from_noise += weight * pow(noise_allowance * predictor->question->noise / size, 2);
        total += weight;
    }
    predictor->scatter = sqrt(sum / total);
    predictor->misfit = sum < from_noise ? 0 : sqrt((sum - from_noise) / total);
    for (size_t i = predictor->question->first_excess; i < data->n_responses; i++)
        predictor->misfit = fmax(predictor->misfit, constraint_misfit(predictor, i));
}

/* How the responses change by this move. */
static void predict_changes(const struct predictor *predictor, struct move move, double distance,
                            double *changes) {
    double offset = move.direction * distance / predictor->surroundings->scales[move.axis];
    polynomials_change(predictor->model, predictor->form, move.fit, move.axis, offset, changes);
}

/* What this move has run into by this distance; REACH_UNKNOWN if nothing. */
static enum reach_limit limit_at(const struct predictor *predictor, struct move move,
                                 double distance) {
    const struct question *question = predictor->question;
    double *responses = predictor->responses;
    predict_changes(predictor, move, distance, responses);
    vector_add(question->n_responses, responses, 1, question->responses);
    for (size_t i = question->first_excess; move.constrained && i < question->n_responses; i++)
        if (responses[i] > least_slope * predictor->surroundings->slopes[i] * distance)
            return REACH_CONSTRAINT;
    return predicted_loss(predictor, responses) > 1 ? REACH_OBJECTIVE : REACH_UNKNOWN;
}

static struct reach walk(const struct predictor *predictor, struct move move, double farthest) {
    struct reach reach = {REACH_UNKNOWN, farthest, 0};
    double clear = 0;
    for (int i = SCAN_STEPS - 1; i >= 0 && reach.limit == REACH_UNKNOWN; i--) {
        reach.distance = farthest * exp2(-i);
        reach.limit = limit_at(predictor, move, reach.distance);
        clear = reach.limit == REACH_UNKNOWN ? reach.distance : clear;
    }
    for (int i = 0; i < BISECTIONS && reach.limit != REACH_UNKNOWN; i++) {
        double middle = (clear + reach.distance) / 2;
        enum reach_limit limit = limit_at(predictor, move, middle);
        if (limit == REACH_UNKNOWN)
            clear = middle;
        else
            reach = (struct reach){limit, middle, 0};
    }
    return reach;
}

/* The jackknife's standard error of the distance. */
static double spread_of(const struct predictor *predictor, struct move move, double farthest,
                        double distance) {
    double squares = 0;
    for (move.fit = 0; move.fit < MODEL_FOLDS; move.fit++)
        squares += pow(walk(predictor, move, farthest).distance - distance, 2);
    return sqrt(squares * (MODEL_FOLDS - 1) / MODEL_FOLDS);
}

/* Whether every fit agrees that the constraints hold this far, by a margin of their spread. */
static bool surely_feasible(const struct predictor *predictor, struct move move, double distance) {
    size_t width = predictor->question->n_responses, first = predictor->question->first_excess;
    double *whole = NEW(double, 2 * width), *squares = whole + width;
    predict_changes(predictor, move, distance, whole);
    for (move.fit = 0; move.fit < MODEL_FOLDS; move.fit++) {
        predict_changes(predictor, move, distance, predictor->responses);
        for (size_t i = first; i < width; i++)
            squares[i] += pow(predictor->responses[i] - whole[i], 2);
    }
    bool sure = true;
    for (size_t i = first; i < width; i++)
        sure &= predictor->question->responses[i] + whole[i] + sure_spreads * sqrt(squares[i]) <=
                least_slope * predictor->surroundings->slopes[i] * distance;
    free(whole);
    return sure;
}

static struct reach answer(const struct predictor *predictor, size_t side) {
    const struct landscape *landscape = predictor->question->landscape;
    const double *centre = history_point(landscape->history, predictor->question->optimum.row);
    double room = leeway_room(&landscape->axes[side / 2], centre[side / 2], side);
    const struct surroundings *surroundings = predictor->surroundings;
    struct move move = {side / 2, side % 2 ? 1 : -1, MODEL_WHOLE, false};
    double extent = surroundings->extents[side], farthest = fmin(room, extrapolation * extent);
    if (extent == 0)
        return (struct reach){0};
    double scale = walk(predictor, move, farthest).distance;
    move.constrained = true;
    struct reach reach = walk(predictor, move, farthest);
    if (reach.limit == REACH_UNKNOWN) {
        reach.limit = farthest == room ? REACH_BOUND : REACH_SAMPLES;
        scale = farthest = reach.distance = farthest == room ? room : extent;
    }
    double unseen =
        polynomials_sensitivity(predictor->model, predictor->form, move.axis,
                                move.direction * scale / surroundings->scales[move.axis]);
    reach.doubt = fmax(spread_of(predictor, move, farthest, reach.distance) / scale,
                       unseen * fmax(predictor->scatter, least_misfit));
    bool vague =
        reach.limit == REACH_SAMPLES && (extent < least_move || predictor->misfit > close_fit);
    if (!(reach.doubt <= most_doubt) || vague)
        return (struct reach){0};
    if (reach.limit != REACH_CONSTRAINT && !surely_feasible(predictor, move, reach.distance))
        return (struct reach){0};
    reach.doubt += predictor->scatter / 2;
    return reach;
}

static bool is_definite(struct reach reach) {
    return reach.limit > REACH_SAMPLES;
}

static bool improves(struct reach reach, struct reach old) {
    if (is_definite(reach) != is_definite(old))
        return is_definite(reach) && (old.doubt > 0 || reach.distance >= old.distance);
    return is_definite(reach) ? reach.doubt < old.doubt : reach.distance > old.distance;
}

/* Returns the least misfit. */
static double try_surroundings(const struct question *question,
                               const struct surroundings *surroundings, struct reach *reaches) {
    struct polynomials model;
    polynomials_fit(&model, &surroundings->data);
    struct predictor predictor = {question, surroundings, &model,
                                  .responses = NEW(double, question->n_responses)};
    double least = INFINITY;
    size_t n_sources = RESPONSE_RESIDUALS + (question->shape.n_terms > 0);
    for (size_t i = 0; i < model.n_forms * n_sources; i++) {
        predictor.form = (enum model_form)(i / n_sources);
        predictor.source = i % n_sources;
        /* A slope can fit well along a valley, but says nothing of the walls. */
        if (predictor.form == MODEL_LINEAR && predictor.source != RESPONSE_RESIDUALS)
            continue;
        measure_misfit(&predictor);
        least = fmin(least, predictor.misfit);
        for (size_t side = 0; side < 2 * model.dim && predictor.misfit <= most_misfit; side++) {
            struct reach reach = answer(&predictor, side);
            if (improves(reach, reaches[side]))
                reaches[side] = reach;
        }
    }
    free(predictor.responses);
    polynomials_free(&model);
    return least;
}

static bool all_settled(const struct question *question, const struct reach *reaches) {
    for (size_t side = 0; side < 2 * question->leeway.dim; side++)
        if (!(is_definite(reaches[side]) && reaches[side].doubt <= enough_doubt) &&
            question->landscape->ordered[side / 2])
            return false;
    return true;
}

void reach_find(const struct question *question, struct reach *reaches) {
    for (size_t side = 0; side < 2 * question->leeway.dim; side++)
        reaches[side] = question->landscape->ordered[side / 2]
                            ? leeway_walk(&question->leeway, side, &(double){0})
                            : (struct reach){0};
    /* A smaller radius leaves out other basins that are as good but not listed. */
    for (size_t i = 0; i < LENGTH(most_losses); i++) {
        double radius = INFINITY, misfit = INFINITY;
        for (int tries = 0; tries < RADII && misfit > close_fit && !all_settled(question, reaches);
             tries++) {
            struct surroundings surroundings;
            surroundings_gather(&surroundings, question, most_losses[i], radius);
            misfit = try_surroundings(question, &surroundings, reaches);
            radius = surroundings.radius / 2;
            surroundings_free(&surroundings);
        }
    }
}
