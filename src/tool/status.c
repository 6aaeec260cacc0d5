/* mmopt status: progress, failures and the reason for stopping. */
#include "common/archive/outputs.h"
#include "common/base/memory.h"
#include "common/display/table.h"
#include "common/display/text.h"
#include "common/summary/effects.h"
#include "common/summary/findings.h"
#include "common/summary/outlook.h"
#include "tool/analysis/distinct.h"
#include "tool/analysis/progress.h"
#include "tool/status_cases.h"
#include "tool/writer.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum { MOST_CAUSES = 10, MOST_CAUSES_IN_JSON = 1000 };

static const char *const explanations[STOP_REASON_COUNT] = {
    [STOP_RUNNING] = "the same command resumes it",
    [STOP_MAX_EVALUATIONS] = "max_evaluations is spent; a larger one extends the run",
    [STOP_EXHAUSTED] = "every allowed point has been simulated",
    [STOP_CONVERGED] = "the method converged",
    [STOP_SETTLED] = "it has settled; stop_when = false extends it to max_evaluations",
    [STOP_RULE] = "stop_when holds; another one extends the run",
    [STOP_MAX_TIME] = "max_time ran out; the same command resumes it",
    [STOP_SIGNAL] = "a signal arrived; the same command resumes it",
    [STOP_REQUESTED] = "a stop was requested; the same command resumes it",
    [STOP_ERROR] = "an error ended it",
    [STOP_MERGED] = "`mmopt merge` wrote this archive",
};

static size_t evaluations(const struct tally *tally) {
    return tally->samples - tally->imported;
}

static size_t failures(const struct tally *tally) {
    return tally->samples - tally->statuses[SAMPLE_OK];
}

static void print_label(const char *label) {
    printf("%-13s", label);
}

static const char *explain_stop(const struct archive_run *run) {
    if (*run->stop_message)
        return run->stop_message;
    return run->stop_reason == STOP_MAX_EVALUATIONS && run->may_end_early
               ? "max_evaluations came before stop_when held (by default, before it settled)"
               : explanations[run->stop_reason];
}

static void print_state(const struct progress *progress) {
    const struct archive *archive = progress->filter->archive;
    const struct archive_run *run = &archive->run;
    print_label("State");
    if (run->stop_reason == STOP_RUNNING && archive->live)
        puts(progress->state);
    else
        text_print(stdout, "%s: %s\n", progress->state, explain_stop(run));
    char *goal = optima_goal(&archive->problem);
    print_label("Goal");
    text_print(stdout, "%s\n", goal);
    free(goal);
    print_label("Search");
    text_print(stdout, "%s over %zu parameter%s, seed %zu, %zu worker%s\n", run->method,
               archive->problem.space.dim, text_plural(archive->problem.space.dim),
               (size_t)run->seed, (size_t)run->workers, text_plural(run->workers));
}

static void print_counts(const struct progress *progress) {
    const struct archive *archive = progress->filter->archive;
    const struct tally *total = &progress->total;
    size_t done = archive_evaluations(archive), budget = archive->run.max_evaluations;
    print_label("Evaluations");
    printf("%zu of %s%zu (%zu%%)", done, archive->run.may_end_early ? "at most " : "", budget,
           budget ? 100 * done / budget : 100);
    if (done < archive->samples.count)
        printf(", and %zu imported", archive->samples.count - done);
    if (total->samples < archive->samples.count)
        printf("; the filter admits %zu", total->samples);
    putchar('\n');
    print_label("Results");
    printf("%zu ok", total->statuses[SAMPLE_OK]);
    if (total->infeasible)
        printf(" (%zu infeasible)", total->infeasible);
    for (size_t i = SAMPLE_OK + 1; i < SAMPLE_STATUS_COUNT; i++)
        if (total->statuses[i])
            printf(", %zu %s", total->statuses[i], sample_status_names[i]);
    putchar('\n');
    print_label("Optima");
    printf("%zu", total->optima);
    if (total->unconverged)
        printf(" (%zu unconverged)", total->unconverged);
    if (total->on_rim)
        printf(" (%zu on the rim of a failing zone or a cliff)", total->on_rim);
    if (distinct_needed(archive))
        printf(" listed so far; `mmopt optima` picks from the samples where there are none");
    putchar('\n');
    if (archive->problem.space.n_contexts == 1) {
        print_label("Best");
        puts(isnan(total->best) ? "no feasible result" : text_number(total->best).text);
    }
}

static struct outlook outlook_of(const struct filter *filter) {
    return outlook_over(filter->archive, filter->archive->findings.outlooks, filter->contexts);
}

static struct outlook outlook_in(const struct archive *archive, size_t context) {
    bool *chosen = NEW(bool, archive->problem.space.n_contexts);
    chosen[context] = true;
    struct outlook outlook = outlook_over(archive, archive->findings.outlooks, chosen);
    free(chosen);
    return outlook;
}

