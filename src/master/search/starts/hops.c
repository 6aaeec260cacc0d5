#include "master/search/starts/hops.h"

#include "master/search/core/domain.h"
#include "master/search/numerics/linalg.h"

enum { MOST_KIN = 64, TRIES = 8 };

/* Differential evolution's move, on optima: the difference between two of them is a step of the
 * right length and direction for this landscape. False if each try lands on a known optimum or
 * outside the box. */
static bool hop_by_difference(const struct atlas *atlas, const struct basin *basin, double *point) {
    const struct history *history = &atlas->core->history;
    struct rng *rng = &atlas->core->rng;
    struct reward_scale scale = atlas_scale(atlas);
    const double *origin = history_point(history, basin->row);
    struct row_query query = row_query_near(origin);
    /* Half of the time only optima that are about as good count as kin. */
    if (rng_bits(rng) % 2)
        query.least_reward =
            fmin(basin->is.reward, scale.wanted) - 0.1 * fabs(scale.best - basin->is.reward);
    struct row_match kin[MOST_KIN], known;
    size_t count =
        atlas_nearest(atlas, query, (size_t)fmin(MOST_KIN, 4.5 * (double)history->dim + 2), kin);
    for (int tries = 0; count > 1 && tries < TRIES; tries++) {
        const double *head = history_point(history, kin[rng_below(rng, count)].row);
        const double *tail = history_point(history, kin[rng_below(rng, count)].row);
        double length2 = vector_distance2(history->dim, head, tail), outside2 = 0;
        for (size_t i = 0; i < history->dim; i++) {
            point[i] = origin[i] + head[i] - tail[i];
            outside2 += pow(point[i] - clamp(point[i], 0, 1), 2);
        }
        if (outside2 < 0.01 * length2 && atlas_nearest(atlas, row_query_near(point), 1, &known) &&
            known.distance2 > 0.01 * fmin(length2, kin[1].distance2))
            return true;
    }
    return false;
}

void hop_note_short(struct atlas *atlas, size_t basin, size_t row) {
    struct basin *home = &atlas->basins[basin];
    double distance = history_distance(&atlas->core->history, home->row, row);
    home->is.width = fmax(home->is.width, fmin(distance, 3 * home->is.width + distance / 4));
}

static bool hop_at_random(const struct atlas *atlas, const struct basin *basin, double reach,
                          double *point) {
    struct search_core *core = atlas->core;
    size_t dim = core->problem.dim;
    double shortest = fmax(0.05, basin->is.width / reach);
    if (!(shortest < 0.7))
        return false;
    double spread = reach * pow(shortest, rng_uniform(&core->rng)) / sqrt((double)dim);
    rng_normals(&core->rng, dim, point);
    for (size_t i = 0; i < dim; i++)
        point[i] = history_point(&core->history, basin->row)[i] + spread * point[i];
    return true;
}

bool hop_draw(const struct atlas *atlas, size_t basin, double reach, struct candidate *sample) {
    const struct basin *home = &atlas->basins[basin];
    bool by_difference =
        rng_uniform(&atlas->core->rng) > 0.17 && hop_by_difference(atlas, home, sample->point);
    if (!by_difference && !hop_at_random(atlas, home, reach, sample->point))
        return false;
    domain_repair(&atlas->core->problem, sample->point);
    sample->stage = STAGE_POLICY;
    sample->cluster = (int32_t)basin;
    return true;
}
