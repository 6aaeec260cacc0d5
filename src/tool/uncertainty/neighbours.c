#include "tool/uncertainty/neighbours.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

enum {
    LEAST_ROWS = 6, /* besides two for each parameter */
    /* More that are taken for their nearness. A wide choice doubles the total with rows that are
     * spread farther out. A fit costs the cube of their number. */
    NEAR_ROWS = 40,
    SPANNING_PASSES = 2,
    PROBES_AN_AXIS = 6,
};
/* Farther off, a row is taken only for want of others. */
static const double reach = 0.3;
/* A row adds a direction if this share of its offset is outside those so far. */
static const double new_direction = 0.1;
/* The short probe suits exact outputs, and the long one rounded or jittery ones. */
static const double probe_distances[] = {1e-3, 2e-2};

struct prospect {
    size_t row;
    double distance;
    bool taken;
};

struct choice {
    struct neighbourhood where;
    size_t count;
    struct prospect *candidates; /* nearest first */
};

/* Returns its length. */
static double find_offset(const struct neighbourhood *where, size_t row, double *offset) {
    const struct history *history = where->landscape->history;
    const double *point = history_point(history, row),
                 *origin = history_point(history, where->centre);
    for (size_t i = 0; i < where->dim; i++)
        offset[i] = where->metric[i] * (point[where->axes[i]] - origin[where->axes[i]]);
    return vector_length(where->dim, offset);
}

static int compare_candidates(const void *left, const void *right) {
    const struct prospect *first = left, *second = right;
    if (first->distance != second->distance)
        return first->distance < second->distance ? -1 : 1;
    return (first->row > second->row) - (first->row < second->row);
}

/* The same result at the same point, as when an exact simulator is repeated, would pass for proof
 * that the outputs have no jitter. */
static void drop_copies(struct choice *choice) {
    const struct history *history = choice->where.landscape->history;
    struct prospect *list = choice->candidates;
    size_t kept = 1;
    for (size_t i = 1; i < choice->count; i++) {
        bool copy = false;
        for (size_t j = kept; !copy && j-- > 0 && list[j].distance == list[i].distance;)
            copy = history->rewards[list[j].row] == history->rewards[list[i].row] &&
                   history_distance(history, list[j].row, list[i].row) == 0;
        if (!copy)
            list[kept++] = list[i];
    }
    choice->count = kept;
}

static void list_candidates(struct choice *choice) {
    const struct history *history = choice->where.landscape->history;
    double *offset = NEW(double, history->dim);
    choice->candidates = NEW(struct prospect, history->count);
    choice->candidates[choice->count++] = (struct prospect){choice->where.centre, 0, true};
    for (size_t row = 0; row < history->count; row++)
        if (row != choice->where.centre && isfinite(history->rewards[row]) &&
            landscape_same_choices(choice->where.landscape, row, choice->where.centre))
            choice->candidates[choice->count++] =
                (struct prospect){row, find_offset(&choice->where, row, offset), false};
    qsort(choice->candidates + 1, choice->count - 1, sizeof *choice->candidates,
          compare_candidates);
    free(offset);
}

/* A descent leaves most of its samples along a line, so the nearest need not span the space. */
static void take_spanning(struct choice *choice) {
    size_t dim = choice->where.dim, spanned = 0;
    double *basis = NEW(double, dim *dim);
    for (size_t i = 0; i < choice->count && spanned < dim; i++) {
        struct prospect *candidate = &choice->candidates[i];
        if (candidate->taken || candidate->distance == 0)
            continue;
        double *offset = basis + spanned * dim;
        find_offset(&choice->where, candidate->row, offset);
        candidate->taken = vector_orthonormalize(dim, offset, spanned, basis) >
                           new_direction * candidate->distance;
        spanned += candidate->taken;
    }
    free(basis);
}

static void take_near(struct choice *choice) {
    size_t least = 2 * choice->where.dim + LEAST_ROWS, end = 0;
    size_t near = choice->where.breadth == BREADTH_NEAREST ? least : least + NEAR_ROWS;
    for (; end < choice->count && (end < least || choice->candidates[end].distance <= reach); end++)
        choice->candidates[end].taken |= end < near;
    for (size_t i = 0; choice->where.breadth == BREADTH_WIDE && end > near && i < near; i++)
        choice->candidates[near + i * (end - near) / near].taken = true;
}

/* Those that the user had simulated for this purpose. */
static void take_probes(struct choice *choice) {
    const struct history *history = choice->where.landscape->history;
    size_t left = PROBES_AN_AXIS * choice->where.dim;
    for (size_t i = 0; i < choice->count && left; i++) {
        struct prospect *candidate = &choice->candidates[i];
        if (history->stages[candidate->row] != STAGE_START || candidate->distance > reach)
            continue;
        candidate->taken = true;
        left--;
    }
}

static void add_neighbour(struct neighbours *neighbours, const struct choice *choice, size_t row) {
    struct trial_scorer *scorer = choice->where.scorer;
    const struct landscape *landscape = choice->where.landscape;
    trial_scorer_stack(scorer, &landscape->archive->samples, landscape->samples[row]);
    size_t at = neighbours->count++, width = neighbours->n_residuals;
    find_offset(&choice->where, row, neighbours->offsets + at * choice->where.dim);
    vector_copy(width, neighbours->residuals + at * width, scorer->terms);
}

struct neighbours neighbours_gather(const struct neighbourhood *where) {
    struct choice choice = {.where = *where};
    size_t dim = where->dim;
    list_candidates(&choice);
    drop_copies(&choice);
    for (int pass = 0; pass < SPANNING_PASSES; pass++)
        take_spanning(&choice);
    take_near(&choice);
    take_probes(&choice);
    size_t count = 0;
    for (size_t i = 0; i < choice.count; i++)
        count += choice.candidates[i].taken;
    struct trial_shape shape = trial_scorer_shape(where->scorer, where->landscape->context);
    size_t width = shape.n_terms - shape.n_one_sided;
    struct neighbours neighbours = {0, dim, width, NEW(double, count *dim),
                                    NEW(double, count *width)};
    for (size_t i = 0; i < choice.count; i++)
        if (choice.candidates[i].taken)
            add_neighbour(&neighbours, &choice, choice.candidates[i].row);
    free(choice.candidates);
    return neighbours;
}

void neighbours_free(struct neighbours *neighbours) {
    free(neighbours->offsets);
    free(neighbours->residuals);
}

size_t neighbours_plan(const struct axis *axis, double value, int side, double *values) {
    double unit = axis_to_unit(axis, value), step = axis_step_size(axis, unit);
    size_t count = 0;
    for (size_t i = 0; i < LENGTH(probe_distances); i++) {
        double distance = fmax(probe_distances[i], (double)(i + 1) * step);
        values[count] = axis_from_unit(axis, side ? unit + distance : unit - distance);
        count += values[count] != (count ? values[count - 1] : value);
    }
    return count;
}
