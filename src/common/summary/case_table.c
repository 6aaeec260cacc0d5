#include "common/summary/case_table.h"

#include "common/archive/outputs.h"
#include "common/archive/trials.h"
#include "common/base/memory.h"
#include "common/display/table.h"
#include "common/display/text.h"
#include "common/summary/findings.h"

#include <math.h>

const char *case_name(const struct archive *archive, size_t row) {
    const struct space *space = &archive->problem.space;
    if (space->n_cases == 0)
        return NULL;
    return space->case_names[row == NO_SAMPLE ? 0 : samples_case(&archive->samples, row)];
}

double *case_outputs(const struct archive *archive, const struct archive_optimum *optimum,
                     size_t row) {
    struct archive_optimum in_case = *optimum;
    in_case.sample = row;
    return outputs_of_optimum(archive, &in_case);
}

struct case_table {
    const struct archive *archive;
    size_t *rows;
    bool *varies; /* by value */
    struct table table;
};

bool *case_varying_values(const struct archive *archive, size_t row) {
    const struct sample_table *samples = &archive->samples;
    size_t *rows = trials_rows(samples, row);
    bool *varies = NEW(bool, samples->n_values);
    const double *first = samples_at(samples, row).values;
    for (size_t k = 0; k < archive->problem.space.n_cases; k++)
        for (size_t i = 0; rows[k] != NO_SAMPLE && i < samples->n_values; i++)
            varies[i] |= samples_at(samples, rows[k]).values[i] != first[i];
    free(rows);
    return varies;
}

static void add_heading(struct case_table *view, bool units) {
    const struct archive_problem *problem = &view->archive->problem;
    const struct texts *outputs = units ? &problem->output_units : &problem->output_names;
    table_heading(&view->table, units ? "" : "case", units ? "" : "objective", NULL);
    for (size_t i = 0; i < problem->space.n_values; i++) {
        const struct parameter *parameter = &problem->space.parameters[i];
        table_text(&view->table, !view->varies[i] ? "" : units ? parameter->unit : parameter->name);
    }
    for (size_t j = 0; j < outputs->count; j++)
        table_text(&view->table, outputs->items[j]);
}

static bool has_units(const struct case_table *view) {
    const struct archive_problem *problem = &view->archive->problem;
    bool any = false;
    for (size_t i = 0; i < problem->space.n_values; i++)
        any |= view->varies[i] && *problem->space.parameters[i].unit;
    for (size_t j = 0; j < problem->output_units.count; j++)
        any |= *problem->output_units.items[j] != '\0';
    return any;
}

static void add_output(struct case_table *view, size_t row, size_t output, double value) {
    const struct archive_problem *problem = &view->archive->problem;
    size_t count = problem->target_names.count;
    size_t index = texts_find(&problem->target_names, problem->output_names.items[output]);
    double target = index < count
                        ? problem->targets[archive_scenario(view->archive, row) * count + index]
                        : NAN;
    if (isnan(target))
        table_number(&view->table, value);
    else
        table_format(&view->table, "%s (target %s)", text_number(value).text,
                     text_number(target).text);
}

static void add_case(struct case_table *view, const struct archive_optimum *optimum, size_t row) {
    const struct archive *archive = view->archive;
    struct sample sample = samples_at(&archive->samples, row);
    table_heading(&view->table, case_name(archive, row), NULL);
    table_number(&view->table, sample.objective);
    for (size_t i = 0; i < archive->samples.n_values; i++) {
        char *text = optima_value_text(&archive->problem.space.parameters[i], sample.values[i]);
        table_text(&view->table, view->varies[i] ? text : "");
        free(text);
    }
    double *outputs = case_outputs(archive, optimum, row);
    for (size_t j = 0; j < archive->samples.n_outputs; j++)
        add_output(view, row, j, outputs[j]);
    free(outputs);
    bool worst = trials_worst(&archive->samples, row) == row;
    if (sample.status != SAMPLE_OK)
        table_text(&view->table, sample_status_names[sample.status]);
    else if (sample.violation > 0)
        table_text(&view->table, worst ? "worst, infeasible" : "infeasible");
    else if (worst)
        table_text(&view->table, "worst");
}

void case_table_print(const struct archive *archive, const struct archive_optimum *optimum,
                      FILE *stream) {
    struct case_table view = {archive, trials_rows(&archive->samples, optimum->sample),
                              .table = table_make("lr")};
    view.varies = case_varying_values(archive, optimum->sample);
    view.table.label_columns = 1;
    add_heading(&view, false);
    if (has_units(&view))
        add_heading(&view, true);
    for (size_t k = 0; k < archive->problem.space.n_cases; k++)
        if (view.rows[k] != NO_SAMPLE)
            add_case(&view, optimum, view.rows[k]);
    table_print(&view.table, stream);
    free(view.rows);
    free(view.varies);
}
