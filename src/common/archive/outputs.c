#include "common/archive/outputs.h"

#include "common/base/memory.h"

#include <math.h>

static bool same_numbers(const double *first, const double *second, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (first[i] != second[i] && !(isnan(first[i]) && isnan(second[i])))
            return false;
    return true;
}

static bool same_point(const struct sample_table *samples, size_t row, size_t other) {
    size_t width = samples->n_values;
    return samples_same_scenario(samples, row, other) &&
           same_numbers(samples->values + row * width, samples->values + other * width, width);
}

/* The row and its repeats that succeeded, in order. *own is the row's place among them. */
static size_t find_repeats(const struct sample_table *samples, size_t row, size_t **rows,
                           size_t *own) {
    size_t count = 0, capacity = 0;
    for (size_t other = 0; other < samples->count; other++) {
        if (other == row)
            *own = count;
        else if (samples->stage[other] != STAGE_REPEAT || isnan(samples->objective[other]) ||
                 !same_point(samples, row, other))
            continue;
        RESERVE(*rows, capacity, count + 1);
        (*rows)[count++] = other;
    }
    return count;
}

/* Summed about the first, so that a number that never varies comes back exactly. */
static double mean_of(const double *column, size_t stride, const size_t *rows, size_t count) {
    double first = column[rows[0] * stride], sum = 0;
    for (size_t i = 1; i < count; i++)
        sum += column[rows[i] * stride] - first;
    return first + sum / (double)count;
}

/* A search may measure a point several times over, and reports its latest round, as the earlier
 * ones were picked for their luck. That round holds the optimum's sample and has its mean. */
static void average_round(const struct sample_table *samples, const struct archive_optimum *optimum,
                          double *outputs) {
    size_t *rows = NULL, own = 0, count = find_repeats(samples, optimum->sample, &rows, &own);
    size_t length = optimum->repeats < count ? optimum->repeats : count, round = 0;
    double least = INFINITY;
    for (size_t first = own < length ? 0 : own + 1 - length;
         first <= own && first + length <= count; first++) {
        double miss =
            fabs(mean_of(samples->objective, 1, rows + first, length) - optimum->objective);
        round = miss <= least ? first : round;
        least = fmin(least, miss);
    }
    for (size_t j = 0; length && j < samples->n_outputs; j++)
        outputs[j] = mean_of(samples->outputs + j, samples->n_outputs, rows + round, length);
    free(rows);
}

double *outputs_of_optimum(const struct archive *archive, const struct archive_optimum *optimum) {
    const struct sample_table *samples = &archive->samples;
    double *outputs = memory_clone(samples_at(samples, optimum->sample).outputs, samples->n_outputs,
                                   sizeof *outputs);
    if (optimum->repeats > 1)
        average_round(samples, optimum, outputs);
    return outputs;
}

static bool same_result(const struct sample_table *samples, size_t row, size_t other) {
    size_t width = samples->n_outputs ? samples->n_outputs : 1;
    const double *results = samples->n_outputs ? samples->outputs : samples->objective;
    return same_numbers(results + row * width, results + other * width, width);
}

int32_t *outputs_responses(const struct archive *archive) {
    const struct sample_table *samples = &archive->samples;
    const struct space *space = &archive->problem.space;
    size_t count = space->n_contexts, *firsts = NEW(size_t, space_scenarios(space));
    int32_t *responses = NEW(int32_t, count);
    for (size_t context = 0; context < count; context++) {
        /* The reader leaves rows out only if every context has responded. */
        responses[context] = archive->stored_starts ? RESPONSE_SOME : RESPONSE_UNKNOWN;
    }
    for (size_t scenario = 0; scenario < space_scenarios(space); scenario++)
        firsts[scenario] = NO_SAMPLE;
    for (size_t row = 0; row < samples->count; row++) {
        size_t context = (size_t)samples->context[row];
        size_t *first = &firsts[archive_scenario(archive, row)];
        bool ok = samples->status[row] == SAMPLE_OK;
        if (responses[context] == RESPONSE_SOME || samples->stage[row] == STAGE_CHECK ||
            !(ok || samples->status[row] == SAMPLE_INVALID))
            continue;
        if (*first == NO_SAMPLE)
            *first = row;
        else if (!same_result(samples, *first, row))
            responses[context] = RESPONSE_SOME;
        else if (ok && !same_point(samples, *first, row))
            responses[context] = RESPONSE_NONE;
    }
    free(firsts);
    return responses;
}
