/* The work that is under way: the trials that searches have asked for, and their open jobs. */
#pragma once

#include "master/job.h"

struct agenda {
    const struct config *config;
    struct trial *oldest_trial, *newest_trial;
    uint64_t next_serial;
    struct job *oldest, *newest; /* handed out and not yet used */
    size_t n_jobs;
    size_t n_due;    /* cases that have yet to get a job */
    size_t *booked;  /* by context: jobs and due cases */
    size_t n_checks; /* trials between contexts */
    /* Borrowed, or NULL: by context, the values that such a trial replaces, and NaN for the rest.
     */
    const double *between;

    struct job **slots;
    uint32_t *free_slots;
    size_t n_slots, slots_capacity, n_free_slots, free_slots_capacity;
};

struct agenda agenda_make(const struct config *config);
void agenda_free(struct agenda *agenda);

/* Adds a trial with every case due. The point is copied. */
struct trial *agenda_add_trial(struct agenda *agenda, size_t context, uint32_t number,
                               struct proposal proposal, const double *point);
/* The oldest trial with a case that is due, or NULL. */
struct trial *agenda_due_trial(const struct agenda *agenda);
/* The case gets no job, or no further one. */
void agenda_drop_case(struct agenda *agenda, struct trial *trial, size_t case_index);
/* Marks the trial as settled, and drops its due cases. It is freed with its last job. */
void agenda_settle(struct agenda *agenda, struct trial *trial);
/* Frees the trial and its jobs, which no scheduler may hold. */
void agenda_cancel(struct agenda *agenda, struct trial *trial);

uint32_t agenda_free_slot(struct agenda *agenda);
/* The slot must be free. The case is then no longer due. */
struct job *agenda_open_job(struct agenda *agenda, struct trial *trial, size_t case_index,
                            uint32_t slot);
/* The open job in this slot, or NULL. */
struct job *agenda_job(const struct agenda *agenda, uint32_t slot);
/* Frees the job. */
void agenda_close_job(struct agenda *agenda, struct job *job);
