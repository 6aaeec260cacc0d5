/* run.stop_when, which ends each context's search on its own. */
#pragma once

#include "master/planning/planner.h"

/* For search_problem; the context is a struct context_search. */
bool stop_rule_holds(void *context, const struct search_standing *standing);
/* Whether it holds whatever a search has found, as for a limit on the evaluations. */
bool stop_rule_holds_everywhere(const struct planner *planner);
/* Whether the budget or the rule leaves nothing to simulate. */
bool stop_rule_leaves_nothing(const struct planner *planner);
/* As planner_stop_reason, but it knows of the rule. */
enum stop_reason stop_rule_reason(const struct planner *planner);
/* One for each context, for the caller to free. */
struct archive_outlook *stop_rule_outlooks(const struct planner *planner);
