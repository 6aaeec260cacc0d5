#include "master/search/stopping/stopping.h"

#include "common/base/linalg.h"

#include <stdlib.h>

/* The owners in a tag that no start or descent reaches. */
static const uint64_t survey_owner = UINT32_MAX - 1, repeat_owner = UINT32_MAX - 2;
/* The list is looked at when a descent has ended, but only after this share of new rows. */
static const double review_share = 0.005;
/* If finishing leaves a listed optimum unconverged, the run grows by this factor first. */
static const double retry_growth = 1.25;
/* Finishing can list an optimum that was reached earlier. It is a find unless the run was then this
 * many times shorter than when it began to settle. */
static const double still_quiet = 1.7;
/* What a survey is expected to take, and the most of a budget that is kept for one. */
enum { PROBES_A_PARAMETER = 8, SURVEY_ROUNDS = 4 };
static const double survey_share = 0.1;

/* A goal may be met before any descent has tested for noise, and its point is then repeated. */
enum repeat { REPEAT_NONE, REPEAT_OPEN, REPEAT_SAME, REPEAT_DIFFERS };

void stopping_free(struct stopping *stopping) {
    survey_free(&stopping->survey);
}

static void set_mode(struct stopping *stopping, enum search_mode mode) {
    stopping->core->mode = mode;
    stopping->core->mode_since = stopping->core->history.count;
    if (mode == MODE_SEARCH) {
        stopping->now.begun = 0;
        stopping->now.confirmed = stopping->now.surveying = stopping->now.settled = false;
    }
}

void stopping_transfer(struct stopping *stopping, struct codec *codec) {
    struct search_core *core = stopping->core;
    survey_transfer(&stopping->survey, &core->history, codec);
    CODEC_VALUE(codec, stopping->review);
    CODEC_VALUE(codec, stopping->now);
    codec_require(codec,
                  stopping->now.repeat == REPEAT_NONE || stopping->now.twin < core->history.count);
    codec_index(codec, &core->mode, MODE_COUNT);
    CODEC_VALUE(codec, core->mode_since);
    if (codec->loading && !core->problem.stop)
        set_mode(stopping, MODE_SEARCH);
}

static struct assessment assess(const struct stopping *stopping, size_t count,
                                const struct optimum *optima) {
    const struct search_core *core = stopping->core;
    struct assessment assessment =
        evidence_assess(stopping->evidence, stopping->registry, count, optima);
    if (!core->traits.estimates || (core->vouched && !assessment.enough)) {
        assessment.chance = NAN;
        assessment.enough = core->traits.estimates;
    }
    return assessment;
}

static size_t last_news(const struct stopping *stopping) {
    return evidence_last_news(stopping->evidence, stopping->review.last_new);
}

static void review(struct stopping *stopping) {
    struct optimum *optima;
    size_t count = multistart_optima(stopping->method, &optima);
    struct assessment assessment = assess(stopping, count, optima);
    stopping->review.time = stopping->core->history.count;
    stopping->review.endings = stopping->evidence->now.endings;
    stopping->review.last_new = assessment.last_new;
    /* Once it has begun to settle, only a find takes it back. */
    bool quiet = still_quiet * (double)last_news(stopping) <= (double)stopping->now.begun;
    stopping->review.enough = assessment.enough || (quiet && stopping->core->mode != MODE_SEARCH);
    stopping->review.exact = assessment.exact;
    stopping->review.converged = assessment.converged;
    stopping->review.mean =
        count && (optima[0].repeats > 1 || optima[0].converged) ? optima[0].reward : -INFINITY;
    stopping->review.optima = 0;
    for (size_t i = 0; i < count; i++)
        stopping->review.optima += optima[i].converged;
    free(optima);
}

static bool review_is_due(const struct stopping *stopping) {
    return stopping->review.endings != stopping->evidence->now.endings &&
           (double)stopping->core->history.count >=
               (1 + review_share) * (double)stopping->review.time;
}

static double best_reward(const struct stopping *stopping) {
    const struct history *history = &stopping->core->history;
    if (stopping->registry->seen.noisy || stopping->now.repeat == REPEAT_DIFFERS)
        return stopping->review.time ? stopping->review.mean : -INFINITY;
    bool feasible = history->best != NO_ROW && history->violations[history->best] == 0;
    return feasible ? history->rewards[history->best] : -INFINITY;
}

