#include "common/leeway.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <math.h>

enum { WALL_HALVINGS = 20, WALL_BISECTIONS = 24 };
static const double drop_share = 0.01, least_drop_in_noise = 4;
/* Probes hide nothing much between them if the first lies within this distance, and each is at most
 * this many times as far out as the one before. */
static const double first_gap = 0.0186, widest_growth = 4.5;
/* A ladder grows more slowly, as steps move its probes off their planned places. */
static const double ladder_growth = 3;
/* A coordinate may change by this much on its way to the user's units and back. */
static const double rounding = 1e-11;
/* A loss below this, in drops, says nothing of how the loss grows. */
static const double telling_loss = 0.01;
/* An outward probe aims this much past the expected end, and at least this much past the last. */
static const double overshoot = 1.1, least_growth = 1.3;
/* An end is known well enough between two probes this close, or beside one whose loss is within
 * this factor of the drop, unless the other's shows a cliff. */
static const double close_ratio = 1.5, close_loss = 1.7, cliff_loss = 30;
/* An end is not sought below these distances: a smooth one, or the rim of a failing zone. */
static const double least_smooth_reach = 1e-4, least_rim_reach = 3e-3;
/* An inward probe keeps this share of the logarithmic gap from both its neighbours. Before any is
 * clear, the inner one is taken to lie this many times closer in. */
static const double gap_margin = 0.15, blind_ratio = 50;

/* Two digits, since people read it. */
double leeway_default_drop(double span) {
    double digit = pow(10, floor(log10(drop_share * span)) - 1);
    return round(drop_share * span / digit) * digit;
}

bool leeway_is_measurable(double noise, double drop) {
    return least_drop_in_noise * noise <= drop;
}

double leeway_room(const struct axis *axis, double unit, size_t side) {
    return side % 2 ? axis_to_unit(axis, axis_from_unit(axis, 1)) - unit : unit;
}

size_t leeway_ladder(const struct axis *axis, double value, int side, double *values) {
    double unit = axis_to_unit(axis, value), distance = pow(ladder_growth, 1 - PROBES_A_SIDE);
    size_t count = 0;
    for (int i = 0; i < PROBES_A_SIDE; i++) {
        values[count] = axis_from_unit(axis, side ? unit + distance : unit - distance);
        count += values[count] != (count ? values[count - 1] : value);
        distance *= ladder_growth;
    }
    return count;
}

static int compare_probes(const void *left, const void *right) {
    const struct leeway_probe *first = left, *second = right;
    if (first->side != second->side)
        return first->side < second->side ? -1 : 1;
    if (first->distance != second->distance)
        return first->distance < second->distance ? -1 : 1;
    return (first->row > second->row) - (first->row < second->row);
}

void leeway_find_probes(struct leeway *leeway) {
    const double *origin = leeway->points + leeway->centre * leeway->dim;
    size_t capacity = 0;
    RESERVE(leeway->probes, capacity, 1);
    for (size_t row = 0; row < leeway->n_rows; row++) {
        const double *point = leeway->points + row * leeway->dim;
        size_t moved = 0, axis = 0;
        for (size_t i = 0; i < leeway->dim && moved < 2; i++)
            if (fabs(point[i] - origin[i]) > rounding) {
                moved++;
                axis = i;
            }
        if (moved != 1)
            continue;
        double offset = point[axis] - origin[axis];
        RESERVE(leeway->probes, capacity, leeway->n_probes + 1);
        leeway->probes[leeway->n_probes++] =
            (struct leeway_probe){2 * axis + (offset > 0), row, fabs(offset)};
    }
    qsort(leeway->probes, leeway->n_probes, sizeof *leeway->probes, compare_probes);
}

size_t leeway_side(const struct leeway *leeway, size_t side, const struct leeway_probe **probes) {
    const struct leeway_probe *first = leeway->probes, *end = first + leeway->n_probes;
    size_t count = 0;
    while (first < end && first->side < side)
        first++;
    while (first + count < end && first[count].side == side)
        count++;
    *probes = first;
    return count;
}

