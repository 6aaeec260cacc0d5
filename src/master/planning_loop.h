/* Runs the planner and keeps it on disk. With `threaded` it has a thread of its own, so that
 * results are saved and workers served while a model is being fitted. Otherwise it works in the
 * calls. */
#pragma once

#include "master/planning/planner.h"
#include "master/storage/saver.h"

struct planning_loop;

struct planning_status {
    size_t evaluations, failures, optima;
    double best;
    bool over; /* the planner has ended or given up */
};

/* Writes the launch's first checkpoint. The planner is the loop's to use until it is stopped.
 * Returns NULL on error. */
struct planning_loop *planning_start(struct planner *planner, const struct archive_files *files,
                                     size_t window, bool threaded, struct error *error);
/* Uses the results that it has, and returns whether all writes succeeded. Accepts NULL. */
bool planning_stop(struct planning_loop *loop, struct error *error);

/* Journals the answered jobs and passes them on, sets how many may be open, and adds the new jobs
 * to `proposed`. */
struct planning_status planning_exchange(struct planning_loop *loop, struct job_queue *answered,
                                         size_t window, struct job_queue *proposed);
/* Sleeps until there are new jobs, or for this long. */
void planning_wait(struct planning_loop *loop, double seconds);
/* False if a write has failed. */
bool planning_check(struct planning_loop *loop, struct error *error);

/* Brings the archive's findings, checkpoint and times up to date with the planner. */
void planning_record(struct planner *planner);
