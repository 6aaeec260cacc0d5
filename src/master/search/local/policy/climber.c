#include "master/search/local/policy/climber.h"

#include "master/search/local/policy/bounds.h"
#include "master/search/numerics/linalg.h"

enum { MOST_OUTSIDE = 100, QUIET_BATCHES = 3, FLAT_BATCHES = 30, MOST_RETURNS = 2 };
/* A wider policy with equal rewards may be on a plateau or the far skirt of a peak. */
static const double narrow_spread = 1e-3;
static const double least_spread = 1e-14;

static void drop_rule_state(struct climber *climber, const struct climb *climb) {
    if (climber->rule_state)
        climb->plan.rule->destroy(climber->rule_state);
    climber->rule_state = NULL;
}

/* After the Gaussian was set from outside the rule. */
static void restart_rule(struct climber *climber, const struct climb *climb) {
    drop_rule_state(climber, climb);
    gaussian_factorize(&climber->gaussian);
    if (climb->plan.rule->create)
        climber->rule_state = climb->plan.rule->create(&climber->gaussian);
}

void climber_init(struct climber *climber, const struct climb *climb, struct gaussian start,
                  struct member best) {
    *climber = (struct climber){
        .gaussian = start, .batch.dim = start.dim, .best = best, .mark = NO_MEMBER};
    restart_rule(climber, climb);
}

void climber_free(struct climber *climber, const struct climb *climb) {
    drop_rule_state(climber, climb);
    gaussian_free(&climber->gaussian);
    pool_free(&climber->batch);
}

const double *climber_best_point(const struct climber *climber, const struct climb *climb) {
    return history_point(&climb->core->history, climber->best.row);
}

void climber_return(struct climber *climber, const struct climb *climb, double spread) {
    struct gaussian *gaussian = &climber->gaussian;
    vector_copy(gaussian->dim, gaussian->mean, climber_best_point(climber, climb));
    matrix_set_identity(gaussian->dim, gaussian->covariance, spread * spread);
    restart_rule(climber, climb);
    climber->arrival = ARRIVAL_NONE;
    climber->tally.quiet = climber->tally.stale = 0;
}

double climber_draw(struct climber *climber, const struct climb *climb, double *point) {
    climber->tally.open++;
    for (int tries = 0;; tries++) {
        if (climber->tally.outside >= MOST_OUTSIDE) {
            bounds_pull_inside(&climber->gaussian);
            restart_rule(climber, climb);
            climber->tally.outside = 0;
        }
        double log_density = gaussian_draw(&climber->gaussian, &climb->core->rng, point);
        bool inside = bounds_admit(climber->gaussian.dim, point);
        climber->tally.outside = inside ? 0 : climber->tally.outside + 1;
        if (inside || !climb->plan.redraw || tries == MOST_OUTSIDE)
            return log_density;
    }
}

/* The range of the rewards in the better half of the batch; infinite unless two are feasible. */
static double reward_range(const struct pool *batch) {
    size_t last = batch->count / 2;
    while (last > 0 && batch->members[last].violation > 0)
        last--;
    return last > 0 ? batch->members[0].reward - batch->members[last].reward : INFINITY;
}

static void note_progress(struct climber *climber, double tolerance) {
    struct member bar = climber->mark;
    bar.reward += tolerance;
    climber->tally.stale++;
    if (member_better(&climber->best, &bar)) {
        climber->mark = climber->best;
        climber->tally.stale = climber->tally.returns = 0;
    }
}

