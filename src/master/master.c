#include "master/master.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/display/text.h"
#include "master/dispatch/crew.h"
#include "master/ending.h"
#include "master/engine.h"
#include "master/launch.h"
#include "master/progress.h"

#include <math.h>

static const double round_interval = 0.05;
/* Simulations that end this soon after a request to stop are kept. The rest run again later. */
static const double grace = 0.2;
static const double first_result_patience = 60;

struct master {
    struct transport *transport;
    const struct config *config;
    struct launch launch;
    struct engine *engine; /* NULL if the run had ended before */
    struct crew crew;
    struct engine_status status;
    struct progress progress;
    double launched, next_round, last_active, stop_by;
    enum stop_reason reason;
    struct error error; /* for STOP_ERROR */
    bool dismissed, warned_of_wait;
};

static size_t window_of(const struct master *master) {
    if (master->launch.fixed_window)
        return master->launch.fixed_window;
    size_t appetite =
        scheduler_appetite(&master->crew.scheduler, master->config->search.method == METHOD_SAMPLE);
    return appetite ? appetite : 1;
}

/* What earlier launches measured sets the time limit from the start. */
static void recall_pace(struct pace *pace, const struct sample_table *samples) {
    for (size_t row = 0; row < samples->count; row++)
        if (samples->stage[row] != STAGE_IMPORTED)
            pace_observe(pace, samples->status[row], samples->seconds[row]);
}

static bool start_work(struct master *master, struct error *error) {
    struct planner *planner = &master->launch.planner;
    crew_start(&master->crew, master->transport, master->config);
    recall_pace(&master->crew.scheduler.pace, &master->launch.archive->samples);
    master->progress = progress_start(clock_now(), planner->evaluations);
    master->engine = engine_start(planner, &master->launch.files, window_of(master),
                                  master->transport->size > 1, error);
    if (!master->engine && master->launch.resumed)
        ending_reassure(error);
    return master->engine != NULL;
}

static void dismiss(struct master *master) {
    crew_dismiss(master->transport);
    master->dismissed = true;
}

static void destroy(struct master *master) {
    crew_free(&master->crew);
    launch_free(&master->launch);
    free(master);
}

struct master *master_open(struct transport *transport, const struct config *config,
                           struct master_options options, struct error *error) {
    struct master *master = NEW(struct master, 1);
    *master = (struct master){.transport = transport,
                              .config = config,
                              .launched = options.launched,
                              .stop_by = INFINITY};
    bool opened =
        launch_open(&master->launch, config, crew_size(transport), options.accept_changes, error);
    if (opened && master->launch.planner.evaluations >= config->run.max_evaluations)
        dismiss(master);
    else if (opened)
        opened = start_work(master, error);
    if (opened)
        return master;
    destroy(master);
    return NULL;
}

static void stop(struct master *master, enum stop_reason reason, double by) {
    if (master->reason == STOP_RUNNING)
        master->reason = reason;
    master->stop_by = fmin(master->stop_by, by);
}

static void warn_of_long_wait(struct master *master, double now) {
    const struct pace *pace = &master->crew.scheduler.pace;
    if (master->warned_of_wait || pace->runs > 0 || master->config->simulator.timeout > 0 ||
        now - master->progress.start < first_result_patience)
        return;
    master->warned_of_wait = true;
    progress_note("no simulation has ended yet. Without simulator.timeout, the first may take %s",
                  text_duration(pace_time_limit(pace)).text);
}

/* What needs a look only now and then. */
static void make_round(struct master *master, double now) {
    const struct scheduler *scheduler = &master->crew.scheduler;
    master->next_round = now + round_interval;
    crew_keep_in_touch(&master->crew);
    if (archive_files_stop_requested(&master->launch.files))
        stop(master, STOP_REQUESTED, now + grace);
    warn_of_long_wait(master, now);
    progress_show(&master->progress, now,
                  &(struct progress_figures){
                      .evaluations = master->status.evaluations,
                      .budget = master->config->run.max_evaluations,
                      .failures = master->status.failures,
                      .optima = master->status.optima,
                      .busy = scheduler_busy_workers(scheduler),
                      .workers = scheduler->n_workers - scheduler->n_lost,
                      .best = master->status.best,
                      .time_left = master->launched + master->config->run.max_time - now,
                  });
}

