/* A k-d tree over rows of the history, for nearest and nearest-better queries. A query visits a
 * bounded number of nodes, so in a large tree of many dimensions its answer is approximate. */
#pragma once

#include "master/search/core/history.h"

struct row_node {
    size_t row, label;
    size_t best;        /* row in this subtree */
    size_t children[2]; /* 0 if none */
};

struct row_tree {
    const struct history *history;
    struct row_node *nodes;
    size_t count, capacity;
};

struct row_match {
    size_t row, label;
    double distance2;
};

struct row_query {
    const double *point;
    size_t better_than; /* a row, or NO_ROW */
    double least_reward;
    bool (*accept)(const void *context, size_t row, size_t label); /* optional */
    const void *context;
};

/* A query that every row meets. */
static inline struct row_query row_query_near(const double *point) {
    return (struct row_query){.point = point, .better_than = NO_ROW, .least_reward = -INFINITY};
}

static inline struct row_query row_query_at(const struct history *history, size_t row) {
    return row_query_near(history_point(history, row));
}

void row_tree_free(struct row_tree *tree);
void row_tree_add(struct row_tree *tree, size_t row, size_t label);
/* Finds up to `most` matches, nearest first, and returns how many. */
size_t row_tree_nearest(const struct row_tree *tree, struct row_query query, size_t most,
                        struct row_match *matches);
/* Adds to a sorted list, of which the farthest drops out past `most`. Returns the new count. */
size_t row_matches_insert(struct row_match *matches, size_t count, size_t most,
                          struct row_match match);
void row_tree_transfer(struct row_tree *tree, size_t label_limit, struct codec *codec);
