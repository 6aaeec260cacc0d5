#include "master/ending_text.h"

#include "common/display/text.h"
#include "master/console.h"

bool ending_is_early(enum stop_reason reason) {
    return reason == STOP_MAX_TIME || reason == STOP_SIGNAL || reason == STOP_REQUESTED;
}

static const char *const endings[STOP_REASON_COUNT] = {
    [STOP_MAX_EVALUATIONS] = "finished",
    [STOP_EXHAUSTED] = "finished, with no allowed point left to try,",
    [STOP_CONVERGED] = "finished by the method's own rule",
    [STOP_SETTLED] = "finished, having settled,",
    [STOP_RULE] = "finished by run.stop_when",
    [STOP_MAX_TIME] = "stopped at run.max_time",
    [STOP_SIGNAL] = "stopped by a signal",
    [STOP_REQUESTED] = "stopped on request",
};

static const char *way_on(const struct archive_run *run, bool spent) {
    if (ending_is_early(run->stop_reason))
        return "; the same command goes on";
    if (!spent)
        return "";
    return run->stop_reason == STOP_SETTLED || run->stop_reason == STOP_RULE
               ? "; to go on, set run.stop_when = false and a larger run.max_evaluations"
               : "; raise run.max_evaluations to go on";
}

void ending_tell(const struct archive *archive, const char *path, bool spent) {
    const struct sample_table *samples = &archive->samples;
    const struct archive_run *run = &archive->run;
    size_t evaluations = archive_evaluations(archive), failures = 0;
    for (size_t row = 0; row < samples->count; row++)
        failures += samples->status[row] != SAMPLE_OK && samples->stage[row] != STAGE_IMPORTED;
    console_note("%s after %zu evaluation%s (%zu failed) in %s, saved in %s%s",
                 endings[run->stop_reason], evaluations, text_plural(evaluations), failures,
                 text_duration(run->elapsed).text, path, way_on(run, spent));
    if (run->stop_reason == STOP_MAX_EVALUATIONS && run->may_end_early)
        console_note("run.max_evaluations came before run.stop_when held (by default, before the "
                     "run settled)");
}

void ending_tell_untouched(enum stop_reason reason, const char *path) {
    console_note("%s while starting, with %s left as it was; the same command goes on",
                 endings[reason], path);
}

void ending_tell_hangs(size_t hangs) {
    if (hangs > 1)
        console_note("%zu simulations reached the default time limit; if they were only slow, "
                     "optima among them were missed: set simulator.timeout",
                     hangs);
}

void ending_explain_failures(const struct planner *planner, struct error *error) {
    const struct sample_table *samples = &planner->archive->samples;
    size_t row = samples->count - 1;
    while (row > 0 && samples->status[row] == SAMPLE_OK)
        row--;
    struct sample last = samples_at(samples, row);
    const struct space *space = &planner->config->space;
    if (space->n_cases && planner->failures < planner->evaluations &&
        planner->streak.failures == planner->streak.trials)
        error_set(error, ERROR_RUNTIME,
                  "all %zu points so far have failed in some case. The last, in case %s (%s): %s\n"
                  "`mmopt check %s --case NAME` shows one in detail.",
                  planner->streak.trials, space->case_names[last.case_index],
                  sample_status_names[last.status], last.message, planner->config->source.path);
    else if (planner->failures == planner->evaluations)
        error_set(error, ERROR_RUNTIME,
                  "all %zu simulations so far have failed. The last (%s): %s\n"
                  "`mmopt check %s` shows one in detail.%s",
                  planner->failures, sample_status_names[last.status], last.message,
                  planner->config->source.path,
                  planner->evaluations < planner->settings.budget
                      ? " If most points are bound to fail, the same command tries more."
                      : "");
    else
        error_set(error, ERROR_RUNTIME,
                  "the simulator now fails on every point. The last (%s): %s\n"
                  "Once that is mended, the same command goes on.",
                  sample_status_names[last.status], last.message);
}

void ending_add_way_on(struct error *error) {
    struct error cause = *error;
    error_set(error, cause.kind,
              "%s\nThe saved results are safe. Once that is mended, the same command goes on.",
              cause.message);
}