static void check_for_stop(struct master *master, double now) {
    const struct scheduler *scheduler = &master->crew.scheduler;
    if (master->reason == STOP_RUNNING && !engine_check(master->engine, &master->error))
        stop(master, STOP_ERROR, now);
    if (watch_signal() || master->crew.signalled)
        stop(master, STOP_SIGNAL, now + grace);
    if (now - master->launched >= master->config->run.max_time)
        stop(master, STOP_MAX_TIME, now + grace);
    if (master->reason == STOP_RUNNING && scheduler->n_lost == scheduler->n_workers) {
        master->error = master->crew.fault;
        stop(master, STOP_ERROR, now);
    }
    if (master->status.over || now >= master->stop_by ||
        (master->reason != STOP_RUNNING && scheduler_busy_workers(scheduler) == 0))
        dismiss(master);
}

void master_step(struct master *master) {
    if (master->dismissed)
        return;
    struct scheduler *scheduler = &master->crew.scheduler;
    struct job_queue proposed = {0};
    bool active = crew_listen(&master->crew);
    master->status =
        engine_exchange(master->engine, &scheduler->answered, window_of(master), &proposed);
    scheduler_submit(scheduler, &proposed);
    double now = clock_now();
    check_for_stop(master, now);
    if (master->reason == STOP_RUNNING && !master->dismissed)
        active |= crew_dispatch(&master->crew);
    if (now >= master->next_round && !master->dismissed)
        make_round(master, now);
    if (active)
        master->last_active = now;
}

void master_run(struct master *master) {
    while (!master->dismissed) {
        double before = master->last_active;
        master_step(master);
        double quiet = clock_now() - master->last_active;
        double pause =
            fmin(transport_pause(quiet), pace_longest_pause(&master->crew.scheduler.pace, quiet));
        if (master->last_active == before && !master->dismissed)
            engine_wait(master->engine, pause);
    }
}

/* A run that reached its end while it was being stopped has finished. */
static void settle_reason(struct master *master) {
    const struct planner *planner = &master->launch.planner;
    struct error error;
    if (!engine_stop(master->engine, &error) && master->reason != STOP_ERROR) {
        master->reason = STOP_ERROR;
        master->error = error;
    }
    if (master->reason == STOP_ERROR || (planner->n_open > 0 && !planner->given_up))
        return;
    master->reason = planner_stop_reason(planner);
    if (master->reason == STOP_ERROR)
        ending_explain_failures(planner, &master->error);
}

/* Of several errors, the first is the one to tell. */
static bool save(struct master *master) {
    bool failed = master->reason == STOP_ERROR;
    if (failed && !master->crew.any_ready && launch_is_empty(&master->launch)) {
        launch_discard(&master->launch);
        return false;
    }
    struct error error;
    if (launch_close(&master->launch, master->reason, failed ? master->error.message : "", &error))
        return !failed;
    if (!failed)
        master->error = error;
    ending_reassure(&master->error);
    return false;
}

struct master_outcome master_close(struct master *master) {
    settle_reason(master);
    struct master_outcome outcome = {.transport_intact = !master->crew.any_silent};
    if (save(master)) {
        ending_tell(&master->launch, master->crew.hangs, master->engine == NULL);
        outcome.exit_code = ending_is_early(master->reason) ? EXIT_STOPPED_EARLY : EXIT_SUCCESS;
    } else {
        progress_note("%s", master->error.message);
        outcome.exit_code = (int)master->error.kind;
    }
    destroy(master);
    return outcome;
}

struct master_outcome master_refuse(struct transport *transport, const struct error *error) {
    if (error->kind)
        progress_note("%s", error->message);
    crew_dismiss(transport);
    return (struct master_outcome){(int)error->kind, true};
}
