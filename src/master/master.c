#include "master/master.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/display/text.h"
#include "master/console.h"
#include "master/dispatch/worker_pool.h"
#include "master/ending.h"
#include "master/launch.h"
#include "master/planning_loop.h"

#include <math.h>

static const double periodic_interval = 0.05;
/* Simulations that end this soon after a request to stop are kept. The rest run again later. */
static const double grace = 0.2;
static const double first_result_patience = 60;

struct master {
    struct transport *transport;
    const struct config *config;
    struct launch launch;
    struct planning_loop *planning; /* NULL if the run had ended before */
    struct worker_pool pool;
    struct planning_status status;
    struct progress_line progress_line;
    double launched, next_periodic, last_active, stop_by;
    enum stop_reason reason;
    struct error error; /* for STOP_ERROR */
    bool dismissed, warned_of_wait;
};

static size_t window_of(const struct master *master) {
    if (master->launch.fixed_window)
        return master->launch.fixed_window;
    size_t appetite =
        scheduler_appetite(&master->pool.scheduler, master->config->search.method == METHOD_SAMPLE);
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
    worker_pool_start(&master->pool, master->transport, master->config, &master->launch.secrets);
    recall_pace(&master->pool.scheduler.pace, &master->launch.archive->samples);
    master->progress_line = progress_line_start(clock_now(), planner->evaluations);
    master->planning = planning_start(planner, &master->launch.files, window_of(master),
                                      master->transport->size > 1, error);
    if (!master->planning && master->launch.resumed)
        ending_add_way_on(error);
    return master->planning != NULL;
}

static void dismiss(struct master *master) {
    worker_pool_dismiss(master->transport);
    master->dismissed = true;
}

static void destroy(struct master *master) {
    worker_pool_free(&master->pool);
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
    bool opened = launch_open(&master->launch, config, worker_pool_size(transport),
                              options.accept_changes, error);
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
    const struct pace *pace = &master->pool.scheduler.pace;
    if (master->warned_of_wait || pace->runs > 0 || master->config->simulator.timeout > 0 ||
        now - master->progress_line.start < first_result_patience)
        return;
    master->warned_of_wait = true;
    console_note("no simulation has ended yet. Without simulator.timeout, the first may take %s",
                 text_duration(pace_time_limit(pace)).text);
}

/* What needs a look only now and then. */
static void do_periodic_work(struct master *master, double now) {
    const struct scheduler *scheduler = &master->pool.scheduler;
    master->next_periodic = now + periodic_interval;
    worker_pool_send_pulses(&master->pool);
    if (archive_files_stop_requested(&master->launch.files))
        stop(master, STOP_REQUESTED, now + grace);
    warn_of_long_wait(master, now);
    progress_line_show(&master->progress_line, now,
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
    const struct scheduler *scheduler = &master->pool.scheduler;
    if (master->reason == STOP_RUNNING && !planning_check(master->planning, &master->error))
        stop(master, STOP_ERROR, now);
    if (watch_signal() || master->pool.signalled)
        stop(master, STOP_SIGNAL, now + grace);
    if (now - master->launched >= master->config->run.max_time)
        stop(master, STOP_MAX_TIME, now + grace);
    if (master->reason == STOP_RUNNING && scheduler->n_lost == scheduler->n_workers) {
        master->error = master->pool.fault;
        stop(master, STOP_ERROR, now);
    }
    if (master->status.over || now >= master->stop_by ||
        (master->reason != STOP_RUNNING && scheduler_busy_workers(scheduler) == 0))
        dismiss(master);
}

void master_step(struct master *master) {
    if (master->dismissed)
        return;
    struct scheduler *scheduler = &master->pool.scheduler;
    struct job_queue proposed = {0};
    bool active = worker_pool_receive(&master->pool);
    master->status =
        planning_exchange(master->planning, &scheduler->answered, window_of(master), &proposed);
    scheduler_submit(scheduler, &proposed);
    double now = clock_now();
    check_for_stop(master, now);
    if (master->reason == STOP_RUNNING && !master->dismissed)
        active |= worker_pool_dispatch(&master->pool);
    if (now >= master->next_periodic && !master->dismissed)
        do_periodic_work(master, now);
    if (active)
        master->last_active = now;
}

void master_run(struct master *master) {
    while (!master->dismissed) {
        double before = master->last_active;
        master_step(master);
        double quiet = clock_now() - master->last_active;
        double pause =
            fmin(transport_pause(quiet), pace_longest_pause(&master->pool.scheduler.pace, quiet));
        if (master->last_active == before && !master->dismissed)
            planning_wait(master->planning, pause);
    }
}

/* A run that reached its end while it was being stopped has finished. */
static void settle_reason(struct master *master) {
    const struct planner *planner = &master->launch.planner;
    struct error error;
    if (!planning_stop(master->planning, &error) && master->reason != STOP_ERROR) {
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
    if (failed && !master->pool.any_ready && launch_is_empty(&master->launch)) {
        launch_discard(&master->launch);
        return false;
    }
    struct error error;
    if (launch_close(&master->launch, master->reason, failed ? master->error.message : "", &error))
        return !failed;
    if (!failed)
        master->error = error;
    ending_add_way_on(&master->error);
    return false;
}

struct master_outcome master_close(struct master *master) {
    settle_reason(master);
    struct master_outcome outcome = {.transport_intact = !master->pool.any_silent};
    if (save(master)) {
        ending_tell(&master->launch, master->pool.hangs, master->planning == NULL);
        outcome.exit_code = ending_is_early(master->reason) ? EXIT_STOPPED_EARLY : EXIT_SUCCESS;
    } else {
        console_note("%s", master->error.message);
        outcome.exit_code = (int)master->error.kind;
    }
    destroy(master);
    return outcome;
}

struct master_outcome master_refuse(struct transport *transport, const struct error *error) {
    if (error->kind)
        console_note("%s", error->message);
    worker_pool_dismiss(transport);
    return (struct master_outcome){(int)error->kind, true};
}
