/* Holds one search for each context, shares the budget among them, and turns their proposals into
 * jobs and answered jobs into rows of the archive. Like the searches, it has no clock or files. */
#pragma once

#include "common/archive/journal.h"
#include "common/archive/problem.h"
#include "master/job.h"

struct planner;

struct context_search {
    struct planner *planner;
    struct search *search;
    size_t *rows; /* the archive's row for each of the search's */
    size_t n_rows, rows_capacity;
    size_t spent, n_open;
    bool paused; /* it had no point to give, and has not been told anything since */
};

/* What a search is created with. A replay needs the values of the launch that it repeats. */
struct planner_settings {
    size_t budget, in_flight;
};

struct planner {
    const struct config *config;
    struct archive *archive;
    struct planner_settings settings;
    bool ordered; /* results are used in the order proposed */
    struct context_search *contexts;
    struct scorer scorer;
    double *point, *values;

    struct job *oldest, *newest; /* proposed and not yet used */
    size_t n_open;
    struct job_queue answered; /* unless ordered */
    struct job **slots;
    uint32_t *free_slots;
    size_t n_slots, slots_capacity, n_free_slots, free_slots_capacity;

    size_t evaluations, failures;        /* over all launches */
    uint64_t next_serial, after_success; /* the serial after the newest that succeeded */
    size_t recent_failures;              /* since that success, and of newer jobs */
    bool given_up;

    struct journal_header journal;
    struct codec log; /* journal records of asks and uses, for the caller to take */
};

/* Creates searches that know none of the archive's rows yet. Both must outlive the planner. */
void planner_init(struct planner *planner, const struct config *config, struct archive *archive,
                  struct planner_settings settings);
void planner_free(struct planner *planner);

/* The next job, or NULL if `window` jobs are open or no search has a point to give. */
struct job *planner_propose(struct planner *planner, size_t window);
void planner_receive(struct planner *planner, struct job *job);
/* Makes a row of one answered job, tells its search and frees it. False if none is due. */
bool planner_use(struct planner *planner);
/* Why planner_propose gave nothing although no job is open. */
enum stop_reason planner_stop_reason(const struct planner *planner);

/* The parts of those, for restoring a planner. */

/* Asks one search, and fills in the journal's record of it. The slot must be free. */
struct job *planner_ask(struct planner *planner, size_t context, uint32_t slot,
                        struct journal_record *record);
void planner_open(struct planner *planner, struct job *job);
/* Frees the job. */
void planner_close(struct planner *planner, struct job *job);
/* The open job in this slot, or NULL. */
struct job *planner_job(const struct planner *planner, uint32_t slot);
/* Scores a row of the archive afresh and shows it to its search, as the result of the job (which
 * is closed) or of none. A row outside the config's ranges only counts against the budget. */
void planner_tell(struct planner *planner, size_t row, struct job *job);
/* The same through search_recall. */
void planner_recall(struct planner *planner, size_t row);
