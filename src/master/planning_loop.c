#include "master/planning_loop.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "master/monitor.h"
#include "master/planning/checkpoint.h"
#include "master/planning/findings.h"
#include "master/planning/stop_rule.h"

#include <math.h>

enum { BLIND_JOBS_AT_ONCE = 256 };
/* Checkpoints start this close and then spread out, so that a young run has optima to show. */
static const double first_checkpoint = 2;
/* Neither checkpoints nor counting optima may hold the planner up for more than this share. */
static const double chore_share = 0.01;
/* The same goes for writing an archive, once it has this many numbers. */
static const size_t large_archive = 1000000;
static const double count_interval = 0.5, idle_interval = 0.1;

/* When a recurring chore is next due, and the rows that it last saw. */
struct chore {
    double due;
    size_t rows;
};

struct planning_loop {
    struct planner *planner;
    struct saver *saver;
    struct journal_writer *journal;
    bool threaded;
    pthread_t thread;

    /* The calling thread's. */
    struct codec results;
    uint64_t results_end; /* in the journal */

    /* The planning thread's. */
    struct chore checkpoint, count;
    double started;
    struct job_queue unpublished;
    size_t optima;
    struct outlook outlook;
    bool saving;

    struct monitor monitor; /* guards the rest */
    struct job_queue inbox, outbox;
    size_t window;
    bool stopping, news;
    struct planning_status status;
};

void planning_record(struct planner *planner) {
    struct archive *archive = planner->archive;
    archive_findings_free(&archive->findings);
    archive_checkpoint_free(&archive->checkpoint);
    archive->findings = findings_gather(planner);
    archive->findings.outlooks = stop_rule_outlooks(planner);
    archive->checkpointed = archive->samples.count;
    checkpoint_save(planner, &archive->checkpoint);
    archive_run_update(&archive->run);
}

struct planning_status planning_status_of(const struct planner *planner) {
    return (struct planning_status){.evaluations = planner->evaluations,
                                    .failures = planner->failures,
                                    .best = findings_best(planner),
                                    .outlook = outlook_over(planner->archive, NULL, NULL)};
}

/* Call inside the monitor. */
static void take_inbox(struct planning_loop *loop) {
    for (struct job *job; (job = queue_pop(&loop->inbox));)
        planner_receive(loop->planner, job);
}

/* A job's ask is queued for the journal before its result can be. */
static void publish(struct planning_loop *loop, bool over) {
    struct planning_status status = planning_status_of(loop->planner);
    status.optima = loop->optima;
    status.outlook = loop->outlook;
    status.saving = loop->saving;
    status.over = over;
    journal_writer_queue(loop->journal, &loop->planner->log);
    monitor_enter(&loop->monitor);
    queue_move(&loop->outbox, &loop->unpublished);
    loop->status = status;
    monitor_notify(&loop->monitor);
    monitor_leave(&loop->monitor);
}

static bool is_due(const struct chore *chore, const struct planning_loop *loop, double now) {
    return now >= chore->due && chore->rows != loop->planner->archive->samples.count;
}

static void schedule(struct chore *chore, const struct planning_loop *loop, double began,
                     double interval) {
    chore->due = began + fmax(interval, (clock_now() - began) / chore_share);
    chore->rows = loop->planner->archive->samples.count;
}

static void schedule_checkpoint(struct planning_loop *loop, double began, double interval) {
    const struct sample_table *samples = &loop->planner->archive->samples;
    interval = fmin(interval, loop->planner->config->run.checkpoint_interval);
    if (samples->count * (samples->n_values + samples->n_outputs + samples->n_trace_terms) >=
        large_archive)
        interval = fmax(interval, saver_cost(loop->saver) / chore_share);
    schedule(&loop->checkpoint, loop, began, interval);
}

static void checkpoint(struct planning_loop *loop, double now) {
    struct archive *archive = loop->planner->archive;
    /* Every result in the journal so far must be among those that the checkpoint holds. */
    monitor_enter(&loop->monitor);
    take_inbox(loop);
    archive->checkpoint.journal_offset = journal_writer_queue(loop->journal, &loop->planner->log);
    monitor_leave(&loop->monitor);
    planning_record(loop->planner);
    samples_reserve(&archive->samples, archive->samples.count * 3 / 2);
    saver_checkpoint(loop->saver, archive);
    schedule_checkpoint(loop, now, now - loop->started);
}

static void do_chores(struct planning_loop *loop) {
    double now = clock_now();
    if (is_due(&loop->checkpoint, loop, now) && !saver_busy(loop->saver))
        checkpoint(loop, now);
    now = clock_now();
    if (is_due(&loop->count, loop, now)) {
        loop->optima = findings_count_optima(loop->planner);
        struct archive_outlook *outlooks = stop_rule_outlooks(loop->planner);
        loop->outlook = outlook_over(loop->planner->archive, outlooks, NULL);
        free(outlooks);
        schedule(&loop->count, loop, now, count_interval);
    }
}

static bool use_result(struct planning_loop *loop) {
    const struct sample_table *samples = &loop->planner->archive->samples;
    if (samples->count == samples->capacity)
        saver_wait(loop->saver);
    return planner_use(loop->planner);
}

