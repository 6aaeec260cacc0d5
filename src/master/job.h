/* A trial is one point that a search asks about. A job is its simulation in one case, on the way to
 * a worker and back. */
#pragma once

#include "common/archive/journal.h"
#include "common/config/config.h"
#include "master/search/search.h"

struct trial {
    uint64_t serial; /* counts the trials of this launch */
    uint32_t number; /* see struct sample */
    int32_t context;
    struct proposal proposal;
    double *point;

    /* The planner's alone. */
    struct trial *older, *newer;
    bool *due; /* by case: it has yet to get a job */
    size_t n_due, n_jobs;
    bool settled; /* its search has been told */
};

/* The planner makes it and lends it to the scheduler, which may be in another thread. The planner
 * then only reads the first group, until the job comes back with the second filled in. */
struct job {
    struct job *older, *newer; /* the agenda's list of open jobs */
    struct trial *trial;       /* NULL for a recheck */
    uint32_t slot;             /* its name in the journal */
    int32_t case_index;
    size_t scenario;
    bool answered;
    double *values;

    struct job *next; /* in whichever queue holds it */
    struct simulation result;
    double *outputs;
    struct trace_terms traces; /* right after the outputs */
    int32_t rank;
    size_t retries, losses;
    size_t suspect; /* a worker whose failure another is to confirm */
};

struct job_queue {
    struct job *first, *last;
    size_t count;
};

/* Release with free(). */
struct job *job_create(const struct config *config);
/* Without a score. */
struct sample job_sample(const struct job *job);
/* Appends the journal record of its result. */
/* Takes them from a result that was saved. */
void job_restore_outputs(struct job *job, const struct sample *sample);
void job_encode_result(const struct job *job, const struct journal_header *header,
                       struct codec *out);

void queue_push(struct job_queue *queue, struct job *job);
/* NULL if it is empty. */
struct job *queue_pop(struct job_queue *queue);
/* Moves all of `from` to the end of `to`. */
void queue_move(struct job_queue *to, struct job_queue *from);
