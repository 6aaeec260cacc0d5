#include "published.h"

#include "common/base/memory.h"

#include <math.h>
#include <string.h>

const struct published *published_at(size_t index) {
    static const struct published *const sets[] = {more_garbow_hillstrom, classics,
                                                   hock_schittkowski, cec_2006, designs};
    for (size_t set = 0; set < LENGTH(sets); set++)
        for (const struct published *problem = sets[set]; problem->name; problem++)
            if (index-- == 0)
                return problem;
    return NULL;
}

const struct published *published_named(const char *name) {
    size_t index = 0;
    while (published_at(index) && strcmp(published_at(index)->name, name) != 0)
        index++;
    return published_at(index);
}

void published_axes(const struct published *problem, struct axis *axes) {
    for (size_t i = 0; i < problem->dim; i++)
        axes[i] = i > 0 && problem->lower[i] == problem->upper[i]
                      ? axes[i - 1]
                      : (struct axis){problem->lower[i], problem->upper[i], problem->step[i],
                                      problem->log[i]};
}

static double list_value(const double *values, double index) {
    size_t below = (size_t)index;
    double share = index - (double)below;
    return share > 0 ? (1 - share) * values[below] + share * values[below + 1] : values[below];
}

double published_evaluate(const struct published *problem, const double *x, double *y) {
    double values[MOST_PARAMETERS], squares = 0;
    for (size_t i = 0; i < problem->dim; i++)
        values[i] = problem->values[i] ? list_value(problem->values[i], x[i]) : x[i];
    problem->formula(problem, values, y);
    for (size_t i = 0; i < problem->n_residuals; i++)
        squares += y[i] * y[i];
    return problem->n_residuals ? squares : y[0];
}

double published_scale(const struct published *problem, double objective) {
    double usual = problem->best != 0 ? fmin(1, fabs(problem->best)) : 1;
    return fmax(fabs(objective), problem->unit > 0 ? problem->unit : usual);
}
