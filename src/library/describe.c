/* The calls of libmmopt that describe a problem. */
#include "library/handle.h"

#include "common/base/memory.h"
#include "library/blas.h"

#include <math.h>
#include <string.h>

enum { MAX_PARAMETERS = 1000, MAX_VALUES = 10000, MAX_IN_FLIGHT = 1000000 };

#define SETTING(key, field) .name = (key), .offset = offsetof(struct mmopt_search, field)

/* What a config says outside its [search] table. */
static const struct option_spec problem_specs[] = {
    {SETTING("max_evaluations", problem.budget), .kind = OPTION_COUNT, .min = 1, .max = 1e9},
    {SETTING("until_settled", until_settled), .kind = OPTION_FLAG},
    {SETTING("seed", problem.seed), .kind = OPTION_COUNT, .max = 0x1p53},
    {SETTING("in_flight", problem.in_flight), .kind = OPTION_COUNT, .min = 1, .max = MAX_IN_FLIGHT},
    {SETTING("maximize", maximize), .kind = OPTION_FLAG},
    {SETTING("residuals", problem.n_residuals), .kind = OPTION_COUNT, .max = MAX_VALUES},
    {SETTING("constraints", problem.n_constraints), .kind = OPTION_COUNT, .max = MAX_VALUES},
    {0},
};
_Static_assert(sizeof(size_t) == sizeof(uint64_t), "the seed is set as a count");

static bool may_describe(struct mmopt_search *handle) {
    return !mmopt_search_out_of_memory(handle) &&
           (!handle->search ||
            error_set(&handle->error, ERROR_USAGE,
                      "the description is fixed by the first suggest, import or ask"));
}

static const char *axis_fault(const struct axis *axis, int scale) {
    if (scale != MMOPT_LINEAR && scale != MMOPT_LOG)
        return "the scale must be MMOPT_LINEAR or MMOPT_LOG";
    if (!isfinite(axis->max - axis->min) || axis->min >= axis->max)
        return "min must be below max, and both finite";
    if (axis->log && axis->min <= 0)
        return "a log scale needs min above 0";
    if (!(axis->step >= 0) || axis_levels(axis) < 2)
        return "the step must be from 0 to max - min";
    return NULL;
}

static int append_axis(struct mmopt_search *handle, const void *axis) {
    RESERVE(handle->axes, handle->axes_capacity, handle->problem.dim + 1);
    handle->axes[handle->problem.dim++] = *(const struct axis *)axis;
    return MMOPT_OK;
}

static bool check_axis(struct mmopt_search *handle, const struct axis *axis, int scale) {
    size_t index = handle->problem.dim;
    const char *fault = axis_fault(axis, scale);
    if (fault)
        return error_set(&handle->error, ERROR_USAGE, "parameter %zu (min %g, max %g, step %g): %s",
                         index, axis->min, axis->max, axis->step, fault);
    return index < MAX_PARAMETERS ||
           error_set(&handle->error, ERROR_USAGE, "there may be at most %d parameters",
                     MAX_PARAMETERS);
}

int mmopt_search_add_parameter(struct mmopt_search *search, double min, double max, double step,
                               int scale) {
    struct axis axis = {.min = min, .max = max, .step = step, .log = scale == MMOPT_LOG};
    if (!may_describe(search) || !check_axis(search, &axis, scale))
        return MMOPT_ERROR;
    return handle_call(search, append_axis, &axis);
}

size_t mmopt_search_usual_budget(const struct mmopt_search *search) {
    return search ? DEFAULT_EVALUATIONS_PER_PARAMETER * search->problem.dim : 0;
}

int mmopt_search_set_screen(struct mmopt_search *search, size_t count, mmopt_screen *screen,
                            void *context) {
    if (!may_describe(search))
        return MMOPT_ERROR;
    if (count > MAX_VALUES || (count && !screen))
        return handle_status(error_set(&search->error, ERROR_USAGE,
                                       "a screen needs a function, and has at most %d values",
                                       MAX_VALUES));
    search->problem.n_screens = count;
    search->problem.screen = screen;
    search->problem.screen_context = context;
    return MMOPT_OK;
}

