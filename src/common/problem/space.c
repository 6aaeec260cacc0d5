#include "common/problem/space.h"

#include "common/base/memory.h"
#include "common/problem/formula.h"
#include "common/text/number.h"

#include <math.h>
#include <string.h>

/* A formula magnifies the rounding of the numbers in a sheet. */
static const double derived_tolerance = 1e-9;

/* Spreadsheets keep 15 digits. */
static bool same_number(double a, double b) {
    return fabs(a - b) <= 1e-14 * fabs(b);
}

static size_t nearest_choice(const struct parameter *parameter, double value) {
    size_t nearest = 0;
    for (size_t k = 1; k < parameter->n_choices; k++)
        if (fabs(parameter->choices[k] - value) < fabs(parameter->choices[nearest] - value))
            nearest = k;
    return nearest;
}

static double to_value(const struct parameter *parameter, double coordinate) {
    return parameter->n_choices ? parameter->choices[lround(coordinate)] : coordinate;
}

/* Sets the coordinate of the nearest allowed value, and returns whether that is the value. */
static bool to_coordinate(const struct parameter *parameter, double value, double *coordinate) {
    const struct axis *axis = &parameter->axis;
    if (parameter->n_choices) {
        *coordinate = (double)nearest_choice(parameter, value);
    } else if (axis->step > 0) {
        double index = round((value - axis->min) / axis->step);
        *coordinate = axis_level(axis, fmax(0, fmin(index, axis_levels(axis) - 1)));
        if (fabs(value - *coordinate) <= 1e-9 * axis->step)
            return true;
    } else {
        *coordinate = fmax(axis->min, fmin(value, axis->max));
    }
    return same_number(value, to_value(parameter, *coordinate));
}

bool parameter_admit(const struct parameter *parameter, double *value, struct error *error) {
    if (!parameter->free)
        return true;
    const struct axis *axis = &parameter->axis;
    double coordinate = 0;
    if (to_coordinate(parameter, *value, &coordinate)) {
        *value = to_value(parameter, coordinate);
        return true;
    }
    if (!parameter->n_choices && !(*value >= axis->min && *value <= axis->max))
        return error_set(error, ERROR_USAGE, "%s is outside the range from %s to %s",
                         number_format(*value).text, number_format(axis->min).text,
                         number_format(axis->max).text);
    return error_set(error, ERROR_USAGE, "%s is not one of the %s; the nearest is %s",
                     number_format(*value).text, parameter->n_choices ? "choices" : "steps",
                     number_format(to_value(parameter, coordinate)).text);
}

bool parameter_parse(const struct parameter *parameter, const char *text, double *value,
                     struct error *error) {
    if (!parameter->labels) {
        if (number_parse(text, strlen(text), '.', value) && isfinite(*value))
            return true;
        return error_set(error, ERROR_USAGE, "\"%.200s\" is not a number such as 0.5", text);
    }
    for (size_t k = 0; k < parameter->n_choices; k++) {
        if (strcmp(parameter->labels[k], text) == 0) {
            *value = parameter->choices[k];
            return true;
        }
    }
    return error_set(
        error, ERROR_USAGE, "\"%.200s\" is not a choice; %s", text,
        suggest(text, parameter->n_choices, (const char *const *)parameter->labels).text);
}

bool parameter_check_numeric(const struct parameter *parameter, struct error *error) {
    for (size_t k = 0; parameter->labels && k < parameter->n_choices; k++) {
        const char *text = parameter->labels[k];
        double number = 0;
        if (parameter->n_choices == 1 ||
            number_parse(text, strlen(text), strchr(text, ',') ? ',' : '.', &number))
            return error_set(error, ERROR_USAGE,
                             "%s is the text \"%.200s\", which would count as %zu here; write a "
                             "number such as 0.5, without quotes",
                             parameter->name, text, k);
    }
    return true;
}

bool parameter_is_real(const struct parameter *parameter) {
    const struct axis *axis = &parameter->axis;
    if (parameter->derived)
        return parameter->pointed;
    return parameter->free && parameter->n_choices == 0 &&
           (axis->step == 0 || axis->step != trunc(axis->step) || axis->min != trunc(axis->min));
}

const char *parameter_label(const struct parameter *parameter, double value) {
    if (!parameter->labels || !(value >= 0 && value < (double)parameter->n_choices))
        return NULL;
    return parameter->labels[(size_t)value];
}

void space_expand(const struct space *space, size_t scenario, const double *point, double *values) {
    const double *fixed = space->fixed + scenario * space->n_values;
    for (size_t i = 0; i < space->n_values; i++)
        values[i] =
            space->parameters[i].free ? to_value(&space->parameters[i], *point++) : fixed[i];
    space_derive(space, values);
}

void space_derive(const struct space *space, double *values) {
    for (size_t k = 0; k < space->n_derivations; k++) {
        const struct derivation *derivation = &space->derivations[k];
        values[derivation->value] =
            formula_evaluate(derivation->formula, values) + 0.0; /* not -0 */
    }
}

