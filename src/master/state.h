/* What master.c, which runs a launch, shares with ending.c, which ends it. */
#pragma once

#include "master/console.h"
#include "master/dispatch/worker_pool.h"
#include "master/launch.h"
#include "master/master.h"
#include "master/planning_loop.h"
#include "master/stop_watch.h"

struct master {
    /* No task changes these, so they can be used while one has been abandoned. */
    struct transport *transport;
    const struct config *config;
    struct master_options options;
    struct archive_files files;
    struct archive_lock *lock; /* NULL unless held */
    struct saver *saver;
    struct stop_watch watch;
    bool abandoned;

    struct launch launch;
    bool opened;
    bool spent; /* the launch found nothing left to simulate */
    struct worker_pool pool;
    struct job_queue unsent;        /* jobs that an earlier launch left open */
    struct planning_loop *planning; /* NULL until the stored results have passed their recheck */
    struct planning_status status;
    struct progress_line progress_line;
    double next_periodic, last_active, stop_by;
    enum stop_reason reason;
    struct error error; /* for STOP_ERROR */
    bool dismissed, warned_of_wait;
};
