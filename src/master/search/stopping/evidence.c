#include "master/search/stopping/evidence.h"

#include "common/base/memory.h"
#include "master/search/basins/regions.h"
#include "master/search/core/domain.h"

/* The odds that as many evaluations again find a better or a new wanted optimum are
 *
 *     scale (1 + s) exp(novelty (b + 1/2) / (d + 1)) / (q^quiet (d + 1)^descents),
 *
 * where s listed optima have been reached only once (Good, "The population frequencies of species",
 * 1953), d descents have ended since the last find, b of them in new but poor basins, and q is the
 * run's length over that at the last find. Seeds avoid known basins, so descents are not the
 * independent draws of Good's or of Boender and Rinnooy Kan's rules. The constants are therefore a
 * logistic regression on benchmark runs, which bench/stopping checks. */
static const struct { double scale, novelty, quiet, descents; } odds_fit = {0.55, 3.2, 0.5, 0.67};
/* A search has looked enough below this chance, and with at least this q and d. */
static const double small_chance = 0.04, least_quiet = 2, least_descents = 25;
/* A gain exceeds both this many tolerances and, unless the user has set one, this share. */
static const double gain_tolerances = 2, gain_share = 1e-4;
/* A continuum's first members are finds. */
enum { SPREAD_MEMBERS = 8 };

void evidence_free(struct evidence *evidence) {
    free(evidence->sightings);
    free(evidence->attempts);
}

void evidence_transfer(struct evidence *evidence, struct codec *codec) {
    CODEC_ARRAY(codec, evidence->sightings, evidence->n_sightings, evidence->sightings_capacity);
    CODEC_ARRAY(codec, evidence->attempts, evidence->n_attempts, evidence->attempts_capacity);
    CODEC_VALUE(codec, evidence->now);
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
    double least =
        fmax(gain_tolerances * registry->seen.best_tolerance,
             registry->core->problem.options.tolerance > 0 ? 0 : gain_share * fabs(best));
    if (!evidence->now.gain || best > evidence->now.level + least) {
        evidence->now.gain = history->count;
        evidence->now.members = 0;
        evidence->now.level = best;
    } else if (best < evidence->now.level - least) {
        evidence->now.level = best;
    }
}

/* A basin takes over the sightings of those that it has absorbed, which are now merged. The
 * sightings of any other merged basin have been passed on already. */
static void absorb_merged(struct evidence *evidence, const struct registry *registry,
                          struct sighting *heir) {
    for (size_t i = 0; i < registry->count; i++) {
        struct sighting *old = &evidence->sightings[i];
        if (old->first && !basin_stands(&registry->basins[i]) && old != heir) {
            heir->first = heir->first && heir->first < old->first ? heir->first : old->first;
            heir->count += old->count;
            *old = (struct sighting){0};
        }
    }
}

static void note_attempt(struct evidence *evidence, size_t time, bool novel) {
    size_t count = evidence->n_attempts++;
    RESERVE(evidence->attempts, evidence->attempts_capacity, count + 1);
    evidence->attempts[count] =
        (struct attempt){time, (count ? evidence->attempts[count - 1].novel : 0) + novel};
}

void evidence_note_descent(struct evidence *evidence, const struct registry *registry,
                           const struct descent *descent) {
    size_t time = registry->core->history.count;
    RESERVE(evidence->sightings, evidence->sightings_capacity, registry->count + 1);
    while (evidence->n_sightings < registry->count)
        evidence->sightings[evidence->n_sightings++] = (struct sighting){0};
    evidence->now.endings++;
    bool fresh = !descent->plan.check && descent->plan.basin == NO_BASIN;
    bool merged = descent->ending == BASIN_MERGED;
    size_t basin = merged ? descent->valley.basin : descent->basin;
    bool flat = !merged && regions_find(registry, basin) != NO_BASIN;
    if (fresh && descent->run.solver)
        note_attempt(evidence, time, !merged && !descent->now.refound && !flat);
    if (basin >= registry->count)
        return;
    struct sighting *sighting = &evidence->sightings[basin];
    sighting->count += fresh;
    if (!merged && !sighting->first)
        sighting->first = time;
    if (!merged && descent->now.refound)
        absorb_merged(evidence, registry, sighting);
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

/* Counts the attempts after this time, and those of them that ended in a new basin. */
static double count_attempts(const struct evidence *evidence, size_t time, double *novel) {
    const struct attempt *attempts = evidence->attempts;
    size_t count = evidence->n_attempts, first = count;
    while (first > 0 && attempts[first - 1].time > time)
        first--;
    *novel =
        count ? (double)(attempts[count - 1].novel - (first ? attempts[first - 1].novel : 0)) : 0;
    return (double)(count - first);
}

static bool is_finished(const struct registry *registry, const struct optimum *optimum, bool best) {
    if (optimum->converged || best || optimum->cluster == NO_CLUSTER)
        return optimum->converged;
    int32_t state = registry->basins[optimum->cluster].is.state;
    return state == BASIN_ROUGH || state == BASIN_CONVERGED;
}

struct assessment evidence_assess(const struct evidence *evidence, const struct registry *registry,
                                  size_t count, const struct optimum *optima) {
    const struct search_core *core = registry->core;
    struct assessment assessment = {.converged = count > 0};
    double singles = 0, novel;
    for (size_t i = 0; i < count; i++) {
        size_t basin = (size_t)optima[i].cluster;
        assessment.converged &= is_finished(registry, &optima[i], i == 0);
        if (basin >= evidence->n_sightings)
            continue;
        if (regions_find(registry, basin) != NO_BASIN) {
            assessment.last_new = later(assessment.last_new, evidence->now.member);
        } else {
            assessment.last_new = later(assessment.last_new, evidence->sightings[basin].first);
            singles += evidence->sightings[basin].count <= 1;
        }
    }
    size_t news = evidence_last_news(evidence, assessment.last_new);
    double imports = (double)evidence->now.imports;
    double quiet =
        fmax(1, ((double)core->history.count - imports) / fmax(1, (double)news - imports));
    double descents = count_attempts(evidence, news, &novel);
    double odds = odds_fit.scale * (1 + singles) *
                  exp(odds_fit.novelty * (novel + 0.5) / (descents + 1)) /
                  (pow(quiet, odds_fit.quiet) * pow(descents + 1, odds_fit.descents));
    assessment.chance = count ? odds / (1 + odds) : NAN;
    /* A space that the budget covers is covered, which leaves no doubt. */
    assessment.enough = assessment.chance < small_chance && quiet >= least_quiet &&
                        descents >= least_descents &&
                        domain_size(&core->problem) > (double)core->problem.budget;
    return assessment;
}
