#include "master/dispatch/scheduler.h"

#include "common/base/memory.h"

#include <math.h>

#define NO_SUSPECT SIZE_MAX
enum { DOUBTFUL_FAILURES = 3, STRIKES = 5, FATAL_LOSSES = 2, MOST_AHEAD = 1 << 15 };
static const double first_rest = 60;
/* A worker that has got no point in this time will get none before some job is answered. */
static const double longest_wait = 0.1;

void scheduler_init(struct scheduler *scheduler, size_t n_workers, size_t retries) {
    *scheduler = (struct scheduler){.n_workers = n_workers,
                                    .workers = NEW(struct worker_record, n_workers),
                                    .retries = retries};
}

void scheduler_free(struct scheduler *scheduler) {
    free(scheduler->workers);
}

void scheduler_submit(struct scheduler *scheduler, struct job_queue *jobs) {
    for (struct job *job = jobs->first; job; job = job->next)
        job->suspect = NO_SUSPECT;
    queue_move(&scheduler->fresh, jobs);
}

static bool is_doubtful(const struct worker_record *worker) {
    return worker->failures >= (worker->has_succeeded ? DOUBTFUL_FAILURES : 1);
}

/* A worker that is still starting may turn out sound. */
static bool has_sound_worker(const struct scheduler *scheduler) {
    for (size_t i = 0; i < scheduler->n_workers; i++)
        if (scheduler->workers[i].state != WORKER_LOST && !is_doubtful(&scheduler->workers[i]))
            return true;
    return false;
}

static void accept_failure(struct scheduler *scheduler, struct job *job) {
    job->suspect = NO_SUSPECT;
    queue_push(job->retries++ < scheduler->retries ? &scheduler->again : &scheduler->answered, job);
}

static void accept_failures(struct scheduler *scheduler, struct job_queue *jobs) {
    for (struct job *job; (job = queue_pop(jobs));)
        accept_failure(scheduler, job);
}

static void accept_held(struct scheduler *scheduler, struct worker_record *worker) {
    scheduler->n_held -= worker->held.count;
    accept_failures(scheduler, &worker->held);
}

static void doubt_held(struct scheduler *scheduler, struct worker_record *worker) {
    scheduler->n_held -= worker->held.count;
    queue_move(&scheduler->doubted, &worker->held);
}

/* With no worker to compare with, the failures stand and nobody is worth resting. */
static void settle_doubts(struct scheduler *scheduler) {
    if (has_sound_worker(scheduler))
        return;
    accept_failures(scheduler, &scheduler->doubted);
    for (size_t i = 0; i < scheduler->n_workers; i++) {
        accept_held(scheduler, &scheduler->workers[i]);
        scheduler->workers[i].rest_until = -INFINITY;
    }
}

static bool is_starved(const struct worker_record *worker, double now) {
    return !worker->jobs.first && now - worker->idle_since > longest_wait;
}

static bool has_starved_sound_worker(const struct scheduler *scheduler, double now) {
    for (size_t i = 0; i < scheduler->n_workers; i++) {
        const struct worker_record *worker = &scheduler->workers[i];
        if (worker->state == WORKER_ACTIVE && !is_doubtful(worker) && is_starved(worker, now))
            return true;
    }
    return false;
}

/* The next points may depend on the very failures that are held. */
static void end_vain_holds(struct scheduler *scheduler, double now) {
    if (scheduler->n_held == 0 || !has_starved_sound_worker(scheduler, now))
        return;
    for (size_t i = 0; i < scheduler->n_workers; i++)
        if (is_starved(&scheduler->workers[i], now))
            doubt_held(scheduler, &scheduler->workers[i]);
}

/* A worker gets a second batch to start on while the results of the first travel. */
static bool has_room(const struct worker_record *worker, size_t batch) {
    return worker->jobs.count == 0 || (batch > 1 && worker->has_succeeded && !is_doubtful(worker) &&
                                       worker->jobs.count <= batch);
}

static bool comes_before(const struct worker_record *worker, const struct worker_record *other) {
    if (!other || worker->jobs.count != other->jobs.count)
        return !other || worker->jobs.count < other->jobs.count;
    return worker->idle_since < other->idle_since;
}

/* Also counts the workers that have room. */
static struct worker_record *choose_worker(struct scheduler *scheduler, double now, size_t batch,
                                           bool sound_only, size_t *n_free) {
    struct worker_record *best = NULL;
    *n_free = 0;
    for (size_t i = 0; i < scheduler->n_workers; i++) {
        struct worker_record *worker = &scheduler->workers[i];
        if (worker->state == WORKER_RESTING && now >= worker->rest_until)
            scheduler_ready(scheduler, i, now);
        if (worker->state != WORKER_ACTIVE || !has_room(worker, batch) ||
            (sound_only && is_doubtful(worker)))
            continue;
        ++*n_free;
        if (comes_before(worker, best))
            best = worker;
    }
    return best;
}

