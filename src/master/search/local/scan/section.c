#include "master/search/local/scan/section.h"

#include "common/base/memory.h"

enum { MOST_KNOTS = 400 };
/* A gap may hide this many times the curvature of the sharpest known dip. More misses
 * fewer narrow dips, and goes on for longer. */
static const double hidden_curvature = 4;
/* A dip's knot stays this share of its bracket from the middle one, or the parabola would stop
 * improving. */
static const double least_move = 0.01;

void section_add(struct section *section, struct knot knot) {
    RESERVE(section->knots, section->capacity, section->count + 1);
    size_t k = section->count++;
    for (; k > 0 && section->knots[k - 1].place > knot.place; k--)
        section->knots[k] = section->knots[k - 1];
    section->knots[k] = knot;
}

const struct knot *section_best(const struct section *section) {
    const struct knot *best = section->knots;
    for (size_t k = 1; k < section->count; k++)
        best = section->knots[k].cost < best->cost ? &section->knots[k] : best;
    return best;
}

static bool is_dip(const struct knot *middle) {
    return middle->cost <= fmin(middle[-1].cost, middle[1].cost) &&
           isfinite(middle[-1].cost + middle[1].cost);
}

/* The parabola through a knot and its neighbours is bottom.cost + curvature (x - bottom.place)^2.
 */
static double parabola(const struct knot *middle, struct knot *bottom) {
    const struct knot *left = middle - 1, *right = middle + 1;
    double fall = (middle->cost - left->cost) / (middle->place - left->place),
           rise = (right->cost - middle->cost) / (right->place - middle->place);
    double curvature = (rise - fall) / (right->place - left->place);
    double move = -(fall + curvature * (middle->place - left->place)) / (2 * curvature);
    *bottom = (struct knot){middle->place + move, middle->cost - curvature * move * move};
    return curvature;
}

/* On the axis's steps; NaN unless that is a new place between the two knots. */
static double place_between(const struct axis *axis, double place, const struct knot *left,
                            const struct knot *right) {
    place = axis->step > 0 ? axis_neighbour(axis, place, 0) : place;
    return place > left->place && place < right->place ? place : NAN;
}

static double deepest_dip(const struct section *section, const struct axis *axis, double goal) {
    double next = NAN;
    for (const struct knot *knot = section->knots + 1; knot + 1 < section->knots + section->count;
         knot++) {
        struct knot bottom;
        if (!(is_dip(knot) && parabola(knot, &bottom) > 0 && bottom.cost < goal))
            continue;
        int side = bottom.place < knot->place ? -1 : 0;
        double move = fmax(fabs(bottom.place - knot->place),
                           least_move * (knot[side + 1].place - knot[side].place));
        double place =
            place_between(axis, knot->place + (side ? -move : move), knot + side, knot + side + 1);
        if (!isnan(place)) {
            next = place;
            goal = bottom.cost;
        }
    }
    return next;
}

static double sharpest_dip(const struct section *section) {
    double curvature = 0;
    struct knot bottom;
    for (const struct knot *knot = section->knots + 1; knot + 1 < section->knots + section->count;
         knot++)
        if (is_dip(knot))
            curvature = fmax(curvature, parabola(knot, &bottom));
    return curvature;
}

static double easiest_gap(const struct section *section, const struct axis *axis, double goal,
                          double most_difficulty) {
    double next = NAN;
    for (const struct knot *knot = section->knots; knot + 1 < section->knots + section->count;
         knot++) {
        /* Beside a failure, the cost is taken to be level. */
        double lower = fmin(knot[0].cost, knot[1].cost), upper = fmax(knot[0].cost, knot[1].cost);
        double difficulty = pow((sqrt(lower - goal) + sqrt((isinf(upper) ? lower : upper) - goal)) /
                                    (knot[1].place - knot[0].place),
                                2);
        double place = place_between(axis, (knot[0].place + knot[1].place) / 2, knot, knot + 1);
        if (difficulty < most_difficulty && !isnan(place)) {
            next = place;
            most_difficulty = difficulty;
        }
    }
    return next;
}

double section_next(const struct section *section, const struct axis *axis, double least_gain) {
    const struct knot *best = section_best(section), *last = section->knots + section->count - 1;
    if (section->knots[0].place > 0 || last->place < 1)
        return section->knots[0].place > 0 ? 0 : 1;
    if (section->count >= MOST_KNOTS)
        return NAN;
    double goal = best->cost - least_gain, dip = deepest_dip(section, axis, goal);
    if (!isnan(dip))
        return dip;
    return easiest_gap(section, axis, goal,
                       section->count < LEAST_KNOTS ? INFINITY
                                                    : hidden_curvature * sharpest_dip(section));
}

bool section_has_one_dip(const struct section *section, double least_depth) {
    const struct knot *best = section_best(section);
    for (const struct knot *knot = section->knots; knot + 1 < section->knots + section->count;
         knot++)
        if ((knot < best ? 1 : -1) * (knot[1].cost - knot[0].cost) > least_depth)
            return false;
    return true;
}

double section_width(const struct section *section, double rise) {
    const struct knot *best = section_best(section), *last = section->knots + section->count - 1;
    struct knot bottom;
    if (best > section->knots && best < last && is_dip(best))
        return sqrt(rise / parabola(best, &bottom));
    const struct knot *other = best == last ? best - 1 : best + 1;
    return best == section->knots && best == last ? 1 : fabs(other->place - best->place);
}
