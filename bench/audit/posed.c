#include "posed.h"

#include "unit_cube.h"

#include <string.h>

#define PENALTY 1e30
#define WIDENING 2      /* widths added on each side; a decade on a log scale */
#define GRID_STEPS 100  /* over a parameter's range */
#define RIM_DEPTH 0.02  /* from the plain best to the rim that cuts it off */
#define ZONE_GAP 0.15   /* at least, from the best to a far zone */
#define MEDIAN_POWER 50 /* at most: exp of this is the transformed median of the box */
/* These two are shares of the best objective, or of the natural unit. */
#define QUANTUM 1e-4
#define NOISE 0.01
#define CONSTRAINT_NOISE 3e-4 /* as a distance in the unit cube */
/* In standard deviations: what noise can hide of a gain and of an excess, and a careful margin. */
#define HIDDEN_GAIN 3
#define HIDDEN_EXCESS 0.5
#define MARGIN 4

enum { BOX_SAMPLES = 201, LARGEST_GRID_DIM = 4, CONSTRAINT_DIGITS = 5 };

const char *const form_suffixes[FORM_COUNT] = {"", ":fit", ":screens"};
const char *const variant_names[VARIANT_COUNT] = {"plain",   "wide",    "exp",   "log1p",
                                                  "penalty", "failing", "rim",   "steps",
                                                  "grid",    "rounded", "noise", "unused"};

static double best_scale(const struct posed *posed) {
    return published_scale(posed->source, posed->source->best);
}

static bool has_zone(const struct posed *posed) {
    return posed->n_limits > posed->source->n_constraints;
}

static double zone_excess(const struct posed *posed, const double *x) {
    const struct zone *zone = &posed->zone;
    double height = 0;
    for (size_t i = 0; i < posed->source->dim; i++) {
        double way = axis_to_unit(&posed->axes[i], x[i]) - zone->origin[i];
        height += (zone->normal[i] + zone->bend * way) * way;
    }
    return height - zone->level;
}

static double objective_at(const struct posed *posed, const double *x) {
    double y[MOST_OUTPUTS], objective = published_evaluate(posed->source, x, y);
    return isnan(objective) ? INFINITY : objective;
}

static int compare_reals(const void *left, const void *right) {
    double first = *(const double *)left, second = *(const double *)right;
    return (first > second) - (first < second);
}

static double quantile_over_box(const struct posed *posed, double share,
                                double (*measure)(const struct posed *, const double *)) {
    struct rng rng = rng_make(1, 0);
    double values[BOX_SAMPLES], x[MOST_PARAMETERS];
    for (size_t k = 0; k < BOX_SAMPLES; k++) {
        draw_point(posed->source->dim, posed->axes, &rng, x);
        values[k] = measure(posed, x);
    }
    qsort(values, BOX_SAMPLES, sizeof *values, compare_reals);
    return values[(size_t)(share * BOX_SAMPLES)];
}

/* The zone's normal is slanted at random. It points from the best towards the centre of the box if
 * `side` is 1, and away from it if -1. */
static void place_zone(struct posed *posed, const double *best_point, double side) {
    struct zone *zone = &posed->zone;
    size_t dim = posed->source->dim;
    struct rng rng = rng_make(dim, posed->variant);
    double inward = 0;
    draw_direction(dim, &rng, zone->normal);
    for (size_t i = 0; i < dim; i++) {
        zone->origin[i] = axis_to_unit(&posed->axes[i], best_point[i]);
        inward += zone->normal[i] * (0.5 - zone->origin[i]);
    }
    for (size_t i = 0; i < dim; i++)
        zone->normal[i] *= inward < 0 ? -side : side;
    posed->n_limits++;
}

static void widen(struct posed *posed) {
    for (struct axis *axis = posed->axes; axis < posed->axes + posed->dim; axis++) {
        double margin = WIDENING * (axis->max - axis->min);
        if (axis->log) {
            axis->min /= 10;
            axis->max *= 10;
        } else if (axis->step == 0) {
            /* A size or a rate stays positive. */
            axis->max += axis->min < 0 ? margin : 2 * margin;
            axis->min -= axis->min < 0 ? margin : 0;
        }
    }
}

