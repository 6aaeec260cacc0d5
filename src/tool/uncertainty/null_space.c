#include "tool/uncertainty/null_space.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

/* A change counts from this many times its error, but within these shares of the gradient. */
static const double significance = 4, least_share = 1e-5, most_share = 0.5;

static void eliminate(struct null_space *null, size_t row) {
    size_t dim = null->dim, pivot = 0;
    double *own = null->rows + row * dim;
    for (size_t i = 1; i < dim; i++)
        pivot = fabs(own[i]) > fabs(own[pivot]) ? i : pivot;
    double size = own[pivot];
    for (size_t i = 0; i < dim; i++)
        own[i] /= size;
    null->errors[row] /= fabs(size);
    for (size_t other = 0; other < null->count; other++) {
        double factor = other == row ? 0 : null->rows[other * dim + pivot];
        vector_add(dim, null->rows + other * dim, -factor, own);
        null->errors[other] += fabs(factor) * null->errors[row];
    }
    null->pivots[row] = pivot;
}

/* An error E turns a null direction v by pinv(J) E v, and |E v| is about 1. */
struct null_space null_space_of(const struct local_fit *fit) {
    size_t dim = fit->dim;
    struct null_space null = {0, dim, NEW(double, dim *dim), NEW(double, dim), NEW(size_t, dim)};
    for (size_t k = 0; k < dim; k++)
        if (!fit->determined[k]) {
            vector_copy(dim, null.rows + null.count * dim, fit->slopes.directions + k * dim);
            null.errors[null.count++] = fmax(1, fit->slopes.gains[k]);
        }
    for (size_t row = 0; row < null.count; row++)
        eliminate(&null, row);
    return null;
}

void null_space_free(struct null_space *null) {
    free(null->rows);
    free(null->errors);
    free(null->pivots);
}

double null_space_change(const struct null_space *null, const struct local_fit *fit, size_t row,
                         const double *gradient) {
    double change = vector_dot(null->dim, gradient, null->rows + row * null->dim);
    double length = vector_length(null->dim, gradient);
    if (fabs(change) <= least_share * length)
        return 0;
    double error = null->errors[row] * local_fit_spread(fit, gradient);
    return fabs(change) > fmin(significance * error, most_share * length) ? change : 0;
}

bool null_space_moves(const struct null_space *null, const struct local_fit *fit,
                      const double *gradient) {
    for (size_t row = 0; row < null->count; row++)
        if (null_space_change(null, fit, row, gradient) != 0)
            return true;
    return false;
}
