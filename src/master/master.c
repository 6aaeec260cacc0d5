/* A launch from taking the lock to dismissing the workers. */
#include "master/state.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/display/text.h"
#include "master/planning/stop_rule.h"

#include <math.h>

static const double periodic_interval = 0.05;
/* Simulations that end this soon after a request to stop are kept. The rest run again later. */
static const double grace = 0.2;
static const double first_result_patience = 60, lock_patience = 5;
/* The longest that one step waits for the journal before it turns to the workers again. */
static const double journal_patience = 0.01;

static size_t window_of(const struct master *master) {
    if (master->launch.fixed_window)
        return master->launch.fixed_window;
    size_t appetite = scheduler_appetite(&master->pool.scheduler,
                                         search_traits(&master->config->search).ignores_results);
    return appetite ? appetite : 1;
}

static void dismiss(struct master *master) {
    worker_pool_dismiss(master->transport);
    master->dismissed = true;
}

static void stop(struct master *master, enum stop_reason reason, double by) {
    if (master->reason == STOP_RUNNING)
        master->reason = reason;
    master->stop_by = fmin(master->stop_by, by);
    stop_watch_raise(&master->watch, reason);
}

/* The error must be set. */
static void fail(struct master *master) {
    stop(master, STOP_ERROR, -INFINITY);
}

static bool keep_waiting_for_lock(void *opaque, double waited) {
    struct master *master = opaque;
    if (waited > lock_patience && !master->warned_of_wait)
        console_note("waiting to see whether the job that last held %s still runs",
                     master->files.archive);
    master->warned_of_wait = waited > lock_patience;
    return stop_watch_reason(&master->watch) == STOP_RUNNING;
}

static bool take_archive(struct master *master) {
    struct error *error = &master->error;
    master->lock = lock_acquire(&master->files, keep_waiting_for_lock, master, error);
    master->warned_of_wait = false;
    if (master->lock && stop_watch_start(&master->watch, &master->files, master->lock, error))
        master->saver = saver_create(&master->files, master->lock, error);
    return master->saver != NULL;
}

static void open_launch(void *opaque) {
    struct master *master = opaque;
    struct launch_options options = {worker_pool_size(master->transport),
                                     master->options.accept_changes};
    master->opened =
        launch_open(&master->launch, master->config, &master->files, options, &master->error);
}

/* What earlier launches measured sets the time limit from the start. */
static void recall_pace(struct pace *pace, const struct sample_table *samples) {
    for (size_t row = 0; row < samples->count; row++)
        if (samples->stage[row] != STAGE_IMPORTED)
            pace_observe(pace, samples->status[row], samples->seconds[row]);
}

static void start_planning(struct master *master) {
    master->planning = planning_start(&master->launch.planner, master->saver, window_of(master),
                                      master->transport->size > 1, &master->error);
    if (!master->planning)
        fail(master);
}

/* Workers that the recheck leaves free take up open jobs, whose results wait for its verdict. */
static void start_work(struct master *master) {
    struct launch *launch = &master->launch;
    struct scheduler *scheduler = &master->pool.scheduler;
    worker_pool_start(&master->pool, master->transport, master->config, &launch->secrets);
    recall_pace(&scheduler->pace, &launch->archive->samples);
    master->progress_line = progress_line_start(clock_now(), launch->planner.evaluations);
    master->status = planning_status_of(&launch->planner);
    for (struct job *job = launch->planner.agenda.oldest; job; job = job->newer)
        if (!job->answered)
            queue_push(&master->unsent, job);
    struct job_queue first = recheck_jobs(launch->recheck);
    while (master->unsent.first && first.count < scheduler->n_workers)
        queue_push(&first, queue_pop(&master->unsent));
    scheduler_submit(scheduler, &first);
    if (recheck_passed(launch->recheck))
        start_planning(master);
}

