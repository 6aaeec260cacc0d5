/* Moves a blend back to where the constraints on parameters hold. Curved constraints and rounding
 * to steps can break them between entries that meet them. */
#pragma once

#include "common/policy/lookup/stencil.h"

enum { LOOKUP_MAX_ROUNDS = 50 };
/* As shares of a parameter's range: the step of a difference quotient, and the distance by which
 * the first round aims past a limit. The latter doubles each round, until it outweighs rounding. */
static const double lookup_probe = 1e-8, lookup_first_margin = 1e-17;
/* The squared sine of the angle below which a constraint only repeats the earlier ones. */
static const double lookup_least_novelty = 1e-8;

struct lookup_repair {
    const struct lookup_table *table;
    const struct lookup_stencil *stencil;
    double *point, *values;
};

/* A constraint of single contexts holds between those that all have it. */
static inline bool lookup_applies(const struct lookup_repair *repair, size_t rule) {
    const struct lookup_table *table = repair->table;
    for (size_t i = 0; table->applies && i < repair->stencil->count; i++) {
        size_t context = (size_t)(repair->stencil->contexts[i] - table->maps[0].contexts);
        if (!table->applies[rule * table->n_contexts + context])
            return false;
    }
    return true;
}

static inline double lookup_excess(const struct lookup_repair *repair, size_t rule) {
    lookup_expand(repair->table, repair->point, repair->values);
    return repair->table->excess(repair->table, rule, repair->values);
}

/* The sum of the amounts by which rules are broken. */
static inline double lookup_violation(const struct lookup_repair *repair, size_t *worst) {
    double sum = 0, largest = 0;
    for (size_t rule = 0; rule < repair->table->n_rules; rule++) {
        double excess = lookup_applies(repair, rule) ? lookup_excess(repair, rule) : 0;
        sum += fmax(excess, 0);
        if (excess > largest) {
            largest = excess;
            *worst = rule;
        }
    }
    return sum;
}

/* The steeper of the two one-sided slopes, since the other may span the kink of an equality. */
static inline double lookup_slope(const struct lookup_repair *repair, size_t rule, double excess,
                                  size_t j) {
    const struct lookup_axis *axis = &repair->table->axes[j];
    double here = repair->point[j], steepest = 0;
    for (int side = -1; side <= 1 && axis->step == 0; side += 2) {
        double there = lookup_snap(axis, lookup_move(axis, here, side * lookup_probe));
        repair->point[j] = there;
        double slope = there == here ? 0
                                     : (lookup_excess(repair, rule) - excess) /
                                           lookup_distance(axis, here, there);
        steepest = fabs(slope) > fabs(steepest) ? slope : steepest;
    }
    repair->point[j] = here;
    return steepest;
}

/* Finds a broken bound, or else the rule that is broken most. Returns its excess, or 0. */
static inline double lookup_linearise(const struct lookup_repair *repair, double *gradient) {
    const struct lookup_table *table = repair->table;
    double excess = 0;
    for (size_t j = 0; j < table->n_axes; j++) {
        const struct lookup_axis *axis = &table->axes[j];
        double here = repair->point[j];
        double beyond = lookup_distance(axis, lookup_clamp(here, axis->min, axis->max), here);
        gradient[j] = excess > 0 || beyond == 0 ? 0 : copysign(1, beyond);
        excess += gradient[j] * beyond;
    }
    size_t worst = 0;
    if (excess > 0 || lookup_violation(repair, &worst) == 0)
        return excess;
    excess = lookup_excess(repair, worst);
    for (size_t j = 0; j < table->n_axes; j++)
        gradient[j] = lookup_slope(repair, worst, excess, j);
    return excess;
}

static inline double lookup_dot(size_t count, const double *left, const double *right) {
    double sum = 0;
    for (size_t j = 0; j < count; j++)
        sum += left[j] * right[j];
    return sum;
}

/* One Newton step of least length on the broken constraints. They are taken one at a time, each
 * along its gradient's part at right angles to the earlier gradients, so that those stay met. */
