#include "master/ending.h"

#include "common/display/text.h"
#include "common/summary/optima_table.h"
#include "master/console.h"

bool ending_is_early(enum stop_reason reason) {
    return reason == STOP_MAX_TIME || reason == STOP_SIGNAL || reason == STOP_REQUESTED;
}

void ending_tell(const struct launch *launch, size_t hangs, bool idle) {
    static const char *const endings[STOP_REASON_COUNT] = {
        [STOP_MAX_EVALUATIONS] = "finished",
        [STOP_EXHAUSTED] = "finished, with no allowed point left to try,",
        [STOP_CONVERGED] = "finished by the method's own rule",
        [STOP_MAX_TIME] = "stopped at run.max_time",
        [STOP_SIGNAL] = "stopped by a signal",
        [STOP_REQUESTED] = "stopped on request",
    };
    const struct planner *planner = &launch->planner;
    const struct archive_run *run = &launch->archive->run;
    const char *advice = ending_is_early(run->stop_reason) ? "; the same command goes on"
                         : idle                            ? "; raise run.max_evaluations to go on"
                                                           : "";
    console_note("%s after %zu evaluation%s (%zu failed) in %s, saved in %s%s",
                 endings[run->stop_reason], planner->evaluations, text_plural(planner->evaluations),
                 planner->failures, text_duration(run->elapsed).text, launch->files.archive,
                 advice);
    if (hangs > 1)
        console_note("%zu simulations reached the default time limit; if they were only slow, "
                     "optima among them were missed: set simulator.timeout",
                     hangs);
    optima_print(launch->archive, stdout);
}

void ending_explain_failures(const struct planner *planner, struct error *error) {
    const struct sample_table *samples = &planner->archive->samples;
    size_t row = samples->count - 1;
    while (row > 0 && samples->status[row] == SAMPLE_OK)
        row--;
    struct sample last = samples_at(samples, row);
    if (planner->failures == planner->evaluations)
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
