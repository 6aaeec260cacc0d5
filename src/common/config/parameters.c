/* Reads [parameters]. */
#include "common/config/sections.h"

#include "common/base/memory.h"
#include "common/config/series.h"
#include "common/text/number.h"

#include <math.h>
#include <string.h>

/* One parameter's keys. Each is NULL if absent. */
struct entry {
    struct config_node *place;
    struct config_node *min, *max, *step, *scale, *choices, *start, *value, *unit, *series,
        *formula;
};

struct parameter *parameters_add(struct config *config, const char *name,
                                 const struct config_node *place, struct error *error) {
    struct space *space = &config->space;
    bool taken = space_find(space, name) < space->n_values;
    for (size_t j = 0; j < config->simulator.n_outputs; j++)
        taken |= strcmp(config->simulator.outputs[j], name) == 0;
    if (!*name || strlen(name) > CONFIG_MAX_NAME) {
        node_fail(place, error, "a name must have 1 to %d bytes", CONFIG_MAX_NAME);
    } else if (taken) {
        node_fail(place, error, "\"%s\" is already a parameter or an output; rename one", name);
    } else if (space->n_values == CONFIG_MAX_VALUES) {
        node_fail(place, error, "more parameters than the limit of %d", CONFIG_MAX_VALUES);
    } else {
        space->parameters =
            memory_resize(space->parameters, space->n_values + 1, sizeof *space->parameters);
        space->parameters[space->n_values] =
            (struct parameter){.name = memory_printf("%s", name), .start = NAN, .place = place};
        return &space->parameters[space->n_values++];
    }
    return NULL;
}

static void add_choice(struct parameter *parameter, double value, const char *label) {
    size_t k = parameter->n_choices++;
    parameter->choices = memory_resize(parameter->choices, k + 1, sizeof(double));
    if (label) {
        parameter->labels = memory_resize(parameter->labels, k + 1, sizeof(char *));
        parameter->labels[k] = memory_printf("%s", label);
        value = (double)k;
    }
    /* Numbers go in order, so that neighbours in the search are neighbours in value. */
    for (; k > 0 && parameter->choices[k - 1] > value; k--)
        parameter->choices[k] = parameter->choices[k - 1];
    parameter->choices[k] = value;
}

bool parameter_read_value(struct config_node *node, struct parameter *parameter, bool open,
                          double *value, struct error *error) {
    bool numeric = !parameter->labels && (parameter->n_choices || !isnan(parameter->start));
    if (parameter->labels ? node->text != NULL : node->kind == NODE_TEXT && open && !numeric) {
        if (parameter->labels && parameter_parse(parameter, node->text, value, error))
            return true;
        if (!open)
            return node_blame(node, error);
        *value = (double)parameter->n_choices;
        add_choice(parameter, *value, node->text);
        return true;
    }
    if (parameter->labels)
        return node_mismatch(node, "text like its other values", error);
    parameter->pointed |= node->kind == NODE_REAL && open;
    if (node->kind == NODE_FLAG)
        *value = node->flag;
    return node->kind == NODE_FLAG || node_number(node, NULL, NODE_ANY, value, error);
}

static bool read_choices(const struct entry *entry, struct parameter *parameter,
                         struct error *error) {
    struct config_node *list = NULL;
    if (entry->min || entry->max || entry->step || entry->scale || entry->series)
        return node_fail(entry->choices, error, "give either choices or a range, not both");
    if (!node_array(entry->choices, NULL, &list, error))
        return false;
    if (list->count == 0 || list->count > CONFIG_MAX_CHOICES)
        return node_fail(list, error, "must list 1 to %d choices", CONFIG_MAX_CHOICES);
    for (size_t k = 0; k < list->count; k++) {
        double value = 0;
        if (!parameter_read_value(list->items[k], parameter, true, &value, error))
            return false;
        for (size_t other = 0; other < k; other++)
            if (parameter->choices[other] == value)
                return node_fail(list->items[k], error, "this choice is listed twice");
        if (!parameter->labels)
            add_choice(parameter, value, NULL);
    }
    parameter->axis = (struct axis){.max = (double)list->count - 1, .step = 1};
    return true;
}