/* Frees the text. */
static void print_lines(const char *label, char *text) {
    char *rest = *text ? text : NULL;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        print_label(line == text ? label : "");
        puts(line);
    }
    free(text);
}

static void print_outlook(const struct filter *filter) {
    struct outlook outlook = outlook_of(filter);
    print_lines("Finds", outlook_finds(&outlook));
    print_lines("Outlook", outlook_verdict(&outlook));
}

static void print_times(const struct progress *progress) {
    const struct tally *total = &progress->total;
    print_label("Time");
    printf("%s", text_duration(progress->elapsed).text);
    if (!isnan(progress->seconds_left))
        printf(", %s %s left", progress->filter->archive->run.may_end_early ? "up to" : "about",
               text_duration(progress->seconds_left).text);
    if (!isnan(progress->latest))
        printf("; the latest result came %s ago",
               text_duration(fmax(0, floor((double)time(NULL) - progress->latest))).text);
    putchar('\n');
    if (evaluations(total)) {
        print_label("Simulation");
        printf("%s on average, %s at most\n",
               text_duration(total->seconds / (double)evaluations(total)).text,
               text_duration(total->longest).text);
    }
}

static void print_contexts(const struct progress *progress) {
    const struct space *space = &progress->filter->archive->problem.space;
    struct table table = table_make("lr");
    table_heading(&table, "context", "samples", "failures", "infeasible", "optima", "best",
                  progress->filter->archive->findings.outlooks ? "outlook" : "", NULL);
    for (size_t i = 0; i < space->n_contexts; i++) {
        const struct tally *tally = &progress->contexts[i];
        if (!progress->filter->contexts[i])
            continue;
        table_row(&table);
        table_text(&table, space->context_names[i]);
        table_format(&table, "%zu", tally->samples);
        table_format(&table, "%zu", failures(tally));
        table_format(&table, "%zu", tally->infeasible);
        table_format(&table, "%zu", tally->optima);
        table_number(&table, tally->best);
        struct outlook outlook = outlook_in(progress->filter->archive, i);
        char *brief = outlook_brief(&outlook);
        table_text(&table, brief);
        free(brief);
    }
    putchar('\n');
    table_print(&table, stdout);
}

/* The simulator's own words often take several lines. */
static void add_message(struct table *table, const char *message) {
    char *copy = memory_printf("%s", message), *rest = copy;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (line != copy && !*line)
            continue;
        if (line != copy)
            table_heading(table, "", "", "", NULL);
        table_text(table, line);
    }
    free(copy);
}

static void print_causes(const struct progress *progress) {
    const struct sample_table *samples = &progress->filter->archive->samples;
    struct table table = table_make("rlrl");
    table_heading(&table, "failures", "status", "first sample", "its message", NULL);
    for (size_t i = 0; i < progress->n_causes && i < MOST_CAUSES; i++) {
        const struct failure_cause *cause = &progress->causes[i];
        struct sample sample = samples_at(samples, cause->first);
        table_row(&table);
        table_format(&table, "%zu", cause->count);
        table_text(&table, sample_status_names[sample.status]);
        table_format(&table, "%zu", cause->first);
        add_message(&table, sample.message);
    }
    putchar('\n');
    table_print(&table, stdout);
    if (progress->n_causes > MOST_CAUSES)
        printf("\n%zu rarer causes are left out; `mmopt export` has every message.\n",
               progress->n_causes - MOST_CAUSES);
}

static void print_status(const struct progress *progress) {
    print_state(progress);
    print_counts(progress);
    print_outlook(progress->filter);
    print_times(progress);
    if (progress->filter->archive->problem.space.n_contexts > 1)
        print_contexts(progress);
    if (progress->filter->archive->problem.space.n_cases)
        status_print_cases(progress->filter);
    if (progress->n_causes)
        print_causes(progress);
    effects_print(progress->filter->archive, progress->filter->contexts, "\n", stdout);
}

static void write_tally(struct writer *writer, const struct tally *tally) {
    writer_index(writer, "evaluations", evaluations(tally));
    writer_index(writer, "imported", tally->imported);
    for (size_t i = 0; i < SAMPLE_STATUS_COUNT; i++)
        writer_index(writer, sample_status_names[i], tally->statuses[i]);
    writer_index(writer, "infeasible", tally->infeasible);
    writer_index(writer, "optima", tally->optima);
    writer_index(writer, "unconverged", tally->unconverged);
    writer_number(writer, "best", "", tally->best);
    writer_number(writer, "simulator_seconds", "", tally->seconds);
}

static void write_outlook(struct writer *writer, struct outlook outlook) {
    writer_flag(writer, "settled", outlook_is_settled(&outlook));
    writer_number(writer, "chance", "", outlook.chance);
    writer_index(writer, "last_gain", outlook.last_gain);
    writer_index(writer, "last_new_optimum", outlook.last_new);
    writer_index(writer, "outlook_at", outlook.contexts ? outlook.evaluations : NO_SAMPLE);
}

