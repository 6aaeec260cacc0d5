/* An output agrees if the means of its n stored and m fresh results satisfy
 *
 *     |stored - fresh| <= rounding + s * (z * sqrt(1/n + 1/m) + sqrt(2 ln N / n)),
 *
 * where s is their pooled standard deviation, each group about its own mean. The first term in the
 * brackets is a two-sample test. The second bounds the expected extreme of N normal draws, as the
 * point was picked from N rows for its good result, which is partly luck. */
#include "common/archive/agreement.h"

#include "common/base/memory.h"
#include "common/base/statistics.h"

#include <math.h>
#include <string.h>

static const double z = 3;
/* Rounding, as a share of the output's size or usual variation. Another CPU may change a solver's
 * last digits. In a sheet, the point itself may have been rounded, unless a parameter is given to
 * full precision. */
static const double simulated_rounding = 1e-6, sheet_rounding = 1e-2, full_precision = 1e-12;
/* Fresh results before a difference stands. Few will do if none of them vary. */
enum { EXACT_RUNS = 3, NOISY_RUNS = 10 };
enum { MOST_ROWS_READ = 1001, MOST_REPEATS_SOUGHT = 50, MOST_DECIMALS = 22 /* 1e22 is exact */ };

struct output_record {
    struct running_moments stored, fresh;
    double rounding;
    bool agrees;
};

struct agreement {
    const struct sample_table *samples;
    struct row_range rows;
    bool exact_points; /* for rows from a sheet */
    struct output_record *outputs;
};

static size_t stride_for(struct row_range rows) {
    return (rows.end - rows.first) / MOST_ROWS_READ + 1;
}

/* Of |column - centre| over evenly spaced rows that are ok. The column's entries are `width` apart.
 */
static double median_distance(const struct sample_table *samples, struct row_range rows,
                              const double *column, size_t width, double centre) {
    double distances[MOST_ROWS_READ];
    size_t count = 0;
    for (size_t row = rows.first; row < rows.end; row += stride_for(rows))
        if (samples->status[row] == SAMPLE_OK && !isnan(column[row * width]))
            distances[count++] = fabs(column[row * width] - centre);
    values_sort(count, distances);
    return count ? distances[(count - 1) / 2] : 0;
}

double agreement_usual_objective(const struct sample_table *samples, struct row_range rows) {
    return median_distance(samples, rows, samples->objective, 1, 0);
}

bool agreement_is_from_sheet(const struct sample_table *samples, size_t row) {
    return samples->stage[row] == STAGE_IMPORTED && isnan(samples->started[row]);
}

static double output_at(const struct sample_table *samples, size_t row, size_t output) {
    return samples->outputs[row * samples->n_outputs + output];
}

/* Half a unit of the last decimal place that the number needs. */
static double last_place(double value) {
    double scale = 1;
    for (int decimals = 0; decimals < MOST_DECIMALS && round(value * scale) / scale != value;
         decimals++)
        scale *= 10;
    return 0.5 / scale;
}

/* Whether the points are written as `mmopt export` writes them. Some are round by nature. */
static bool have_all_digits(const struct sample_table *samples, struct row_range rows) {
    for (size_t row = rows.first; row < rows.end; row += stride_for(rows))
        for (size_t i = 0; i < samples->n_values; i++) {
            double value = samples->values[row * samples->n_values + i];
            if (last_place(value) < full_precision * fabs(value))
                return true;
        }
    return false;
}

static double rounding_of(const struct agreement *agreement, size_t row, size_t output) {
    const struct sample_table *samples = agreement->samples;
    struct row_range rows = agreement->rows;
    double value = output_at(samples, row, output);
    double size = fmax(fabs(value), median_distance(samples, rows, samples->outputs + output,
                                                    samples->n_outputs, value));
    if (!agreement_is_from_sheet(samples, row))
        return simulated_rounding * size;
    /* A column's finest place tells that "0.5" among "0.125" stands for 0.500. */
    double own = last_place(value), finest = own;
    for (size_t other = rows.first; other < rows.end; other += stride_for(rows))
        if (samples->status[other] == SAMPLE_OK)
            finest = fmin(finest, last_place(output_at(samples, other, output)));
    double rounded = sheet_rounding * size + finest;
    return agreement->exact_points ? fmin(rounded, simulated_rounding * size + own) : rounded;
}

static bool is_result_at(const struct sample_table *samples, size_t row, const double *values) {
    return samples->status[row] == SAMPLE_OK &&
           memcmp(samples->values + row * samples->n_values, values,
                  samples->n_values * sizeof(double)) == 0;
}

static bool is_repeat_of(const struct sample_table *samples, size_t row, size_t other) {
    return samples_same_scenario(samples, row, other) &&
           is_result_at(samples, row, samples->values + other * samples->n_values);
}