static bool read_range(const struct entry *entry, const struct parameter *model, struct axis *axis,
                       struct error *error) {
    static const char *const scales[] = {"linear", "log", NULL};
    int scale = 0;
    *axis = model->axis;
    if (!node_number(entry->min, NULL, NODE_ANY, &axis->min, error) ||
        !node_number(entry->max, NULL, NODE_ANY, &axis->max, error) ||
        !node_number(entry->step, NULL, NODE_ANY, &axis->step, error) ||
        !node_choice(entry->scale, NULL, scales, &scale, error))
        return false;
    axis->log = scale == 1;
    double width = axis->max - axis->min;
    if (!(fabs(axis->min) <= 1e300 && fabs(axis->max) <= 1e300))
        return node_fail(entry->place, error,
                         "%s is missing; write { min = 0, max = 1 }, { choices = [1, 2, 5] } or a "
                         "fixed value",
                         fabs(axis->min) <= 1e300 ? "max" : "min");
    if (!(width > 0))
        return node_fail(entry->place, error, "min (%s) must be below max (%s)%s",
                         number_format(axis->min).text, number_format(axis->max).text,
                         width == 0 ? "; to fix the parameter, give value instead" : "");
    if (axis->log && axis->min <= 0)
        return node_fail(entry->place, error, "a log scale needs a min above 0, not %s",
                         number_format(axis->min).text);
    if ((entry->step || axis->step != 0) &&
        !(axis->step > 0 && axis_levels(axis) >= 2 && axis_levels(axis) < 1e15))
        return node_fail(entry->step ? entry->step : entry->place, error,
                         "the step must be from %g to %g (max - min), not %s", width * 1e-15, width,
                         number_format(axis->step).text);
    return true;
}

static bool read_series(const struct entry *entry, struct parameter *parameter,
                        struct error *error) {
    int series = 0;
    double min = 0, max = 0, members[CONFIG_MAX_CHOICES];
    if (!entry->min || !entry->max || entry->step)
        return node_fail(entry->series, error, "needs a min and a max, and no step");
    if (!node_choice(entry->series, NULL, series_names, &series, error) ||
        !node_number(entry->min, NULL, 1e-300, 1e300, &min, error) ||
        !node_number(entry->max, NULL, min, 1e300, &max, error))
        return false;
    size_t count = series_members(series, min, max, LENGTH(members), members);
    if (count == 0 || count > LENGTH(members))
        return node_fail(entry->series, error,
                         "has %zu members from min to max, and must have 1 to %d", count,
                         CONFIG_MAX_CHOICES);
    for (size_t k = 0; k < count; k++) {
        add_choice(parameter, members[k], NULL);
        parameter->pointed |= members[k] != trunc(members[k]);
    }
    parameter->axis = (struct axis){.max = (double)count - 1, .step = 1};
    return true;
}

static bool read_start(const struct entry *entry, const struct parameter *model,
                       struct parameter *parameter, struct error *error) {
    double start = model->start;
    if (entry->start) {
        if (!parameter_read_value(entry->start, parameter, false, &start, error))
            return false;
        if (!parameter_admit(parameter, &start, error))
            return node_blame(entry->start, error);
    } else if (parameter->labels || !parameter_admit(parameter, &start, error)) {
        start = NAN; /* the model's own value is no start if the user's range leaves it out */
    }
    parameter->start = start;
    return true;
}

