#include "worker/backends/fmu/compatibility.h"

#include "common/base/memory.h"
#include "common/text/suggest.h"
#include "worker/backends/backend.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Whole numbers beyond 2^53 are not exact as doubles. */
static const struct {
    double min, max;
} limits[FMU_STRING] = {
    [FMU_FLOAT64] = {-DBL_MAX, DBL_MAX},
    [FMU_FLOAT32] = {-FLT_MAX, FLT_MAX},
    [FMU_INT8] = {INT8_MIN, INT8_MAX},
    [FMU_UINT8] = {0, UINT8_MAX},
    [FMU_INT16] = {INT16_MIN, INT16_MAX},
    [FMU_UINT16] = {0, UINT16_MAX},
    [FMU_INT32] = {INT32_MIN, INT32_MAX},
    [FMU_UINT32] = {0, UINT32_MAX},
    [FMU_INT64] = {-0x1p53, 0x1p53},
    [FMU_UINT64] = {0, 0x1p53},
    [FMU_BOOLEAN] = {0, 1},
};

void fmu_parameter_defaults(struct fmu_element element, struct parameter *defaults) {
    const struct fmu_variable *variable = element.variable;
    if (variable->type > FMU_BOOLEAN)
        return;
    bool whole = variable->type > FMU_FLOAT32;
    double unbounded = whole ? INT32_MAX : 1e30; /* tools write a huge number for no bound */
    if (fabs(variable->min) < unbounded)
        defaults->axis.min = variable->min;
    if (fabs(variable->max) < unbounded)
        defaults->axis.max = variable->max;
    defaults->axis.step = whole;
    if (variable->type == FMU_BOOLEAN)
        defaults->axis = (struct axis){.min = 0, .max = 1, .step = 1};
    defaults->unit = variable->unit;
    double *starts = NEW(double, element.count);
    fmu_variable_starts(variable, element.count, starts);
    defaults->start = starts[element.index];
    free(starts);
}

bool fmu_check_unit(const char *given, const char *own, struct error *error) {
    return !given[0] || !own || !own[0] || strcmp(given, own) == 0 ||
           error_set(
               error, ERROR_USAGE,
               "its unit in the FMU is \"%s\", not \"%s\", and no unit is converted; use the FMU's",
               own, given);
}

bool fmu_check_value(const struct fmu_variable *variable, double value, struct error *error) {
    double min = fmax(variable->min, limits[variable->type].min);
    double max = fmin(variable->max, limits[variable->type].max);
    if (!(value >= min && value <= max))
        return error_set(error, ERROR_USAGE, "the FMU allows %s no value %s %g, such as %g",
                         variable->name, value < min ? "below" : "above", value < min ? min : max,
                         value);
    return variable->type <= FMU_FLOAT32 || value == trunc(value) ||
           error_set(error, ERROR_USAGE, "%s takes whole numbers, not %g", variable->name, value);
}

double fmu_item_number(const struct fmu_variable *variable, const char *name) {
    for (size_t i = 0; i < variable->n_items; i++)
        if (strcmp(variable->items[i].name, name) == 0)
            return variable->items[i].value;
    return NAN;
}

static bool check_label(const struct fmu_variable *variable, const char *label,
                        struct error *error) {
    if (variable->type == FMU_STRING)
        return true;
    if (variable->n_items == 0)
        return error_set(error, ERROR_USAGE, "%s takes numbers, not text", variable->name);
    if (!isnan(fmu_item_number(variable, label)))
        return fmu_check_value(variable, fmu_item_number(variable, label), error);
    const char **names = NEW(const char *, variable->n_items);
    for (size_t i = 0; i < variable->n_items; i++)
        names[i] = variable->items[i].name;
    error_set(error, ERROR_USAGE, "%s has no item \"%s\"; %s", variable->name, label,
              suggest(label, variable->n_items, names).text);
    free(names);
    return false;
}

bool fmu_check_parameter(struct fmu_element element, const struct space *space, size_t index,
                         struct error *error) {
    const struct fmu_variable *variable = element.variable;
    const struct parameter *parameter = &space->parameters[index];
    if (!variable->settable)
        return error_set(
            error, ERROR_USAGE,
            "%s cannot be set: the FMU computes it or has it compiled in; export it as "
            "a parameter",
            variable->name);
    if (variable->guess)
        return error_set(error, ERROR_USAGE,
                         "%s cannot be set: its start value is only a first guess "
                         "(initial=\"approx\") of what the FMU computes; export it as a parameter, "
                         "or with a fixed start value",
                         variable->name);
    if (variable->type == FMU_OTHER || (variable->type == FMU_STRING && variable->rank > 0))
        return error_set(error, ERROR_USAGE, "%s is neither a number nor one text", variable->name);
    if (variable->type == FMU_STRING && !parameter->labels)
        return error_set(error, ERROR_USAGE, "%s is text; give it choices", variable->name);
    if (variable->type > FMU_FLOAT32 && parameter_is_real(parameter))
        return error_set(error, ERROR_USAGE, "%s takes whole numbers; %s", variable->name,
                         parameter->derived ? "put round() around its formula"
                                            : "give it a whole min and step");

    bool ok = fmu_check_unit(parameter->unit, variable->unit, error);
    for (size_t i = 0; i < parameter->n_choices && ok; i++)
        ok = parameter->labels ? check_label(variable, parameter->labels[i], error)
                               : fmu_check_value(variable, parameter->choices[i], error);
    if (!ok || parameter->n_choices > 0 || parameter->derived)
        return ok;
    if (parameter->free)
        return fmu_check_value(variable, parameter->axis.min, error) &&
               fmu_check_value(variable, axis_from_unit(&parameter->axis, 1), error);
    for (size_t i = 0; i < space_scenarios(space) && ok; i++)
        ok = fmu_check_value(variable, space->fixed[i * space->n_values + index], error);
    return ok;
}
