#include "master/search/local/policy/team.h"

#include "common/base/memory.h"
#include "master/search/core/domain.h"
#include "master/search/numerics/linalg.h"

/* A tag holds TEAM_TAG, this bit, the cluster's index and a packed density. */
#define PROBE_TAG (UINT64_C(1) << 62)

enum { VALLEY_PROBES = 5 };
/* A wider policy may still turn off to an optimum of its own. */
static const double merging_spread = 0.003;

void team_init(struct team *team, struct search_core *core, struct policy_plan plan) {
    *team = (struct team){.climb = {core, plan}};
}

void team_free(struct team *team) {
    for (size_t i = 0; i < team->count; i++)
        climber_free(&team->clusters[i].climber, &team->climb);
    free(team->clusters);
}

static void set_state(struct team *team, size_t index, enum cluster_state state) {
    struct climber *climber = &team->clusters[index].climber;
    team->clusters[index].state = state;
    if (state != CLUSTER_ACTIVE)
        pool_free(&climber->batch);
    while (team->oldest < team->count && team->clusters[team->oldest].state != CLUSTER_ACTIVE)
        team->oldest++;
    core_log_cluster(team->climb.core, (int32_t)index, state, climber->best.reward,
                     gaussian_spread(&climber->gaussian));
}

void team_add(struct team *team, struct gaussian start, struct member best) {
    RESERVE(team->clusters, team->capacity, team->count + 1);
    team->clusters[team->count] = (struct cluster){.review.better = NO_MEMBER};
    climber_init(&team->clusters[team->count].climber, &team->climb, start, best);
    set_state(team, team->count++, CLUSTER_ACTIVE);
}

size_t team_count_active(const struct team *team) {
    size_t active = 0;
    for (size_t i = team->oldest; i < team->count; i++)
        active += team->clusters[i].state == CLUSTER_ACTIVE;
    return active;
}

bool team_leads(const struct team *team, size_t index, size_t other) {
    const struct member *own = &team->clusters[index].climber.best;
    const struct member *theirs = &team->clusters[other].climber.best;
    return index < other ? !member_better(theirs, own) : member_better(own, theirs);
}

void team_trim(struct team *team, size_t limit) {
    for (size_t active = team_count_active(team); active > limit; active--) {
        size_t poorest = team->count;
        for (size_t i = team->oldest; i < team->count; i++)
            if (team->clusters[i].state == CLUSTER_ACTIVE &&
                (poorest == team->count || team_leads(team, poorest, i)))
                poorest = i;
        set_state(team, poorest, CLUSTER_PAUSED);
    }
}

static const double *best_point(const struct team *team, size_t index) {
    return climber_best_point(&team->clusters[index].climber, &team->climb);
}

static double distance2(const struct team *team, size_t index, const double *point) {
    return vector_distance2(team->climb.core->problem.dim, best_point(team, index), point);
}

static size_t find_rival(const struct team *team, size_t index) {
    size_t rival = index;
    double least = INFINITY;
    for (size_t i = 0; i < team->count; i++) {
        if (!cluster_reviewed(&team->clusters[i]))
            continue;
        double gap = distance2(team, i, best_point(team, index));
        if (gap < least) {
            least = gap;
            rival = i;
        }
    }
    return rival;
}

static size_t neighbour_count(const struct team *team) {
    return 2 * team->climb.core->problem.dim;
}

static size_t review_length(const struct team *team, size_t index) {
    return neighbour_count(team) +
           (team->clusters[index].review.rival != index ? VALLEY_PROBES : 0);
}

static void accept(struct team *team, size_t index) {
    bool stuck = team->clusters[index].climber.arrival == ARRIVAL_STUCK;
    set_state(team, index, stuck ? CLUSTER_PAUSED : CLUSTER_CONVERGED);
}

static void start_review(struct team *team, size_t index) {
    team->clusters[index].review =
        (struct review){.rival = find_rival(team, index), .better = NO_MEMBER};
}

static void end_review(struct team *team, size_t index) {
    struct climber *climber = &team->clusters[index].climber;
    const struct review *review = &team->clusters[index].review;
    if (member_scored(&review->better)) {
        const double *point = history_point(&team->climb.core->history, review->better.row);
        double spread = sqrt(distance2(team, index, point) / (double)climber->gaussian.dim) / 4;
        climber->best = review->better;
        climber_return(climber, &team->climb, spread);
        return;
    }
    if (review->rival != index && !review->valley) {
        size_t loser = team_leads(team, review->rival, index) ? index : review->rival;
        set_state(team, loser, CLUSTER_MERGED);
        if (loser == index)
            return;
    }
    /* The rival may have gone, or a nearer one have arrived. */
    if (find_rival(team, index) == review->rival)
        accept(team, index);
    else
        start_review(team, index);
}

static uint64_t tag_of(size_t index) {
    return TEAM_TAG | (uint64_t)index << 32;
}

/* Well beyond the policy. Wedged between bounds, that can be far too narrow to feel a slope, so it
 * is also a step over which a typical peak falls by the tolerance. */
static double stride_of(const struct team *team, size_t index) {
    struct reward_scale scale = core_reward_scale(team->climb.core);
    return clamp(30 * gaussian_spread(&team->clusters[index].climber.gaussian),
                 fmin(0.3 * sqrt(scale.tolerance / scale.span), merging_spread), merging_spread);
}