/* One side of the optimum. */
struct line {
    const struct leeway *leeway;
    size_t index;
    const struct axis *axis;
    double origin, direction;
};

struct reading {
    double distance, loss;
    double *excesses;
};

static double value_at(const struct line *line, double distance) {
    return axis_from_unit(line->axis, line->origin + line->direction * distance);
}

/* The distance of the nearest allowed value. */
static double snap(const struct line *line, double distance) {
    return fabs(axis_to_unit(line->axis, value_at(line, distance)) - line->origin);
}

/* The distance of the value this many steps farther out; the same on a continuous axis. */
static double step_from(const struct line *line, double distance, int count) {
    if (line->axis->step == 0)
        return distance;
    double unit = line->origin + line->direction * distance;
    return fabs(axis_neighbour(line->axis, unit, (int)line->direction * count) - line->origin);
}

static bool is_allowed(const struct line *line, double distance) {
    return line->leeway->allows(line->leeway->context, line->index, value_at(line, distance));
}

/* How far the constraints on parameters let it go. They need no simulation. */
static double find_wall(const struct line *line, double room) {
    int halvings = line->leeway->allows ? WALL_HALVINGS : -1;
    while (halvings >= 0 && is_allowed(line, ldexp(room, -halvings)))
        halvings--;
    if (halvings < 0)
        return room;
    double blocked = ldexp(room, -halvings), clear = halvings == WALL_HALVINGS ? 0 : blocked / 2;
    for (int i = 0; i < WALL_BISECTIONS; i++) {
        double middle = (clear + blocked) / 2;
        *(is_allowed(line, middle) ? &clear : &blocked) = middle;
    }
    return snap(line, clear);
}

static double farthest_after(const struct line *line, double distance) {
    return fmax(step_from(line, distance, 1), fmax(widest_growth * distance, first_gap));
}

static struct line line_of(const struct leeway *leeway, size_t side) {
    return (struct line){leeway, side / 2, &leeway->axes[side / 2],
                         leeway->points[leeway->centre * leeway->dim + side / 2],
                         side % 2 ? 1 : -1};
}

size_t leeway_chain(const struct leeway *leeway, size_t side, const struct leeway_probe **probes) {
    const struct line line = line_of(leeway, side);
    size_t all = leeway_side(leeway, side, probes), count = 0;
    double last = 0;
    while (count < all && (*probes)[count].distance <= farthest_after(&line, last) + REACH_ON_BOUND)
        last = (*probes)[count++].distance;
    return count;
}

static bool is_blocked(const struct line *line, const struct reading *reading) {
    bool blocked = !(reading->loss <= 1);
    for (size_t i = 0; i < line->leeway->n_excesses && !blocked; i++)
        blocked = reading->excesses[i] > 0;
    return blocked;
}

/* The loss is taken to grow as distance^power. */
static double power_between(const struct reading *near, const struct reading *far) {
    return log(far->loss / near->loss) / log(far->distance / near->distance);
}

static double loss_crossing(const struct reading *near, const struct reading *far) {
    if (near->distance > 0 && near->loss > telling_loss)
        return near->distance * pow(near->loss, -1 / power_between(near, far));
    return near->distance +
           (far->distance - near->distance) * sqrt((1 - near->loss) / (far->loss - near->loss));
}

/* What stops the move between the last probe that is clear and the first that is not. */
static struct reach interpolate(const struct line *line, const struct reading *near,
                                const struct reading *far) {
    if (isnan(far->loss))
        return (struct reach){REACH_FAILURE, near->distance, 0};
    struct reach reach = {REACH_CONSTRAINT, far->distance, 0};
    if (far->loss > 1)
        reach = (struct reach){REACH_OBJECTIVE, loss_crossing(near, far), 0};
    for (size_t i = 0; i < line->leeway->n_excesses; i++) {
        double share = near->excesses[i] / (near->excesses[i] - far->excesses[i]);
        double distance = near->distance + share * (far->distance - near->distance);
        if (far->excesses[i] > 0 && distance < reach.distance)
            reach = (struct reach){REACH_CONSTRAINT, distance, 0};
    }
    return reach;
}

