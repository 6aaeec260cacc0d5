#include "master/planning/map/scouting.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

/* The finds that a second context is expected to add, and one that is in need. */
static const double first_prior = 0.5, needy_prior = 1;
/* A find is recent until the context's evaluations have grown by this factor. */
static const double recent_growth = 2;
/* It leaves a context in the middle of a descent only for a bound this many times as high. */
static const double stickiness = 4;
/* Before the first find, it is taken to cost this many evaluations for each parameter and one
 * more, or what has been spent, up to this share of the budget. */
static const double cost_for_each = 10, cost_budget_share = 1.0 / 16;
/* It has looked enough once no find is recent, and this many descents and further contexts have
 * brought none. */
static const double least_dry_descents = 50, least_dry_opened = 8;

void scouting_init(struct scouting *scouting, const struct graph *graph, size_t dim,
                   size_t budget) {
    *scouting = (struct scouting){
        graph,
        NEW(struct scout, graph->count),
        graph_centre(graph),
        .least_cost = cost_for_each * ((double)dim + 1),
        .most_cost = fmax(cost_budget_share * (double)budget + 1,
                          fmin(cost_for_each * ((double)dim + 1), (double)budget / 3)),
        .now.may_move = true};
    for (size_t context = 0; context < graph->count; context++)
        scouting->scouts[context] = (struct scout){.gap = INFINITY, .needy = true};
}

void scouting_free(struct scouting *scouting) {
    free(scouting->scouts);
}

void scouting_transfer(struct scouting *scouting, struct codec *codec) {
    codec_bytes(codec, scouting->scouts, scouting->graph->count * sizeof *scouting->scouts);
    codec_index(codec, &scouting->current, scouting->graph->count);
    CODEC_VALUE(codec, scouting->now);
}

double scouting_cost(const struct scouting *scouting) {
    double cost = scouting->now.found > 0 ? scouting->now.last_find / scouting->now.found
                                          : scouting->now.spent;
    return fmin(fmax(cost, scouting->least_cost), scouting->most_cost);
}

double scouting_bound(const struct scouting *scouting, size_t context) {
    const struct scout *scout = &scouting->scouts[context];
    double opened = fmax(scouting->now.opened, 1);
    double prior = (scouting->now.found - scouting->now.first_found + first_prior) / opened;
    if (scout->spent == 0)
        prior *= (1 - 0.5 / (1 + scout->gap)) * fmin(1, sqrt(prior));
    if (scout->needy)
        prior = fmax(prior, needy_prior);
    double recent = scout->found > 0 && scout->spent < recent_growth * scout->last_find
                        ? sqrt(scout->found) / 2
                        : 0;
    return scout->barred ? 0 : (recent + prior) / (scout->spent + scouting_cost(scouting));
}

size_t scouting_choose(struct scouting *scouting) {
    size_t count = scouting->graph->count, rival = count;
    double own = scouting_bound(scouting, scouting->current);
    if (own > 0 && !scouting->now.may_move && stickiness * own >= scouting->now.rival)
        return scouting->current;
    scouting->now.may_move = false;
    scouting->now.rival = 0;
    for (size_t context = 0; context < count; context++) {
        double bound = context == scouting->current ? 0 : scouting_bound(scouting, context);
        if (bound > scouting->now.rival) {
            scouting->now.rival = bound;
            rival = context;
        }
    }
    bool finishes_first = scouting->now.found == 0 && scouting->now.spent < scouting->most_cost;
    if (own > 0 && (finishes_first || own >= scouting->now.rival))
        return scouting->current;
    if (rival < count)
        scouting->current = rival;
    return rival;
}

void scouting_charge(struct scouting *scouting, size_t context, bool tell) {
    scouting->now.spent += tell;
    if (scouting->scouts[context].spent++ > 0)
        return;
    scouting->now.opened++;
    scouting->now.dry_opened++;
    for (size_t other = 0; other < scouting->graph->count; other++)
        scouting->scouts[other].gap =
            fmin(scouting->scouts[other].gap, graph_distance(scouting->graph, context, other));
}

void scouting_credit(struct scouting *scouting, size_t context) {
    struct scout *scout = &scouting->scouts[context];
    scout->last_find = scout->spent;
    scouting->now.last_find = scouting->now.spent;
    scouting->now.first_found +=
        scouting->now.first_found == scouting->now.found && scout->found == scouting->now.found;
    scouting->now.found++;
    scout->found++;
    scouting->now.dry_descents = scouting->now.dry_opened = 0;
}

void scouting_inherit(struct scouting *scouting, bool enough) {
    if (scouting->now.found > 0)
        return;
    scouting->now.found = scouting->now.first_found = 1;
    scouting->now.dry_descents = enough ? least_dry_descents : 0;
    scouting->now.dry_opened = enough ? least_dry_opened + 1 : 0;
}

void scouting_note_descent(struct scouting *scouting) {
    scouting->now.may_move = true;
    scouting->now.dry_descents++;
}

bool scouting_has_looked_enough(const struct scouting *scouting) {
    return scouting->now.found > 0 && scouting->now.dry_descents >= least_dry_descents &&
           scouting->now.spent >= recent_growth * scouting->now.last_find &&
           (scouting->now.dry_opened > least_dry_opened ||
            scouting->now.opened == (double)scouting->graph->count);
}
