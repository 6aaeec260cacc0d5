#include "master/search/local/line_test.h"

#include "master/search/numerics/linalg.h"

enum { POINTS = 5 };

void line_test_plan(const struct search_problem *problem, const double *middle, const double *move,
                    struct batch *batch) {
    batch_begin(batch, STAGE_PROBE);
    for (int k = 0; k < POINTS; k++) {
        double *point = batch_add(batch);
        for (size_t i = 0; i < problem->dim; i++) {
            double room = problem->axes[i].step > 0 ? 0 : fmin(middle[i], 1 - middle[i]) / 2;
            point[i] = middle[i] + (k - 2) * clamp(move[i], -room, room);
        }
    }
}

bool line_test_passes(const struct history *history, const struct batch *batch, double share,
                      double slack) {
    /* Orthogonal polynomials of degree 2, 3 and 4. */
    static const double contrasts[3 * POINTS] = {2,  -1, -2, -1, 2, -1, 2, 0,
                                                 -2, 1,  1,  -4, 6, -4, 1};
    double rewards[POINTS], parts[3];
    for (size_t k = 0; k < POINTS; k++) {
        /* Beside a screen or a failure it cannot tell, and the model is the better guess. */
        if (k >= batch->count || !row_succeeded(history, batch->rows[k]))
            return true;
        rewards[k] = history->rewards[batch->rows[k]];
    }
    matrix_apply(3, POINTS, contrasts, rewards, parts);
    return hypot(parts[1], parts[2]) <= share * fabs(parts[0]) + slack;
}
