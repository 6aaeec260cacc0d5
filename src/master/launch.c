#include "master/launch.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/display/text.h"
#include "master/console.h"
#include "master/planning/imports.h"
#include "master/planning_loop.h"
#include "master/storage/recovery.h"

#include <unistd.h>

/* `sample` does not look at results, so a reproducible run of it can be wide on any machine. */
enum { BLIND_IN_FLIGHT = 4096 };

/* A reproducible run keeps the width that it began with, whatever the ranks of this launch. */
static size_t choose_in_flight(const struct config *config, const struct archive *archive,
                               size_t n_workers) {
    if (config->run.in_flight)
        return config->run.in_flight;
    if (config->run.reproducible && archive->run.in_flight)
        return archive->run.in_flight;
    return config->run.reproducible && config->search.method == METHOD_SAMPLE ? BLIND_IN_FLIGHT
                                                                              : n_workers;
}

static void replace_text(char **text, const char *with) {
    free(*text);
    *text = memory_printf("%s", with);
}

static void describe_launch(struct launch *launch, size_t in_flight, size_t n_workers) {
    const struct config *config = launch->config;
    struct archive_run *run = &launch->archive->run;
    config_source_free(&run->source);
    run->source = config_source_copy(&config->source);
    launch->secrets = secrets_extract(&run->source);
    replace_text(&run->version, MMOPT_VERSION);
    replace_text(&run->method, search_method_names[config->search.method]);
    replace_text(&run->stop_message, "");
    run->within = config->search.within;
    run->tolerance = config->search.tolerance;
    run->seed = config->run.seed;
    run->max_evaluations = config->run.max_evaluations;
    run->in_flight = in_flight;
    run->workers = n_workers;
    run->updated = clock_unix();
    run->stop_reason = STOP_RUNNING;
}

static void announce(const struct launch *launch, enum restore_outcome outcome, size_t n_workers) {
    const struct config *config = launch->config;
    const struct planner *planner = &launch->planner;
    const struct archive *archive = launch->archive;
    size_t in_flight = planner->settings.in_flight;
    if (launch->resumed)
        console_note("resuming %s at %zu of %zu evaluations", launch->files.archive,
                     planner->evaluations, planner->settings.budget);
    if (launch->resumed && outcome == RESTORE_DIVERGED)
        console_note(
            "the search took another path than before its last checkpoint; it keeps every result");
    if (launch->resumed && outcome == RESTORE_RESTARTED)
        console_note(
            "the search has no saved state that fits, and starts again from the stored results");
    if (launch->resumed && archive->run.method && archive->run.seed != config->run.seed)
        console_note("run.seed has changed, but this is still the same run; for an independent "
                     "one, set run.archive to a new file");
    if (config->run.reproducible && !config->run.in_flight &&
        config->search.method != METHOD_SAMPLE && n_workers > 1)
        console_note("set run.in_flight = %zu to reproduce this run with any number of ranks",
                     in_flight);
    if (in_flight < n_workers)
        console_note("run.in_flight is %zu, so at most that many of the %zu workers are busy",
                     in_flight, n_workers);
}

bool launch_open(struct launch *launch, const struct config *config, size_t n_workers,
                 bool accept_changes, struct error *error) {
    *launch = (struct launch){.config = config, .files = archive_files_of(config->run.archive)};
    if (!archive_files_lock(&launch->files, error))
        return false;
    struct remains remains;
    bool opened = recovery_open(&remains, &launch->files, config, accept_changes, error);
    struct archive *archive = launch->archive = remains.archive;
    if (opened) {
        struct planner_settings settings = {config->run.max_evaluations,
                                            choose_in_flight(config, archive, n_workers)};
        enum restore_outcome outcome =
            checkpoint_restore(&launch->planner, config, settings, &remains);
        launch->resumed = archive->samples.count > 0;
        launch->fixed_window =
            config->run.in_flight || config->run.reproducible ? settings.in_flight : 0;
        archive->checkpoint.journal_id++;
        announce(launch, outcome, n_workers);
        describe_launch(launch, settings.in_flight, n_workers);
    }
    recovery_finish(&remains);
    return opened && imports_apply(&launch->planner, error);
}

bool launch_close(struct launch *launch, enum stop_reason reason, const char *message,
                  struct error *error) {
    struct archive *archive = launch->archive;
    archive->run.stop_reason = reason;
    replace_text(&archive->run.stop_message, message);
    planning_record(&launch->planner);
    if (!archive_write(archive, launch->files.archive, error))
        return false;
    unlink(launch->files.journal);
    return true;
}

bool launch_is_empty(const struct launch *launch) {
    for (const struct job *job = launch->planner.oldest; job; job = job->newer)
        if (job->answered)
            return false;
    return launch->archive->samples.count == 0;
}

void launch_discard(struct launch *launch) {
    unlink(launch->files.journal);
    unlink(launch->files.archive);
}

void launch_free(struct launch *launch) {
    planner_free(&launch->planner);
    secrets_free(&launch->secrets);
    archive_free(launch->archive);
    archive_files_free(&launch->files);
}
