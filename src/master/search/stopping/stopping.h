/* Ends a search when its rule says so. It stands between search.c and the method, and passes
 * everything on unchanged unless the problem has a rule.
 *
 * Once the search has looked enough, it starts nothing new and finishes what it has. Then noisy
 * finalists are repeated, and leeway is measured. That settles it, and any find on the way sends it
 * back to searching. A rule that holds before then waits only for the finalists. */
#pragma once

#include "master/search/methods/multistart.h"
#include "master/search/stopping/evidence.h"
#include "master/search/stopping/survey.h"

struct stopping {
    struct search_core *core;
    struct multistart *method;
    const struct registry *registry; /* the method's, as is the next */
    struct evidence *evidence;
    struct survey survey;
    /* Plain data. */
    struct {
        uint64_t time, endings; /* when the list was last looked at */
        uint64_t last_new, optima;
        double mean; /* the best that repeats have confirmed, or -INFINITY */
        int32_t enough, converged, exact;
    } review;
    struct {
        uint64_t begun;        /* the rows when it began to settle, or 0 */
        uint64_t retry;        /* the rows before which it does not try again to settle */
        uint64_t surveyed_for; /* the budget near whose end it has begun a survey, or 0 */
        uint64_t twin;         /* the row that is repeated */
        int32_t repeat;        /* enum repeat */
        int32_t confirmed;     /* the finalists have been repeated since it last searched */
        int32_t surveying;
        int32_t settled;
    } now;
};

void stopping_free(struct stopping *stopping);
void stopping_transfer(struct stopping *stopping, struct codec *codec);

/* As multistart_ask and multistart_tell. `idle` is whether no proposal is open. */
bool stopping_ask(struct stopping *stopping, bool idle, struct candidate *candidate);
void stopping_tell(struct stopping *stopping, const struct outcome *outcome);
/* Whether the rule holds without the search having to settle. */
bool stopping_goal_holds(const struct stopping *stopping);
/* Whether the rule has ended the search, in either way, with no repeats due. */
bool stopping_has_ended(const struct stopping *stopping);
struct search_outlook stopping_outlook(const struct stopping *stopping);
