#include "master/search/core/noise.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

/* More repeats give surer means, and leave less for the search. */
enum { LEAST_REPEATS = 3, MOST_REPEATS = 12, MOST_FINALISTS = 12 };
static const double repeats_share = 0.01, finalists_share = 0.1; /* of the budget */
/* A few repeats can agree by luck, so the assumed variance counts as this many more:
 *     variance = (sum of squared deviations + weight * assumed) / (n - 1 + weight) */
static const double assumed_weight = 6;
/* Standard deviations that differ by more than this factor are not the same noise. The spread of n
 * repeats is often far too small, so downwards the factor is larger by the second number / n^2. */
static const double surprising_ratio = 3, few_repeats_doubt = 100;
/* In standard deviations. More is confirmed more often, and gives up more of the objective. */
static const double least_margin = 1.2;
/* Sums in another order differ by about this share. */
static const double rounding_share = 1e-12;

void noise_free(struct noise *noise) {
    free(noise->constraints);
    *noise = (struct noise){0};
}

void noise_copy(struct noise *noise, const struct noise *source, const struct history *history) {
    noise_free(noise);
    *noise = *source;
    if (source->constraints)
        noise->constraints =
            memory_clone(source->constraints, history->n_constraints, sizeof(double));
}

void noise_transfer(struct noise *noise, const struct history *history, struct codec *codec) {
    CODEC_VALUE(codec, noise->reward);
    CODEC_VALUE(codec, noise->caution);
    codec_flag(codec, &noise->random);
    codec_flag(codec, &noise->rounded);
    codec_optional_doubles(codec, &noise->constraints, history->n_constraints);
}

/* Output 0 is the reward, and the excesses follow. */
static double output_at(const struct history *history, size_t row, size_t output) {
    return output ? history_excesses(history, row)[output - 1] : history->rewards[row];
}

double noise_margin(const struct noise *noise, size_t constraint) {
    return (least_margin + noise->caution) * noise_of_constraint(noise, constraint);
}

bool noise_same_result(const struct history *history, size_t row, size_t other, double slack) {
    for (size_t k = 0; k <= history->n_constraints; k++) {
        double value = output_at(history, row, k);
        if (fabs(value - output_at(history, other, k)) >
            (k ? rounding_share : slack) + rounding_share * fabs(value))
            return false;
    }
    return true;
}

/* Returns one output's mean, and updates its standard deviation. */
static double measure_output(const struct history *history, const struct batch *batch,
                             size_t output, struct repeats *repeats, double *deviation) {
    struct running_moments moments = {0};
    for (size_t i = 0; i < batch->count; i++)
        if (row_succeeded(history, batch->rows[i]))
            moments_add(&moments, output_at(history, batch->rows[i], output));
    double count = moments.count, measured = sqrt(moments.squares / (count - 1));
    measured *= measured > rounding_share * fabs(moments.mean);
    bool surprising =
        measured > surprising_ratio * *deviation ||
        measured < *deviation / (surprising_ratio + few_repeats_doubt / (count * count));
    *deviation = surprising ? measured
                            : sqrt((moments.squares + assumed_weight * *deviation * *deviation) /
                                   (count - 1 + assumed_weight));
    repeats->surprising |= surprising;
    return moments.mean;
}

/* The repeat whose output is closest to the mean, or else `typical`. */
static size_t find_typical(const struct history *history, const struct batch *batch, size_t output,
                           double mean, size_t typical) {
    for (const size_t *row = batch->rows; row < batch->rows + batch->count; row++)
        if (row_succeeded(history, *row) && fabs(output_at(history, *row, output) - mean) <
                                                fabs(output_at(history, typical, output) - mean))
            typical = *row;
    return typical;
}

struct repeats noise_measure(struct noise *noise, const struct history *history,
                             const struct batch *batch) {
    struct repeats repeats = {.row = NO_ROW, .clearance = INFINITY};
    for (const size_t *row = batch->rows; row < batch->rows + batch->count; row++)
        if (row_succeeded(history, *row) &&
            (!repeats.count++ || history->violations[*row] < history->violations[repeats.row]))
            repeats.row = *row;
    if (repeats.count < 2)
        return (struct repeats){.row = NO_ROW};
    double root = sqrt((double)repeats.count);
    repeats.mean = measure_output(history, batch, 0, &repeats, &noise->reward);
    repeats.standard_error = noise->reward / root;
    noise->random = noise->reward > 0;
    if (!noise->constraints)
        noise->constraints = NEW(double, history->n_constraints);
    repeats.typical = repeats.row;
    for (size_t j = 0; j < history->n_constraints; j++) {
        double excess = measure_output(history, batch, j + 1, &repeats, &noise->constraints[j]);
        double clearance = -excess * root / noise->constraints[j];
        noise->random |= noise->constraints[j] > 0;
        if (clearance < repeats.clearance) {
            repeats.clearance = clearance;
            repeats.typical = find_typical(history, batch, j + 1, excess, repeats.typical);
        }
    }
    return repeats;
}

size_t noise_repeat_count(const struct search_core *core) {
    return (size_t)clamp(repeats_share * (double)core->problem.budget, LEAST_REPEATS, MOST_REPEATS);
}

double noise_final_reserve(const struct search_core *core) {
    return fmin((double)(MOST_FINALISTS * noise_repeat_count(core)),
                finalists_share * (double)core->problem.budget);
}
