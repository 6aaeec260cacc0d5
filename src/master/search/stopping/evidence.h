/* What a search's past says of its future: when it last found something, how often its descents
 * have come back to each basin, and so how likely more evaluations are to find more. */
#pragma once

#include "master/search/descent/state.h"

/* Times count the history's rows, so 0 is never. Plain data. */
struct sighting {
    uint64_t first_basin; /* of those that have proved to be one; it has the other two for all */
    uint64_t time;        /* when a descent first ended there while it was wanted */
    uint64_t count;       /* of the descents from new seeds that have led there */
};

/* One descent from a new seed, if it got as far as a solver. Plain data. */
struct attempt {
    uint64_t time;
    uint64_t novel; /* it has ended in a new basin, be it a poor one */
};

struct evidence {
    struct sighting *sightings; /* by basin */
    struct attempt *attempts;
    size_t n_sightings, sightings_capacity, n_attempts, attempts_capacity;
    struct {
        double level;             /* the best reward at the last gain */
        uint64_t gain, member;    /* times; the second is that of a continuum's latest member */
        uint64_t members;         /* found since the last gain */
        uint64_t import, imports; /* the time of the last imported result, and their number */
        uint64_t endings;         /* of descents */
        uint64_t ended;           /* one has since the last result */
    } now;
};

struct assessment {
    double chance;
    bool enough;    /* to stop looking for other optima */
    bool converged; /* every listed optimum is, or is a runner-up that has stalled for good */
    bool exact;     /* the best is a continuum of exact fits, and has its spread of members */
    size_t last_new;
};

void evidence_free(struct evidence *evidence);
void evidence_transfer(struct evidence *evidence, struct codec *codec);

/* Call after each new row, and as each descent ends. */
void evidence_note_result(struct evidence *evidence, const struct registry *registry);
void evidence_note_descent(struct evidence *evidence, const struct registry *registry,
                           const struct descent *descent);

/* Judges the search by its present list of optima. */
struct assessment evidence_assess(const struct evidence *evidence, const struct registry *registry,
                                  size_t count, const struct optimum *optima);
/* The time of the latest gain, import or new optimum. */
size_t evidence_last_news(const struct evidence *evidence, size_t last_new);
