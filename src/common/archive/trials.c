#include "common/archive/trials.h"

#include "common/base/memory.h"

#include <math.h>

static size_t latest_row(const struct sample_table *table, size_t row) {
    const struct case_columns *cases = &table->cases;
    uint32_t trial = cases->trial[row];
    return trial < cases->n_trials ? cases->latest[trial] : NO_SAMPLE;
}

/* Among `last` and the rows of its trial before it. */
static size_t *rows_up_to(const struct sample_table *table, size_t last) {
    const struct case_columns *cases = &table->cases;
    size_t *rows = NEW(size_t, cases->rule.count);
    for (size_t k = 0; k < cases->rule.count; k++)
        rows[k] = NO_SAMPLE;
    for (size_t row = last; row != NO_SAMPLE; row = cases->earlier[row])
        rows[cases->index[row]] = row;
    return rows;
}

static size_t first_failure(const struct sample_table *table, size_t last) {
    size_t first = NO_SAMPLE;
    for (size_t row = last; row != NO_SAMPLE; row = table->cases.earlier[row])
        first = table->status[row] == SAMPLE_OK ? first : row;
    return first;
}

static bool is_complete(const struct case_columns *cases, const size_t *rows) {
    for (size_t k = 0; k < cases->rule.count; k++)
        if (rows[k] == NO_SAMPLE)
            return false;
    return true;
}

static double cost_of(const struct case_columns *cases, size_t row) {
    return cases->rule.maximize ? -cases->objective[row] : cases->objective[row];
}

struct verdict {
    double objective, violation;
    size_t worst;
};

/* Sums go in the order of the cases, so the order of the results changes no digit. */
static struct verdict combine_complete(const struct case_columns *cases, const size_t *rows) {
    size_t worst = rows[0], costliest = rows[0];
    double sum = 0, violation = 0;
    for (size_t k = 0; k < cases->rule.count; k++) {
        size_t row = rows[k];
        sum += cases->objective[row];
        violation += cases->violation[row];
        if (cost_of(cases, row) > cost_of(cases, costliest))
            costliest = row;
        if (cases->violation[row] != cases->violation[worst]
                ? cases->violation[row] > cases->violation[worst]
                : cost_of(cases, row) > cost_of(cases, worst))
            worst = row;
    }
    double objective = cases->rule.over == OVER_WORST  ? cases->objective[costliest]
                       : cases->rule.over == OVER_MEAN ? sum / (double)cases->rule.count
                                                       : sum;
    return isfinite(objective) ? (struct verdict){objective, violation, worst}
                               : (struct verdict){NAN, NAN, worst};
}

static void set_verdict(struct sample_table *table, size_t row, struct verdict verdict) {
    table->objective[row] = verdict.objective;
    table->violation[row] = verdict.violation;
    table->feasible[row] = verdict.violation == 0;
    table->cases.worst[row] = verdict.worst;
}

void trials_combine(struct sample_table *table, size_t row) {
    size_t last = latest_row(table, row), *rows = rows_up_to(table, last);
    struct verdict verdict = {NAN, NAN, first_failure(table, last)};
    if (verdict.worst == NO_SAMPLE && is_complete(&table->cases, rows))
        verdict = combine_complete(&table->cases, rows);
    free(rows);
    for (row = last; row != NO_SAMPLE; row = table->cases.earlier[row])
        set_verdict(table, row, verdict);
}

void trials_join(struct sample_table *table, size_t row) {
    struct case_columns *cases = &table->cases;
    uint32_t trial = cases->trial[row];
    RESERVE(cases->latest, cases->trials_capacity, (size_t)trial + 1);
    while (cases->n_trials <= trial)
        cases->latest[cases->n_trials++] = NO_SAMPLE;
    cases->earlier[row] = cases->latest[trial];
    cases->latest[trial] = row;
}

void trials_set_rule(struct sample_table *table, struct case_rule rule) {
    struct case_columns *cases = &table->cases;
    cases->rule = rule;
    if (rule.count == 0)
        return;
    samples_fit_case_columns(table);
    cases->n_trials = 0;
    for (size_t row = 0; row < table->count; row++) {
        struct sample sample = samples_at(table, row);
        cases->earlier[row] = NO_SAMPLE;
        set_verdict(table, row, (struct verdict){NAN, NAN, NO_SAMPLE});
        if (samples_fits(table, &sample) && samples_intact(table, row))
            trials_join(table, row);
    }
    for (size_t trial = 0; trial < cases->n_trials; trial++)
        if (cases->latest[trial] != NO_SAMPLE)
            trials_combine(table, cases->latest[trial]);
}

size_t *trials_rows(const struct sample_table *table, size_t row) {
    return table->cases.rule.count ? rows_up_to(table, latest_row(table, row))
                                   : memory_clone(&row, 1, sizeof row);
}

size_t trials_worst(const struct sample_table *table, size_t row) {
    return table->cases.rule.count ? table->cases.worst[row] : row;
}

bool trials_settled_by(const struct sample_table *table, size_t row) {
    if (table->cases.rule.count == 0)
        return true;
    size_t failure = first_failure(table, row), *rows = rows_up_to(table, row);
    bool settled = failure == NO_SAMPLE ? is_complete(&table->cases, rows) : failure == row;
    free(rows);
    return settled;
}
