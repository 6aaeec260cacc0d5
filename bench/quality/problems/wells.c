/* Families whose cost is the least of several wells: floor + scale * shape(matrix (x - centre)).
 * The best wells have a floor of 0, so the optima are known exactly. */
#include "families.h"
#include "geometry.h"

#include "common/base/memory.h"

#include <math.h>
#include <string.h>

#define MAX_WELLS 15
#define N_PROBES 800

struct style {
    double (*shape)(size_t dim, const double *z); /* 0 at the origin, and positive elsewhere */
    double (*reward)(double cost);                /* falls as the cost rises */
    double axis_ratio;
    bool aligned;   /* with the coordinate axes */
    bool on_bounds; /* a third of each centre's coordinates are pressed against a bound */
};

struct well {
    double floor, scale;
    double centre[PROBLEM_MAX_DIM], slope[PROBLEM_MAX_DIM];
    double matrix[PROBLEM_MAX_DIM * PROBLEM_MAX_DIM];
};

struct landscape {
    struct style style;
    size_t dim, count;
    struct well wells[MAX_WELLS];
};

static double bowl(size_t dim, const double *z) {
    return vector_dot(dim, z, z);
}

/* Steeper on one side, so that no transform of the reward is exactly quadratic. */
static double lopsided(size_t dim, const double *z) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < dim; i++)
        sum += z[i] * z[i] * (1 + 0.4 * z[i] / sqrt(1 + z[i] * z[i]));
    return sum;
}

/* Rosenbrock's valley in each pair of coordinates. */
static double banana(size_t dim, const double *z) {
    double sum = 0;
    for (size_t i = 0; i + 1 < dim; i += 2) {
        double across = z[i + 1] - z[i] * z[i] / 4;
        sum += z[i] * z[i] + 100 * across * across;
    }
    return sum;
}

static double cone(size_t dim, const double *z) {
    double sum = 0;
    for (size_t i = 0; i < dim; i++)
        sum += fabs(z[i]);
    return sum;
}

static double rippled(size_t dim, const double *z) {
    double sum = bowl(dim, z);
    for (size_t i = 0; i < dim; i++)
        sum += 2 * (1 - cos(2 * M_PI * z[i]));
    return sum;
}

static double rastrigin(size_t dim, const double *z) {
    return 5 * rippled(dim, z) - 4 * bowl(dim, z);
}

/* A sharp ridge along the first coordinate. */
static double keel(size_t dim, const double *z) {
    return z[0] * z[0] + 100 * sqrt(bowl(dim - 1, z + 1));
}

static double gaussian(double cost) {
    return exp(-2 * cost);
}

static double lorentzian(double cost) {
    return 10 / (1 + 3 * cost);
}

static double shallow(double cost) {
    return -5 * cost;
}

static double deep(double cost) {
    return -200 * cost;
}

static double well_rise(const struct landscape *landscape, size_t index, const double *x) {
    const struct well *well = &landscape->wells[index];
    size_t dim = landscape->dim;
    double offset[PROBLEM_MAX_DIM] = {0}, z[PROBLEM_MAX_DIM];
    for (size_t i = 0; i < dim; i++)
        offset[i] = x[i] - well->centre[i];
    transform(dim, well->matrix, offset, z);
    return landscape->style.shape(dim, z) + vector_dot(dim, well->slope, offset);
}

static double evaluate(const struct problem *problem, const double *x, double *residuals) {
    const struct landscape *landscape = problem->instance;
    double cost = INFINITY;
    (void)residuals;
    for (size_t k = 0; k < landscape->count; k++) {
        const struct well *well = &landscape->wells[k];
        if (well->floor < cost)
            cost = fmin(cost, well->floor + well->scale * well_rise(landscape, k, x));
    }
    return landscape->style.reward(cost);
}

static bool stands_apart(const struct landscape *landscape, size_t index) {
    for (size_t k = 0; k < index; k++)
        if (vector_distance2(landscape->dim, landscape->wells[k].centre,
                             landscape->wells[index].centre) < 1.5 * 1.5)
            return false;
    return true;
}

static void draw_well(struct landscape *landscape, size_t index, struct rng *rng) {
    struct well *well = &landscape->wells[index];
    size_t dim = landscape->dim;
    do {
        for (size_t i = 0; i < dim; i++) {
            bool pressed = landscape->style.on_bounds && (i + index) % 3 == 0;
            double place = draw_between(rng, -4, 4);
            well->centre[i] = pressed ? copysign(5, place) : place;
            well->slope[i] = pressed ? -copysign(draw_between(rng, 0.3, 1.5), place) : 0;
        }
    } while (!stands_apart(landscape, index));
    if (landscape->style.aligned) {
        size_t shift = rng_below(rng, dim);
        for (size_t i = 0; i < dim; i++)
            well->matrix[i * dim + (i + shift) % dim] = 1;
    } else {
        draw_rotation(rng, dim, well->matrix);
    }
    stretch_rows(dim, landscape->style.axis_ratio, well->matrix);
    well->scale = 1;
}

/* What balancing needs to know, measured once. */
struct survey {
    double at_probe[N_PROBES][MAX_WELLS], at_centre[MAX_WELLS][MAX_WELLS]; /* each well's rise */
    double share[MAX_WELLS]; /* of the box in which the well should be the lowest */
    double level[MAX_WELLS]; /* its floor, as a share of the most that leaves it a local optimum */
};

