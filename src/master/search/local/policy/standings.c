#include "master/search/local/policy/standings.h"

#include "common/base/memory.h"
#include "master/search/basins/peaks.h"
#include "master/search/numerics/linalg.h"

/* A policy's optimum can lie this many of its radii away, however narrow it has become. */
static const double reach_in_radii = 6, least_spread = 0.003;

static double reach_of(const struct climber *climber) {
    return reach_in_radii * fmax(gaussian_spread(&climber->gaussian), least_spread) *
           sqrt((double)climber->gaussian.dim);
}

static double distance_to(const struct search_core *core, const struct climber *climber,
                          size_t row) {
    return distance_beyond_steps(&core->problem, history_point(&core->history, climber->best.row),
                                 1, history_point(&core->history, row));
}

static bool is_best_within(const struct history *history, size_t row, double radius) {
    for (size_t other = 0; other < history->count; other++)
        if (history_better(history, other, row) &&
            vector_distance2(history->dim, history_point(history, row),
                             history_point(history, other)) < radius * radius)
            return false;
    return true;
}

/* No cluster as good is within its reach, and no better sample lies half as far off as those. */
static bool has_own_basin(const struct team *team, size_t index, double tolerance) {
    const struct search_core *core = team->climb.core;
    const struct climber *climber = &team->clusters[index].climber;
    double nearest = INFINITY;
    for (size_t i = 0; i < team->count; i++) {
        const struct cluster *other = &team->clusters[i];
        bool ties = cluster_reviewed(other) &&
                    other->climber.best.reward >= climber->best.reward - tolerance;
        if (i != index && other->state != CLUSTER_MERGED && (ties || team_leads(team, i, index)))
            nearest = fmin(nearest, distance_to(core, climber, other->climber.best.row));
    }
    return isinf(nearest) || (nearest > reach_of(climber) &&
                              is_best_within(&core->history, climber->best.row, nearest / 2));
}

/* The best sample of all may be one that no policy drew, such as the user's start point. */
static size_t add_best_sample(const struct team *team, double tolerance, size_t count,
                              struct optimum *optima) {
    const struct search_core *core = team->climb.core;
    size_t best = core->history.best, kept = 0;
    double reward = core->history.rewards[best];
    for (size_t i = 0; i < count; i++)
        if (core->history.violations[optima[i].row] == 0 && optima[i].reward >= reward - tolerance)
            return count;
    for (size_t i = 0; i < count; i++) {
        const struct climber *climber = &team->clusters[optima[i].cluster].climber;
        if (distance_to(core, climber, best) > reach_of(climber))
            optima[kept++] = optima[i];
    }
    optima[kept] = (struct optimum){best, reward, .repeats = 1, .cluster = NO_CLUSTER};
    return kept + 1;
}

size_t standings_list(const struct team *team, struct optimum **optima) {
    double tolerance = core_reward_scale(team->climb.core).tolerance;
    *optima = NEW(struct optimum, team->count + 1);
    size_t count = 0;
    for (size_t i = 0; i < team->count; i++) {
        const struct cluster *cluster = &team->clusters[i];
        if (cluster_reviewed(cluster) ||
            (cluster->state != CLUSTER_MERGED && has_own_basin(team, i, tolerance)))
            (*optima)[count++] = (struct optimum){.row = cluster->climber.best.row,
                                                  .reward = cluster->climber.best.reward,
                                                  .repeats = 1,
                                                  .cluster = (int32_t)i,
                                                  .converged = cluster->state == CLUSTER_CONVERGED,
                                                  .flat = cluster->climber.arrival == ARRIVAL_FLAT};
    }
    return add_best_sample(team, tolerance, count, *optima);
}