static bool rule_holds(const struct stopping *stopping, double reward, bool settled) {
    const struct search_problem *problem = &stopping->core->problem;
    struct search_standing standing = {reward, stopping->review.optima,
                                       stopping->core->history.count - last_news(stopping),
                                       settled};
    return problem->stop && problem->stop(problem->stop_context, &standing);
}

bool stopping_goal_holds(const struct stopping *stopping) {
    return rule_holds(stopping, best_reward(stopping), false);
}

/* Whether the goal rests on one result, which may be luck. */
static bool needs_repeat(const struct stopping *stopping) {
    return !stopping->registry->seen.noisy && !stopping->registry->seen.exact &&
           stopping->now.repeat <= REPEAT_OPEN && !rule_holds(stopping, -INFINITY, false);
}

static bool needs_finalists(const struct stopping *stopping) {
    return stopping->registry->seen.noisy && !stopping->now.confirmed;
}

static bool wants_to_settle(const struct stopping *stopping) {
    return stopping->review.enough && last_news(stopping) <= stopping->review.time &&
           stopping->core->history.count >= stopping->now.retry &&
           rule_holds(stopping, best_reward(stopping), true);
}

bool stopping_has_ended(const struct stopping *stopping) {
    if (stopping_goal_holds(stopping))
        return !needs_repeat(stopping) && !needs_finalists(stopping);
    return stopping->now.settled && wants_to_settle(stopping);
}

static bool ask_repeat(struct stopping *stopping, struct candidate *candidate) {
    const struct history *history = &stopping->core->history;
    if (stopping->now.repeat == REPEAT_OPEN)
        return false;
    stopping->now.repeat = REPEAT_OPEN;
    stopping->now.twin = history->best;
    vector_copy(history->dim, candidate->point, history_point(history, history->best));
    *candidate =
        (struct candidate){candidate->point, STAGE_REPEAT, NO_CLUSTER, repeat_owner << 32, true};
    return true;
}

static bool ask_survey(struct stopping *stopping, struct candidate *candidate) {
    if (!survey_ask(&stopping->survey, stopping->core, candidate))
        return false;
    candidate->tag |= survey_owner << 32;
    return true;
}

static void choose_survey(struct stopping *stopping, size_t most) {
    struct optimum *optima;
    size_t count = multistart_optima(stopping->method, &optima);
    survey_choose(&stopping->survey, stopping->core, count < most ? count : most, optima);
    free(optima);
}

/* A run that has not settled by the end of its budget still keeps enough for the leeway of as
 * many optima as its share pays for. Under noise that end belongs to the finalists. */
static bool ask_last_survey(struct stopping *stopping, struct candidate *candidate) {
    const struct search_core *core = stopping->core;
    const struct search_problem *problem = &core->problem;
    double each = (double)problem->dim * PROBES_A_PARAMETER;
    double rounds = SURVEY_ROUNDS * (double)problem->in_flight;
    double count = fmin((double)problem->surveyed,
                        floor((survey_share * (double)problem->budget - rounds) / each));
    if (count < 1 || core_budget_left(core) > count * each + rounds || !core->traits.estimates ||
        stopping->registry->seen.noisy || !rule_holds(stopping, best_reward(stopping), true))
        return false;
    if (stopping->now.surveyed_for != problem->budget)
        choose_survey(stopping, (size_t)count);
    stopping->now.surveyed_for = problem->budget;
    return ask_survey(stopping, candidate);
}

/* What one mode's turn at an ask comes to. */
enum turn { TURN_POINT, TURN_NOTHING, TURN_AGAIN };

/* Running descents stop and get their repeats, and then the finalists get theirs. */
static enum turn close_noisy(struct stopping *stopping, bool idle, struct candidate *candidate) {
    if (multistart_ask(stopping->method, candidate))
        return TURN_POINT;
    if (!idle)
        return TURN_NOTHING;
    stopping->now.confirmed = stopping->core->mode == MODE_CONFIRM;
    set_mode(stopping, stopping->now.confirmed ? MODE_FINISH : MODE_CONFIRM);
    review(stopping);
    return TURN_AGAIN;
}

