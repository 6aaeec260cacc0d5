#include "common/archive/trial_screens.h"

#include "common/base/memory.h"

#include <math.h>

static size_t count_shared(const struct objective *objective) {
    size_t count = 0;
    const struct constraint *each;
    for (size_t i = 0; (each = objective_constraint(objective, OBJECTIVE_EVERY_CONTEXT, i)); i++)
        count += each->screen ? constraint_count_pieces(each) : 0;
    return count;
}

static size_t count_in(const struct config *config, size_t context, size_t k) {
    return objective_shape(config->objective, space_scenario(&config->space, context, k)).n_screens;
}

size_t trial_screens_count(const struct config *config, size_t context) {
    size_t shared = count_shared(config->objective), count = shared;
    for (size_t k = 0; k < space_runs_per_point(&config->space); k++)
        count += count_in(config, context, k) - shared;
    return count;
}

void trial_screens_evaluate(const struct config *config, size_t context, const double *values,
                            double *excesses) {
    const struct space *space = &config->space;
    if (space->n_cases < 2) {
        objective_screen(config->objective, context, values, excesses);
        return;
    }
    size_t shared = count_shared(config->objective);
    double *next = excesses + shared, *restated = NEW(double, space->n_values);
    double *own = NEW(double, trial_screens_count(config, context));
    for (size_t k = 0; k < space->n_cases; k++) {
        space_restate(space, space_scenario(space, context, k), values, restated);
        objective_screen(config->objective, space_scenario(space, context, k), restated, own);
        for (size_t i = 0, count = count_in(config, context, k); i < count; i++)
            if (i < shared)
                excesses[i] = k == 0 ? own[i] : fmax(excesses[i], own[i]);
            else
                *next++ = own[i];
    }
    free(restated);
    free(own);
}

const char *trial_screens_text(const struct config *config, size_t context, size_t index) {
    size_t k = 0;
    for (; index >= count_in(config, context, k); k++)
        index -= count_in(config, context, k) - count_shared(config->objective);
    return objective_screen_text(config->objective, space_scenario(&config->space, context, k),
                                 index);
}
