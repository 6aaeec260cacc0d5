/* A launch from the dismissal of the workers on: what is saved, and the exit code. */
#include "master/state.h"

#include "common/archive/layout.h"
#include "common/policy/summary.h"
#include "common/summary/optima_table.h"
#include "master/ending_text.h"
#include "master/planning/allowed.h"
#include "master/planning/stop_rule.h"
#include "master/storage/rescue.h"

#include <stdlib.h>
#include <unistd.h>

static int report_error(const struct error *error) {
    console_note("%s", error->message);
    return (int)error->kind;
}

/* Until the recheck has passed, the archive must not learn of this launch's config or imports. */
static bool may_write(const struct master *master) {
    return master->opened && recheck_passed(master->launch.recheck);
}

/* A search that began anew needs evaluations to find the optima again. With none left to spend,
 * the stored list stands, and the next launch begins anew as well. */
static void keep_stored_findings(struct archive *archive, const char *path) {
    enum layout_fault fault;
    struct archive *stored = layout_read(path, (struct layout_request){.detail = ARCHIVE_FULL},
                                         &fault, &(struct error){0});
    if (stored && stored->checkpointed == archive->samples.count && stored->findings.n_optima) {
        archive_findings_free(&archive->findings);
        archive_checkpoint_free(&archive->checkpoint);
        archive->findings = stored->findings;
        stored->findings = (struct archive_findings){0};
    }
    archive_free(stored);
}

static void finish_planning(void *opaque) {
    struct master *master = opaque;
    planning_stop(master->planning, &master->pool.scheduler.answered);
    planning_record(&master->launch.planner);
    if (master->spent && master->launch.restarted)
        keep_stored_findings(master->launch.archive, master->files.archive);
}

/* A point was found at the launch, but a search that draws at random may yet miss them all. */
static bool check_every_search_began(const struct planner *planner, struct error *error) {
    for (size_t context = 0; context < planner->config->space.n_contexts; context++)
        if (!planner->contexts[context].n_rows &&
            search_exhausted(planner->contexts[context].search))
            return allowed_explain(planner->config, context, error);
    return planner->archive->samples.count || allowed_explain(planner->config, 0, error);
}

/* Of several errors, the first is the one to tell. A run that reached its end while it was being
 * stopped has finished. */
static void settle_reason(struct master *master) {
    const struct planner *planner = &master->launch.planner;
    if (master->reason != STOP_ERROR && !saver_check(master->saver, &master->error))
        master->reason = STOP_ERROR;
    if (master->reason == STOP_ERROR || (planner->agenda.oldest_trial && !planner->given_up))
        return;
    master->reason = stop_rule_reason(planner);
    if (master->reason == STOP_ERROR)
        ending_explain_failures(planner, &master->error);
    else if (!check_every_search_began(planner, &master->error))
        master->reason = STOP_ERROR;
}

static int save(struct master *master) {
    struct archive *archive = master->launch.archive;
    settle_reason(master);
    bool failed = master->reason == STOP_ERROR;
    if (failed && !master->pool.any_ready && launch_is_empty(&master->launch)) {
        unlink(master->files.journal);
        unlink(master->files.archive);
        return report_error(&master->error);
    }
    struct error error;
    archive_run_stop(&archive->run, master->reason, failed ? master->error.message : "");
    if (!archive_write_locked(archive, master->files.archive, master->lock, &error)) {
        ending_add_way_on(failed ? &master->error : &error);
        return report_error(failed ? &master->error : &error);
    }
    unlink(master->files.journal);
    if (failed && !saver_check(master->saver, &error))
        ending_add_way_on(&master->error);
    if (failed)
        return report_error(&master->error);
    ending_tell(archive, master->files.archive, master->spent);
    ending_tell_hangs(master->pool.hangs);
    optima_print(archive, stdout);
    policy_print_summary(master->launch.config, archive, stdout);
    return ending_is_early(master->reason) ? EXIT_STOPPED_EARLY : EXIT_SUCCESS;
}

static int leave_untouched(enum stop_reason reason, const char *path) {
    ending_tell_untouched(reason, path);
    return EXIT_STOPPED_EARLY;
}

static int save_without_planner(struct master *master, bool begun) {
    enum stop_reason reason = stop_watch_reason(&master->watch);
    /* Errors are raised by the caller, or by a task that sets the error first and never again. */
    if (reason == STOP_ERROR)
        return report_error(&master->error);
    if (!begun)
        return leave_untouched(reason, master->files.archive);
    struct error error;
    struct archive *archive = saver_check(master->saver, &error)
                                  ? rescue_archive(&master->files, master->lock, reason, &error)
                                  : NULL;
    if (!archive) {
        ending_add_way_on(&error);
        return report_error(&error);
    }
    ending_tell(archive, master->files.archive, false);
    console_note("the search was in the middle of a long step, so these optima are those of its "
                 "last checkpoint");
    optima_print(archive, stdout);
    archive_free(archive);
    return EXIT_STOPPED_EARLY;
}

static int conclude(struct master *master) {
    if (!master->abandoned && may_write(master))
        master->abandoned = !stop_watch_run(&master->watch, finish_planning, master);
    bool begun = master->saver && saver_end(master->saver);
    struct error lost;
    if (master->lock && !lock_renew(master->lock, &lost))
        return report_error(&lost);
    if (master->abandoned)
        return save_without_planner(master, begun);
    if (may_write(master))
        return save(master);
    return master->reason == STOP_ERROR ? report_error(&master->error)
                                        : leave_untouched(master->reason, master->files.archive);
}

struct master_outcome master_close(struct master *master) {
    struct master_outcome outcome = {.exit_code = conclude(master)};
    outcome.transport_intact = master->transport->size == 1 || !master->pool.any_silent;
    outcome.abandoned = master->abandoned;
    stop_watch_end(&master->watch);
    lock_release(master->lock);
    if (master->abandoned)
        return outcome;
    saver_free(master->saver);
    monitor_free(&master->watch.monitor);
    worker_pool_free(&master->pool);
    launch_free(&master->launch);
    archive_files_free(&master->files);
    free(master);
    return outcome;
}