/* On every `stride`-th parameter. False if there are steps already, or none can be added. */
static bool add_steps(struct posed *posed, size_t stride) {
    bool added = false;
    for (size_t i = 0; i < posed->dim; i++) {
        struct axis *axis = &posed->axes[i];
        if (axis->step > 0)
            return false;
        if (i % stride == 0 && !axis->log) {
            axis->step = (axis->max - axis->min) / GRID_STEPS;
            added = true;
        }
    }
    return added;
}

static void size_constraint_noise(struct posed *posed, const double *best_point) {
    const struct published *source = posed->source;
    double here[MOST_OUTPUTS], there[MOST_OUTPUTS], x[MOST_PARAMETERS];
    published_evaluate(source, best_point, here);
    for (size_t i = 0; i < source->dim; i++) {
        memcpy(x, best_point, source->dim * sizeof *x);
        bool high = axis_to_unit(&posed->axes[i], x[i]) > 0.5;
        x[i] = shifted(&posed->axes[i], x[i], high ? -CONSTRAINT_NOISE : CONSTRAINT_NOISE);
        published_evaluate(source, x, there);
        for (size_t k = 0; k < source->n_constraints; k++)
            posed->constraint_noise[k] =
                hypot(posed->constraint_noise[k], there[1 + k] - here[1 + k]);
    }
}

static bool apply_variant(struct posed *posed, const double *best_point) {
    switch (posed->variant) {
    case VARIANT_WIDE:
        widen(posed);
        return true;
    case VARIANT_EXP:
        posed->stretch = fmax(posed->stretch,
                              (quantile_over_box(posed, 0.5, objective_at) - posed->source->best) /
                                  MEDIAN_POWER);
        return posed->form != FORM_FIT;
    case VARIANT_LOG1P:
        return posed->form != FORM_FIT;
    case VARIANT_PENALTY:
        place_zone(posed, best_point, 0);
        posed->zone.bend = 1;
        posed->zone.level = quantile_over_box(posed, 0.5, zone_excess);
        return true;
    case VARIANT_FAILING:
        place_zone(posed, best_point, 1);
        posed->zone.level = fmax(ZONE_GAP, quantile_over_box(posed, 0.7, zone_excess));
        return true;
    case VARIANT_RIM:
        place_zone(posed, best_point, -1);
        posed->zone.bend = -0.5;
        posed->zone.level = -RIM_DEPTH;
        return true;
    case VARIANT_STEPS:
        return add_steps(posed, 2);
    case VARIANT_GRID:
        return posed->dim <= LARGEST_GRID_DIM && add_steps(posed, 1);
    case VARIANT_NOISE:
        if (posed->form == FORM_OBJECTIVE)
            size_constraint_noise(posed, best_point);
        return true;
    case VARIANT_UNUSED:
        posed->axes[posed->dim++] = (struct axis){.min = 0, .max = 1};
        return true;
    default:
        return true;
    }
}

bool posed_make(struct posed *posed, const struct published *source, enum form form,
                enum variant variant, const double *best_point) {
    *posed = (struct posed){source, form, variant, source->dim, .n_limits = source->n_constraints};
    published_axes(source, posed->axes);
    posed->stretch = best_scale(posed);
    return (form != FORM_FIT || source->n_residuals) &&
           (form != FORM_SCREENS || source->n_constraints) && apply_variant(posed, best_point);
}

double posed_transform(const struct posed *posed, double objective) {
    double above = (objective - posed->source->best) / posed->stretch;
    if (posed->variant == VARIANT_EXP)
        return exp(above);
    /* Infeasible points can lie far below the best. */
    return posed->variant == VARIANT_LOG1P ? copysign(log1p(fabs(above)), above) : objective;
}

/* Rounding or noise on an output. An output of size `scale` gets the standard share. */
static double disturb(const struct posed *posed, double value, double scale, struct rng *rng) {
    double normal;
    if (posed->variant == VARIANT_ROUNDED)
        return round(value / (QUANTUM * scale)) * QUANTUM * scale;
    if (posed->variant != VARIANT_NOISE)
        return value;
    rng_normals(rng, 1, &normal);
    return value + NOISE * scale * normal;
}

/* A change of this size in a residual changes the best sum of squares by about its size. */
static double residual_scale(const struct posed *posed) {
    return sqrt(best_scale(posed)) / 2;
}

