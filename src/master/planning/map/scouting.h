/* Chooses the context that is explored for further branches, by an upper confidence bound on the
 * branches that an evaluation there finds:
 *
 *     bound = (recent finds + prior) / (evaluations + cost of a find)
 *
 * The prior is what other contexts have added on average. So where contexts are alike, a few that
 * lie far apart do the exploring. Where they are not, all get about equal shares. */
#pragma once

#include "common/base/codec.h"
#include "master/planning/map/graph.h"

/* Why a context is not explored: it had no point to give, or only added contexts are. */
enum { BARRED_SILENT = 1, BARRED_EMBARGO = 2 };

/* Plain data. */
struct scout {
    double spent, found, last_find; /* evaluations; branches; the evaluations at its last find */
    double gap;                     /* to the nearest context that has been explored */
    uint32_t needy;                 /* it lacks a sound optimum, or has a sample that beats them */
    uint32_t barred;
};

struct scouting {
    const struct graph *graph;
    struct scout *scouts; /* by context */
    size_t current;
    double least_cost, most_cost; /* that a find is taken to have */
    struct {
        double spent, found, last_find, opened; /* over all contexts */
        double first_found;                     /* by the first context alone */
        double rival;                    /* the best other bound, when `current` was chosen */
        double dry_descents, dry_opened; /* since the last find */
        uint64_t may_move;               /* a descent has ended since */
    } now;
};

void scouting_init(struct scouting *scouting, const struct graph *graph, size_t dim, size_t budget);
void scouting_free(struct scouting *scouting);
void scouting_transfer(struct scouting *scouting, struct codec *codec);

/* The context to explore next, or their number if all are barred. */
size_t scouting_choose(struct scouting *scouting);
/* Evaluations in search of a feasible point do not `tell` what a find costs. */
void scouting_charge(struct scouting *scouting, size_t context, bool tell);
void scouting_credit(struct scouting *scouting, size_t context);
/* Notes that an earlier run has found branches, and whether it had looked enough. */
void scouting_inherit(struct scouting *scouting, bool enough);
void scouting_note_descent(struct scouting *scouting);
/* Whether further branches are unlikely, so that no context needs to look for them by itself. */
bool scouting_has_looked_enough(const struct scouting *scouting);
/* The evaluations that a find has taken. */
double scouting_cost(const struct scouting *scouting);
double scouting_bound(const struct scouting *scouting, size_t context);
