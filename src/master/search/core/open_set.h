/* The proposals that await a result, found by ticket or by point. */
#pragma once

#include "master/search/search.h"

struct open_proposal {
    struct proposal proposal;
    size_t index, dim;
    uint64_t *tags; /* every candidate that came to this point waits for the one result */
    size_t n_tags, tags_capacity;
    bool repeat;          /* no other candidate may share its result */
    double coordinates[]; /* in the unit cube */
};

struct open_set {
    size_t dim, count, capacity;
    struct open_proposal **items;
    void *by_ticket, *by_point;
};

void open_set_free(struct open_set *set);
struct open_proposal *open_set_add(struct open_set *set, struct proposal proposal,
                                   const double *coordinates, bool repeat);
/* Takes the proposal out and returns it, or NULL if there is none. */
struct open_proposal *open_set_take(struct open_set *set, uint64_t ticket);
/* Never finds a repeat. */
struct open_proposal *open_set_find(const struct open_set *set, const double *unit);
void open_set_transfer(struct open_set *set, struct codec *codec);

void open_proposal_add_tag(struct open_proposal *open, uint64_t tag);
void open_proposal_free(struct open_proposal *open);
