#include "master/search/local/line_test.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

/* Orthogonal polynomials of degree 2, 3 and 4 on five points. The last is the fourth difference. */
static const double contrasts[3][PARABOLA_POINTS] = {
    {2, -1, -2, -1, 2}, {-1, 2, 0, -2, 1}, {1, -4, 6, -4, 1}};

/* Noise makes the far half's squares this much smaller than the near half's once in fifty lines. */
static const double fading_share = 0.01;

void line_test_plan(struct search_core *core, const double *origin, double *covariance,
                    double stretch, int first, int count, struct batch *batch) {
    size_t dim = core->problem.dim;
    double *move = NEW(double, dim), last = first + count - 1;
    matrix_draw(dim, covariance, &core->rng, move);
    for (size_t i = 0; i < dim; i++) {
        move[i] *= core->problem.axes[i].step > 0 ? 0 : stretch;
        if (first > 0 && fabs(origin[i] + last * move[i] - 0.5) > 0.5)
            move[i] = copysign(move[i], 0.5 - origin[i]);
        double room = (first > 0 ? 0.5 : fmin(origin[i], 1 - origin[i])) / last;
        move[i] = clamp(move[i], -room, room);
    }
    batch_begin_test(batch);
    for (int k = first; k < first + count; k++) {
        double *point = batch_add(batch);
        vector_copy(dim, point, origin);
        vector_add(dim, point, k, move);
    }
    free(move);
}

/* NaN if one of the five points from `first` has no reward. */
static double contrast(const struct history *history, const struct batch *batch, size_t first,
                       size_t degree) {
    double sum = 0;
    for (size_t k = 0; k < PARABOLA_POINTS; k++)
        sum += first + k < batch->count && row_succeeded(history, batch->rows[first + k])
                   ? contrasts[degree - 2][k] * history->rewards[batch->rows[first + k]]
                   : NAN;
    return sum;
}

/* Beside a screen or a failure it cannot tell, and smooth is the better guess. */
bool line_test_is_parabola(const struct history *history, const struct batch *batch, double share,
                           double slack) {
    return !(hypot(contrast(history, batch, 0, 3), contrast(history, batch, 0, 4)) >
             share * fabs(contrast(history, batch, 0, 2)) + slack);
}

/* Independent noise of variance v gives a fourth difference the variance 70 v. */
struct line_scatter line_test_scatter(const struct history *history, const struct batch *batch) {
    struct line_scatter scatter = {0};
    double squares[2] = {0};
    size_t count = batch->count - PARABOLA_POINTS + 1;
    for (size_t k = 0; k < count; k++)
        squares[2 * k >= count] += pow(contrast(history, batch, k, 4), 2);
    /* Beside the tip of a cone only the near half of the line is bent. */
    double sum = squares[1] < fading_share * squares[0] ? 2 * squares[1] : squares[0] + squares[1];
    scatter.deviation = sqrt(sum / (double)count / 70);
    for (size_t k = 1; k < batch->count && isfinite(scatter.deviation); k++)
        scatter.ties += history->rewards[batch->rows[k]] == history->rewards[batch->rows[k - 1]];
    return scatter;
}