static void judge_batch(struct climber *climber, const struct climb *climb) {
    const struct member *top = &climber->batch.members[0];
    size_t dim = climber->gaussian.dim;
    double tolerance = core_reward_scale(climb->core).tolerance;
    double range = reward_range(&climber->batch), spread = gaussian_spread(&climber->gaussian);
    note_progress(climber, tolerance);
    climber->tally.quiet = range <= tolerance / 10 ? climber->tally.quiet + 1 : 0;
    climber->tally.floor = top->reward - tolerance - (isfinite(range) ? 4 * range : 0);

    bool quiet = climber->tally.quiet >= (spread < narrow_spread ? QUIET_BATCHES : FLAT_BATCHES);
    if (!quiet && climber->tally.stale < 50 + 5 * dim && spread > least_spread)
        return;
    bool strayed =
        top->violation > climber->best.violation || top->reward < climber->best.reward - tolerance;
    /* Pressed against a constraint, a policy can narrow before it has slid along it. */
    bool pressed = quiet && climber->batch.members[climber->batch.count - 1].violation > 0;
    if (pressed && !strayed && climber->tally.returns == 0) {
        climber->tally.returns++;
        climber_return(climber, climb, narrow_spread);
    } else if (strayed && climber->tally.returns++ < MOST_RETURNS) {
        double gap2 =
            vector_distance2(dim, climber->gaussian.mean, climber_best_point(climber, climb));
        climber_return(climber, climb, sqrt(gap2 / (double)dim) / 20 + least_spread);
    } else if (strayed || !quiet) {
        climber->arrival = ARRIVAL_STUCK;
    } else {
        climber->arrival = spread < narrow_spread ? ARRIVAL_CONVERGED : ARRIVAL_FLAT;
    }
}

static bool update_policy(struct climber *climber, const struct climb *climb) {
    struct pool *batch = &climber->batch;
    pool_keep_best(batch, batch->count);
    if (!isfinite(batch->members[0].violation)) {
        /* Every simulation failed. */
        double spread = gaussian_spread(&climber->gaussian) / 4;
        climber_return(climber, climb, spread);
        climber->arrival = spread > 1e-6 ? ARRIVAL_NONE : ARRIVAL_STUCK;
    } else if (climb->plan.rule->update(climber->rule_state, &climb->plan, batch,
                                        &climber->gaussian)) {
        judge_batch(climber, climb);
        if (climber->arrival == ARRIVAL_NONE && bounds_hold(&climber->gaussian))
            restart_rule(climber, climb);
    } else {
        climber->tally.postponed = batch->count + climb->plan.batch / 2;
        return false;
    }
    climber->tally.postponed = batch->count = 0;
    return true;
}

static bool was_outside(const struct member *member) {
    return member->row == NO_ROW && !isfinite(member->violation);
}

bool climber_learn(struct climber *climber, const struct climb *climb, const double *point,
                   struct member member) {
    struct pool *batch = &climber->batch;
    if (member_scored(&member) && member_better(&member, &climber->best))
        climber->best = member;
    /* Draws without a reward fill at most half of a batch, or it would say nothing. */
    size_t outside = was_outside(&member);
    for (size_t i = 0; outside && i < batch->count; i++)
        outside += was_outside(&batch->members[i]);
    if (2 * outside > climb->plan.batch)
        return false;
    pool_add(batch, point, member);
    /* With many draws open, a larger batch keeps them from being more than one update old. */
    return batch->count >= climb->plan.batch && batch->count >= climber->tally.open &&
           batch->count >= climber->tally.postponed && update_policy(climber, climb);
}

void climber_transfer(struct climber *climber, const struct climb *climb, struct codec *codec) {
    const struct history *history = &climb->core->history;
    if (codec->loading) {
        struct gaussian blank;
        gaussian_init(&blank, history->dim);
        matrix_set_identity(history->dim, blank.covariance, 1);
        climber_init(climber, climb, blank, NO_MEMBER);
    }
    gaussian_transfer(&climber->gaussian, codec);
    if (climber->rule_state)
        climb->plan.rule->transfer(climber->rule_state, codec, history);
    pool_transfer(&climber->batch, codec, history);
    member_transfer(&climber->best, codec, history);
    codec_require(codec, member_scored(&climber->best));
    member_transfer(&climber->mark, codec, history);
    codec_index(codec, &climber->arrival, ARRIVAL_COUNT);
    CODEC_VALUE(codec, climber->tally);
}