/* Asks and tells take turns, so that their order does not depend on how results were bunched. */
static void advance(struct planning_loop *loop, size_t window) {
    struct planner *planner = loop->planner;
    size_t at_once =
        search_traits(&planner->config->search).ignores_results ? BLIND_JOBS_AT_ONCE : 1;
    do {
        for (struct job *job; (job = planner_propose(planner, window));) {
            queue_push(&loop->unpublished, job);
            if (loop->threaded && loop->unpublished.count >= at_once)
                publish(loop, false);
        }
    } while (use_result(loop));
    publish(loop, planner->agenda.n_jobs == 0 || planner->given_up);
    journal_writer_flush(loop->journal);
}

/* If the first checkpoint fails, the saver has the error and the loop is over. */
static bool begin(struct planning_loop *loop) {
    const struct archive *archive = loop->planner->archive;
    planning_record(loop->planner);
    loop->optima = archive->findings.n_optima;
    loop->outlook = outlook_over(archive, archive->findings.outlooks, NULL);
    loop->saving = saver_begin(loop->saver, loop->planner->archive);
    loop->started = clock_now();
    schedule_checkpoint(loop, loop->started, first_checkpoint);
    publish(loop, !loop->saving);
    return loop->saving;
}

/* Returns false after its last round. */
static bool work(struct planning_loop *loop) {
    monitor_enter(&loop->monitor);
    if (loop->threaded && !loop->news)
        monitor_wait_for(&loop->monitor, idle_interval);
    take_inbox(loop);
    loop->news = false;
    bool last = loop->stopping;
    size_t window = loop->window;
    monitor_leave(&loop->monitor);
    advance(loop, window);
    if (!last)
        do_chores(loop);
    return !last;
}

static void *serve(void *loop) {
    for (bool going = begin(loop); going;)
        going = work(loop);
    return NULL;
}

static void destroy(struct planning_loop *loop) {
    monitor_free(&loop->monitor);
    free(loop->results.output);
    free(loop);
}

struct planning_loop *planning_start(struct planner *planner, struct saver *saver, size_t window,
                                     bool threaded, struct error *error) {
    struct planning_loop *loop = NEW(struct planning_loop, 1);
    *loop = (struct planning_loop){.planner = planner,
                                   .saver = saver,
                                   .journal = saver_journal(saver),
                                   .threaded = threaded,
                                   .window = window,
                                   .news = true,
                                   .status = planning_status_of(planner)};
    monitor_init(&loop->monitor);
    if (!threaded || monitor_start_thread(&loop->thread, serve, loop, error))
        return loop;
    destroy(loop);
    return NULL;
}

static struct planning_status read_status(struct planning_loop *loop) {
    monitor_enter(&loop->monitor);
    struct planning_status status = loop->status;
    monitor_leave(&loop->monitor);
    return status;
}

/* Without a thread, the first call begins. */
static bool is_saving(struct planning_loop *loop) {
    struct planning_status status = read_status(loop);
    return status.saving || (!loop->threaded && !status.over && begin(loop));
}

static void hand_over(struct planning_loop *loop, struct job_queue *answered, size_t window) {
    bool any = answered->first != NULL;
    for (const struct job *job = answered->first; job; job = job->next)
        job_encode_result(job, &loop->planner->journal, &loop->results);
    monitor_enter(&loop->monitor);
    if (any)
        loop->results_end = journal_writer_queue(loop->journal, &loop->results);
    queue_move(&loop->inbox, answered);
    if (any || window > loop->window) {
        loop->news = true;
        monitor_notify(&loop->monitor);
    }
    loop->window = window;
    monitor_leave(&loop->monitor);
    if (any && loop->threaded)
        journal_writer_flush_soon(loop->journal);
    else if (any)
        journal_writer_flush(loop->journal);
}

void planning_stop(struct planning_loop *loop, struct job_queue *answered) {
    if (!loop)
        return;
    while (!is_saving(loop) && !read_status(loop).over)
        planning_wait(loop, idle_interval);
    if (is_saving(loop))
        hand_over(loop, answered, loop->window);
    monitor_enter(&loop->monitor);
    loop->stopping = loop->news = true;
    monitor_notify(&loop->monitor);
    monitor_leave(&loop->monitor);
    if (loop->threaded)
        pthread_join(loop->thread, NULL);
    else if (loop->saving)
        work(loop);
    saver_wait(loop->saver);
    loop->planner->archive->checkpoint.journal_offset =
        journal_writer_queue(loop->journal, &loop->planner->log);
    destroy(loop);
}

struct planning_status planning_exchange(struct planning_loop *loop, struct job_queue *answered,
                                         size_t window, struct job_queue *proposed) {
    if (is_saving(loop)) {
        hand_over(loop, answered, window);
        if (!loop->threaded)
            work(loop);
    }
    monitor_enter(&loop->monitor);
    queue_move(proposed, &loop->outbox);
    struct planning_status status = loop->status;
    monitor_leave(&loop->monitor);
    return status;
}

bool planning_await_journal(struct planning_loop *loop, double seconds) {
    return journal_writer_await(loop->journal, loop->results_end, seconds);
}

void planning_wait(struct planning_loop *loop, double seconds) {
    monitor_enter(&loop->monitor);
    if (!loop->outbox.first)
        monitor_wait_for(&loop->monitor, seconds);
    monitor_leave(&loop->monitor);
}
