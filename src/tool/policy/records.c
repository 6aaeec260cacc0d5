#include "tool/policy/records.h"

#include "common/base/memory.h"
#include "common/display/text.h"
#include "common/policy/gaps.h"
#include "tool/filter.h"

struct records {
    const struct stored_policy *stored;
    size_t count, *indices; /* among the archive's optima, or its checks */
};

void records_write_values(struct writer *writer, const struct stored_policy *stored,
                          const double *values) {
    writer_open(writer, "parameters", GROUP_BARE);
    for (size_t i = 0; i < stored->space->n_values; i++) {
        const struct parameter *parameter = &stored->space->parameters[i];
        if (stored->same_in_all_cases[i])
            writer_value(writer, parameter->name, parameter, values ? values[i] : NAN);
    }
    writer_close(writer);
}

static void write_entry(struct writer *writer, const void *data, size_t record) {
    const struct records *records = data;
    const struct stored_policy *stored = records->stored;
    const struct archive_optimum *entry =
        &stored->archive->findings.optima[records->indices[record == HEADING ? 0 : record]];
    if (context_name(stored->archive, 0))
        writer_text(writer, "context", context_name(stored->archive, (size_t)entry->context));
    writer_index(writer, "branch", (size_t)entry->branch);
    records_write_values(writer, stored, stored_values(stored, entry->sample));
    writer_number(writer, "objective", "", entry->objective);
    writer_flag(writer, "converged", entry->converged);
}

static void add_entry(struct records *records, size_t slot, int branch) {
    const struct stored_policy *stored = records->stored;
    const struct archive_optimum *entry =
        stored_entry(stored, stored->policy->context_of[slot], branch);
    if (entry)
        records->indices[records->count++] = (size_t)(entry - stored->archive->findings.optima);
}

/* Whoever interpolates the rows must know of holes, and of a change of branch. */
static void warn_of_seams(const struct stored_policy *stored, bool all) {
    const struct policy *policy = stored->policy;
    const struct archive_optimum *before = NULL;
    bool mixed = false;
    for (size_t slot = 0; slot < policy->table.n_contexts; slot++) {
        size_t context = policy->context_of[slot];
        const struct archive_optimum *entry = stored_entry(stored, context, 0);
        if (!entry)
            text_print(stderr, "Context %s has no %s.\n", stored->space->context_names[context],
                       stored->branch ? "entry on this branch" : "optimum");
        mixed |= entry && before && entry->branch != before->branch && !policy->obstacle &&
                 space_same_map(stored->space, context, (size_t)before->context);
        before = entry ? entry : before;
    }
    if (mixed && !all)
        fputs("The best branch changes within a map. Do not interpolate between rows of different\n"
              "branches; --branch K gives one throughout, and --all gives all.\n",
              stderr);
}

void records_write_table(const struct stored_policy *stored, enum format format, bool all) {
    struct records records = {stored, 0, NEW(size_t, stored->archive->findings.n_optima)};
    for (int branch = all; branch <= (all ? stored->n_branches : 0); branch++)
        for (size_t slot = 0; slot < stored->policy->table.n_contexts; slot++)
            add_entry(&records, slot, branch);
    writer_list(format, write_entry, &records, records.count, 2);
    fflush(stdout);
    warn_of_seams(stored, all);
    free(records.indices);
}

static void write_variables(struct writer *writer, const struct stored_policy *stored,
                            const double *values) {
    const struct lookup_table *table = &stored->policy->table;
    writer_open(writer, "variables", GROUP_BARE);
    for (size_t k = 0; k < table->n_variables; k++) {
        size_t i = table->variables[k].value;
        writer_value(writer, stored->space->parameters[i].name, &stored->space->parameters[i],
                     values ? values[i] : NAN);
    }
    writer_close(writer);
}

static void write_check(struct writer *writer, const void *data, size_t record) {
    const struct records *records = data;
    const struct stored_policy *stored = records->stored;
    bool heading = record == HEADING;
    struct archive_check check = heading
                                     ? (struct archive_check){0}
                                     : stored->archive->findings.checks[records->indices[record]];
    writer_index(writer, "branch", (size_t)check.branch);
    write_variables(writer, stored, heading ? NULL : stored_values(stored, check.sample));
    writer_number(writer, "objective", "", check.objective);
    writer_number(writer, "expected", "", check.expected);
    double error = policy_check_error(stored->archive, &check);
    writer_number(writer, "error", "", isinf(error) ? NAN : error);
    writer_flag(writer, "feasible", check.feasible);
    writer_flag(writer, "coarse", check.coarse);
    writer_index(writer, "sample", check.sample);
}

void records_write_checks(const struct stored_policy *stored, enum format format) {
    const struct archive_findings *findings = &stored->archive->findings;
    struct records records = {stored, 0, NEW(size_t, findings->n_checks)};
    for (size_t i = 0; i < findings->n_checks; i++)
        if (stored_has_check(stored, &findings->checks[i]))
            records.indices[records.count++] = i;
    writer_list(format, write_check, &records, records.count, 1);
    free(records.indices);
}

struct gap_list {
    const struct stored_policy *stored;
    double *centres; /* all values, for each gap */
};

static void write_gap(struct writer *writer, const void *data, size_t record) {
    const struct gap_list *gaps = data;
    write_variables(writer, gaps->stored,
                    record == HEADING ? NULL
                                      : gaps->centres + record * gaps->stored->space->n_values);
}

void records_write_gaps(const struct stored_policy *stored, enum format format) {
    const struct lookup_table *table = &stored->policy->table;
    size_t width = stored->space->n_values, count = 0;
    struct gap_list gaps = {stored, NEW(double, (table->n_contexts + 1) * width)};
    for (size_t m = 0; m < table->n_maps; m++)
        for (size_t cursor = 0;
             gaps_next(stored->policy, &table->maps[m], &cursor, gaps.centres + count * width);)
            count++;
    writer_list(format, write_gap, &gaps, count, 1);
    free(gaps.centres);
}
