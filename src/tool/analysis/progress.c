#include "tool/analysis/progress.h"

#include "common/base/clock.h"
#include "common/base/memory.h"

#include <math.h>

/* The rate that predicts the time left is that of this many of the latest results. */
enum { RECENT = 1000 };

static const char *state_of(const struct archive *archive) {
    switch (archive->run.stop_reason) {
    case STOP_RUNNING:
        return archive->live ? "running" : "killed";
    case STOP_MAX_TIME:
    case STOP_SIGNAL:
    case STOP_REQUESTED:
        return "stopped";
    case STOP_ERROR:
        return "failed";
    case STOP_MERGED:
        return "merged";
    default:
        return "finished";
    }
}

static void note_objective(struct tally *tally, bool maximize, double objective) {
    if (isnan(tally->best) || (maximize ? objective > tally->best : objective < tally->best))
        tally->best = objective;
}

static void count_sample(struct tally *tally, const struct archive *archive, size_t row) {
    const struct sample_table *samples = &archive->samples;
    tally->samples++;
    tally->statuses[samples->status[row]]++;
    tally->infeasible += samples->violation[row] > 0;
    if (samples->feasible[row] && samples->stage[row] != STAGE_CHECK)
        note_objective(tally, archive->problem.maximize, samples->objective[row]);
    if (samples->stage[row] == STAGE_IMPORTED) {
        tally->imported++;
    } else if (samples->seconds[row] > 0) {
        tally->seconds += samples->seconds[row];
        if (samples->seconds[row] > tally->longest)
            tally->longest = samples->seconds[row];
    }
}

static void count_optima(struct progress *progress) {
    const struct archive *archive = progress->filter->archive;
    for (size_t i = 0; i < archive->findings.n_optima; i++) {
        const struct archive_optimum *optimum = &archive->findings.optima[i];
        struct tally *tally = &progress->contexts[optimum->context];
        if (!filter_admits_optimum(progress->filter, optimum))
            continue;
        /* Under noise the best single result is only the luckiest. */
        if (!tally->optima && optimum->standard_error > 0)
            tally->best = optimum->objective;
        tally->optima++;
        tally->unconverged += !optimum->converged;
        tally->on_rim += optimum->on_rim;
    }
}

static void add_tally(struct tally *total, const struct tally *part, bool maximize) {
    total->samples += part->samples;
    total->imported += part->imported;
    total->infeasible += part->infeasible;
    for (size_t i = 0; i < SAMPLE_STATUS_COUNT; i++)
        total->statuses[i] += part->statuses[i];
    total->optima += part->optima;
    total->unconverged += part->unconverged;
    total->on_rim += part->on_rim;
    total->seconds += part->seconds;
    total->longest = fmax(total->longest, part->longest);
    note_objective(total, maximize, part->best);
}

static void measure_time(struct progress *progress, const struct archive *archive) {
    const struct sample_table *samples = &archive->samples;
    size_t recent = 0;
    double earliest = NAN;
    for (size_t row = samples->count; row-- > 0 && recent < RECENT;) {
        if (samples->stage[row] == STAGE_IMPORTED)
            continue;
        progress->latest = fmax(progress->latest, samples->started[row] + samples->seconds[row]);
        earliest = fmin(earliest, samples->started[row]);
        recent++;
    }
    progress->elapsed = archive->run.elapsed;
    double end = archive->live ? clock_unix() : progress->latest;
    if (archive->run.stop_reason == STOP_RUNNING && end > archive->run.updated)
        progress->elapsed += end - archive->run.updated;
    size_t done = archive_evaluations(archive);
    if (archive->live && recent && done <= archive->run.max_evaluations) {
        /* The recent results may span a pause between launches, which `elapsed` leaves out. */
        double pace = (progress->latest - earliest) / (double)recent;
        if (progress->latest - earliest > progress->elapsed)
            pace = progress->elapsed / (double)done;
        progress->seconds_left = pace * (double)(archive->run.max_evaluations - done);
    }
}

void progress_measure(struct progress *progress, const struct filter *filter) {
    const struct archive *archive = filter->archive;
    size_t n_contexts = archive->problem.space.n_contexts, count;
    *progress = (struct progress){.filter = filter,
                                  .total.best = NAN,
                                  .contexts = NEW(struct tally, n_contexts),
                                  .state = state_of(archive),
                                  .latest = NAN,
                                  .seconds_left = NAN};
    for (size_t i = 0; i < n_contexts; i++)
        progress->contexts[i].best = NAN;
    size_t *rows = filter_rows(filter, &count);
    for (size_t i = 0; i < count; i++)
        count_sample(&progress->contexts[archive->samples.context[rows[i]]], archive, rows[i]);
    progress->n_causes = failures_group(&archive->samples, count, rows, &progress->causes);
    free(rows);
    count_optima(progress);
    for (size_t i = 0; i < n_contexts; i++)
        add_tally(&progress->total, &progress->contexts[i], archive->problem.maximize);
    measure_time(progress, archive);
}

void progress_free(struct progress *progress) {
    free(progress->contexts);
    free(progress->causes);
}