static bool read_parameter(const struct entry *entry, const char *name, struct config *config,
                           struct error *error) {
    struct parameter *parameter = parameters_add(config, name, entry->place, error);
    if (!parameter)
        return false;
    struct parameter model = {.axis = {.min = NAN, .max = NAN}, .start = NAN};
    config->schema->describe(config, name, &model);
    const char *unit = model.unit ? model.unit : "";
    if (!node_text(entry->unit, NULL, &unit, error) ||
        (entry->choices && !read_choices(entry, parameter, error)) ||
        (entry->series && !read_series(entry, parameter, error)))
        return false;
    parameter->unit = memory_printf("%s", unit);

    /* A value wins over a range, so that --set parameters.gain.value=2 pins a parameter. */
    bool ranged = entry->min || entry->max;
    if (entry->value) {
        parameter->pointed |= ranged && !entry->step;
        return parameter_read_value(entry->value, parameter, !entry->choices && !ranged,
                                    &parameter->start, error);
    }
    if (entry->formula) {
        parameter->derived = true;
        return !(entry->choices || entry->series || entry->step || entry->scale || entry->start) ||
               node_fail(entry->formula, error, "a derived parameter takes only unit, min and max");
    }
    if (parameter->n_choices == 1) {
        parameter->start = parameter->choices[0];
        return true;
    }
    parameter->free = true;
    return (parameter->n_choices || read_range(entry, &model, &parameter->axis, error)) &&
           read_start(entry, &model, parameter, error);
}

/* With `count`, a key may list one value for each copy. */
static bool pick_copy(struct entry *entry, size_t index, size_t count, struct error *error) {
    struct config_node **keys[] = {&entry->min, &entry->max, &entry->start, &entry->value};
    for (size_t k = 0; k < LENGTH(keys); k++) {
        struct config_node *node = *keys[k];
        if (node && node->kind == NODE_ARRAY && node->count != count)
            return node_fail(node, error, "lists %zu values, but count is %zu", node->count, count);
        if (node)
            *keys[k] = node_list_item(node, index);
    }
    return true;
}

/* "p" gives p1, p2, ... and "p[]" gives p[1], p[2], ... */
static char *copy_name(const char *name, size_t number) {
    const char *brackets = strstr(name, "[]");
    const char *split = brackets ? brackets + 1 : name + strlen(name);
    return memory_printf("%.*s%zu%s", (int)(split - name), name, number, split);
}

static bool read_table(struct config_node *table, struct config *config, struct error *error) {
    struct entry entry = {.place = table};
    entry.min = node_find(table, "min");
    entry.max = node_find(table, "max");
    entry.step = node_find(table, "step");
    entry.scale = node_find(table, "scale");
    entry.choices = node_find(table, "choices");
    entry.start = node_find(table, "start");
    entry.value = node_find(table, "value");
    entry.unit = node_find(table, "unit");
    entry.series = node_find(table, "series");
    entry.formula = node_find(table, "formula");
    struct config_node *order = node_find(table, "order"), *change = node_find(table, "max_change");
    size_t count = 0;
    if (!node_count(table, "count", 1, CONFIG_MAX_VALUES, &count, error) ||
        !node_check_keys(table, error))
        return false;
    if ((order || change) && !count)
        return node_fail(order ? order : change, error, "describes a curve, so it needs a count");
    if (entry.formula && count)
        return node_fail(entry.formula, error, "gives one value, so it takes no count");
    bool done = count > 0 || read_parameter(&entry, table->key, config, error);
    for (size_t i = 0; done && i < count; i++) {
        struct entry copy = entry;
        char *name = copy_name(table->key, i + 1);
        done = pick_copy(&copy, i, count, error) && read_parameter(&copy, name, config, error);
        free(name);
    }
    return done;
}

bool parameters_read(struct config_node *table, struct config *config, struct error *error) {
    for (size_t i = 0; i < table->count; i++) {
        struct config_node *item = table->items[i];
        struct entry fixed = {.place = item, .value = item};
        if (item->kind == NODE_ARRAY)
            return node_mismatch(item, "{ min = 0, max = 1 }, { choices = [1, 2, 5] } or one value",
                                 error);
        if (item->kind == NODE_TABLE ? !read_table(item, config, error)
                                     : !read_parameter(&fixed, item->key, config, error))
            return false;
    }
    for (size_t i = 0; i < config->space.n_values; i++)
        if (config->space.parameters[i].free)
            return true;
    return node_fail(table, error,
                     "nothing to search; give a parameter a range, as in x = { min = 0, max = 1 }");
}