/* Frees the names. */
static void write_remarks(struct writer *writer, const struct tally *tally, struct texts idle,
                          bool no_effect) {
    writer_index(writer, "on_rim", tally->on_rim);
    writer_texts(writer, "idle", &idle);
    writer_flag(writer, "no_effect", no_effect);
    texts_free(&idle);
}

static void write_total_remarks(struct writer *writer, const struct progress *progress,
                                const int32_t *responses) {
    const struct filter *filter = progress->filter;
    bool no_effect = false;
    for (size_t i = 0; i < filter->archive->problem.space.n_contexts; i++)
        no_effect |= filter->contexts[i] && responses[i] == RESPONSE_NONE;
    write_remarks(writer, &progress->total, effects_idle_in_all(filter->archive, filter->contexts),
                  no_effect);
}

static void write_details(struct writer *writer, const struct progress *progress,
                          const int32_t *responses) {
    const struct archive *archive = progress->filter->archive;
    writer_text(writer, "config", archive->run.source.text);
    writer_open(writer, "overrides", GROUP_ARRAY);
    for (size_t i = 0; i < archive->run.source.n_overrides; i++)
        writer_text(writer, "", archive->run.source.overrides[i]);
    writer_close(writer);
    writer_open(writer, "contexts", GROUP_ARRAY);
    for (size_t i = 0; i < archive->problem.space.n_contexts; i++) {
        if (!progress->filter->contexts[i] || !context_name(archive, i))
            continue;
        writer_open(writer, "", GROUP_OBJECT);
        writer_text(writer, "name", context_name(archive, i));
        write_tally(writer, &progress->contexts[i]);
        write_remarks(writer, &progress->contexts[i], effects_idle(archive, i),
                      responses[i] == RESPONSE_NONE);
        write_outlook(writer, outlook_in(archive, i));
        writer_close(writer);
    }
    writer_close(writer);
    if (archive->problem.space.n_cases)
        status_write_cases(writer, progress->filter);
    writer_open(writer, "failures", GROUP_ARRAY);
    for (size_t i = 0; i < progress->n_causes && i < MOST_CAUSES_IN_JSON; i++) {
        struct sample sample = samples_at(&archive->samples, progress->causes[i].first);
        writer_open(writer, "", GROUP_OBJECT);
        writer_index(writer, "count", progress->causes[i].count);
        writer_text(writer, "status", sample_status_names[sample.status]);
        writer_index(writer, "sample", progress->causes[i].first);
        writer_text(writer, "message", sample.message);
        writer_close(writer);
    }
    writer_close(writer);
}

static void write_status(struct writer *writer, const void *data, size_t index) {
    (void)index;
    const struct progress *progress = data;
    const struct archive_run *run = &progress->filter->archive->run;
    writer_text(writer, "state", progress->state);
    writer_text(writer, "stop_reason", stop_reason_names[run->stop_reason]);
    writer_text(writer, "stop_message", *run->stop_message ? run->stop_message : NULL);
    writer_text(writer, "method", run->method);
    writer_index(writer, "workers", run->workers);
    writer_index(writer, "max_evaluations", run->max_evaluations);
    write_tally(writer, &progress->total);
    writer_number(writer, "elapsed_seconds", "", progress->elapsed);
    writer_number(writer, "seconds_left", "", progress->seconds_left);
    int32_t *responses = outputs_responses(progress->filter->archive);
    write_total_remarks(writer, progress, responses);
    write_outlook(writer, outlook_of(progress->filter));
    if (writer_format(writer) == FORMAT_JSON)
        write_details(writer, progress, responses);
    free(responses);
}

static bool run_status(const struct arguments *arguments, struct error *error) {
    enum format format = FORMAT_TEXT;
    if (!format_choose(arguments, &format, error))
        return false;
    enum archive_detail detail =
        arguments_flag(arguments, "where") ? ARCHIVE_FULL : ARCHIVE_SUMMARY;
    struct archive *archive = archive_read(arguments->operands[0], detail, error);
    if (!archive)
        return false;
    struct filter filter;
    bool done = filter_read(&filter, archive, arguments, error);
    if (done) {
        struct progress progress;
        progress_measure(&progress, &filter);
        if (format == FORMAT_JSON)
            writer_object(write_status, &progress);
        else if (format == FORMAT_CSV)
            writer_list(format, write_status, &progress, 1, 0);
        else
            print_status(&progress);
        progress_free(&progress);
    }
    filter_free(&filter);
    archive_free(archive);
    return done;
}

static const struct command_option options[] = {
    {"csv", NULL, "the totals as one row of CSV", false},
    {"json", NULL, "everything as a JSON object", false},
    WHERE_OPTION,
    CONTEXT_OPTION,
    CASE_OPTION,
    STATUS_OPTION,
    STAGE_OPTION,
    {0},
};

const struct command status_command = {
    "status", "ARCHIVE", "Show a run's progress, failures and reason for stopping", 1, 1,
    options,  run_status};
