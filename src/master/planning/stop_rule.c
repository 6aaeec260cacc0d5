#include "master/planning/stop_rule.h"

#include "common/base/memory.h"
#include "common/problem/formula.h"
#include "master/planning/map/map.h"

#include <math.h>

static bool holds_at(const struct config *config, double *values, double objective) {
    values[STOP_OBJECTIVE] = objective;
    double result = formula_evaluate(config->run.stop_when, values);
    return result != 0 && !isnan(result);
}

bool stop_rule_holds(void *context, const struct search_standing *standing) {
    const struct context_search *own = context;
    const struct planner *planner = own->planner;
    const struct config *config = planner->config;
    double values[STOP_NAME_COUNT] = {
        [STOP_OPTIMA] = (double)standing->optima,
        /* Those under way count, so that workers do not carry the run past a limit. */
        [STOP_EVALUATIONS] = (double)planner->settings.budget - planner_budget_left(planner),
        [STOP_SINCE_GAIN] = (double)(standing->since_gain * space_runs_per_point(&config->space)),
        [STOP_IS_SETTLED] = standing->settled};
    /* Without a feasible result, only a rule that does not depend on it can hold. */
    if (isinf(standing->reward))
        return holds_at(config, values, INFINITY) && holds_at(config, values, -INFINITY) &&
               holds_at(config, values, 0);
    double reward = standing->reward -
                    trial_scorer_least_cost(&planner->scorer, (size_t)(own - planner->contexts));
    return holds_at(config, values, planner->archive->problem.maximize ? reward : -reward);
}

bool stop_rule_holds_everywhere(const struct planner *planner) {
    return planner->config->run.stop_when &&
           stop_rule_holds(planner->contexts, &(struct search_standing){.reward = -INFINITY}) &&
           stop_rule_holds(planner->contexts,
                           &(struct search_standing){-INFINITY, SIZE_MAX,
                                                     SIZE_MAX / CONFIG_MAX_CONTEXTS, true});
}

static bool is_given_up(const struct planner *planner, size_t context) {
    return planner->map && map_gives_up_on(planner->map, context);
}

static size_t count_stopped(const struct planner *planner) {
    size_t count = 0;
    for (size_t i = 0; i < planner->config->space.n_contexts; i++)
        count += search_has_stopped(planner->contexts[i].search) || is_given_up(planner, i);
    return count;
}

bool stop_rule_leaves_nothing(const struct planner *planner) {
    return planner_is_spent(planner) ||
           (!planner->agenda.oldest_trial &&
            (planner_map_is_settled(planner) || stop_rule_holds_everywhere(planner)) &&
            count_stopped(planner) == planner->config->space.n_contexts);
}

enum stop_reason stop_rule_reason(const struct planner *planner) {
    enum stop_reason reason = planner_stop_reason(planner);
    if (reason == STOP_ERROR || !planner->config->run.stop_when || !count_stopped(planner))
        return reason;
    bool settled = true;
    for (size_t i = 0; i < planner->config->space.n_contexts; i++) {
        const struct search *search = planner->contexts[i].search;
        if (is_given_up(planner, i))
            continue;
        if (!search_has_stopped(search) && !search_exhausted(search))
            return search_traits(&planner->config->search).ends_by_itself ? reason
                                                                          : STOP_MAX_EVALUATIONS;
        settled &= search_outlook(search).settled;
    }
    return settled ? STOP_SETTLED : STOP_RULE;
}

struct archive_outlook *stop_rule_outlooks(const struct planner *planner) {
    size_t count = planner->config->space.n_contexts;
    struct archive_outlook *outlooks = NEW(struct archive_outlook, count);
    for (size_t i = 0; i < count; i++) {
        const struct context_search *context = &planner->contexts[i];
        struct search_outlook own = search_outlook(context->search);
        /* With a rule for stopping, the search has been told so, and has its own steps to settle.
         */
        if (planner->map && !planner->config->run.stop_when && !own.settled &&
            map_vouches_for(planner->map, i))
            own = (struct search_outlook){own.last_gain, own.last_new, NAN, true, false};
        outlooks[i] = (struct archive_outlook){
            .last_gain = own.last_gain < context->n_rows ? context->rows[own.last_gain] : NO_SAMPLE,
            .last_new = own.last_new < context->n_rows ? context->rows[own.last_new] : NO_SAMPLE,
            .chance = own.chance,
            .settled = own.settled,
            .settling = own.settling};
    }
    return outlooks;
}
