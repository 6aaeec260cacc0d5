/* mmopt targets: which targets each optimum meets. */
#include "common/config/config.h"
#include "common/summary/case_table.h"
#include "common/summary/findings.h"
#include "tool/analysis/distinct.h"
#include "tool/analysis/misses.h"
#include "tool/analysis/rescore.h"
#include "tool/filter.h"
#include "tool/writer.h"

#include <math.h>
#include <stdlib.h>

struct records {
    const struct archive *archive;
    struct target_miss *misses;
};

static void write_miss(struct writer *writer, const void *data, size_t index) {
    const struct records *records = data;
    const struct archive *archive = records->archive;
    bool heading = index == HEADING;
    struct target_miss miss =
        heading ? (struct target_miss){.target = &(struct target){0}} : records->misses[index];
    size_t context = heading ? 0 : (size_t)archive->findings.optima[miss.optimum].context;
    if (context_name(archive, 0))
        writer_text(writer, "context", context_name(archive, context));
    writer_index(writer, "rank", heading ? 0 : optima_rank(&archive->findings, miss.optimum));
    if (case_name(archive, NO_SAMPLE))
        writer_text(writer, "case", case_name(archive, heading ? NO_SAMPLE : miss.sample));
    writer_text(writer, "name", miss.target->name);
    writer_number(writer, "target", "", target_level(miss.target, miss.miss));
    writer_number(writer, "min", "", miss.target->min);
    writer_number(writer, "max", "", miss.target->max);
    writer_number(writer, "result", "", miss.result);
    writer_number(writer, "miss", "", miss.miss);
    writer_number(writer, "margin", "", miss.margin);
    writer_flag(writer, "met", fabs(miss.miss) <= miss.margin);
}

static bool run_targets(const struct arguments *arguments, struct error *error) {
    enum format format = FORMAT_TABLE;
    if (!format_choose(arguments, &format, error))
        return false;
    struct archive *archive = archive_read(arguments->operands[0], ARCHIVE_FULL, error);
    if (!archive)
        return false;
    struct config *config = rescore_config(archive, &(struct goal_change){0}, error);
    bool done = config != NULL;
    if (done) {
        distinct_fill(archive, &config->search);
        struct records records = {.archive = archive};
        size_t count = misses_measure(archive, config, &records.misses);
        writer_list(format, write_miss, &records, count, 1);
        free(records.misses);
        config_free(config);
    }
    archive_free(archive);
    return done;
}

static const struct command_option options[] = {
    {"csv", NULL, "CSV at full precision", false},
    {"json", NULL, "JSON at full precision", false},
    {0},
};

const struct command targets_command = {
    "targets", "ARCHIVE", "Show which targets each optimum meets", 1, 1, options, run_targets};
