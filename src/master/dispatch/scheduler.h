/* Decides which worker simulates which job, and what becomes of a failure. It is a state machine
 * without messages, files or a clock. Each submitted job is answered exactly once.
 *
 * A worker that has never succeeded, or has failed several times in a row, is doubtful, and its
 * failures are held. They stand at no further cost if it then succeeds, or if no worker is sound.
 * Otherwise a sound worker runs those points again. A worker whose failures keep succeeding
 * elsewhere is set aside, and tried again after ever longer rests. */
#pragma once

#include "master/dispatch/pace.h"
#include "master/job.h"

enum worker_state { WORKER_STARTING, WORKER_ACTIVE, WORKER_RESTING, WORKER_LOST };

struct worker_record {
    enum worker_state state;
    struct job_queue jobs; /* in the order that it will report them */
    struct job_queue held; /* failures that its next success would confirm */
    bool has_succeeded;
    size_t failures; /* in a row */
    size_t strikes;  /* of those, the ones that succeeded elsewhere */
    size_t rests;
    double idle_since, rest_until;
    struct simulation last_failure;
};

struct scheduler {
    size_t n_workers, n_lost, n_held;
    struct worker_record *workers;
    size_t retries;
    struct pace pace;
    struct job_queue fresh, again, doubted;
    struct job_queue answered; /* for the caller to take */
};

struct assignment {
    size_t worker, count;
    const struct job *first; /* the rest follow through `next` */
};

void scheduler_init(struct scheduler *scheduler, size_t n_workers, size_t retries);
/* The jobs are not the scheduler's to free. */
void scheduler_free(struct scheduler *scheduler);

/* Empties the queue. */
void scheduler_submit(struct scheduler *scheduler, struct job_queue *jobs);
/* Returns false if no worker should get anything now. */
bool scheduler_assign(struct scheduler *scheduler, double now, struct assignment *assignment);

void scheduler_ready(struct scheduler *scheduler, size_t worker, double now);
/* The job whose result this worker reports next, for the caller to fill in; NULL if none. */
struct job *scheduler_awaited(const struct scheduler *scheduler, size_t worker);
/* Takes that result. Returns a worker that it caused to be set aside for the first time, or
 * n_workers. */
size_t scheduler_report(struct scheduler *scheduler, size_t index, double now);
/* Its jobs go to others. With `blame`, the running one may be the cause, and if it has cost a
 * worker before it is answered as crashed. */
void scheduler_lose(struct scheduler *scheduler, size_t index, bool blame);

size_t scheduler_busy_workers(const struct scheduler *scheduler);
/* How many proposals to keep open if the config does not say. `blind` is for a search that does
 * not look at results, so that running far ahead costs nothing. */
size_t scheduler_appetite(const struct scheduler *scheduler, bool blind);
