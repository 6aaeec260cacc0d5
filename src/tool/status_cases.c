#include "tool/status_cases.h"

#include "common/archive/trials.h"
#include "common/base/memory.h"
#include "common/display/table.h"

struct case_tally {
    size_t samples, failures, infeasible, worst;
};

/* For the caller to free. */
static struct case_tally *count_cases(const struct filter *filter) {
    const struct sample_table *samples = &filter->archive->samples;
    struct case_tally *tallies =
        NEW(struct case_tally, space_runs_per_point(&filter->archive->problem.space));
    size_t count, *rows = filter_rows(filter, &count);
    for (size_t i = 0; i < count; i++) {
        struct sample sample = samples_at(samples, rows[i]);
        struct case_tally *tally = &tallies[sample.case_index];
        tally->samples++;
        tally->failures += sample.status != SAMPLE_OK;
        tally->infeasible += sample.violation > 0;
        tally->worst += trials_worst(samples, rows[i]) == rows[i];
    }
    free(rows);
    return tallies;
}

void status_print_cases(const struct filter *filter) {
    const struct space *space = &filter->archive->problem.space;
    struct case_tally *tallies = count_cases(filter);
    struct table table = table_make("lr");
    table_heading(&table, "case", "samples", "failures", "infeasible", "times worst", NULL);
    for (size_t k = 0; k < space->n_cases; k++) {
        if (!filter->cases[k])
            continue;
        table_heading(&table, space->case_names[k], NULL);
        table_format(&table, "%zu", tallies[k].samples);
        table_format(&table, "%zu", tallies[k].failures);
        table_format(&table, "%zu", tallies[k].infeasible);
        table_format(&table, "%zu", tallies[k].worst);
    }
    putchar('\n');
    table_print(&table, stdout);
    free(tallies);
}

void status_write_cases(struct writer *writer, const struct filter *filter) {
    const struct space *space = &filter->archive->problem.space;
    struct case_tally *tallies = count_cases(filter);
    writer_open(writer, "cases", GROUP_ARRAY);
    for (size_t k = 0; k < space->n_cases; k++) {
        if (!filter->cases[k])
            continue;
        writer_open(writer, "", GROUP_OBJECT);
        writer_text(writer, "name", space->case_names[k]);
        writer_index(writer, "samples", tallies[k].samples);
        writer_index(writer, "failures", tallies[k].failures);
        writer_index(writer, "infeasible", tallies[k].infeasible);
        writer_index(writer, "times_worst", tallies[k].worst);
        writer_close(writer);
    }
    writer_close(writer);
    free(tallies);
}