struct master *master_open(struct transport *transport, const struct config *config,
                           struct master_options options) {
    struct master *master = NEW(struct master, 1);
    *master = (struct master){.transport = transport,
                              .config = config,
                              .options = options,
                              .files = archive_files_of(config->run.archive),
                              .stop_by = INFINITY};
    stop_watch_init(&master->watch, options.launched + config->run.max_time, options.stop_file);
    if (take_archive(master))
        master->abandoned = !stop_watch_run(&master->watch, open_launch, master);
    if (master->abandoned) {
        worker_pool_dismiss(transport);
        return master;
    }
    master->spent = master->opened && stop_rule_leaves_nothing(&master->launch.planner);
    if (!master->opened)
        fail(master);
    if (master->opened && !(master->spent && recheck_passed(master->launch.recheck)))
        start_work(master);
    else
        dismiss(master);
    return master;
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

static void do_periodic_work(struct master *master, double now) {
    const struct scheduler *scheduler = &master->pool.scheduler;
    master->next_periodic = now + periodic_interval;
    worker_pool_send_pulses(&master->pool);
    warn_of_long_wait(master, now);
    progress_line_show(&master->progress_line, now,
                       &(struct progress_figures){
                           .evaluations = master->status.evaluations,
                           .budget = master->config->run.max_evaluations,
                           .failures = master->status.failures,
                           .optima = master->status.optima,
                           .busy = scheduler_busy_workers(scheduler),
                           .workers = scheduler->n_workers - scheduler->n_lost,
                           .may_end_early = master->config->run.stop_when != NULL,
                           .outlook = master->status.outlook,
                           .best = master->status.best,
                           .time_left = master->watch.deadline - now,
                       });
}

static void check_for_stop(struct master *master, double now) {
    const struct scheduler *scheduler = &master->pool.scheduler;
    if (master->reason == STOP_RUNNING && !saver_check(master->saver, &master->error))
        fail(master);
    if (master->pool.signalled)
        stop_watch_raise(&master->watch, STOP_SIGNAL);
    enum stop_reason reason = stop_watch_reason(&master->watch);
    if (reason != STOP_RUNNING)
        stop(master, reason, now + grace);
    if (master->reason == STOP_RUNNING && scheduler->n_lost == scheduler->n_workers) {
        master->error = master->pool.fault;
        fail(master);
    }
    if (master->status.over || now >= master->stop_by ||
        (master->reason != STOP_RUNNING && scheduler_busy_workers(scheduler) == 0))
        dismiss(master);
}

static void advance_recheck(struct master *master) {
    struct scheduler *scheduler = &master->pool.scheduler;
    struct job_queue again = {0};
    if (master->reason == STOP_ERROR)
        return;
    if (!recheck_take(master->launch.recheck, &scheduler->answered, &again, &master->error))
        fail(master);
    scheduler_submit(scheduler, &again);
    if (recheck_passed(master->launch.recheck))
        start_planning(master);
}

static void exchange_jobs(struct master *master) {
    struct scheduler *scheduler = &master->pool.scheduler;
    master->status = planning_exchange(master->planning, &scheduler->answered, window_of(master),
                                       &master->unsent);
    if (master->status.saving)
        scheduler_submit(scheduler, &master->unsent);
}

/* No new work goes out until the results so far would survive a kill. */
static bool may_dispatch(struct master *master) {
    return master->reason == STOP_RUNNING && !master->dismissed &&
           (!master->planning || planning_await_journal(master->planning, journal_patience));
}

void master_step(struct master *master) {
    if (master->dismissed)
        return;
    bool active = worker_pool_receive(&master->pool);
    if (!master->planning)
        advance_recheck(master);
    if (master->planning)
        exchange_jobs(master);
    double now = clock_now();
    check_for_stop(master, now);
    if (may_dispatch(master))
        active |= worker_pool_dispatch(&master->pool);
    if (now >= master->next_periodic && !master->dismissed)
        do_periodic_work(master, now);
    if (active)
        master->last_active = now;
}

void master_run(struct master *master) {
    while (!master->abandoned && !master->dismissed) {
        double before = master->last_active;
        master_step(master);
        if (master->last_active != before || master->dismissed)
            continue;
        double quiet = clock_now() - master->last_active;
        double pause =
            fmin(transport_pause(quiet), pace_longest_pause(&master->pool.scheduler.pace, quiet));
        if (master->planning)
            planning_wait(master->planning, pause);
        else
            clock_sleep(pause);
    }
}

void master_run_alone(struct master *master, void (*worker)(void *context), void *context) {
    if (!master->abandoned && !master->dismissed)
        master->abandoned = !stop_watch_run(&master->watch, worker, context);
}

struct master_outcome master_refuse(struct transport *transport, const struct error *error) {
    if (*error->message)
        console_note("%s", error->message);
    if (transport)
        worker_pool_dismiss(transport);
    return (struct master_outcome){.exit_code = (int)error->kind, .transport_intact = true};
}
