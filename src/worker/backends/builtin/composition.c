#include "worker/backends/builtin/composition.h"

#include "common/base/memory.h"
#include "worker/backends/builtin/functions.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAX_PARTS 8

typedef double part_formula(size_t dim, const double *z);

struct recipe {
    size_t n_parts;
    bool rotated;
    part_formula *formulas[MAX_PARTS / 2]; /* each serves two parts */
    double stretch[MAX_PARTS], sigma[MAX_PARTS];
};

struct composition {
    const struct recipe *recipe;
    size_t dim;
    double centres[MAX_PARTS * FUNCTION_MAX_DIM];
    double matrices[MAX_PARTS * FUNCTION_MAX_DIM * FUNCTION_MAX_DIM]; /* over their stretch */
    double scales[MAX_PARTS];
};

static double sphere(size_t dim, const double *z) {
    double sum = 0;
    for (size_t i = 0; i < dim; i++)
        sum += z[i] * z[i];
    return sum;
}

static double rastrigin(size_t dim, const double *z) {
    double sum = sphere(dim, z);
    for (size_t i = 0; i < dim; i++)
        sum += 10 - 10 * cos(2 * M_PI * z[i]);
    return sum;
}

static double griewank(size_t dim, const double *z) {
    double product = 1;
    for (size_t i = 0; i < dim; i++)
        product *= cos(z[i] / sqrt((double)i + 1));
    return 1 + sphere(dim, z) / 4000 - product;
}

/* Each term's angle is three times the last, so cubing a unit complex number gives the next. */
static double weierstrass(size_t dim, const double *z) {
    double re[FUNCTION_MAX_DIM], im[FUNCTION_MAX_DIM], sums[FUNCTION_MAX_DIM], total = 0;
    for (size_t i = 0; i < dim; i++) {
        sincos(M_PI * z[i], &im[i], &re[i]);
        sums[i] = 0;
    }
    double weight = 2; /* 1 - cos 2a = 2 sin^2 a, which keeps its digits near the optimum */
    for (int k = 0; k <= 20; k++) {
#pragma omp simd
        for (size_t i = 0; i < dim; i++) {
            double re2 = re[i] * re[i], im2 = im[i] * im[i];
            sums[i] += weight * im2;
            re[i] *= re2 - 3 * im2;
            im[i] *= 3 * re2 - im2;
        }
        weight /= 2;
    }
    for (size_t i = 0; i < dim; i++)
        total += sums[i];
    return total;
}

static double griewank_of_rosenbrock(size_t dim, const double *z) {
    double sum = 0;
    for (size_t i = 0; i < dim; i++) {
        double bend = (z[i] + 1) * (z[i] + 1) - (z[i + 1 < dim ? i + 1 : 0] + 1);
        double v = 100 * bend * bend + z[i] * z[i];
        /* cos is slow on large angles, where the square hides any error of this reduction. */
        sum += 1 + v * v / 4000 - cos(v - 2 * M_PI * floor(v / (2 * M_PI)));
    }
    return sum;
}

static const struct recipe recipes[] = {
    {6, false, {griewank, weierstrass, sphere}, {1, 1, 8, 8, 0.2, 0.2}, {1, 1, 1, 1, 1, 1}},
    {8,
     false,
     {rastrigin, weierstrass, griewank, sphere},
     {1, 1, 10, 10, 0.1, 0.1, 1.0 / 7, 1.0 / 7},
     {1, 1, 1, 1, 1, 1, 1, 1}},
    {6,
     true,
     {griewank_of_rosenbrock, weierstrass, griewank},
     {0.25, 0.1, 2, 1, 2, 5},
     {1, 1, 2, 2, 2, 2}},
    {8,
     true,
     {rastrigin, griewank_of_rosenbrock, weierstrass, griewank},
     {4, 1, 4, 1, 0.1, 0.2, 0.1, 0.025},
     {1, 1, 1, 1, 1, 2, 2, 2}},
};

static double part_value(const struct composition *composition, size_t part, const double *offset) {
    size_t dim = composition->dim;
    const double *matrix = composition->matrices + part * dim * dim;
    double z[FUNCTION_MAX_DIM] = {0};
    for (size_t i = 0; i < dim; i++) {
#pragma omp simd
        for (size_t j = 0; j < dim; j++)
            z[j] += offset[i] * matrix[i * dim + j];
    }
    return composition->recipe->formulas[part / 2](dim, z);
}

double composition_evaluate(const struct composition *composition, const double *x) {
    const struct recipe *recipe = composition->recipe;
    size_t dim = composition->dim;
    double weights[MAX_PARTS], values[MAX_PARTS], largest = 0;
    for (size_t k = 0; k < recipe->n_parts; k++) {
        double offset[FUNCTION_MAX_DIM];
        for (size_t i = 0; i < dim; i++)
            offset[i] = x[i] - composition->centres[k * dim + i];
        double variance = (double)dim * recipe->sigma[k] * recipe->sigma[k];
        weights[k] = exp(-sphere(dim, offset) / (2 * variance));
        values[k] = composition->scales[k] * part_value(composition, k, offset);
        largest = weights[k] > largest ? weights[k] : largest;
    }
    double fifth = largest * largest * largest * largest * largest, sum = 0, total = 0;
    for (size_t k = 0; k < recipe->n_parts; k++) {
        double weight = weights[k] == largest ? largest : weights[k] * (1 - fifth * fifth);
        sum += weight * values[k];
        total += weight;
    }
    return sum / total;
}

/* Frees the path. */
static bool read_numbers(char *path, size_t count, double *numbers, struct error *error) {
    FILE *file = fopen(path, "r");
    bool ok = file || error_set(error, ERROR_USAGE, "cannot read %s: %s", path, strerror(errno));
    for (size_t i = 0; ok && i < count; i++) {
        char word[64], *end = word;
        if (fscanf(file, "%63s", word) == 1)
            numbers[i] = strtod(word, &end);
        if (end == word || *end || !isfinite(numbers[i]))
            ok = error_set(error, ERROR_USAGE, "%s: number %zu of %zu is missing or unreadable",
                           path, i + 1, count);
    }
    if (file)
        (void)fclose(file);
    free(path);
    return ok;
}

static void scale_parts(struct composition *composition) {
    const struct recipe *recipe = composition->recipe;
    size_t dim = composition->dim;
    double corner[FUNCTION_MAX_DIM];
    for (size_t i = 0; i < dim; i++)
        corner[i] = 5;
    for (size_t k = 0; k < recipe->n_parts; k++) {
        double *matrix = composition->matrices + k * dim * dim;
        for (size_t i = 0; i < dim * dim; i++)
            matrix[i] = (recipe->rotated ? matrix[i] : i % (dim + 1) == 0) / recipe->stretch[k];
        composition->scales[k] = -2000 / part_value(composition, k, corner);
    }
}

struct composition *composition_load(size_t number, size_t dim, const char *folder,
                                     struct error *error) {
    struct composition *composition = NEW(struct composition, 1);
    const struct recipe *recipe = &recipes[number - 1];
    composition->recipe = recipe;
    composition->dim = dim;
    if (!read_numbers(memory_printf("%s/CF%zu_M_D%zu_opt.dat", folder, number, dim),
                      recipe->n_parts * dim, composition->centres, error) ||
        (recipe->rotated &&
         !read_numbers(memory_printf("%s/CF%zu_M_D%zu.dat", folder, number, dim),
                       recipe->n_parts * dim * dim, composition->matrices, error))) {
        free(composition);
        return NULL;
    }
    scale_parts(composition);
    return composition;
}
