#include "master/search/numerics/eigenmap.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <lapacke.h>

/* Joins each point to its nearest neighbours, both ways. */
static void link_neighbours(size_t count, size_t dim, const double *points, size_t neighbours,
                            double *adjacency) {
    double *gaps = NEW(double, count);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++)
            gaps[j] = j == i ? INFINITY : vector_distance2(dim, points + i * dim, points + j * dim);
        for (size_t k = 0; k < neighbours; k++) {
            size_t nearest = 0;
            for (size_t j = 1; j < count; j++)
                nearest = gaps[j] < gaps[nearest] ? j : nearest;
            adjacency[i * count + nearest] = adjacency[nearest * count + i] = 1;
            gaps[nearest] = INFINITY;
        }
    }
    free(gaps);
}

/* Turns A into I - D^-1/2 A D^-1/2, whose eigenvalues lie in [0, 2], and lifts that of the
 * constant solution to 3. `roots` gets the roots of the degrees. */
static void normalise_laplacian(size_t count, double *matrix, double *roots) {
    double volume = 0;
    for (size_t i = 0; i < count; i++) {
        double degree = vector_dot(count, matrix + i * count, matrix + i * count);
        roots[i] = sqrt(degree);
        volume += degree;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++) {
            double product = roots[i] * roots[j], *entry = &matrix[i * count + j];
            *entry = (i == j) - *entry / product + 3 * product / volume;
        }
}

bool eigenmap_embed(size_t count, size_t dim, const double *points, size_t neighbours,
                    size_t vectors, double *coordinates) {
    double *matrix = memory_new(count * (count + vectors + 2), sizeof(double)),
           *solutions = matrix + count * count;
    double *roots = solutions + count * vectors, *values = roots + count;
    lapack_int order = (lapack_int)count, found = 0, *support = NEW(lapack_int, 2 * count);
    link_neighbours(count, dim, points, neighbours, matrix);
    normalise_laplacian(count, matrix, roots);
    bool solved =
        LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', 'I', 'L', order, matrix, order, 0, 0, 1,
                       (lapack_int)vectors, 0, &found, values, solutions, order, support) == 0;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < vectors; k++)
            coordinates[i * vectors + k] = solutions[k * count + i] / roots[i];
    free(support);
    free(matrix);
    return solved && (size_t)found == vectors;
}
