#include "tool/optima_records.h"

#include "common/archive/outputs.h"
#include "common/archive/trials.h"
#include "common/base/memory.h"
#include "common/summary/case_table.h"
#include "common/summary/effects.h"
#include "common/summary/findings.h"
#include "tool/filter.h"
#include "tool/uncertainty/display.h"

static const char *const limit_names[] = {
    [REACH_UNKNOWN] = "unknown",       [REACH_SAMPLES] = "samples", [REACH_OBJECTIVE] = "objective",
    [REACH_CONSTRAINT] = "constraint", [REACH_FAILURE] = "failure", [REACH_BOUND] = "bound"};
static const char *const divide_names[] = {[DIVIDE_UNKNOWN] = "unknown",
                                           [DIVIDE_NONE] = "nothing",
                                           [DIVIDE_VALLEY] = "valley",
                                           [DIVIDE_INFEASIBLE] = "infeasible",
                                           [DIVIDE_FAILURES] = "failures"};

struct records {
    const struct optima_answer *answer;
    size_t *indices;
    size_t *starts;     /* each context's start sample */
    int32_t *responses; /* each context's enum response */
};

static void write_parameter(struct writer *writer, const struct parameter *parameter,
                            const struct parameter_explanation *explained) {
    writer_open(writer, parameter->name, GROUP_OBJECT);
    writer_text(writer, "on_bound",
                !explained->bound      ? NULL
                : explained->bound < 0 ? "min"
                                       : "max");
    writer_number(writer, "low", parameter->unit, explained->ends[0]);
    writer_text(writer, "low_limit", limit_names[explained->limits[0]]);
    writer_number(writer, "high", parameter->unit, explained->ends[1]);
    writer_text(writer, "high_limit", limit_names[explained->limits[1]]);
    writer_number(writer, "width", "", explained->width);
    writer_number(writer, "to_neighbour", "", explained->difference);
    writer_close(writer);
}

/* `explanation` is NULL for the heading, and for an optimum outside the present ranges. */
static void write_explanation(struct writer *writer, const struct archive *archive,
                              const struct explanation *explanation) {
    static const struct explanation blank = {NAN, SIZE_MAX, NO_SAMPLE,          NAN, 0,
                                             NAN, NAN,      ROBUSTNESS_UNKNOWN, NULL};
    static const struct parameter_explanation unknown = {0, {NAN, NAN}, {0, 0}, NAN, NAN};
    const struct explanation *known = explanation && explanation->parameters ? explanation : &blank;
    const struct space *space = &archive->problem.space;
    writer_number(writer, "drop", "", known->drop);
    writer_index(writer, "support", known->support);
    writer_number(writer, "breadth", "", known->breadth);
    writer_open(writer, "neighbour", GROUP_OBJECT);
    writer_index(writer, "rank",
                 known->neighbour == NO_SAMPLE ? SIZE_MAX
                                               : optima_rank(&archive->findings, known->neighbour));
    writer_number(writer, "distance", "", known->distance);
    writer_text(writer, "between",
                known->neighbour == NO_SAMPLE ? NULL : divide_names[known->divide]);
    writer_number(writer, "valley_depth", "", known->valley_depth);
    writer_close(writer);
    writer_open(writer, "leeway", GROUP_BARE);
    for (size_t i = 0, axis = 0; i < space->n_values; i++)
        if (space->parameters[i].free)
            write_parameter(writer, &space->parameters[i],
                            known->parameters ? &known->parameters[axis++] : &unknown);
    writer_close(writer);
    const struct robustness *robustness = &known->robustness;
    writer_open(writer, "scatter", GROUP_OBJECT);
    writer_number(writer, "mean_loss", "", robustness->mean_loss);
    writer_number(writer, "high_loss", "", robustness->high_loss);
    writer_number(writer, "standard_error", "", robustness->standard_error);
    writer_number(writer, "broken", "", robustness->broken);
    writer_number(writer, "disallowed", "", robustness->disallowed);
    writer_index(writer, "pinned", robustness->pinned);
    writer_text(writer, "culprit",
                robustness->culprit == SIZE_MAX
                    ? NULL
                    : space->parameters[landscape_column(space, robustness->culprit)].name);
    writer_close(writer);
}

static void write_evidence(struct writer *writer, const struct records *records,
                           const struct archive_optimum *optimum) {
    struct texts idle = effects_idle(records->answer->archive, (size_t)optimum->context);
    writer_number(writer, "tolerance", "", optimum->tolerance > 0 ? optimum->tolerance : NAN);
    writer_flag(writer, "confirmed", optimum->confirmed);
    writer_texts(writer, "idle", &idle);
    writer_flag(writer, "no_effect", records->responses[optimum->context] == RESPONSE_NONE);
    texts_free(&idle);
}

