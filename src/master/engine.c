#include "master/engine.h"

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

struct engine {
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
    struct engine_status status;
};

void engine_record(struct planner *planner) {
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
static void take_inbox(struct engine *engine) {
    for (struct job *job; (job = queue_pop(&engine->inbox));)
        planner_receive(engine->planner, job);
}

/* A job's ask is queued for the journal before its result can be. */
static void publish(struct engine *engine, bool over) {
    const struct planner *planner = engine->planner;
    saver_log(engine->saver, &engine->planner->log);
    monitor_enter(&engine->monitor);
    queue_move(&engine->outbox, &engine->unpublished);
    engine->status = (struct engine_status){planner->evaluations, planner->failures, engine->optima,
                                            findings_best(planner), over};
    monitor_notify(&engine->monitor);
    monitor_leave(&engine->monitor);
}

static bool is_due(const struct chore *chore, const struct engine *engine, double now) {
    return now >= chore->due && chore->rows != engine->planner->archive->samples.count;
}

static void schedule(struct chore *chore, const struct engine *engine, double began,
                     double interval) {
    chore->due = began + fmax(interval, (clock_now() - began) / chore_share);
    chore->rows = engine->planner->archive->samples.count;
}

static void schedule_checkpoint(struct engine *engine, double began, double interval) {
    const struct sample_table *samples = &engine->planner->archive->samples;
    interval = fmin(interval, engine->planner->config->run.checkpoint_interval);
    if (samples->count * (samples->n_values + samples->n_outputs) >= large_archive)
        interval = fmax(interval, saver_cost(engine->saver) / chore_share);
    schedule(&engine->checkpoint, engine, began, interval);
}

static void checkpoint(struct engine *engine, double now) {
    struct archive *archive = engine->planner->archive;
    /* Every result in the journal so far must be among those that the checkpoint holds. */
    monitor_enter(&engine->monitor);
    take_inbox(engine);
    archive->checkpoint.journal_offset = saver_log(engine->saver, &engine->planner->log);
    monitor_leave(&engine->monitor);
    engine_record(engine->planner);
    samples_reserve(&archive->samples, archive->samples.count * 3 / 2);
    saver_checkpoint(engine->saver, archive);
    schedule_checkpoint(engine, now, now - engine->started);
}

static void do_chores(struct engine *engine) {
    double now = clock_now();
    if (is_due(&engine->checkpoint, engine, now) && !saver_busy(engine->saver))
        checkpoint(engine, now);
    now = clock_now();
    if (is_due(&engine->count, engine, now)) {
        engine->optima = findings_count_optima(engine->planner);
        schedule(&engine->count, engine, now, count_interval);
    }
}

static bool use_result(struct engine *engine) {
    const struct sample_table *samples = &engine->planner->archive->samples;
    if (samples->count == samples->capacity)
        saver_wait(engine->saver);
    return planner_use(engine->planner);
}

/* Asks and tells take turns, so that their order does not depend on how results were bunched. */
static void advance(struct engine *engine, size_t window) {
    struct planner *planner = engine->planner;
    size_t at_once = planner->config->search.method == METHOD_SAMPLE ? BLIND_JOBS_AT_ONCE : 1;
    do {
        for (struct job *job; (job = planner_propose(planner, window));) {
            queue_push(&engine->unpublished, job);
            if (engine->threaded && engine->unpublished.count >= at_once)
                publish(engine, false);
        }
    } while (use_result(engine));
    publish(engine, planner->n_open == 0 || planner->given_up);
    saver_flush(engine->saver);
}

/* Returns false after its last round. */
static bool work(struct engine *engine) {
    monitor_enter(&engine->monitor);
    if (engine->threaded && !engine->news)
        monitor_wait(&engine->monitor, idle_interval);
    take_inbox(engine);
    engine->news = false;
    bool last = engine->stopping;
    size_t window = engine->window;
    monitor_leave(&engine->monitor);
    advance(engine, window);
    if (!last)
        do_chores(engine);
    return !last;
}

static void *serve(void *engine) {
    while (work(engine))
        continue;
    return NULL;
}

static void destroy(struct engine *engine) {
    saver_stop(engine->saver);
    monitor_free(&engine->monitor);
    free(engine->results.output);
    free(engine);
}

struct engine *engine_start(struct planner *planner, const struct archive_files *files,
                            size_t window, bool threaded, struct error *error) {
    struct engine *engine = NEW(struct engine, 1);
    *engine =
        (struct engine){.planner = planner, .threaded = threaded, .window = window, .news = true};
    monitor_init(&engine->monitor);
    engine_record(planner);
    engine->optima = planner->archive->findings.n_optima;
    engine->saver = saver_start(files, planner->archive, error);
    engine->started = clock_now();
    for (struct job *job = planner->oldest; job; job = job->newer)
        if (!job->answered)
            queue_push(&engine->unpublished, job);
    if (engine->saver) {
        schedule_checkpoint(engine, engine->started, first_checkpoint);
        publish(engine, false);
    }
    if (engine->saver && (!threaded || monitor_start_thread(&engine->thread, serve, engine, error)))
        return engine;
    destroy(engine);
    return NULL;
}

bool engine_stop(struct engine *engine, struct error *error) {
    if (!engine)
        return true;
    monitor_enter(&engine->monitor);
    engine->stopping = engine->news = true;
    monitor_notify(&engine->monitor);
    monitor_leave(&engine->monitor);
    if (engine->threaded)
        pthread_join(engine->thread, NULL);
    else
        work(engine);
    saver_wait(engine->saver);
    engine->planner->archive->checkpoint.journal_offset =
        saver_log(engine->saver, &engine->planner->log);
    bool sound = saver_check(engine->saver, error);
    destroy(engine);
    return sound;
}

struct engine_status engine_exchange(struct engine *engine, struct job_queue *answered,
                                     size_t window, struct job_queue *proposed) {
    bool any = answered->first != NULL;
    for (const struct job *job = answered->first; job; job = job->next)
        job_encode_result(job, &engine->planner->journal, &engine->results);
    monitor_enter(&engine->monitor);
    if (any)
        saver_log(engine->saver, &engine->results);
    queue_move(&engine->inbox, answered);
    if (any || window > engine->window) {
        engine->news = true;
        monitor_notify(&engine->monitor);
    }
    engine->window = window;
    monitor_leave(&engine->monitor);
    if (any)
        saver_flush(engine->saver);
    if (!engine->threaded)
        work(engine);
    monitor_enter(&engine->monitor);
    queue_move(proposed, &engine->outbox);
    struct engine_status status = engine->status;
    monitor_leave(&engine->monitor);
    return status;
}

void engine_wait(struct engine *engine, double seconds) {
    monitor_enter(&engine->monitor);
    if (!engine->outbox.first)
        monitor_wait(&engine->monitor, seconds);
    monitor_leave(&engine->monitor);
}

bool engine_check(struct engine *engine, struct error *error) {
    return saver_check(engine->saver, error);
}