struct agreement *agreement_create(const struct sample_table *samples, struct row_range rows,
                                   size_t row) {
    struct agreement *agreement = NEW(struct agreement, 1);
    *agreement = (struct agreement){samples, rows, have_all_digits(samples, rows),
                                    NEW(struct output_record, samples->n_outputs)};
    for (size_t j = 0; j < samples->n_outputs; j++)
        agreement->outputs[j].rounding = rounding_of(agreement, row, j);
    for (size_t other = rows.first; other < rows.end; other++)
        if (is_repeat_of(samples, other, row))
            for (size_t j = 0; j < samples->n_outputs; j++)
                moments_add(&agreement->outputs[j].stored, output_at(samples, other, j));
    return agreement;
}

void agreement_free(struct agreement *agreement) {
    free(agreement->outputs);
    free(agreement);
}

/* The standard deviation that the search's latest repeats show, each against an earlier result of
 * its point. An output that takes few values may show none in a handful of runs. NaN if no
 * point was repeated. */
static double noise_elsewhere(const struct agreement *agreement, size_t output) {
    const struct sample_table *samples = agreement->samples;
    double squares = 0;
    size_t pairs = 0;
    for (size_t row = agreement->rows.end;
         row-- > agreement->rows.first && pairs < MOST_REPEATS_SOUGHT;) {
        if (samples->stage[row] != STAGE_REPEAT || samples->status[row] != SAMPLE_OK)
            continue;
        size_t other = row;
        while (other > agreement->rows.first && !is_repeat_of(samples, other - 1, row))
            other--;
        if (other == agreement->rows.first)
            continue;
        squares += pow(output_at(samples, row, output) - output_at(samples, other - 1, output), 2);
        pairs++;
    }
    return pairs ? sqrt(squares / (2.0 * (double)pairs)) : NAN;
}

static enum agreement_verdict judge_output(const struct agreement *agreement, size_t output) {
    const struct output_record *record = &agreement->outputs[output];
    double n = record->stored.count, m = record->fresh.count;
    double excess = fabs(record->stored.mean - record->fresh.mean) - record->rounding;
    if (excess <= 0)
        return AGREEMENT_SAME;
    double s = sqrt((record->stored.squares + record->fresh.squares) / fmax(n + m - 2, 1));
    if (s == 0 && m >= EXACT_RUNS)
        s = fmax(noise_elsewhere(agreement, output), 0);
    double n_rows = (double)(agreement->rows.end - agreement->rows.first);
    if (excess <= s * (z * sqrt(1 / n + 1 / m) + sqrt(2 * log(n_rows) / n)))
        return AGREEMENT_SAME;
    return m >= (s == 0 ? EXACT_RUNS : NOISY_RUNS) ? AGREEMENT_DIFFERENT : AGREEMENT_UNDECIDED;
}

enum agreement_verdict agreement_add(struct agreement *agreement, const double *outputs,
                                     struct difference *difference) {
    enum agreement_verdict worst = AGREEMENT_SAME;
    for (size_t j = 0; j < agreement->samples->n_outputs && worst != AGREEMENT_DIFFERENT; j++) {
        struct output_record *record = &agreement->outputs[j];
        if (record->agrees)
            continue;
        moments_add(&record->fresh, outputs[j]);
        enum agreement_verdict verdict = judge_output(agreement, j);
        record->agrees = verdict == AGREEMENT_SAME;
        worst = verdict > worst ? verdict : worst;
        *difference = (struct difference){j, record->stored.mean, record->fresh.mean};
    }
    return worst;
}

static bool contradicts(const struct agreement *agreement, size_t output, double value,
                        bool presume_exact) {
    const struct output_record *record = &agreement->outputs[output];
    if (fabs(record->stored.mean - value) <= record->rounding || record->stored.squares > 0)
        return false;
    double noise = noise_elsewhere(agreement, output);
    return isnan(noise) ? presume_exact : noise == 0;
}

static bool is_simulated(const struct sample_table *samples, size_t row) {
    return samples->status[row] == SAMPLE_OK && samples->stage[row] != STAGE_IMPORTED;
}

static bool find_shared_point(const struct sample_table *first, const struct sample_table *second,
                              size_t *row, size_t *other) {
    for (*other = 0; *other < second->count && *other < MOST_ROWS_READ; ++*other)
        for (*row = 0; *row < first->count && *row < MOST_ROWS_READ; ++*row)
            if (is_simulated(first, *row) && is_simulated(second, *other) &&
                first->context[*row] == second->context[*other] &&
                samples_case(first, *row) == samples_case(second, *other) &&
                is_result_at(first, *row, second->values + *other * second->n_values))
                return true;
    return false;
}

bool agreement_find_conflict(const struct sample_table *first, const struct sample_table *second,
                             bool presume_exact, struct difference *difference) {
    size_t row = 0, other = 0;
    if (!find_shared_point(first, second, &row, &other))
        return false;
    struct agreement *agreement = agreement_create(first, (struct row_range){0, first->count}, row);
    bool found = false;
    for (size_t j = 0; j < first->n_outputs && !found; j++) {
        *difference = (struct difference){j, output_at(first, row, j), output_at(second, other, j)};
        found = contradicts(agreement, j, difference->fresh, presume_exact);
    }
    agreement_free(agreement);
    return found;
}
