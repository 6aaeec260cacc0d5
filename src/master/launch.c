#include "master/launch.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/config/description.h"
#include "common/display/text.h"
#include "common/policy/summary.h"
#include "master/console.h"
#include "master/planning/allowed.h"
#include "master/planning/imports.h"
#include "master/planning/stop_rule.h"
#include "master/storage/recovery.h"

/* `sample` does not look at results, so a reproducible run of it can be wide on any machine. */
enum { BLIND_IN_FLIGHT = 4096 };

/* A reproducible run keeps the width that it began with, whatever the ranks of this launch. */
static size_t choose_in_flight(const struct config *config, const struct archive *archive,
                               size_t n_workers) {
    if (config->run.in_flight)
        return config->run.in_flight;
    if (config->run.reproducible && archive->run.in_flight)
        return archive->run.in_flight;
    return config->run.reproducible && search_traits(&config->search).ignores_results
               ? BLIND_IN_FLIGHT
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
    run->within = config->search.within;
    run->tolerance = config->search.tolerance;
    run->seed = config->run.seed;
    run->max_evaluations = config->run.max_evaluations;
    run->may_end_early = config->run.stop_when != NULL;
    run->in_flight = in_flight;
    run->workers = n_workers;
    run->updated = clock_unix();
    archive_run_stop(run, STOP_RUNNING, "");
}

static void announce_resume(const struct launch *launch, const char *path,
                            enum restore_outcome outcome, size_t added) {
    const struct archive_run *run = &launch->archive->run;
    console_note("resuming %s at %zu of %zu evaluations", path, launch->planner.evaluations,
                 launch->planner.settings.budget);
    if (outcome == RESTORE_DIVERGED)
        console_note(
            "the search took another path than before its last checkpoint; it keeps every result");
    if (added)
        console_note("adding %zu context%s", added, text_plural(added));
    else if (outcome == RESTORE_RESTARTED)
        console_note(
            "the search has no saved state that fits, and starts again from the stored results");
    if (run->method && run->seed != launch->config->run.seed)
        console_note("run.seed has changed, but this is still the same run; for an independent "
                     "one, set run.archive to a new file");
}

static void announce_width(const struct config *config, size_t in_flight, size_t n_workers) {
    if (config->run.reproducible && !config->run.in_flight &&
        !search_traits(&config->search).ignores_results && n_workers > 1)
        console_note("set run.in_flight = %zu to reproduce this run with any number of ranks",
                     in_flight);
    if (in_flight < n_workers)
        console_note("run.in_flight is %zu, so at most that many of the %zu workers are busy",
                     in_flight, n_workers);
}

static void restore(struct launch *launch, struct remains *remains, const char *path,
                    const struct change_consent *changes, size_t n_workers) {
    const struct config *config = launch->config;
    struct archive *archive = launch->archive;
    struct planner_settings settings = {config->run.max_evaluations,
                                        choose_in_flight(config, archive, n_workers)};
    enum restore_outcome outcome = checkpoint_restore(&launch->planner, config, settings, remains);
    launch->fixed_window =
        config->run.in_flight || config->run.reproducible ? settings.in_flight : 0;
    launch->restarted = outcome == RESTORE_RESTARTED && !changes->found && !changes->added;
    if (outcome == RESTORE_RESTARTED && archive->samples.count > 0 &&
        !(changes->found & CHANGE_OBJECTIVE))
        imports_restore_branches(&launch->planner, path);
    archive->checkpoint.journal_id++;
    if (archive->samples.count > 0)
        announce_resume(launch, path, outcome, changes->added);
    char *roles = policy_roles_text(config);
    if (roles)
        console_note("%s", roles);
    free(roles);
    announce_width(config, settings.in_flight, n_workers);
    describe_launch(launch, settings.in_flight, n_workers);
}

/* A launch that adds nothing to a finished run has no results to mix, and simulates nothing. */
static bool import_and_plan_recheck(struct launch *launch, unsigned changes, struct error *error) {
    const struct run_config *run = &launch->config->run;
    const struct sample_table *samples = &launch->archive->samples;
    size_t own = samples->count;
    launch->recheck = recheck_create(launch->config, samples);
    imports_suggest_start(&launch->planner);
    for (size_t i = 0; i < run->n_start_from; i++) {
        size_t first = samples->count;
        if (!imports_apply(&launch->planner, run->start_from[i], error))
            return false;
        if (run->recheck)
            recheck_add_imported(launch->recheck, first, samples->count, run->start_from[i]);
    }
    bool inputs_changed = changes & CHANGE_SIMULATOR;
    bool adds = !stop_rule_leaves_nothing(&launch->planner) || samples->count > own;
    return !run->recheck || !(adds || inputs_changed) ||
           recheck_add_stored(launch->recheck, own, inputs_changed, error);
}

bool launch_open(struct launch *launch, const struct config *config,
                 const struct archive_files *files, struct launch_options options,
                 struct error *error) {
    *launch = (struct launch){.config = config};
    if (!allowed_require(config, error))
        return false;
    struct remains remains;
    struct change_consent changes = {.given = options.accept_changes};
    bool opened = recovery_open(&remains, files, config, &changes, error);
    launch->archive = remains.archive;
    if (opened)
        restore(launch, &remains, files->archive, &changes, options.n_workers);
    recovery_finish(&remains);
    return opened && import_and_plan_recheck(launch, changes.found, error);
}

bool launch_is_empty(const struct launch *launch) {
    for (const struct job *job = launch->planner.agenda.oldest; job; job = job->newer)
        if (job->answered)
            return false;
    return launch->archive->samples.count == 0;
}

void launch_free(struct launch *launch) {
    recheck_free(launch->recheck);
    planner_free(&launch->planner);
    secrets_free(&launch->secrets);
    archive_free(launch->archive);
}