static bool is_known_well(struct reach reach, const struct reading *near,
                          const struct reading *far) {
    if (far->distance <= close_ratio * near->distance)
        return true;
    if (reach.limit == REACH_FAILURE)
        return far->distance < least_rim_reach;
    if (reach.limit == REACH_CONSTRAINT)
        return reach.distance < fmax(least_smooth_reach, least_growth * near->distance) ||
               least_growth * reach.distance > far->distance;
    return far->loss < close_loss || (close_loss * near->loss > 1 && far->loss < cliff_loss) ||
           far->distance < least_smooth_reach;
}

static double next_inwards(const struct line *line, struct reach reach, const struct reading *near,
                           const struct reading *far) {
    if (is_known_well(reach, near, far))
        return 0;
    double inner = fmax(near->distance, far->distance / blind_ratio);
    double margin = pow(far->distance / inner, gap_margin);
    bool sudden =
        reach.limit == REACH_FAILURE || far->loss > cliff_loss * pow(far->distance / inner, 2);
    double next =
        snap(line, sudden ? sqrt(inner * far->distance)
                          : clamp(reach.distance, inner * margin, far->distance / margin));
    next = clamp(next, step_from(line, near->distance, 1), step_from(line, far->distance, -1));
    return next > near->distance + rounding && next < far->distance - rounding ? next : 0;
}

static double next_outwards(const struct line *line, const struct reading *before,
                            const struct reading *last, double end) {
    double farthest = farthest_after(line, last->distance), next = farthest;
    if (last->distance > 0 && last->loss > telling_loss) {
        bool measured = before->loss > 0 && before->distance > 0;
        double power = measured ? clamp(power_between(before, last), 1, 4) : 2;
        next = last->distance * fmax(overshoot * pow(last->loss, -1 / power), least_growth);
    }
    next = snap(line, fmin(fmin(next, farthest), end));
    if (next > farthest + rounding)
        next = step_from(line, next, -1);
    return fmax(next, step_from(line, last->distance, 1));
}

struct reach leeway_walk(const struct leeway *leeway, size_t side, double *next) {
    const struct line line = line_of(leeway, side);
    double room = leeway_room(line.axis, line.origin, side), end = find_wall(&line, room);
    double *excesses = NEW(double, 2 * leeway->n_excesses);
    struct reading before = {0}, clear = {0, 0, excesses};
    struct reading probe = {0, 0, excesses + leeway->n_excesses};
    const struct leeway_probe *probes;
    size_t count = leeway_chain(leeway, side, &probes);
    bool blocked = false;
    leeway->respond(leeway->context, leeway->centre, clear.excesses);
    for (size_t i = 0; i < count && !blocked; i++) {
        probe.distance = probes[i].distance;
        probe.loss = leeway->respond(leeway->context, probes[i].row, probe.excesses);
        blocked = is_blocked(&line, &probe);
        if (!blocked && probe.distance > clear.distance) {
            before = clear;
            clear = probe;
            probe.excesses = before.excesses;
        }
    }
    struct reach reach = {end < room ? REACH_CONSTRAINT : REACH_BOUND, clear.distance, 0};
    *next = 0;
    if (blocked) {
        reach = interpolate(&line, &clear, &probe);
        *next = next_inwards(&line, reach, &clear, &probe);
    } else if (end < room && end < least_smooth_reach && line.axis->step == 0) {
        reach.distance = end;
    } else if (end - clear.distance > REACH_ON_BOUND) {
        bool telling = 2 * clear.distance > first_gap;
        reach = telling ? (struct reach){REACH_SAMPLES, clear.distance, 0} : (struct reach){0};
        *next = next_outwards(&line, &before, &clear, end);
    }
    free(excesses);
    return reach;
}
