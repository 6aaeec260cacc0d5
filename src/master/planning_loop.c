#include "master/planning_loop.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "master/monitor.h"
#include "master/planning/checkpoint.h"
#include "master/planning/findings.h"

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
    bool threaded;
    pthread_t thread;
    struct codec results; /* the calling thread's */

    /* The planning thread's. */
    struct chore checkpoint, count;
    double started;
    struct job_queue unpublished;
    size_t optima;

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
    archive->checkpointed = archive->samples.count;
    checkpoint_save(planner, &archive->checkpoint);
    double now = clock_unix();
    archive->run.elapsed += fmax(now - archive->run.updated, 0);
    archive->run.updated = now;
}

/* Call inside the monitor. */
static void take_inbox(struct planning_loop *loop) {
    for (struct job *job; (job = queue_pop(&loop->inbox));)
        planner_receive(loop->planner, job);
}

/* A job's ask is queued for the journal before its result can be. */
static void publish(struct planning_loop *loop, bool over) {
    const struct planner *planner = loop->planner;
    saver_log(loop->saver, &loop->planner->log);
    monitor_enter(&loop->monitor);
    queue_move(&loop->outbox, &loop->unpublished);
    loop->status = (struct planning_status){planner->evaluations, planner->failures, loop->optima,
                                            findings_best(planner), over};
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
    if (samples->count * (samples->n_values + samples->n_outputs) >= large_archive)
        interval = fmax(interval, saver_cost(loop->saver) / chore_share);
    schedule(&loop->checkpoint, loop, began, interval);
}

static void checkpoint(struct planning_loop *loop, double now) {
    struct archive *archive = loop->planner->archive;
    /* Every result in the journal so far must be among those that the checkpoint holds. */
    monitor_enter(&loop->monitor);
    take_inbox(loop);
    archive->checkpoint.journal_offset = saver_log(loop->saver, &loop->planner->log);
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
    size_t at_once = planner->config->search.method == METHOD_SAMPLE ? BLIND_JOBS_AT_ONCE : 1;
    do {
        for (struct job *job; (job = planner_propose(planner, window));) {
            queue_push(&loop->unpublished, job);
            if (loop->threaded && loop->unpublished.count >= at_once)
                publish(loop, false);
        }
    } while (use_result(loop));
    publish(loop, planner->n_open == 0 || planner->given_up);
    saver_flush(loop->saver);
}

/* Returns false after its last round. */
static bool work(struct planning_loop *loop) {
    monitor_enter(&loop->monitor);
    if (loop->threaded && !loop->news)
        monitor_wait(&loop->monitor, idle_interval);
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
    while (work(loop))
        continue;
    return NULL;
}

static void destroy(struct planning_loop *loop) {
    saver_stop(loop->saver);
    monitor_free(&loop->monitor);
    free(loop->results.output);
    free(loop);
}

struct planning_loop *planning_start(struct planner *planner, const struct archive_files *files,
                                     size_t window, bool threaded, struct error *error) {
    struct planning_loop *loop = NEW(struct planning_loop, 1);
    *loop = (struct planning_loop){
        .planner = planner, .threaded = threaded, .window = window, .news = true};
    monitor_init(&loop->monitor);
    planning_record(planner);
    loop->optima = planner->archive->findings.n_optima;
    loop->saver = saver_start(files, planner->archive, error);
    loop->started = clock_now();
    for (struct job *job = planner->oldest; job; job = job->newer)
        if (!job->answered)
            queue_push(&loop->unpublished, job);
    if (loop->saver) {
        schedule_checkpoint(loop, loop->started, first_checkpoint);
        publish(loop, false);
    }
    if (loop->saver && (!threaded || monitor_start_thread(&loop->thread, serve, loop, error)))
        return loop;
    destroy(loop);
    return NULL;
}

bool planning_stop(struct planning_loop *loop, struct error *error) {
    if (!loop)
        return true;
    monitor_enter(&loop->monitor);
    loop->stopping = loop->news = true;
    monitor_notify(&loop->monitor);
    monitor_leave(&loop->monitor);
    if (loop->threaded)
        pthread_join(loop->thread, NULL);
    else
        work(loop);
    saver_wait(loop->saver);
    loop->planner->archive->checkpoint.journal_offset = saver_log(loop->saver, &loop->planner->log);
    bool sound = saver_check(loop->saver, error);
    destroy(loop);
    return sound;
}

struct planning_status planning_exchange(struct planning_loop *loop, struct job_queue *answered,
                                         size_t window, struct job_queue *proposed) {
    bool any = answered->first != NULL;
    for (const struct job *job = answered->first; job; job = job->next)
        job_encode_result(job, &loop->planner->journal, &loop->results);
    monitor_enter(&loop->monitor);
    if (any)
        saver_log(loop->saver, &loop->results);
    queue_move(&loop->inbox, answered);
    if (any || window > loop->window) {
        loop->news = true;
        monitor_notify(&loop->monitor);
    }
    loop->window = window;
    monitor_leave(&loop->monitor);
    if (any)
        saver_flush(loop->saver);
    if (!loop->threaded)
        work(loop);
    monitor_enter(&loop->monitor);
    queue_move(proposed, &loop->outbox);
    struct planning_status status = loop->status;
    monitor_leave(&loop->monitor);
    return status;
}

void planning_wait(struct planning_loop *loop, double seconds) {
    monitor_enter(&loop->monitor);
    if (!loop->outbox.first)
        monitor_wait(&loop->monitor, seconds);
    monitor_leave(&loop->monitor);
}

bool planning_check(struct planning_loop *loop, struct error *error) {
    return saver_check(loop->saver, error);
}