static struct survey *survey_make(const struct landscape *landscape, size_t n_best,
                                  struct rng *rng) {
    struct survey *survey = NEW(struct survey, 1);
    double x[PROBLEM_MAX_DIM], total = 0;
    for (size_t probe = 0; probe < N_PROBES; probe++) {
        for (size_t i = 0; i < landscape->dim; i++)
            x[i] = draw_between(rng, -5, 5);
        for (size_t k = 0; k < landscape->count; k++)
            survey->at_probe[probe][k] = well_rise(landscape, k, x);
    }
    for (size_t k = 0; k < landscape->count; k++) {
        for (size_t j = 0; j < landscape->count; j++)
            survey->at_centre[k][j] = well_rise(landscape, j, landscape->wells[k].centre);
        survey->level[k] = k < n_best ? 0 : draw_between(rng, 0.1, 0.7);
        survey->share[k] = pow(4, rng_uniform(rng));
        total += survey->share[k];
    }
    for (size_t k = 0; k < landscape->count; k++)
        survey->share[k] /= total;
    return survey;
}

static void set_floors(struct landscape *landscape, const struct survey *survey) {
    for (size_t k = 0; k < landscape->count; k++) {
        double ceiling = 0.5;
        for (size_t j = 0; j < landscape->count; j++)
            if (j != k)
                ceiling = fmin(ceiling, landscape->wells[j].scale * survey->at_centre[k][j]);
        landscape->wells[k].floor = survey->level[k] * ceiling;
    }
}

/* In many dimensions a slightly wider well swallows nearly the whole box. So each step moves the
 * scales toward the wanted shares, and toward a mean rise of 1. */
static void balance(struct landscape *landscape, const struct survey *survey) {
    struct well *wells = landscape->wells;
    double counts[MAX_WELLS] = {0}, mean = 0;
    for (size_t probe = 0; probe < N_PROBES; probe++) {
        const double *rise = survey->at_probe[probe];
        size_t lowest = 0;
        for (size_t k = 1; k < landscape->count; k++)
            if (wells[k].floor + wells[k].scale * rise[k] <
                wells[lowest].floor + wells[lowest].scale * rise[lowest])
                lowest = k;
        counts[lowest]++;
        mean += wells[lowest].scale * rise[lowest] / N_PROBES;
    }
    for (size_t k = 0; k < landscape->count; k++) {
        double surplus = (counts[k] + 1) / (survey->share[k] * N_PROBES);
        wells[k].scale *= pow(surplus, 0.2 / sqrt((double)landscape->dim)) / mean;
    }
    set_floors(landscape, survey);
}

static void draw_landscape(struct problem *problem, struct rng *rng, struct style style) {
    struct landscape *landscape = NEW(struct landscape, 1);
    size_t dim = problem->dim;
    landscape->style = style;
    landscape->dim = dim;
    landscape->count = problem->n_optima > 1 ? problem->n_optima * 5 / 2 : 1;
    for (size_t k = 0; k < landscape->count; k++)
        draw_well(landscape, k, rng);
    struct survey *survey = survey_make(landscape, problem->n_optima, rng);
    for (int step = 0; step < 60; step++)
        balance(landscape, survey);
    free(survey);

    problem->instance = landscape;
    problem->evaluate = evaluate;
    problem->best = style.reward(0);
    problem->optima = NEW(double, problem->n_optima *dim);
    for (size_t k = 0; k < problem->n_optima; k++)
        memcpy(problem->optima + k * dim, landscape->wells[k].centre, dim * sizeof(double));
}

void draw_peaks(struct problem *problem, struct rng *rng) {
    draw_landscape(problem, rng, (struct style){lopsided, gaussian, .axis_ratio = 4});
}

void draw_ridges(struct problem *problem, struct rng *rng) {
    draw_landscape(problem, rng, (struct style){lopsided, lorentzian, .axis_ratio = 100});
}

void draw_bounds(struct problem *problem, struct rng *rng) {
    draw_landscape(problem, rng,
                   (struct style){lopsided, lorentzian, .axis_ratio = 4, .on_bounds = true});
}

void draw_valleys(struct problem *problem, struct rng *rng) {
    draw_landscape(problem, rng, (struct style){banana, deep, .axis_ratio = 1});
}

void draw_wells(struct problem *problem, struct rng *rng) {
    draw_landscape(problem, rng, (struct style){bowl, shallow, .axis_ratio = 2});
}

void draw_noisy(struct problem *problem, struct rng *rng) {
    draw_wells(problem, rng);
    problem->noise = 0.01;
    problem->accuracy = 2 * problem->noise;
}

void draw_kinks(struct problem *problem, struct rng *rng) {
    draw_landscape(problem, rng, (struct style){cone, shallow, .axis_ratio = 2, .aligned = true});
}

void draw_creases(struct problem *problem, struct rng *rng) {
    draw_landscape(problem, rng, (struct style){cone, shallow, .axis_ratio = 2});
}

void draw_funnels(struct problem *problem, struct rng *rng) {
    draw_landscape(problem, rng, (struct style){rippled, shallow, .axis_ratio = 1.5});
}

void draw_lattice(struct problem *problem, struct rng *rng) {
    draw_landscape(problem, rng, (struct style){rastrigin, deep, .axis_ratio = 2, .aligned = true});
}

void draw_ripples(struct problem *problem, struct rng *rng) {
    draw_landscape(problem, rng, (struct style){rastrigin, deep, .axis_ratio = 1});
}

void draw_keel(struct problem *problem, struct rng *rng) {
    draw_landscape(problem, rng, (struct style){keel, deep, .axis_ratio = 4});
}
