#include "master/search/stopping/evidence.h"

#include "common/base/memory.h"
#include "master/search/basins/regions.h"
#include "master/search/basins/sameness.h"
#include "master/search/core/domain.h"

/* With one optimum listed and one evaluation in flight, the odds that as many evaluations again
 * find a better or a new wanted optimum are
 *
 *     scale (1 + s) exp(novelty (b + 1/2) / (d + 1)) / (q^quiet (d + 1)^descents),
 *
 * where s listed optima have been reached only once (Good, "The population frequencies of species",
 * 1953), d descents have ended since the last find, b of them in new but poor basins, and q is the
 * run's length over that at the last find. Seeds avoid known basins, so descents are not the
 * independent draws of Good's or of Boender and Rinnooy Kan's rules. The constants are therefore a
 * logistic regression on benchmark runs, which bench/stopping checks. */
static const struct { double scale, novelty, quiet, descents; } odds_fit = {0.55, 3.2, 0.5, 0.67};
/* A landscape that has shown n optima hides more, and w evaluations in flight keep finds under way.
 * By the same regression that multiplies the odds by
 *
 *     min(n, most)^listed (1 + (w - 1) / (d + 1))^width. */
static const struct { double most, listed, width; } crowd_fit = {4, 0.83, 0.44};
/* A search has looked enough below these odds, and with at least this q and d. The second factor is
 * left out: a further optimum adds less to a longer list, and settling awaits what is under way. */
static const double small_odds = 1.0 / 24, least_quiet = 2, least_descents = 25;
/* Nothing beats an exact fit, and on a continuum of them a further one is no find. So its odds are
 * this much lower once it has its members, whatever poor basins turn up, and fewer descents do. */
static const double exact_fit_odds = 0.1, least_exact_fit_descents = 3;
/* A gain exceeds this many default tolerances, or this many that the user or noise has set. */
static const double fine_gain = 100, coarse_gain = 2;
/* Nor is less than this share of the way from the best exploration sample, as near an objective of
 * 0 the tolerance shrinks with each digit. */
static const double least_gain_share = 1e-8;
/* Optima this close in the unit cube are one find. Noise leaves twins farther apart. */
static const double same_distance = 1e-3;
/* A continuum's first members are finds. */
enum { SPREAD_MEMBERS = 8 };

void evidence_free(struct evidence *evidence) {
    free(evidence->sightings);
    free(evidence->attempts);
}

void evidence_transfer(struct evidence *evidence, struct codec *codec) {
    CODEC_ARRAY(codec, evidence->sightings, evidence->n_sightings, evidence->sightings_capacity);
    for (size_t i = 0; i < evidence->n_sightings; i++)
        codec_require(codec, evidence->sightings[i].first_basin < evidence->n_sightings);
    CODEC_ARRAY(codec, evidence->attempts, evidence->n_attempts, evidence->attempts_capacity);
    CODEC_VALUE(codec, evidence->now);
}

static double least_gain(const struct registry *registry, double best) {
    const struct ranking *explored = &registry->core->explored_feasible;
    bool coarse = registry->core->problem.options.tolerance > 0 || registry->seen.noisy ||
                  registry->seen.jittery;
    double way = explored->count ? best - explored->rewards[explored->count - 1] : 0;
    return fmax((coarse ? coarse_gain : fine_gain) * registry->seen.best_tolerance,
                least_gain_share * way);
}

void evidence_note_result(struct evidence *evidence, const struct registry *registry) {
    const struct history *history = &registry->core->history;
    if (history->stages[history->count - 1] == STAGE_IMPORTED) {
        evidence->now.import = history->count;
        evidence->now.imports++;
    }
    if (history->best == NO_ROW || history->violations[history->best] > 0)
        return;
    /* Under noise the best sample is only the luckiest, and the best mean can fall. */
    bool by_means = registry->seen.noisy && isfinite(registry->seen.best);
    double best = by_means ? registry->seen.best : history->rewards[history->best];
    double least = least_gain(registry, best);
    bool gained = !evidence->now.gain || best > evidence->now.level + least;
    if (gained) {
        evidence->now.gain = history->count;
        evidence->now.members = 0;
    }
    /* Small steps add up to a gain within a descent, and the last digits of many do not. */
    if (gained || best < evidence->now.level - least || (evidence->now.ended && !by_means))
        evidence->now.level = best;
    evidence->now.ended = false;
}

static struct sighting *sighting_of(const struct evidence *evidence, size_t basin) {
    return &evidence->sightings[evidence->sightings[basin].first_basin];
}

static bool is_other(const void *own, size_t row, size_t basin) {
    (void)row;
    return basin != *(const size_t *)own;
}

/* The earlier basin that an ended descent has found again, or else its own. It may have taken that
 * one's place, or stand beside it until the list keeps one of the two. */
static size_t find_earlier(const struct registry *registry, const struct descent *descent) {
    if (descent->plan.check &&
        (descent->ending == BASIN_MERGED || !basin_stands(&registry->basins[descent->plan.like])))
        return descent->plan.like;
    if (descent->ending == BASIN_MERGED)
        return descent->valley.basin;
    struct row_query query =
        row_query_at(&registry->core->history, descent_basin(descent, registry)->row);
    query.accept = is_other;
    query.context = &descent->basin;
    struct row_match match;
    double reach = descent->noise.random ? sameness_default_reach(registry->core) : same_distance;
    bool same = row_tree_nearest(&registry->optima, query, 1, &match) &&
                (descent->now.refound || match.distance2 < reach * reach);
    return same ? match.label : descent->basin;
}

