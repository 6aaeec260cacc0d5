/* mmopt export: every sample. */
#include "common/summary/case_table.h"
#include "tool/filter.h"
#include "tool/writer.h"

#include <stdlib.h>

struct export {
    const struct archive *archive;
    size_t *rows;
};

static void write_sample(struct writer *writer, const void *data, size_t index) {
    const struct export *export = data;
    const struct archive *archive = export->archive;
    size_t row = index == HEADING ? NO_SAMPLE : export->rows[index];
    struct sample sample = {.message = ""};
    if (row != NO_SAMPLE)
        sample = samples_at(&archive->samples, row);

    writer_index(writer, "sample", row);
    if (context_name(archive, 0))
        writer_text(writer, "context", context_name(archive, (size_t)sample.context));
    if (case_name(archive, row)) {
        writer_text(writer, "case", case_name(archive, row));
        writer_index(writer, "trial", sample.trial);
    }
    writer_sample(writer, archive, row);
    if (case_name(archive, row)) {
        writer_number(writer, "case_objective", "", sample.objective);
        writer_number(writer, "case_violation", "", sample.violation);
    }
    writer_number(writer, "objective", "", row == NO_SAMPLE ? 0 : archive->samples.objective[row]);
    writer_text(writer, "status", sample_status_names[sample.status]);
    writer_flag(writer, "feasible", row != NO_SAMPLE && archive->samples.feasible[row]);
    writer_number(writer, "violation", "", row == NO_SAMPLE ? 0 : archive->samples.violation[row]);
    writer_text(writer, "stage", stage_names[sample.stage]);
    writer_index(writer, "cluster", (size_t)sample.cluster);
    writer_index(writer, "worker", (size_t)sample.worker);
    if (writer_format(writer) != FORMAT_TABLE) /* six digits of a Unix time say nothing */
        writer_number(writer, "started", "", sample.started);
    writer_number(writer, "seconds", "", sample.seconds);
    writer_text(writer, "message", *sample.message ? sample.message : NULL);
}

static bool run_export(const struct arguments *arguments, struct error *error) {
    enum format format = FORMAT_CSV;
    if (!format_choose(arguments, &format, error))
        return false;
    struct archive *archive = archive_read(arguments->operands[0], ARCHIVE_FULL, error);
    if (!archive)
        return false;
    struct filter filter;
    bool done = filter_read(&filter, archive, arguments, error);
    if (done) {
        size_t count;
        struct export export = {archive, filter_rows(&filter, &count)};
        writer_list(format, write_sample, &export, count, 1);
        free(export.rows);
    }
    filter_free(&filter);
    archive_free(archive);
    return done;
}

static const struct command_option options[] = {
    {"csv", NULL, "CSV at full precision (the default)", false},
    {"json", NULL, "JSON at full precision", false},
    {"table", NULL, "an aligned table with units", false},
    WHERE_OPTION,
    CONTEXT_OPTION,
    CASE_OPTION,
    STATUS_OPTION,
    STAGE_OPTION,
    {0},
};

const struct command export_command = {
    "export", "ARCHIVE", "Write every sample to standard output", 1, 1, options, run_export};