static bool assign_from(struct scheduler *scheduler, struct job_queue *queue, size_t batch,
                        double now, struct assignment *assignment) {
    size_t n_free = 0;
    struct worker_record *worker =
        queue->first ? choose_worker(scheduler, now, batch, queue == &scheduler->doubted, &n_free)
                     : NULL;
    if (!worker)
        return false;
    size_t count = (queue->count + n_free - 1) / n_free;
    if (count > batch)
        count = batch;
    if (!worker->has_succeeded || is_doubtful(worker))
        count = 1;
    if (worker->jobs.count == 0)
        pace_observe_wait(&scheduler->pace, now - worker->idle_since,
                          scheduler->n_workers - scheduler->n_lost);
    *assignment = (struct assignment){(size_t)(worker - scheduler->workers), count, queue->first};
    while (count-- > 0)
        queue_push(&worker->jobs, queue_pop(queue));
    return true;
}

bool scheduler_assign(struct scheduler *scheduler, double now, struct assignment *assignment) {
    size_t batch = pace_batch(&scheduler->pace);
    end_vain_holds(scheduler, now);
    return assign_from(scheduler, &scheduler->doubted, batch, now, assignment) ||
           assign_from(scheduler, &scheduler->again, batch, now, assignment) ||
           assign_from(scheduler, &scheduler->fresh, batch, now, assignment);
}

void scheduler_ready(struct scheduler *scheduler, size_t worker, double now) {
    if (scheduler->workers[worker].state == WORKER_LOST)
        return;
    scheduler->workers[worker].state = WORKER_ACTIVE;
    scheduler->workers[worker].idle_since = now;
}

struct job *scheduler_awaited(const struct scheduler *scheduler, size_t worker) {
    return scheduler->workers[worker].jobs.first;
}

/* Returns whether that sets the worker aside for the first time. */
static bool strike(struct worker_record *worker, double now) {
    if (worker->state != WORKER_ACTIVE || !is_doubtful(worker) || ++worker->strikes < STRIKES)
        return false;
    worker->state = WORKER_RESTING;
    worker->rest_until = now + first_rest * exp2((double)worker->rests);
    return worker->rests++ == 0;
}

static void take_failure(struct scheduler *scheduler, size_t index, struct job *job) {
    struct worker_record *worker = &scheduler->workers[index];
    worker->last_failure = job->result;
    if (job->suspect != NO_SUSPECT && worker->has_succeeded && !is_doubtful(worker)) {
        /* The point is at fault, so neither worker is. */
        struct worker_record *cleared = &scheduler->workers[job->suspect];
        if (cleared->has_succeeded && cleared->strikes == 0)
            cleared->failures = 0;
    } else {
        worker->failures++;
    }
    if (is_doubtful(worker) && has_sound_worker(scheduler)) {
        job->suspect = index;
        queue_push(&worker->held, job);
        scheduler->n_held++;
        if (worker->held.count >= STRIKES || worker->strikes > 0)
            doubt_held(scheduler, worker);
    } else {
        accept_failure(scheduler, job);
    }
    if (is_doubtful(worker))
        settle_doubts(scheduler);
}

size_t scheduler_report(struct scheduler *scheduler, size_t index, double now) {
    struct worker_record *worker = &scheduler->workers[index];
    struct job *job = queue_pop(&worker->jobs);
    worker->idle_since = now;
    pace_observe(&scheduler->pace, job->result.status, job->result.seconds);
    if (job->result.status != SAMPLE_OK) {
        take_failure(scheduler, index, job);
        return scheduler->n_workers;
    }
    worker->has_succeeded = true;
    worker->failures = worker->strikes = 0;
    accept_held(scheduler, worker);
    queue_push(&scheduler->answered, job);
    bool struck = job->suspect != NO_SUSPECT && strike(&scheduler->workers[job->suspect], now);
    return struck ? job->suspect : scheduler->n_workers;
}

static void answer_as_fatal(struct scheduler *scheduler, struct job *job) {
    job->result = (struct simulation){SAMPLE_CRASHED, NAN, 0,
                                      "two workers in turn were lost while simulating this point"};
    job->rank = NO_WORKER;
    queue_push(&scheduler->answered, job);
}

void scheduler_lose(struct scheduler *scheduler, size_t index, bool blame) {
    struct worker_record *worker = &scheduler->workers[index];
    if (worker->state == WORKER_LOST)
        return;
    worker->state = WORKER_LOST;
    scheduler->n_lost++;
    if (blame && worker->jobs.first && ++worker->jobs.first->losses >= FATAL_LOSSES)
        answer_as_fatal(scheduler, queue_pop(&worker->jobs));
    queue_move(&scheduler->again, &worker->jobs);
    doubt_held(scheduler, worker);
    settle_doubts(scheduler);
}

size_t scheduler_busy_workers(const struct scheduler *scheduler) {
    size_t count = 0;
    for (size_t i = 0; i < scheduler->n_workers; i++)
        count += scheduler->workers[i].jobs.count > 0;
    return count;
}

size_t scheduler_appetite(const struct scheduler *scheduler, bool blind) {
    size_t n_workers = scheduler->n_workers - scheduler->n_lost;
    if (!blind)
        return n_workers + scheduler->n_held + scheduler->pace.reserve;
    size_t batch = pace_batch(&scheduler->pace);
    size_t ahead = n_workers * (batch > 1 ? 4 * batch : 1);
    return n_workers + scheduler->n_held + (ahead < MOST_AHEAD ? ahead : MOST_AHEAD);
}
