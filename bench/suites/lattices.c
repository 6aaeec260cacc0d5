#include "lattices.h"

#include "published/formula.h"

#include "common/base/memory.h"
#include "common/base/rng.h"

#include <string.h>

#define INSTANCE_STREAM (UINT64_C(1) << 40)
#define STEP 0.5
/* The optima without a grid lie between these sizes. */
#define SMALL 3.0
#define LARGE 12.0

/* Preferred numbers, series E12. Their range is also that of the other parameters. */
static const double sizes[] = {1,   1.2, 1.5, 1.8, 2.2, 2.7, 3.3, 3.9, 4.7,
                               5.6, 6.8, 8.2, 10,  12,  15,  18,  22};

/* The least cost sum c x, while sum a / x <= 1. The data are c and then a. */
static FORMULA(sizing) {
    y[0] = 0;
    y[1] = -1;
    for (size_t i = 0; i < problem->dim; i++) {
        y[0] += problem->data[i] * x[i];
        y[1] += problem->data[problem->dim + i] / x[i];
    }
}

/* Row i of R (log x - centre). The data are the centre and then R, which is upper triangular. */
static double coupled(const struct published *problem, const double *x, size_t i) {
    const double *centre = problem->data, *row = centre + (1 + i) * problem->dim;
    double sum = 0;
    for (size_t j = i; j < problem->dim; j++)
        sum += row[j] * (log(x[j]) - centre[j]);
    return sum;
}

/* 1 plus the squares of those rows from `first` on. */
static double bowl_bound(const struct published *problem, const double *x, size_t first) {
    double sum = 1;
    for (size_t i = first; i < problem->dim; i++)
        sum += square(coupled(problem, x, i));
    return sum;
}

static FORMULA(bowl) {
    y[0] = bowl_bound(problem, x, 0);
}

static FORMULA(bowl_residuals) {
    for (size_t i = 0; i < problem->dim; i++)
        y[i] = coupled(problem, x, i);
    y[problem->dim] = 1;
}

/* By Cauchy and Schwarz, the parameters before `first` cost (sum sqrt(c a))^2 / slack at least. */
static double sizing_bound(const struct published *problem, const double *x, size_t first) {
    const double *c = problem->data, *a = c + problem->dim;
    double cost = 0, slack = 1, root = 0;
    for (size_t i = 0; i < first; i++)
        root += sqrt(c[i] * a[i]);
    for (size_t i = first; i < problem->dim; i++) {
        cost += c[i] * x[i];
        slack -= a[i] / x[i];
    }
    return slack > 0 ? cost + square(root) / slack : INFINITY;
}

/* The least objective with the parameters from `first` on held at x, and the others free. */
static double bound(const struct published *problem, const double *x, size_t first) {
    return (problem->formula == sizing ? sizing_bound : bowl_bound)(problem, x, first);
}

/* Branch and bound. The continuous parameters come first, so at them the bound is exact. */
static double least_below(const struct published *problem, const struct axis *axes, double *x,
                          size_t first, double ceiling) {
    double least = bound(problem, x, first);
    if (least >= ceiling || first == 0 || axes[first - 1].step == 0)
        return fmin(least, ceiling);
    size_t i = first - 1;
    for (size_t level = 0; (double)level < axis_levels(&axes[i]); level++) {
        x[i] = problem->values[i] ? problem->values[i][level] : axis_level(&axes[i], (double)level);
        ceiling = least_below(problem, axes, x, i, ceiling);
    }
    return ceiling;
}

static void draw_sizing(size_t dim, struct rng *rng, const double *optimum, double *data) {
    double cost = 0;
    for (size_t i = 0; i < dim; i++) {
        data[i] = 0.5 + 2 * rng_uniform(rng);
        cost += data[i] * optimum[i];
    }
    for (size_t i = 0; i < dim; i++)
        data[dim + i] = data[i] * square(optimum[i]) / cost;
}

static void draw_bowl(size_t dim, struct rng *rng, const double *optimum, double *data) {
    for (size_t i = 0; i < dim; i++) {
        double *row = data + (1 + i) * dim;
        data[i] = log(optimum[i]);
        rng_normals(rng, dim - i, row + i);
        row[i] = 1 + 2 * rng_uniform(rng);
    }
}

double *lattice_draw(struct published *source, uint64_t seed) {
    if (source->best != 0)
        return NULL;
    size_t dim = source->dim;
    struct rng rng = rng_make(seed, INSTANCE_STREAM + dim);
    struct axis axes[MOST_PARAMETERS];
    double x[MOST_PARAMETERS] = {0}, *data = NEW(double, (1 + dim) * dim);
    for (size_t i = 0; i < dim; i++)
        x[i] = SMALL * pow(LARGE / SMALL, rng_uniform(&rng));
    (source->formula == sizing ? draw_sizing : draw_bowl)(dim, &rng, x, data);
    source->data = data;
    published_axes(source, axes);
    /* A ceiling close to the best prunes most, so it is raised until a point is below it. */
    double relaxed = bound(source, x, dim), ceiling = 0;
    for (int doublings = 0; source->best == ceiling; doublings++) {
        ceiling = relaxed * (1 + ldexp(1e-3, doublings));
        source->best = least_below(source, axes, x, dim, ceiling);
    }
    return data;
}

/* A kind is c for continuous, s for steps or l for the list of sizes. */
static void set_ranges(struct published *source, const char *kinds, bool with_grid) {
    size_t last = LENGTH(sizes) - 1;
    source->dim = strlen(kinds);
    for (size_t i = 0; i < source->dim; i++) {
        bool listed = with_grid && kinds[i] == 'l';
        source->values[i] = listed ? sizes : NULL;
        source->lower[i] = listed ? 0 : sizes[0];
        source->upper[i] = listed ? (double)last : sizes[last];
        source->step[i] = listed ? 1 : with_grid && kinds[i] == 's' ? STEP : 0;
    }
}

static struct published design(const char *name, double best_without_grid, bool with_grid) {
    struct published source = *published_named(name);
    if (!with_grid) {
        memset(source.step, 0, sizeof source.step);
        source.best = best_without_grid;
    }
    return source;
}

struct published lattice_source(size_t index, bool with_grid) {
    static const struct {
        const char *name, *kinds;
        FORMULA((*formula));
    } families[] = {
        {"sizing-4", "ssll", sizing},
        {"sizing-5", "sssss", sizing},
        {"sizing-8", "ccccssll", sizing},
        {"sizing-6", "ccllll", sizing},
        {"bowl-4", "ssss", bowl},
        {"bowl-5", "ccsll", bowl},
        {"bowl-8", "ccccssll", bowl},
        {"bowl-7", "sssslll", bowl},
        {"fit-6", "llllll", bowl_residuals},
        {"fit-10", "cccssssssl", bowl_residuals},
    };
    if (index == LENGTH(families))
        return design("pressure-vessel", 5885.3328, with_grid);
    if (index == LENGTH(families) + 1)
        return design("speed-reducer", 2994.471, with_grid);
    if (index > LENGTH(families))
        return (struct published){0};
    struct published source = {families[index].name, .formula = families[index].formula};
    set_ranges(&source, families[index].kinds, with_grid);
    source.n_constraints = source.formula == sizing;
    source.n_residuals = source.formula == bowl_residuals ? source.dim + 1 : 0;
    return source;
}
