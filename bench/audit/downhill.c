#include "downhill.h"

#include "unit_cube.h"

/* Half-widths of the boxes, in the unit cube. A box grows only while the way leads out of it. */
#define FIRST_RADIUS 1e-4
#define LEAST_RADIUS 1e-8
#define MOST_RADIUS 0.01
#define MOST_PROBE 1e-3
#define MOST_REPAIR 0.2       /* how far an allowed point is looked for */
#define CONTINUUM_LENGTH 0.02 /* a shorter level stretch is one point */
#define NO_GAIN 1e-12         /* as a share of the objective */

enum {
    MOST_BOXES = 1000,
    WAY_SAMPLES = 16,
    PROBES_AN_AXIS = 10,
    MOST_AXES_STEPPED_AT_ONCE = 4,
    CONTINUUM_MOVES = 5
};

axis_set all_axes(const struct posed *posed) {
    return ((axis_set)1 << posed->source->dim) - 1;
}

axis_set continuous_axes(const struct posed *posed) {
    axis_set set = 0;
    for (size_t i = 0; i < posed->source->dim; i++)
        set |= (axis_set)(posed->axes[i].step == 0) << i;
    return set;
}

static double least_gain(const struct posed *posed, const struct spot *spot) {
    return NO_GAIN * published_scale(posed->source, spot->objective);
}

static bool gains(const struct posed *posed, const struct spot *from, const struct spot *to) {
    return to->allowed &&
           (!from->allowed || to->objective < from->objective - least_gain(posed, from));
}

/* The samples crowd towards the start, where a low hill would be. */
static bool is_clear_between(const struct posed *posed, const struct spot *from,
                             const struct spot *to, double ceiling, bool mind_limits) {
    for (size_t k = 1; k < WAY_SAMPLES; k++) {
        double share = (double)(k * k) / (WAY_SAMPLES * WAY_SAMPLES), x[MOST_PARAMETERS];
        for (size_t i = 0; i < posed->source->dim; i++)
            x[i] = shifted(&posed->axes[i], from->x[i],
                           share * length_between(&posed->axes[i], from->x[i], to->x[i]));
        struct spot spot = posed_spot(posed, x);
        if (!(spot.objective <= ceiling) || (mind_limits && !spot.allowed))
            return false;
    }
    return true;
}

bool is_level_between(const struct posed *posed, const struct spot *from, const struct spot *to,
                      double ceiling) {
    return is_clear_between(posed, from, to, ceiling, true);
}

/* A short chord of a curved limit may leave the allowed set, so only the objective is checked. */
static bool crosses_hill(const struct posed *posed, const struct spot *from,
                         const struct spot *to) {
    return !is_clear_between(posed, from, to, from->objective + least_gain(posed, from), false);
}

/* Steps in random directions get off saddles and kinks, where a gradient says nothing. */
static bool probe(const struct posed *posed, struct spot *spot, axis_set moving, struct rng *rng) {
    size_t dim = posed->source->dim;
    for (size_t k = 0; k < PROBES_AN_AXIS * dim; k++) {
        double length = MOST_PROBE * pow(0.1, (double)(k % 3)), x[MOST_PARAMETERS];
        draw_direction(dim, rng, x);
        for (size_t i = 0; i < dim; i++)
            x[i] = shifted(&posed->axes[i], spot->x[i], moving >> i & 1 ? length * x[i] : 0);
        struct spot next = posed_spot(posed, x);
        if (gains(posed, spot, &next) &&
            is_level_between(posed, spot, &next, spot->objective + least_gain(posed, spot))) {
            *spot = next;
            return true;
        }
    }
    return false;
}

static struct spot repair(const struct posed *posed, struct spot spot, axis_set moving) {
    for (int halvings = 8; halvings >= 0 && !spot.allowed; halvings -= 2)
        spot = solve_in_box(posed, &spot, moving, ldexp(MOST_REPAIR, -halvings));
    return spot;
}

