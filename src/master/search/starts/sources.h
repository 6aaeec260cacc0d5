/* Where descents start: exploration samples, hops from known optima, funnels and revisits. */
#pragma once

#include "master/search/methods/allocation.h"
#include "master/search/starts/revisits.h"

enum queue {
    QUEUE_EXPLORED, /* samples */
    QUEUE_HOPPED,   /* samples */
    QUEUE_BLIND,    /* samples */
    QUEUE_HOP_FROM, /* basins */
    QUEUE_FUNNELS,  /* basins */
    QUEUE_COUNT,
};

struct habits {
    double first_samples; /* for each parameter */
    /* Lone samples for each evaluation that the descents from them use, in two dimensions. */
    double explore_share, hop_share;
    double shun_share;     /* of exploration samples that keep away from the sinks */
    double reach, stretch; /* a first radius's share of the seed's isolation, and its factor */
    double quick_urgency, hop_urgency;
};

struct sources {
    struct atlas *atlas;
    const struct habits *habits;
    struct seed_queue queues[QUEUE_COUNT];
    struct revisits revisits;
    size_t *foreign, n_foreign, foreign_capacity; /* rows told from outside, not yet looked at */
    struct {
        uint64_t explored, wide_runs, funnel_runs;
        double explore_debt, hop_debt; /* samples owed before the next descent starts */
    } now;
};

/* A source offers a lone sample to simulate, a descent, or nothing. */
enum offer { OFFER_NONE, OFFER_SAMPLE, OFFER_DESCENT };

void sources_init(struct sources *sources, struct atlas *atlas);
void sources_free(struct sources *sources);
/* How promising the landscape's character makes each source; 0 if it has nothing to offer. */
void sources_urgency(const struct sources *sources, double *urgency);
enum offer sources_offer(struct sources *sources, enum source source, struct candidate *sample,
                         struct descent_plan *plan);
void sources_take_sample(struct sources *sources, enum source source, size_t row);
void sources_take_foreign(struct sources *sources, size_t row);
/* Learns from a descent that has ended, and returns how much it found. */
double sources_take_descent(struct sources *sources, const struct descent *descent);
void sources_transfer(struct sources *sources, struct codec *codec);
