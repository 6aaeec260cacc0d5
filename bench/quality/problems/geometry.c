#include "geometry.h"

#include <math.h>

double draw_between(struct rng *rng, double low, double high) {
    return low + (high - low) * rng_uniform(rng);
}

void draw_rotation(struct rng *rng, size_t dim, double *matrix) {
    rng_normals(rng, dim * dim, matrix);
    for (double *row = matrix; row < matrix + dim * dim; row += dim) {
        for (const double *earlier = matrix; earlier < row; earlier += dim) {
            double overlap = vector_dot(dim, row, earlier);
            for (size_t i = 0; i < dim; i++)
                row[i] -= overlap * earlier[i];
        }
        double length = sqrt(vector_dot(dim, row, row));
        for (size_t i = 0; i < dim; i++)
            row[i] /= length;
    }
}

void stretch_rows(size_t dim, double ratio, double *matrix) {
    for (size_t row = 1; row < dim; row++) {
        double factor = pow(ratio, -(double)row / (double)(dim - 1));
        for (size_t i = 0; i < dim; i++)
            matrix[row * dim + i] *= factor;
    }
}

void transform(size_t dim, const double *matrix, const double *x, double *result) {
    for (size_t row = 0; row < dim; row++)
        result[row] = vector_dot(dim, matrix + row * dim, x);
}