static inline void lookup_newton_round(const struct lookup_repair *repair, double margin) {
    const struct lookup_table *table = repair->table;
    size_t n = table->n_axes;
    double normals[LOOKUP_MAX_NORMALS][LOOKUP_MAX_AXES];
    for (size_t count = 0; count < LOOKUP_MAX_NORMALS; count++) {
        double *normal = normals[count], excess = lookup_linearise(repair, normal);
        double whole = lookup_dot(n, normal, normal);
        for (size_t i = 0; i < count; i++) {
            double shared = lookup_dot(n, normal, normals[i]);
            for (size_t j = 0; j < n; j++)
                normal[j] -= shared * normals[i][j];
        }
        double novel = lookup_dot(n, normal, normal), length = sqrt(novel);
        double distance = excess / length + margin;
        /* After the first, a long step means that a gradient has merely turned. */
        if (excess == 0 || !(novel > lookup_least_novelty * whole) || (count > 0 && distance > 1))
            break;
        for (size_t j = 0; j < n; j++) {
            normal[j] /= length;
            repair->point[j] =
                lookup_move(&table->axes[j], repair->point[j], -fmin(distance, 1) * normal[j]);
        }
    }
    for (size_t j = 0; j < n; j++)
        repair->point[j] = lookup_snap(&table->axes[j], repair->point[j]);
}

/* Moves the continuous parameters. Returns whether the rules then hold. */
static inline bool lookup_project(const struct lookup_repair *repair) {
    size_t worst = 0;
    for (int i = 0; lookup_violation(repair, &worst) > 0; i++) {
        if (i == LOOKUP_MAX_ROUNDS)
            return false;
        lookup_newton_round(repair, ldexp(lookup_first_margin, i));
    }
    return true;
}

/* Of the single steps that lessen the violation, takes the one that stays nearest to the blend. */
static inline bool lookup_step(const struct lookup_repair *repair, const double *blend) {
    const struct lookup_table *table = repair->table;
    size_t worst = 0, chosen = table->n_axes;
    double violation = lookup_violation(repair, &worst), least = INFINITY, target = 0;
    for (size_t j = 0; j < table->n_axes; j++) {
        const struct lookup_axis *axis = &table->axes[j];
        double here = repair->point[j];
        for (int side = -1; side <= 1 && axis->step > 0; side += 2) {
            double there = repair->point[j] = lookup_snap(axis, here + side * axis->step);
            double loss = pow(lookup_distance(axis, blend[j], there), 2) -
                          pow(lookup_distance(axis, blend[j], here), 2);
            if (!axis->text && loss < least && lookup_violation(repair, &worst) < violation) {
                least = loss;
                chosen = j;
                target = there;
            }
        }
        repair->point[j] = here;
    }
    if (chosen < table->n_axes)
        repair->point[chosen] = target;
    return chosen < table->n_axes;
}

/* Newton steps overshoot a curved limit. Goes back towards the blend by bisection. */
static inline void lookup_tighten(const struct lookup_repair *repair, const double *blend) {
    const struct lookup_table *table = repair->table;
    double ends[2][LOOKUP_MAX_AXES], *allowed = ends[0], *broken = ends[1];
    size_t worst = 0, size = table->n_axes * sizeof(double);
    for (size_t j = 0; j < table->n_axes; j++) {
        allowed[j] = repair->point[j];
        broken[j] = table->axes[j].step > 0 ? allowed[j] : blend[j];
    }
    for (int i = 0; i < LOOKUP_MAX_ROUNDS && memcmp(allowed, broken, size) != 0; i++) {
        for (size_t j = 0; j < table->n_axes; j++)
            repair->point[j] = (allowed[j] + broken[j]) / 2;
        memcpy(ends[lookup_violation(repair, &worst) > 0], repair->point, size);
    }
    memcpy(repair->point, allowed, size);
}

/* Sets the point to an allowed one near the blend. Continuous parameters give way first. */
static inline bool lookup_settle(const struct lookup_repair *repair, const double *blend) {
    const struct lookup_table *table = repair->table;
    for (size_t j = 0; j < table->n_axes; j++)
        repair->point[j] = lookup_snap(&table->axes[j], blend[j]);
    for (int steps = 0; !lookup_project(repair); steps++) {
        for (size_t j = 0; j < table->n_axes; j++)
            if (table->axes[j].step == 0)
                repair->point[j] = blend[j];
        if (steps == LOOKUP_MAX_ROUNDS || !lookup_step(repair, blend))
            return false;
    }
    lookup_tighten(repair, blend);
    return true;
}
