#include "worker/backends/signal/projection.h"

#include "common/base/memory.h"

#include <math.h>
#include <string.h>

/* This share of the cuts is even, as a simulation can have detail where the measurement has none.
 */
static const double even_share = 0.4;
/* Less is left of a polynomial where a segment has too few distinct times for it. */
static const double least_norm = 1e-6;

static double dot(size_t count, const double *a, const double *b) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Takes the first rows of the basis out of a vector, and gives its coordinate along each. */
static void take_out(size_t count, const double *basis, size_t n_rows, double *vector,
                     double *coordinates) {
    for (size_t k = 0; k < n_rows; k++, basis += count) {
        double along = coordinates[k] = dot(count, basis, vector);
        for (size_t i = 0; i < count; i++)
            vector[i] -= along * basis[i];
    }
}

/* Stieltjes' procedure: each is the one before times the time, made orthogonal to all before. */
static void build_basis(size_t count, const double *time, double *basis) {
    double span = time[count - 1] - time[0], ignored[PROJECTION_ORDER];
    for (size_t k = 0; k < PROJECTION_ORDER; k++) {
        double *row = basis + k * count;
        for (size_t i = 0; i < count; i++)
            row[i] = k == 0 ? 1 : span == 0 ? 0 : (row - count)[i] * (time[i] - time[0]) / span;
        take_out(count, basis, k, row, ignored);
        take_out(count, basis, k, row, ignored); /* again, for what rounding has left */
        double norm = sqrt(dot(count, row, row));
        for (size_t i = 0; i < count; i++)
            row[i] = norm > least_norm ? row[i] / norm : 0;
    }
}

static size_t start_of(const struct projection *projection, size_t segment) {
    return segment ? projection->ends[segment - 1] : 0;
}

/* Builds the segment's basis, and returns the squared norm of the measured detail that it misses.
 */
static double fit_segment(struct projection *projection, size_t segment,
                          const struct signal *measured) {
    size_t start = start_of(projection, segment), count = projection->ends[segment] - start;
    double *basis = projection->basis + start * PROJECTION_ORDER, ignored[PROJECTION_ORDER];
    double *rest = memory_clone(measured->value + start, count, sizeof *rest);
    build_basis(count, measured->time + start, basis);
    take_out(count, basis, PROJECTION_ORDER, rest, ignored);
    double misfit = dot(count, rest, rest);
    free(rest);
    return misfit;
}

/* The longest segment, or the one with the largest misfit. The count if none can be halved. */
static size_t choose_segment(const struct projection *projection, const double *misfits,
                             bool longest) {
    size_t chosen = projection->n_segments;
    double most = -1;
    for (size_t s = 0; s < projection->n_segments; s++) {
        size_t count = projection->ends[s] - start_of(projection, s);
        double need = longest ? (double)count : misfits[s];
        if (count / 2 >= PROJECTION_ORDER && need > most) {
            most = need;
            chosen = s;
        }
    }
    return chosen;
}

struct projection projection_make(const struct signal *measured, size_t most_terms) {
    struct projection projection = {.length = measured->count};
    if (measured->count <= most_terms)
        return projection;
    size_t most = (most_terms - 1) / PROJECTION_ORDER;
    double *misfits = NEW(double, most);
    projection.basis = NEW(double, measured->count *PROJECTION_ORDER);
    projection.ends = NEW(size_t, most);
    projection.ends[projection.n_segments++] = measured->count;
    misfits[0] = fit_segment(&projection, 0, measured);
    while (projection.n_segments < most) {
        size_t count = projection.n_segments;
        size_t s = choose_segment(&projection, misfits, (double)count < even_share * (double)most);
        if (s == count)
            break;
        memmove(projection.ends + s + 1, projection.ends + s, (count - s) * sizeof(size_t));
        memmove(misfits + s + 1, misfits + s, (count - s) * sizeof *misfits);
        projection.n_segments++;
        projection.ends[s] = (start_of(&projection, s) + projection.ends[s]) / 2;
        misfits[s] = fit_segment(&projection, s, measured);
        misfits[s + 1] = fit_segment(&projection, s + 1, measured);
    }
    free(misfits);
    return projection;
}

void projection_free(struct projection *projection) {
    free(projection->ends);
    free(projection->basis);
}

size_t projection_count_terms(const struct projection *projection) {
    return projection->n_segments ? projection->n_segments * PROJECTION_ORDER + 1
                                  : projection->length;
}

void projection_apply(const struct projection *projection, double *residuals, double *terms) {
    if (!projection->n_segments) {
        memcpy(terms, residuals, projection->length * sizeof *terms);
        return;
    }
    for (size_t s = 0; s < projection->n_segments; s++, terms += PROJECTION_ORDER) {
        size_t start = start_of(projection, s);
        take_out(projection->ends[s] - start, projection->basis + start * PROJECTION_ORDER,
                 PROJECTION_ORDER, residuals + start, terms);
    }
    *terms = sqrt(dot(projection->length, residuals, residuals));
}