static const struct option_spec *find_spec(const struct option_spec *specs, const char *name) {
    for (; name && specs->name; specs++)
        if (strcmp(specs->name, name) == 0)
            return specs;
    return NULL;
}

/* Finds the setting and its place in the handle. */
static const struct option_spec *find_setting(struct mmopt_search *handle, const char *name,
                                              bool choice, void **field) {
    const struct option_spec *own = find_spec(problem_specs, name);
    const struct option_spec *spec = own ? own : find_spec(search_option_specs, name);
    if (!spec) {
        error_set(&handle->error, ERROR_USAGE, "there is no setting \"%s\"", name ? name : "");
        return NULL;
    }
    if ((spec->kind == OPTION_CHOICE) != choice) {
        error_set(&handle->error, ERROR_USAGE, "%s is set with mmopt_search_set_%s", name,
                  choice ? "number" : "choice");
        return NULL;
    }
    *field = (own ? (char *)handle : (char *)&handle->problem.options) + spec->offset;
    return spec;
}

static bool set_number(struct mmopt_search *handle, const char *name, double value) {
    void *field;
    const struct option_spec *spec = find_setting(handle, name, false, &field);
    if (!spec)
        return false;
    bool whole = spec->kind != OPTION_REAL;
    double max = spec->kind == OPTION_FLAG ? 1 : spec->max;
    if (!(value >= spec->min && value <= max) || (whole && value != floor(value)))
        return error_set(&handle->error, ERROR_USAGE, "%s must be a %snumber from %g to %g, not %g",
                         name, whole ? "whole " : "", spec->min, max, value);
    if (spec->kind == OPTION_REAL)
        *(double *)field = value;
    else if (spec->kind == OPTION_COUNT)
        *(size_t *)field = (size_t)value;
    else
        *(bool *)field = value != 0;
    return true;
}

int mmopt_search_set_number(struct mmopt_search *search, const char *name, double value) {
    return handle_status(may_describe(search) && set_number(search, name, value));
}

static bool set_choice(struct mmopt_search *handle, const char *name, const char *value) {
    void *field;
    const struct option_spec *spec = find_setting(handle, name, true, &field);
    if (!spec)
        return false;
    for (int i = 0; value && spec->choices[i]; i++)
        if (strcmp(spec->choices[i], value) == 0) {
            *(int *)field = i;
            return true;
        }
    struct error *error = &handle->error;
    error_set(error, ERROR_USAGE, "%s cannot be \"%s\"; it is one of", name, value ? value : "");
    for (int i = 0; spec->choices[i]; i++) {
        struct error start = *error;
        error_set(error, ERROR_USAGE, "%s%s %s", start.message, i ? "," : "", spec->choices[i]);
    }
    return false;
}

int mmopt_search_set_choice(struct mmopt_search *search, const char *name, const char *value) {
    return handle_status(may_describe(search) && set_choice(search, name, value));
}

static bool is_settled(void *context, const struct search_standing *standing) {
    (void)context;
    return standing->settled;
}

bool handle_start(struct mmopt_search *handle) {
    if (handle->search)
        return true;
    const char *fault = NULL;
    if (!handle->problem.dim)
        fault = "the search has no parameter; call mmopt_search_add_parameter";
    else if (handle->maximize && handle->problem.n_residuals)
        fault = "a sum of squared residuals is minimised, so maximize must be 0";
    if (fault)
        return error_set(&handle->error, ERROR_USAGE, "%s", fault);
    if (!blas_reserve_buffer())
        arena_give_up();
    if (handle->until_settled || !handle->problem.budget)
        handle->problem.stop = is_settled;
    if (!handle->problem.budget)
        handle->problem.budget = mmopt_search_usual_budget(handle);
    handle->problem.axes = handle->axes;
    handle->search = search_create(&handle->problem);
    return true;
}
