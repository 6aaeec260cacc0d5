#include "master/search/local/model/neighbourhood.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/batch.h"

/* The first smoothness, in radii. */
static const double first_smoothness = 7;
/* Failures kept for each parameter and two more. More place a rim better, and take longer. */
enum { FAILURES_KEPT = 6 };
/* A cliff is this many times as high as anything below it: among samples that span the space, and
 * against the centre's own cost. */
static const double cliff_ratio = 1e4, lone_cliff_ratio = 1e12;
/* It is also at least this share of all that the descent has gained. Until there are random points,
 * in a fit it is the second number of times the cost at its start, unless that is a penalty. */
static const double least_cliff = 0.01, least_fit_cliff = 100, least_penalty = 1e10;
/* And it is this many times as steep as a climb, over the box's side, to the random point that this
 * share of them beat. */
static const double typical_slope = 30, typical_share = 0.3;

void neighbourhood_init(struct neighbourhood *near, const struct history *history, size_t centre,
                        double unit) {
    size_t dim = history->dim;
    *near = (struct neighbourhood){.centre = centre,
                                   .fitted = {.first_reward = history->rewards[centre],
                                              .unit = unit,
                                              .smoothness = first_smoothness * unit}};
    near->metric = NEW(double, dim *dim + multiplier_count(history));
    near->multipliers = near->metric + dim * dim;
    matrix_set_identity(dim, near->metric, 1);
}

void neighbourhood_free(struct neighbourhood *near) {
    free(near->samples.rows);
    free(near->failures.rows);
    free(near->metric);
}

static bool list_has(const struct row_list *list, size_t row) {
    for (size_t i = 0; i < list->count; i++)
        if (list->rows[i] == row)
            return true;
    return false;
}

/* The oldest row makes way once there are `most`. */
static void list_add(struct row_list *list, size_t row, size_t most) {
    if (list_has(list, row))
        return;
    if (list->count >= most)
        memmove(list->rows, list->rows + 1, --list->count * sizeof *list->rows);
    RESERVE(list->rows, list->capacity, list->count + 1);
    list->rows[list->count++] = row;
}

static void add_failure(struct neighbourhood *near, const struct history *history, size_t row) {
    list_add(&near->failures, row, FAILURES_KEPT * (history->dim + 2));
}

void neighbourhood_add(struct neighbourhood *near, const struct history *history, size_t row) {
    if (row_succeeded(history, row))
        list_add(&near->samples, row, SIZE_MAX);
    else if (row != NO_ROW)
        add_failure(near, history, row);
}

bool neighbourhood_has_failed(const struct neighbourhood *near, size_t row) {
    return row == NO_ROW || list_has(&near->failures, row);
}

struct rise {
    double height, distance2;
};

static int compare_rises(const void *left, const void *right) {
    const struct rise *first = left, *second = right;
    return (first->height > second->height) - (first->height < second->height);
}

/* A smooth cost may rise with the fourth power of the distance. */
void neighbourhood_find_cliffs(struct neighbourhood *near, const struct search_core *core) {
    const struct history *history = &core->history;
    struct row_list *samples = &near->samples;
    struct rise *rises = NEW(struct rise, samples->count);
    double centre = history->rewards[near->centre], cliff = INFINITY, farthest2 = 0;
    for (size_t i = 0; i < samples->count; i++)
        rises[i] = (struct rise){fabs(centre - history->rewards[samples->rows[i]]),
                                 pow(history_distance(history, near->centre, samples->rows[i]), 2)};
    /* Along a continuum most samples tie, and any rise would dwarf theirs. */
    double usual = ranking_best_share(&core->explored, typical_share);
    double typical =
        isfinite(usual) && usual > core->explored.rewards[0] ? fabs(centre - usual) : INFINITY;
    double first = near->fitted.first_reward;
    bool by_start = history->n_residuals && !isfinite(typical) && fabs(first) < least_penalty;
    double least = by_start ? least_fit_cliff * fabs(first) : least_cliff * fabs(centre - first);
    qsort(rises, samples->count, sizeof *rises, compare_rises);
    for (size_t i = 1; i < samples->count && isinf(cliff); i++) {
        farthest2 = fmax(farthest2, rises[i - 1].distance2);
        double limit = lone_cliff_ratio * (rises[i - 1].height + fabs(centre));
        if (i > history->dim + 1 && rises[i - 1].height > 0)
            limit = fmin(limit, cliff_ratio * rises[i - 1].height *
                                    fmax(1, pow(rises[i].distance2 / farthest2, 2)));
        if (rises[i].height >
                fmax(fmax(limit, least),
                     isfinite(typical) ? typical_slope * typical * sqrt(rises[i].distance2) : 0) &&
            limit > 0 && (centre != 0 || i > history->dim + 1))
            cliff = rises[i].height;
    }
    size_t kept = 0;
    for (size_t i = 0; i < samples->count; i++)
        if (centre - history->rewards[samples->rows[i]] >= cliff)
            add_failure(near, history, samples->rows[i]);
        else
            samples->rows[kept++] = samples->rows[i];
    samples->count = kept;
    free(rises);
}

void neighbourhood_shape(struct neighbourhood *near, size_t dim, const double *covariance) {
    vector_copy(dim * dim, near->metric, covariance);
    double scale = exp(-matrix_invert(dim, near->metric) / (double)dim);
    for (size_t i = 0; i < dim * dim; i++)
        near->metric[i] *= scale;
}

static void transfer_list(struct row_list *list, const struct history *history,
                          struct codec *codec) {
    CODEC_ARRAY(codec, list->rows, list->count, list->capacity);
    for (size_t i = 0; i < list->count; i++)
        codec_require(codec, list->rows[i] < history->count);
}

void neighbourhood_transfer(struct neighbourhood *near, const struct history *history,
                            struct codec *codec) {
    codec_index(codec, &near->centre, history->count);
    transfer_list(&near->samples, history, codec);
    transfer_list(&near->failures, history, codec);
    codec_doubles(codec, near->metric, history->dim * history->dim + multiplier_count(history));
    CODEC_VALUE(codec, near->fitted);
}