struct spot slide_down(const struct posed *posed, struct spot from, axis_set moving) {
    struct rng rng = rng_make(1, 0);
    struct spot spot = repair(posed, from, moving);
    double radius = FIRST_RADIUS;
    for (size_t k = 0; k < MOST_BOXES && spot.allowed && moving; k++) {
        struct spot next = solve_in_box(posed, &spot, moving, radius);
        bool gained = gains(posed, &spot, &next);
        if (gained && !crosses_hill(posed, &spot, &next)) {
            double length = distance(posed->source->dim, posed->axes, spot.x, next.x);
            radius = fmin(fmax(2 * length, fmin(radius, FIRST_RADIUS)), MOST_RADIUS);
            spot = next;
        } else if (radius > (gained ? LEAST_RADIUS : FIRST_RADIUS)) {
            radius /= 4;
        } else if (probe(posed, &spot, moving, &rng)) {
            radius = FIRST_RADIUS;
        } else {
            break;
        }
    }
    return spot;
}

/* False at the end of the axis. */
static bool take_step(const struct axis *axis, double *value, int way) {
    double level = round((*value - axis->min) / axis->step) + way;
    *value = axis_level(axis, level);
    return level >= 0 && level < axis_levels(axis);
}

/* Tries every move of one step along `count` of the stepped axes from `first` on, starting at x. */
static bool find_better_step(const struct posed *posed, struct spot *best, double *x, size_t first,
                             size_t count) {
    if (count == 0) {
        struct spot next = slide_down(posed, posed_spot(posed, x), continuous_axes(posed));
        bool better = gains(posed, best, &next);
        *best = better ? next : *best;
        return better;
    }
    for (size_t i = first; i < posed->source->dim; i++)
        for (int way = -1; way <= 1 && posed->axes[i].step > 0; way += 2) {
            double kept = x[i];
            if (take_step(&posed->axes[i], &x[i], way) &&
                find_better_step(posed, best, x, i + 1, count - 1))
                return true;
            x[i] = kept;
        }
    return false;
}

struct spot walk_down(const struct posed *posed, struct spot from, double enough) {
    struct spot spot = slide_down(posed, from, continuous_axes(posed));
    /* Each neighbour costs a slide if there are continuous axes, so then only pairs are tried. */
    size_t most = continuous_axes(posed) ? 2 : MOST_AXES_STEPPED_AT_ONCE;
    for (size_t count = 1; count <= most && !(spot.allowed && spot.objective < enough);) {
        struct spot start = spot;
        count = find_better_step(posed, &spot, start.x, 0, count) ? 1 : count + 1;
    }
    return spot;
}

/* Drags one axis along in short moves, and lets the others follow. */
static bool stays_level(const struct posed *posed, struct spot spot, size_t i, int way,
                        axis_set following, double ceiling) {
    const struct axis *axis = &posed->axes[i];
    const struct spot start = spot;
    double end = shifted(axis, start.x[i], way * CONTINUUM_LENGTH);
    double length = length_between(axis, start.x[i], end);
    if (fabs(length) < CONTINUUM_LENGTH / 2)
        return false;
    for (int move = 1; move <= CONTINUUM_MOVES; move++) {
        spot.x[i] = shifted(axis, start.x[i], length * move / CONTINUUM_MOVES);
        spot = slide_down(posed, posed_spot(posed, spot.x), following & ~(1U << i));
        if (!spot.allowed || spot.objective > ceiling ||
            distance(posed->source->dim, posed->axes, start.x, spot.x) > 3 * CONTINUUM_LENGTH)
            return false;
    }
    return true;
}

static axis_set inner_axes(const struct posed *posed, const struct spot *spot) {
    axis_set set = 0;
    for (size_t i = 0; i < posed->source->dim; i++)
        set |= (axis_set)(spot->x[i] > posed->axes[i].min && spot->x[i] < posed->axes[i].max) << i;
    return set;
}

/* Limits can pin a parameter to its bound and leave no inside for the solver to aim at. So it also
 * tries with such parameters held. */
bool is_on_continuum(const struct posed *posed, const struct spot *minimum, double ceiling) {
    axis_set all = all_axes(posed), inner = inner_axes(posed, minimum);
    for (size_t i = 0; i < posed->source->dim; i++)
        for (int way = -1; way <= 1; way += 2)
            if (stays_level(posed, *minimum, i, way, all, ceiling) ||
                (inner != all && stays_level(posed, *minimum, i, way, inner, ceiling)))
                return true;
    return false;
}