static void place_probe(struct team *team, size_t index, struct candidate *candidate) {
    const struct search_problem *problem = &team->climb.core->problem;
    struct review *review = &team->clusters[index].review;
    size_t probe = review->asked++;
    double *point = candidate->point;
    vector_copy(problem->dim, point, best_point(team, index));
    if (probe < neighbour_count(team)) {
        const struct axis *axis = &problem->axes[probe / 2];
        double *coordinate = &point[probe / 2];
        int side = probe % 2 ? 1 : -1;
        double step = side * stride_of(team, index);
        /* On a bound, the spare probe looks for an optimum just inside it. */
        if (fabs(clamp(*coordinate + step, 0, 1) - *coordinate) < fabs(step) / 100)
            step /= -100;
        *coordinate =
            axis->step > 0 ? domain_neighbour(axis, *coordinate, side) : *coordinate + step;
    } else {
        double share = ((double)(probe - neighbour_count(team)) + 0.5) / VALLEY_PROBES;
        for (size_t i = 0; i < problem->dim; i++)
            point[i] += share * (best_point(team, review->rival)[i] - point[i]);
    }
    vector_clamp_to_cube(problem->dim, point);
    *candidate = (struct candidate){point, STAGE_PROBE, (int32_t)index,
                                    tag_of(index) | PROBE_TAG | probe, false};
}

bool team_probe(struct team *team, struct candidate *candidate) {
    for (size_t i = team->count; i-- > team->oldest;) {
        const struct cluster *cluster = &team->clusters[i];
        if (cluster->state == CLUSTER_ACTIVE && !cluster_climbs(cluster) &&
            cluster->review.asked < review_length(team, i)) {
            place_probe(team, i, candidate);
            return true;
        }
    }
    return false;
}

static void read_probe(struct team *team, size_t index, size_t probe, struct member member) {
    const struct climber *climber = &team->clusters[index].climber;
    struct review *review = &team->clusters[index].review;
    double floor = fmin(climber->tally.floor, team->clusters[review->rival].climber.tally.floor);
    struct member bar = climber->best;
    bar.reward += core_reward_scale(team->climb.core).tolerance / 10;
    if (probe >= neighbour_count(team))
        review->valley = review->valley || member.violation > 0 || member.reward < floor;
    else if (member_scored(&member) && member_better(&member, &bar) &&
             member_better(&member, &review->better))
        review->better = member;
    if (++review->answered == review_length(team, index))
        end_review(team, index);
}

void team_draw(struct team *team, size_t index, struct candidate *candidate) {
    double log_density =
        climber_draw(&team->clusters[index].climber, &team->climb, candidate->point);
    *candidate = (struct candidate){candidate->point, STAGE_POLICY, (int32_t)index,
                                    tag_of(index) | density_pack(log_density), false};
}

/* Whether a narrow policy covers the best point of a better cluster. */
static bool has_caught_up(const struct team *team, size_t index) {
    const struct gaussian *gaussian = &team->clusters[index].climber.gaussian;
    double radius = sqrt((double)gaussian->dim) + 1;
    if (gaussian_spread(gaussian) > merging_spread)
        return false;
    for (size_t i = 0; i < team->count; i++) {
        const struct cluster *other = &team->clusters[i];
        double gap2 = INFINITY;
        if (i != index && (other->state == CLUSTER_ACTIVE || cluster_reviewed(other)) &&
            team_leads(team, i, index))
            gaussian_distances2(gaussian, 1, best_point(team, i), &gap2);
        if (gap2 < radius * radius)
            return true;
    }
    return false;
}

const struct cluster *team_tell(struct team *team, const struct outcome *outcome) {
    size_t index = (outcome->tag & ~(TEAM_TAG | PROBE_TAG)) >> 32;
    if (index >= team->count)
        return NULL;
    struct cluster *cluster = &team->clusters[index];
    struct climber *climber = &cluster->climber;
    climber->tally.evaluations += outcome->fresh;
    if (outcome->tag & PROBE_TAG) {
        if (cluster->state == CLUSTER_ACTIVE)
            read_probe(team, index, (uint32_t)outcome->tag, member_of(outcome, 0));
        return NULL;
    }
    climber->tally.open--;
    struct member member = member_of(outcome, density_unpack(outcome->tag));
    if (!cluster_climbs(cluster) || !climber_learn(climber, &team->climb, outcome->point, member))
        return NULL;
    set_state(team, index, has_caught_up(team, index) ? CLUSTER_MERGED : CLUSTER_ACTIVE);
    if (cluster->state == CLUSTER_ACTIVE && climber->arrival != ARRIVAL_NONE)
        start_review(team, index);
    return cluster;
}

void team_cluster_at(const struct team *team, size_t index, struct cluster_view *view) {
    const struct climber *climber = &team->clusters[index].climber;
    size_t dim = climber->gaussian.dim;
    view->id = (int32_t)index;
    view->state = (enum cluster_state)team->clusters[index].state;
    view->best_row = climber->best.row;
    view->evaluations = climber->tally.evaluations;
    vector_copy(dim, view->mean, climber->gaussian.mean);
    vector_copy(dim * dim, view->covariance, climber->gaussian.covariance);
}

void team_transfer(struct team *team, struct codec *codec) {
    size_t count = team->count, dim = team->climb.core->problem.dim;
    codec_length(codec, &count, dim * dim * sizeof(double));
    for (size_t i = 0; i < count && !codec->failed; i++) {
        if (codec->loading) {
            RESERVE(team->clusters, team->capacity, i + 1);
            team->clusters[team->count++] = (struct cluster){0};
        }
        struct cluster *cluster = &team->clusters[i];
        climber_transfer(&cluster->climber, &team->climb, codec);
        codec_index(codec, &cluster->state, CLUSTER_STATE_COUNT);
        codec_index(codec, &cluster->review.rival, count);
        CODEC_VALUE(codec, cluster->review.asked);
        CODEC_VALUE(codec, cluster->review.answered);
        member_transfer(&cluster->review.better, codec, &team->climb.core->history);
        codec_flag(codec, &cluster->review.valley);
    }
    codec_index(codec, &team->oldest, team->count + 1);
}