static double simulate_residuals(const struct posed *posed, const double *y, bool penalised,
                                 struct rng *rng, double *residuals) {
    size_t count = posed->source->n_residuals;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        residuals[i] =
            penalised ? sqrt(PENALTY / count) : disturb(posed, y[i], residual_scale(posed), rng);
        squares += residuals[i] * residuals[i];
    }
    return squares;
}

static double simulate_constraint(const struct posed *posed, size_t k, double excess,
                                  struct rng *rng) {
    if (posed->variant != VARIANT_ROUNDED || excess == 0)
        return disturb(posed, excess, posed->constraint_noise[k] / NOISE, rng);
    double quantum = pow(10, ceil(log10(fabs(excess))) - CONSTRAINT_DIGITS);
    return round(excess / quantum) * quantum;
}

double posed_simulate(const struct posed *posed, const double *x, struct rng *rng,
                      double *outputs) {
    double y[MOST_OUTPUTS], objective = published_evaluate(posed->source, x, y);
    bool in_zone = has_zone(posed) && zone_excess(posed, x) > 0;
    bool ok = !in_zone || posed->variant == VARIANT_PENALTY;
    if (posed->form == FORM_FIT)
        objective = simulate_residuals(posed, y, in_zone, rng, outputs);
    else
        objective = in_zone
                        ? PENALTY
                        : disturb(posed, posed_transform(posed, objective), best_scale(posed), rng);
    for (size_t k = 0; posed->form == FORM_OBJECTIVE && k < posed->source->n_constraints; k++) {
        outputs[k] = simulate_constraint(posed, k, y[1 + k], rng);
        ok &= isfinite(outputs[k]) != 0;
    }
    return ok && isfinite(objective) ? objective : NAN;
}

void posed_screen(void *context, const double *x, double *excesses) {
    const struct posed *posed = context;
    double y[MOST_OUTPUTS];
    published_evaluate(posed->source, x, y);
    memcpy(excesses, y + 1, posed->source->n_constraints * sizeof *y);
}

static bool examine(const struct posed *posed, const double *x, double margin, double *objective,
                    double *excesses) {
    double y[MOST_OUTPUTS];
    *objective = published_evaluate(posed->source, x, y);
    bool allowed = isfinite(*objective);
    for (size_t k = 0; k < posed->n_limits; k++) {
        excesses[k] = k < posed->source->n_constraints
                          ? y[1 + k] + margin * posed->constraint_noise[k]
                          : zone_excess(posed, x);
        allowed &= excesses[k] <= 0;
    }
    return allowed;
}

void posed_examine(const struct posed *posed, struct spot *spot, double *excesses) {
    spot->allowed = examine(posed, spot->x, MARGIN, &spot->objective, excesses);
}

struct spot posed_spot(const struct posed *posed, const double *x) {
    struct spot spot = {.allowed = false};
    double excesses[MOST_LIMITS];
    memcpy(spot.x, x, posed->source->dim * sizeof *x);
    posed_examine(posed, &spot, excesses);
    return spot;
}

bool posed_is_feasible(const struct posed *posed, const double *x) {
    double objective, excesses[MOST_LIMITS];
    return examine(posed, x, -HIDDEN_EXCESS, &objective, excesses);
}

/* What noise or rounding can hide of a change in the objective. */
static double blur(const struct posed *posed, double objective) {
    bool noisy = posed->variant == VARIANT_NOISE;
    if (!noisy && posed->variant != VARIANT_ROUNDED)
        return 0;
    double share = noisy ? NOISE : QUANTUM, error = share * best_scale(posed);
    if (posed->form == FORM_FIT) {
        /* The standard deviation of a sum of m squares, each with noise s: 2 s sqrt(f + m s^2/2).
         */
        double s = share * residual_scale(posed);
        error = 2 * s * sqrt(fabs(objective) + posed->source->n_residuals * s * s / 2);
    }
    return noisy ? HIDDEN_GAIN * error : error;
}

double posed_better_by(const struct posed *posed, double objective, double share) {
    if (posed->variant == VARIANT_EXP)
        return objective + posed->stretch * log1p(-share);
    if (posed->variant != VARIANT_LOG1P)
        return objective - share * published_scale(posed->source, objective) -
               blur(posed, objective);
    double seen = posed_transform(posed, objective), better = seen - share * fmax(1, fabs(seen));
    return posed->source->best + posed->stretch * copysign(expm1(fabs(better)), better);
}