void evidence_note_descent(struct evidence *evidence, const struct registry *registry,
                           const struct descent *descent) {
    size_t time = registry->core->history.count;
    RESERVE(evidence->sightings, evidence->sightings_capacity, registry->count + 1);
    for (; evidence->n_sightings < registry->count; evidence->n_sightings++)
        evidence->sightings[evidence->n_sightings] =
            (struct sighting){.first_basin = evidence->n_sightings};
    evidence->now.endings++;
    evidence->now.ended = true;
    size_t basin = descent->basin, earlier = find_earlier(registry, descent);
    if (earlier >= registry->count)
        return;
    bool fresh = !descent->plan.check && descent->plan.basin == NO_BASIN;
    bool stands = descent->ending != BASIN_MERGED;
    bool flat = stands && regions_find(registry, basin) != NO_BASIN;
    if (fresh && descent->run.solver) {
        RESERVE(evidence->attempts, evidence->attempts_capacity, evidence->n_attempts + 1);
        evidence->attempts[evidence->n_attempts++] =
            (struct attempt){time, earlier == basin && !flat};
    }
    if (basin != NO_BASIN && !sighting_of(evidence, basin)->time)
        evidence->sightings[basin].first_basin = evidence->sightings[earlier].first_basin;
    sighting_of(evidence, earlier)->count += fresh;
    if (stands && !sighting_of(evidence, basin)->time && registry_wants(registry, basin))
        sighting_of(evidence, basin)->time = time;
    if (flat && descent->ending == BASIN_CONVERGED && registry_wants(registry, basin) &&
        evidence->now.members < SPREAD_MEMBERS) {
        evidence->now.members++;
        evidence->now.member = time;
    }
}

static size_t later(uint64_t time, uint64_t other) {
    return time > other ? time : other;
}

size_t evidence_last_news(const struct evidence *evidence, size_t last_new) {
    return later(later(evidence->now.gain, evidence->now.import), last_new);
}

static bool is_finished(const struct registry *registry, const struct optimum *optimum, bool best) {
    return optimum->converged || (!best && optimum->cluster != NO_CLUSTER &&
                                  basin_is_final(&registry->basins[optimum->cluster]));
}

static bool is_exact_continuum(const struct registry *registry, const struct optimum *best) {
    const struct search_problem *problem = &registry->core->problem;
    return problem->n_residuals && !problem->groups && best->cluster != NO_CLUSTER &&
           regions_find(registry, (size_t)best->cluster) != NO_BASIN &&
           -best->reward <= least_gain(registry, best->reward);
}

struct assessment evidence_assess(const struct evidence *evidence, const struct registry *registry,
                                  size_t count, const struct optimum *optima) {
    const struct search_core *core = registry->core;
    bool exact =
        count && evidence->now.members == SPREAD_MEMBERS && is_exact_continuum(registry, optima);
    struct assessment assessment = {.converged = count > 0, .exact = exact};
    double singles = 0;
    for (size_t i = 0; i < count; i++) {
        size_t basin = (size_t)optima[i].cluster;
        assessment.converged &= is_finished(registry, &optima[i], i == 0);
        if (basin >= evidence->n_sightings || !sighting_of(evidence, basin)->time ||
            (exact && !optima[i].converged))
            continue;
        if (regions_find(registry, basin) != NO_BASIN) {
            assessment.last_new = later(assessment.last_new, evidence->now.member);
        } else {
            assessment.last_new = later(assessment.last_new, sighting_of(evidence, basin)->time);
            singles += sighting_of(evidence, basin)->count <= 1;
        }
    }
    size_t news = evidence_last_news(evidence, assessment.last_new);
    double imports = (double)evidence->now.imports;
    double quiet =
        fmax(1, ((double)core->history.count - imports) / fmax(1, (double)news - imports));
    double descents = 0, novel = 0;
    for (size_t i = evidence->n_attempts; i-- > 0 && evidence->attempts[i].time > news;) {
        descents++;
        novel += (double)evidence->attempts[i].novel;
    }
    double poor = exp(odds_fit.novelty * (novel + 0.5) / (descents + 1));
    double odds = odds_fit.scale * (1 + singles) * (exact ? exact_fit_odds : poor) /
                  (pow(quiet, odds_fit.quiet) * pow(descents + 1, odds_fit.descents));
    /* Where half of the box ties with the best, as on a penalty, descents show nothing. */
    struct reward_scale scale = registry_scale(registry);
    bool on_plateau = scale.best == scale.median && core->explored.count && scale.best != 0;
    double crowd = pow(fmin((double)count, crowd_fit.most), crowd_fit.listed) *
                   pow(1 + ((double)core->problem.in_flight - 1) / (descents + 1), crowd_fit.width);
    assessment.chance = count && !on_plateau ? crowd * odds / (1 + crowd * odds) : NAN;
    /* A space that the budget covers is covered, which leaves no doubt. */
    assessment.enough = !isnan(assessment.chance) && odds < small_odds && quiet >= least_quiet &&
                        descents >= (exact ? least_exact_fit_descents : least_descents) &&
                        domain_size(&core->problem) > (double)core->problem.budget;
    return assessment;
}
