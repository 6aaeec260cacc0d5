#include "tool/analysis/probes.h"

#include "common/base/memory.h"
#include "tool/analysis/surroundings.h"

/* Each probe is this many times as far out as the one before; the last is a whole range away. */
static const double growth = 3;
static const double gap_slack = 1.5; /* steps move probes off their planned places */

struct probe {
    size_t side, row;
    double distance;
};

static double first_distance(void) {
    return pow(growth, 1 - PROBES_A_SIDE);
}

size_t probes_plan(const struct axis *axis, double value, int side, double *values) {
    double unit = axis_to_unit(axis, value), distance = first_distance();
    size_t count = 0;
    for (int i = 0; i < PROBES_A_SIDE; i++) {
        values[count] = axis_from_unit(axis, side ? unit + distance : unit - distance);
        count += values[count] != (count ? values[count - 1] : value);
        distance *= growth;
    }
    return count;
}

static int compare_probes(const void *left, const void *right) {
    const struct probe *first = left, *second = right;
    if (first->side != second->side)
        return first->side < second->side ? -1 : 1;
    return (first->distance > second->distance) - (first->distance < second->distance);
}

/* By side, then outwards. */
static size_t find_probes(const struct history *history, size_t centre, struct probe **probes) {
    const double *origin = history_point(history, centre);
    size_t count = 0, capacity = 0;
    RESERVE(*probes, capacity, 1);
    for (size_t row = 0; row < history->count; row++) {
        const double *point = history_point(history, row);
        size_t moved = 0, axis = 0;
        for (size_t i = 0; i < history->dim && moved < 2; i++)
            if (point[i] != origin[i]) {
                moved++;
                axis = i;
            }
        if (moved != 1)
            continue;
        double offset = point[axis] - origin[axis];
        RESERVE(*probes, capacity, count + 1);
        (*probes)[count++] = (struct probe){2 * axis + (offset > 0), row, fabs(offset)};
    }
    qsort(*probes, count, sizeof **probes, compare_probes);
    return count;
}

/* Where the loss passes 1 between two probes, taking it to grow as a power of the distance. */
static double loss_crossing(double near, double near_loss, double far, double far_loss) {
    if (near > 0 && near_loss > 0.01)
        return near * pow(far / near, log(1 / near_loss) / log(far_loss / near_loss));
    return near + (far - near) * sqrt((1 - near_loss) / (far_loss - near_loss));
}

/* What stops the move between the last probe that is clear and the first that is not. */
static struct reach interpolate(const struct reach_question *question, struct probe clear,
                                struct probe blocked) {
    if (isnan(surroundings_loss(question, blocked.row)))
        return (struct reach){REACH_FAILURE, clear.distance, 0};
    size_t first_excess, width = surroundings_responses(question, &first_excess);
    double *near = NEW(double, 2 * width), *far = near + width;
    surroundings_respond(question, clear.row, near);
    surroundings_respond(question, blocked.row, far);
    struct reach reach = {REACH_CONSTRAINT, blocked.distance, 0};
    if (far[RESPONSE_LOSS] > 1)
        reach = (struct reach){REACH_OBJECTIVE,
                               loss_crossing(clear.distance, fmin(near[RESPONSE_LOSS], 1),
                                             blocked.distance, far[RESPONSE_LOSS]),
                               0};
    for (size_t i = first_excess; i < width; i++) {
        double share = near[i] / (near[i] - far[i]);
        double distance = clear.distance + share * (blocked.distance - clear.distance);
        if (far[i] > 0 && distance < reach.distance)
            reach = (struct reach){REACH_CONSTRAINT, distance, 0};
    }
    free(near);
    return reach;
}

/* Walks outwards while the probes are close enough together to hide nothing much between them. */
static struct reach walk_side(const struct reach_question *question, const struct probe *probes,
                              size_t count) {
    const struct history *history = question->landscape->history;
    size_t side = probes->side;
    const struct axis *axis = &question->landscape->axes[side / 2];
    double origin = history_point(history, question->optimum.row)[side / 2];
    struct probe clear = {side, question->optimum.row, 0};
    for (const struct probe *probe = probes; probe < probes + count; probe++) {
        double unit = history_point(history, clear.row)[side / 2];
        double step =
            axis->step > 0 ? fabs(axis_neighbour(axis, unit, side % 2 ? 1 : -1) - origin) : 0;
        if (probe->distance >
            gap_slack * fmax(step, fmax(growth * clear.distance, first_distance())))
            break;
        if (history->violations[probe->row] > 0 || surroundings_loss(question, probe->row) > 1)
            return interpolate(question, clear, *probe);
        clear = *probe;
    }
    if (reach_room(question, side) - clear.distance <= REACH_ON_BOUND)
        return (struct reach){REACH_BOUND, clear.distance, 0};
    bool telling = clear.distance > first_distance() / gap_slack;
    return telling ? (struct reach){REACH_SAMPLES, clear.distance, 0} : (struct reach){0};
}

void probes_read(const struct reach_question *question, struct reach *reaches) {
    const struct optimum *optimum = &question->optimum;
    /* One run each says little once the noise comes near the drop. */
    if (4 * landscape_noise(optimum) > question->drop)
        return;
    struct probe *probes = NULL;
    size_t count = find_probes(question->landscape->history, optimum->row, &probes);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t side = probes[first].side;
        while (end < count && probes[end].side == side)
            end++;
        if (reaches[side].limit == REACH_UNKNOWN &&
            landscape_is_ordered(&question->landscape->archive->problem.space, side / 2))
            reaches[side] = walk_side(question, probes + first, end - first);
    }
    free(probes);
}
