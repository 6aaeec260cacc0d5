/* Runs the planner and keeps it on disk. With `threaded` it has a thread of its own, so that
 * results are saved and workers served while a model is being fitted. Otherwise it works in the
 * calls. */
#pragma once

#include "common/summary/outlook.h"
#include "master/planning/planner.h"
#include "master/storage/saver.h"

struct planning_loop;

struct planning_status {
    size_t evaluations, failures, optima;
    double best;
    struct outlook outlook;
    bool saving; /* the archive and a new journal are on disk */
    bool over;   /* the planner has ended or given up */
};

/* Before any planning. */
struct planning_status planning_status_of(const struct planner *planner);

/* Its first round begins the saver. The planner is the loop's to use until it is stopped, and the
 * jobs that are open already are the caller's to run. Returns NULL on error. */
struct planning_loop *planning_start(struct planner *planner, struct saver *saver, size_t window,
                                     bool threaded, struct error *error);
/* Uses the results that it has and these last ones, and frees the loop. Accepts NULL. */
void planning_stop(struct planning_loop *loop, struct job_queue *answered);

/* Journals the answered jobs and passes them on, or leaves them while it is not yet saving. Sets
 * how many jobs may be open, and adds the new ones to `proposed`. With a thread of its own, this
 * and the next two never wait for the planner or the file system. */
struct planning_status planning_exchange(struct planning_loop *loop, struct job_queue *answered,
                                         size_t window, struct job_queue *proposed);
/* Waits this long at most, and returns whether the journal has every result so far. */
bool planning_await_journal(struct planning_loop *loop, double seconds);
/* Sleeps until there are new jobs, or for this long. */
void planning_wait(struct planning_loop *loop, double seconds);

/* Brings the archive's findings, checkpoint and times up to date with the planner. */
void planning_record(struct planner *planner);