/* `row` is NO_SAMPLE for the heading. Outside JSON, the columns are called "hot.gain". */
static void write_case(struct writer *writer, const struct archive *archive,
                       const struct archive_optimum *optimum, size_t k, size_t row) {
    const struct archive_problem *problem = &archive->problem;
    bool json = writer_format(writer) == FORMAT_JSON, known = row != NO_SAMPLE;
    double *outputs = known ? case_outputs(archive, optimum, row) : NULL;
    struct sample sample =
        known ? samples_at(&archive->samples, row) : (struct sample){.objective = NAN};
    writer_open(writer, problem->space.case_names[k], GROUP_OBJECT);
    writer_number(writer, "objective", "", sample.objective);
    if (json) {
        writer_text(writer, "name", problem->space.case_names[k]);
        writer_index(writer, "sample", row);
        writer_point(writer, archive, sample.values, outputs);
    }
    for (size_t j = 0; !json && j < problem->output_names.count; j++)
        writer_number(writer, problem->output_names.items[j], problem->output_units.items[j],
                      known ? outputs[j] : NAN);
    writer_close(writer);
    free(outputs);
}

static void write_cases(struct writer *writer, const struct archive *archive,
                        const struct archive_optimum *optimum) {
    size_t *rows =
        optimum->sample == NO_SAMPLE ? NULL : trials_rows(&archive->samples, optimum->sample);
    writer_text(writer, "worst_case", case_name(archive, optimum->sample));
    writer_open(writer, "cases", writer_format(writer) == FORMAT_JSON ? GROUP_ARRAY : GROUP_BARE);
    for (size_t k = 0; k < archive->problem.space.n_cases; k++)
        write_case(writer, archive, optimum, k, rows ? rows[k] : NO_SAMPLE);
    writer_close(writer);
    free(rows);
}

static void write_optimum(struct writer *writer, const void *data, size_t record) {
    const struct records *records = data;
    const struct optima_answer *answer = records->answer;
    const struct archive *archive = answer->archive;
    bool heading = record == HEADING;
    size_t index = heading ? 0 : records->indices[record];
    struct archive_optimum optimum =
        heading ? (struct archive_optimum){.sample = NO_SAMPLE} : archive->findings.optima[index];

    if (context_name(archive, 0))
        writer_text(writer, "context", context_name(archive, (size_t)optimum.context));
    writer_index(writer, "rank", heading ? 0 : optima_rank(&archive->findings, index));
    writer_number(writer, "objective", "", optimum.objective);
    double *outputs = heading ? NULL : outputs_of_optimum(archive, &optimum);
    writer_point(writer, archive,
                 heading ? NULL : samples_at(&archive->samples, optimum.sample).values, outputs);
    free(outputs);
    writer_flag(writer, "converged", optimum.converged);
    writer_flag(writer, "flat", optimum.flat);
    if (writer_format(writer) != FORMAT_TABLE) {
        writer_flag(writer, "refined", answer->refined);
        writer_number(writer, "gain_over_start", "",
                      optima_gain(archive, records->starts[optimum.context], optimum.objective));
        writer_number(writer, "standard_error", "", optimum.standard_error);
        writer_index(writer, "repeats", optimum.repeats);
        writer_index(writer, "sample", optimum.sample);
        writer_index(writer, "cluster", (size_t)optimum.cluster);
        write_evidence(writer, records, &optimum);
    }
    writer_flag(writer, "on_rim", optimum.on_rim);
    if (writer_format(writer) != FORMAT_TABLE || context_name(archive, 0))
        writer_index(writer, "branch", optimum.branch > 0 ? (size_t)optimum.branch : SIZE_MAX);
    if (archive->problem.space.n_cases)
        write_cases(writer, archive, &optimum);
    if (answer->explanations)
        write_explanation(writer, archive, heading ? NULL : &answer->explanations[index]);
    if (answer->uncertainties)
        uncertainty_write(writer, answer->uncertainties, heading ? HEADING : index);
}

void optima_write(const struct optima_answer *answer, enum format format) {
    const struct archive *archive = answer->archive;
    size_t n_contexts = archive->problem.space.n_contexts, count = 0;
    struct records records = {answer, NEW(size_t, archive->findings.n_optima),
                              NEW(size_t, n_contexts), outputs_responses(archive)};
    for (size_t i = 0; i < archive->findings.n_optima; i++)
        if (answer->wanted[i])
            records.indices[count++] = i;
    for (size_t context = 0; context < n_contexts; context++)
        records.starts[context] = archive_start_sample(archive, context);
    writer_list(format, write_optimum, &records, count, context_name(archive, 0) ? 2 : 1);
    free(records.indices);
    free(records.starts);
    free(records.responses);
}
