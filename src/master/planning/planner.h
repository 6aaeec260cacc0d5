/* The planner holds one search for each context, and a map or equal shares decide which is asked.
 * It turns their
 * proposals into trials and jobs, and answered jobs into rows of the archive. Like the searches, it
 * has no clock, thread or file: those are the planning loop's. */
#pragma once

#include "common/archive/trial_scorer.h"
#include "master/planning/agenda.h"
#include "master/planning/streak.h"

struct map;
struct planner;

struct context_search {
    struct planner *planner;
    struct search *search;
    size_t *rows; /* the archive's row for each of the search's: that of its worst case */
    size_t n_rows, rows_capacity;
    size_t spent; /* simulations */
    bool paused;  /* it had no point to give, and has not been told anything since */
};

/* Both count simulations. A replay needs the values of the launch that it repeats. */
struct planner_settings {
    size_t budget, in_flight;
};

struct planner {
    const struct config *config;
    struct archive *archive;
    struct planner_settings settings;
    bool ordered; /* results are used in the order proposed */
    struct context_search *contexts;
    struct map *map; /* NULL if the contexts' searches are separate, with equal shares */
    bool map_paused; /* as for a context */
    struct trial_scorer scorer;
    double *point;

    struct agenda agenda;
    struct job_queue answered; /* unless ordered */
    uint32_t last_trial;       /* the highest number given; stays 0 without cases */

    size_t evaluations, failures; /* simulations, over all launches */
    size_t *case_failures;
    struct streak streak;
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
/* Makes a row of one answered job and frees it. If that settles its trial, tells the search. False
 * if none is due. */
bool planner_use(struct planner *planner);
/* The simulations of the budget that are neither spent nor booked; negative if it was lowered. */
double planner_budget_left(const struct planner *planner);
/* Whether the budget covers no further simulation. */
bool planner_is_spent(const struct planner *planner);
/* Whether every wanted branch has been followed as far as it goes, polished and checked. True
 * without a map. Exploration for further branches never ends by itself. */
bool planner_map_is_settled(const struct planner *planner);
/* Why planner_propose gave nothing although no job is open. */
enum stop_reason planner_stop_reason(const struct planner *planner);

/* The parts of those, for restoring a planner. A slot must be free. */

/* For a new trial. */
uint32_t planner_number_trial(struct planner *planner);
/* Asks one search, or else the map, and fills in the journal's record of it. Returns the new
 * trial's first job. */
struct job *planner_ask(struct planner *planner, size_t context, uint32_t slot,
                        struct journal_record *record);
/* The job of the next case that is due, or NULL. */
struct job *planner_continue(struct planner *planner, uint32_t slot);
/* Scores a row of the archive afresh and counts it, as the result of the job (which is closed) or
 * of none. The search is told of a trial that it settles, unless that is outside the ranges. */
void planner_tell(struct planner *planner, size_t row, struct job *job);
/* The same through search_recall. */
void planner_recall(struct planner *planner, size_t row);
/* Takes up the stored trials that lack cases and are not under way, as far as the budget goes. */
void planner_resume_trials(struct planner *planner);