void space_draw(const struct space *space, size_t scenario, struct rng *rng, double *values) {
    double *point = NEW(double, space->dim);
    for (size_t d = 0; d < space->dim; d++)
        point[d] = axis_from_unit(&space->axes[d], rng_uniform(rng));
    space_expand(space, scenario, point, values);
    free(point);
}

void space_restate(const struct space *space, size_t scenario, const double *values,
                   double *restated) {
    const double *fixed = space->fixed + scenario * space->n_values;
    for (size_t i = 0; i < space->n_values; i++)
        restated[i] = space->parameters[i].free ? values[i] : fixed[i];
    space_derive(space, restated);
}

bool space_reduce(const struct space *space, const double *values, double *point) {
    bool allowed = true;
    for (size_t i = 0; i < space->n_values; i++)
        if (space->parameters[i].free)
            allowed &= to_coordinate(&space->parameters[i], values[i], point++);
    return allowed;
}

bool space_start(const struct space *space, double *point) {
    bool given = false;
    for (size_t i = 0; i < space->n_values; i++) {
        const struct parameter *parameter = &space->parameters[i];
        if (!parameter->free)
            continue;
        if (isnan(parameter->start))
            *point = axis_from_unit(&parameter->axis, 0.5);
        else
            given |= to_coordinate(parameter, parameter->start, point);
        point++;
    }
    return given;
}

static bool follows_formulas(const struct space *space, const double *fixed, const double *values) {
    double *expected = NEW(double, space->n_values);
    for (size_t i = 0; i < space->n_values; i++)
        expected[i] = space->parameters[i].free ? values[i] : fixed[i];
    space_derive(space, expected);
    bool follows = true;
    for (size_t k = 0; k < space->n_derivations; k++) {
        size_t i = space->derivations[k].value;
        follows &= !(fabs(values[i] - expected[i]) > derived_tolerance * fabs(expected[i]));
    }
    free(expected);
    return follows;
}

bool space_in_context(const struct space *space, size_t context, const double *values) {
    const double *fixed = space->fixed + context * space->n_values;
    for (size_t i = 0; i < space->n_values; i++)
        if (!isnan(fixed[i]) && !isnan(values[i]) && !same_number(values[i], fixed[i]))
            return false;
    return space->n_derivations == 0 || follows_formulas(space, fixed, values);
}

bool space_is_coordinate(const struct space *space, size_t value) {
    const double *first = space->fixed + value;
    if (space->parameters[value].separates || isnan(*first))
        return false;
    for (size_t context = 1; context < space->n_contexts; context++)
        if (first[context * space->n_values] != *first)
            return true;
    return false;
}

bool space_same_map(const struct space *space, size_t context, size_t other) {
    for (size_t i = 0; i < space->n_values; i++)
        if (space->parameters[i].separates && space->fixed[context * space->n_values + i] !=
                                                  space->fixed[other * space->n_values + i])
            return false;
    return true;
}

static bool find_name(const char *kind, size_t count, char *const *names, const char *name,
                      size_t *index, struct error *error) {
    for (*index = 0; *index < count; ++*index)
        if (strcmp(names[*index], name) == 0)
            return true;
    size_t n_named = count && *names[0] ? count : 0;
    return error_set(error, ERROR_USAGE, "no %s is named \"%.200s\"; %s", kind, name,
                     suggest(name, n_named, (const char *const *)names).text);
}

bool space_find_context(const struct space *space, const char *name, size_t *context,
                        struct error *error) {
    return find_name("context", space->n_contexts, space->context_names, name, context, error);
}

bool space_find_case(const struct space *space, const char *name, size_t *index,
                     struct error *error) {
    return find_name("case", space->n_cases, space->case_names, name, index, error);
}

size_t space_find(const struct space *space, const char *name) {
    size_t i = 0;
    while (i < space->n_values && strcmp(space->parameters[i].name, name) != 0)
        i++;
    return i;
}

struct suggestion space_suggest(const struct space *space, const char *name) {
    const char **names = NEW(const char *, space->n_values);
    for (size_t i = 0; i < space->n_values; i++)
        names[i] = space->parameters[i].name;
    struct suggestion suggestion = suggest(name, space->n_values, names);
    free(names);
    return suggestion;
}

void space_free(struct space *space) {
    for (size_t i = 0; i < space->n_values; i++) {
        struct parameter *parameter = &space->parameters[i];
        for (size_t k = 0; parameter->labels && k < parameter->n_choices; k++)
            free(parameter->labels[k]);
        free(parameter->name);
        free(parameter->unit);
        free(parameter->choices);
        free(parameter->labels);
    }
    for (size_t c = 0; c < space->n_contexts; c++)
        free(space->context_names[c]);
    for (size_t k = 0; k < space->n_cases; k++)
        free(space->case_names[k]);
    free(space->case_names);
    for (size_t k = 0; k < space->n_derivations; k++)
        formula_free(space->derivations[k].formula);
    free(space->derivations);
    free(space->parameters);
    free(space->axes);
    free(space->context_names);
    free(space->fixed);
}
