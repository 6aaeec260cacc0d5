#include "tool/uncertainty/dependence.h"

#include "common/archive/trial_screens.h"
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "tool/analysis/landscape.h"

/* Of central differences, in the unit cube. */
static const double difference_step = 1e-6;
/* An equality is two constraints that are this near in the cube and face each other this well. */
static const double closeness = 1e-7;

/* The gradients of the values and then of the screens' excesses, by all free parameters. */
struct linearisation {
    size_t dim, n_values, n_screens;
    double *gradients, *excesses;
};

static void evaluate(const struct config *config, size_t scenario, const double *point,
                     double *numbers) {
    space_expand(&config->space, scenario, point, numbers);
    trial_screens_evaluate(config, scenario % config->space.n_contexts, numbers,
                           numbers + config->space.n_values);
}

static struct linearisation differentiate(const struct config *config, size_t scenario,
                                          const double *values) {
    const struct space *space = &config->space;
    size_t dim = space->dim, n_screens = trial_screens_count(config, scenario % space->n_contexts);
    size_t count = space->n_values + n_screens;
    struct linearisation local = {dim, space->n_values, n_screens, NEW(double, count *dim),
                                  NEW(double, n_screens)};
    double *point = NEW(double, dim), *ends = NEW(double, 2 * count);
    space_reduce(space, values, point);
    trial_screens_evaluate(config, scenario % config->space.n_contexts, values, local.excesses);
    for (size_t axis = 0; axis < dim; axis++) {
        if (!landscape_is_ordered(space, axis))
            continue;
        struct axis smooth = space->axes[axis];
        smooth.step = 0;
        double kept = point[axis], unit = axis_to_unit(&smooth, kept);
        double units[] = {fmax(unit - difference_step, 0), fmin(unit + difference_step, 1)};
        for (size_t side = 0; side < 2; side++) {
            point[axis] = axis_from_unit(&smooth, units[side]);
            evaluate(config, scenario, point, ends + side * count);
        }
        point[axis] = kept;
        for (size_t i = 0; i < count; i++)
            local.gradients[i * dim + axis] = (ends[count + i] - ends[i]) / (units[1] - units[0]);
    }
    free(point);
    free(ends);
    return local;
}

static double *screen_gradient(const struct linearisation *local, size_t screen) {
    return local->gradients + (local->n_values + screen) * local->dim;
}

static bool is_touched(const struct linearisation *local, size_t screen) {
    return fabs(local->excesses[screen]) <
           closeness * vector_length(local->dim, screen_gradient(local, screen));
}

static bool is_equality(const struct linearisation *local, size_t screen) {
    size_t dim = local->dim;
    const double *own = screen_gradient(local, screen);
    for (size_t other = screen + 1; other < local->n_screens && is_touched(local, screen);
         other++) {
        const double *facing = screen_gradient(local, other);
        if (is_touched(local, other) &&
            vector_dot(dim, own, facing) <
                (closeness - 1) * vector_length(dim, own) * vector_length(dim, facing))
            return true;
    }
    return false;
}

/* Solves the equality for its steepest parameter, and puts that into every gradient. Returns that
 * parameter, or dim if nothing is left of a gradient that had this length. */
static size_t substitute(struct linearisation *local, size_t screen, double length) {
    size_t dim = local->dim;
    double *equality = memory_clone(screen_gradient(local, screen), dim, sizeof(double));
    size_t pivot = 0;
    for (size_t axis = 1; axis < dim; axis++)
        pivot = fabs(equality[axis]) > fabs(equality[pivot]) ? axis : pivot;
    bool new = fabs(equality[pivot]) > sqrt(closeness) * length;
    for (size_t i = 0; new &&i < local->n_values + local->n_screens; i++) {
        double *gradient = local->gradients + i * dim;
        vector_add(dim, gradient, -gradient[pivot] / equality[pivot], equality);
    }
    free(equality);
    return new ? pivot : dim;
}

/* Whether an equality ties each free parameter to the others. The last entry is spare. */
static bool *substitute_equalities(struct linearisation *local) {
    bool *tied = NEW(bool, local->dim + 1);
    double *lengths = NEW(double, local->n_screens);
    for (size_t i = 0; i < local->n_screens; i++)
        lengths[i] =
            is_equality(local, i) ? vector_length(local->dim, screen_gradient(local, i)) : 0;
    for (size_t i = 0; i < local->n_screens; i++)
        if (lengths[i] > 0)
            tied[substitute(local, i, lengths[i])] = true;
    free(lengths);
    return tied;
}

struct dependence dependence_at(const struct config *config, size_t scenario,
                                const double *values) {
    const struct space *space = &config->space;
    struct linearisation local = differentiate(config, scenario, values);
    bool *tied = substitute_equalities(&local);
    struct dependence dependence = {0, NEW(size_t, space->dim),
                                    NEW(double, space->n_values * space->dim)};
    for (size_t axis = 0; axis < space->dim; axis++)
        if (landscape_is_ordered(space, axis) && !tied[axis])
            dependence.axes[dependence.dim++] = axis;
    for (size_t i = 0; i < space->n_values; i++)
        for (size_t j = 0; j < dependence.dim; j++)
            dependence.gradients[i * dependence.dim + j] =
                local.gradients[i * space->dim + dependence.axes[j]];
    free(tied);
    free(local.gradients);
    free(local.excesses);
    return dependence;
}

void dependence_free(struct dependence *dependence) {
    free(dependence->axes);
    free(dependence->gradients);
}
