#include "master/search/core/open_set.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <search.h>

static int compare_tickets(const void *left, const void *right) {
    uint64_t first = ((const struct open_proposal *)left)->proposal.ticket;
    uint64_t second = ((const struct open_proposal *)right)->proposal.ticket;
    return (first > second) - (first < second);
}

static int compare_points(const void *left, const void *right) {
    const struct open_proposal *first = left, *second = right;
    return memcmp(first->coordinates, second->coordinates, first->dim * sizeof(double));
}

/* Lets a bare point be the key. */
static int compare_to_point(const void *point, const void *item) {
    const struct open_proposal *open = item;
    return memcmp(point, open->coordinates, open->dim * sizeof(double));
}

void open_proposal_add_tag(struct open_proposal *open, uint64_t tag) {
    RESERVE(open->tags, open->tags_capacity, open->n_tags + 1);
    open->tags[open->n_tags++] = tag;
}

void open_proposal_free(struct open_proposal *open) {
    if (open)
        free(open->tags);
    free(open);
}

void open_set_free(struct open_set *set) {
    while (set->count)
        open_proposal_free(open_set_take(set, set->items[set->count - 1]->proposal.ticket));
    free(set->items);
}

struct open_proposal *open_set_add(struct open_set *set, struct proposal proposal,
                                   const double *coordinates, bool repeat) {
    struct open_proposal *open = memory_new(1, sizeof *open + set->dim * sizeof(double));
    open->proposal = proposal;
    open->repeat = repeat;
    open->index = set->count;
    open->dim = set->dim;
    vector_copy(set->dim, open->coordinates, coordinates);
    set->items = memory_reserve(set->items, &set->capacity, set->count + 1, sizeof(void *));
    set->items[set->count++] = open;
    memory_require(tsearch(open, &set->by_ticket, compare_tickets));
    if (!repeat)
        memory_require(tsearch(open, &set->by_point, compare_points));
    return open;
}

static struct open_proposal *find_ticket(const struct open_set *set, uint64_t ticket) {
    struct open_proposal key = {.proposal.ticket = ticket};
    struct open_proposal **found = tfind(&key, &set->by_ticket, compare_tickets);
    return found ? *found : NULL;
}

struct open_proposal *open_set_take(struct open_set *set, uint64_t ticket) {
    struct open_proposal *open = find_ticket(set, ticket);
    if (!open)
        return NULL;
    tdelete(open, &set->by_ticket, compare_tickets);
    if (!open->repeat)
        tdelete(open, &set->by_point, compare_points);
    set->items[open->index] = set->items[--set->count];
    set->items[open->index]->index = open->index;
    return open;
}

struct open_proposal *open_set_find(const struct open_set *set, const double *unit) {
    struct open_proposal **found = tfind(unit, &set->by_point, compare_to_point);
    return found ? *found : NULL;
}

void open_set_transfer(struct open_set *set, struct codec *codec) {
    size_t count = set->count, length = set->dim;
    double *loaded = NEW(double, length);
    codec_length(codec, &count, sizeof(struct proposal) + length * sizeof(double));
    for (size_t i = 0; i < count; i++) {
        struct open_proposal *open = codec->loading ? NULL : set->items[i];
        struct proposal proposal = open ? open->proposal : (struct proposal){0};
        bool repeat = open && open->repeat;
        CODEC_VALUE(codec, proposal);
        codec_flag(codec, &repeat);
        codec_doubles(codec, open ? open->coordinates : loaded, length);
        if (!open) {
            if (!codec_require(codec, (unsigned)proposal.stage < STAGE_COUNT &&
                                          !find_ticket(set, proposal.ticket)))
                break;
            open = open_set_add(set, proposal, loaded, repeat);
        }
        CODEC_ARRAY(codec, open->tags, open->n_tags, open->tags_capacity);
    }
    free(loaded);
}