static enum turn meet_goal(struct stopping *stopping, struct candidate *candidate) {
    if (needs_repeat(stopping))
        return ask_repeat(stopping, candidate) ? TURN_POINT : TURN_NOTHING;
    if (!needs_finalists(stopping))
        return TURN_NOTHING;
    set_mode(stopping, MODE_CLOSE);
    return TURN_AGAIN;
}

static enum turn settle(struct stopping *stopping, bool idle, struct candidate *candidate) {
    if (!stopping->now.begun)
        stopping->now.begun = stopping->core->history.count;
    stopping->core->mode = MODE_FINISH;
    stopping->now.settled = false;
    /* Unfinished descents could only add to a continuum that has enough members. */
    bool finishing = !(stopping->review.exact && stopping->review.converged);
    if ((finishing && multistart_ask(stopping->method, candidate)) ||
        (stopping->now.surveying && ask_survey(stopping, candidate)))
        return TURN_POINT;
    if (!idle)
        return TURN_NOTHING;
    review(stopping);
    if (!stopping->review.converged && finishing)
        stopping->now.retry = (uint64_t)ceil(retry_growth * (double)stopping->core->history.count);
    if (!stopping->review.converged || !wants_to_settle(stopping))
        return TURN_AGAIN;
    if (needs_finalists(stopping)) {
        set_mode(stopping, MODE_CONFIRM);
        return TURN_AGAIN;
    }
    choose_survey(stopping, stopping->core->problem.surveyed);
    stopping->now.surveying = true;
    stopping->now.settled = !ask_survey(stopping, candidate);
    return stopping->now.settled ? TURN_NOTHING : TURN_POINT;
}

static enum turn take_turn(struct stopping *stopping, bool idle, struct candidate *candidate) {
    if (stopping->core->mode >= MODE_CLOSE)
        return close_noisy(stopping, idle, candidate);
    if (stopping_goal_holds(stopping))
        return meet_goal(stopping, candidate);
    if (ask_last_survey(stopping, candidate))
        return TURN_POINT;
    if (wants_to_settle(stopping))
        return settle(stopping, idle, candidate);
    set_mode(stopping, MODE_SEARCH);
    return multistart_ask(stopping->method, candidate) ? TURN_POINT : TURN_NOTHING;
}

bool stopping_ask(struct stopping *stopping, bool idle, struct candidate *candidate) {
    if (!stopping->core->problem.stop || stopping->core->held_back)
        return multistart_ask(stopping->method, candidate);
    if (review_is_due(stopping) || stopping->core->vouched)
        review(stopping);
    enum turn turn;
    do
        turn = take_turn(stopping, idle, candidate);
    while (turn == TURN_AGAIN);
    return turn == TURN_POINT;
}

void stopping_tell(struct stopping *stopping, const struct outcome *outcome) {
    const struct history *history = &stopping->core->history;
    if (outcome->tag >> 32 == survey_owner) {
        survey_tell(&stopping->survey, stopping->core, (uint32_t)outcome->tag);
    } else if (outcome->tag >> 32 == repeat_owner) {
        bool differs = row_succeeded(history, outcome->row) &&
                       stopping->now.repeat == REPEAT_OPEN &&
                       !noise_same_result(history, outcome->row, stopping->now.twin, 0);
        stopping->now.repeat = differs ? REPEAT_DIFFERS : REPEAT_SAME;
    } else {
        multistart_tell(stopping->method, outcome);
    }
    if (outcome->fresh) {
        stopping->now.settled = false;
        evidence_note_result(stopping->evidence, stopping->registry);
    }
}

struct search_outlook stopping_outlook(const struct stopping *stopping) {
    struct optimum *optima = NULL;
    /* Another method's list can take long to make, and would give no estimate. */
    size_t count =
        stopping->core->traits.estimates ? multistart_optima(stopping->method, &optima) : 0;
    struct assessment assessment = assess(stopping, count, optima);
    free(optima);
    bool settling = stopping->core->mode != MODE_SEARCH && wants_to_settle(stopping);
    return (struct search_outlook){.last_gain = stopping->evidence->now.gain - 1,
                                   .last_new = assessment.last_new - 1,
                                   .chance = assessment.chance,
                                   .settled = settling ? stopping->now.settled
                                                       : assessment.enough && assessment.converged,
                                   .settling = settling && !stopping->now.settled};
}
