#include "master/search/core/row_tree.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

enum { MOST_VISITS = 1500 };

void row_tree_free(struct row_tree *tree) {
    free(tree->nodes);
}

void row_tree_add(struct row_tree *tree, size_t row, size_t label) {
    const struct history *history = tree->history;
    const double *point = history_point(history, row);
    size_t added = tree->count++;
    RESERVE(tree->nodes, tree->capacity, tree->count);
    tree->nodes[added] = (struct row_node){row, label, row, {0, 0}};
    for (size_t at = 0, depth = 0; at != added; depth++) {
        struct row_node *node = &tree->nodes[at];
        size_t axis = depth % history->dim;
        double split = history_point(history, node->row)[axis];
        /* Ties, common on bounds and steps, go both ways to keep the tree shallow. */
        size_t side = point[axis] == split ? (added >> depth % 16) & 1 : point[axis] > split;
        if (history_better(history, row, node->best))
            node->best = row;
        if (!node->children[side])
            node->children[side] = added;
        at = node->children[side];
    }
}

size_t row_matches_insert(struct row_match *matches, size_t count, size_t most,
                          struct row_match match) {
    size_t place = count < most ? count++ : count - 1;
    for (; place > 0 && matches[place - 1].distance2 > match.distance2; place--)
        matches[place] = matches[place - 1];
    matches[place] = match;
    return count;
}

static bool qualifies(const struct history *history, const struct row_query *query, size_t row) {
    return (query->better_than == NO_ROW || history_better(history, row, query->better_than)) &&
           !(history->rewards[row] < query->least_reward);
}

size_t row_tree_nearest(const struct row_tree *tree, struct row_query query, size_t most,
                        struct row_match *matches) {
    const struct history *history = tree->history;
    struct branch {
        size_t node, axis;
        double least2;
    } stack[MOST_VISITS + 2];
    size_t height = tree->count > 0, count = 0;
    stack[0] = (struct branch){0};
    for (int visits = 0; height && visits < MOST_VISITS;) {
        struct branch branch = stack[--height];
        const struct row_node *node = &tree->nodes[branch.node];
        double limit2 = count < most ? INFINITY : matches[most - 1].distance2;

        if (branch.least2 >= limit2 || !qualifies(history, &query, node->best))
            continue;
        visits++;
        const double *point = history_point(history, node->row);
        if (qualifies(history, &query, node->row)) {
            struct row_match match = {node->row, node->label,
                                      vector_distance2(history->dim, point, query.point)};
            if (match.distance2 < limit2 &&
                (!query.accept || query.accept(query.context, node->row, node->label)))
                count = row_matches_insert(matches, count, most, match);
        }
        double across = query.point[branch.axis] - point[branch.axis];
        size_t near = across > 0, axis = branch.axis + 1 < history->dim ? branch.axis + 1 : 0;
        if (node->children[!near])
            stack[height++] =
                (struct branch){node->children[!near], axis, fmax(branch.least2, across * across)};
        if (node->children[near])
            stack[height++] = (struct branch){node->children[near], axis, branch.least2};
    }
    return count;
}

void row_tree_transfer(struct row_tree *tree, size_t label_limit, struct codec *codec) {
    size_t count = tree->count;
    codec_length(codec, &count, 2 * sizeof(size_t));
    for (size_t i = 0; i < count && !codec->failed; i++) {
        struct row_node node = codec->loading ? (struct row_node){0} : tree->nodes[i];
        codec_index(codec, &node.row, tree->history->count);
        codec_index(codec, &node.label, label_limit);
        if (codec->loading && !codec->failed)
            row_tree_add(tree, node.row, node.label);
    }
}
