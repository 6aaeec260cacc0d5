#include "common/policy/policy.h"

#include "common/base/memory.h"
#include "common/policy/lookup/query.h"
#include "common/policy/maps.h"
#include "common/policy/rules.h"

_Static_assert(LOOKUP_MAX_AXES >= CONFIG_MAX_VALUES, "a point must fit");
_Static_assert(2 * LOOKUP_MAX_CORNERS > CONFIG_MAX_CONTEXTS, "a grid's cell must fit");

static void describe_axes(struct lookup_table *table, const struct space *space) {
    struct lookup_axis *axes = NEW(struct lookup_axis, space->dim);
    for (size_t i = 0; i < space->n_values; i++) {
        const struct parameter *parameter = &space->parameters[i];
        const struct axis *axis = &parameter->axis;
        if (parameter->free)
            axes[table->n_axes++] =
                (struct lookup_axis){.value = i,
                                     .min = axis->min,
                                     .max = axis->max,
                                     .step = axis->step,
                                     .decimals = axis_decimals(axis),
                                     .log = axis->log,
                                     .text = parameter->labels != NULL,
                                     .choices = parameter->n_choices ? parameter->choices : NULL};
    }
    table->axes = axes;
}

struct policy *policy_create(const struct config *config) {
    struct policy *policy = NEW(struct policy, 1);
    policy->config = config;
    describe_axes(&policy->table, &config->space);
    maps_build(policy);
    rules_build(policy);
    return policy;
}

void policy_destroy(struct policy *policy) {
    if (!policy)
        return;
    for (size_t context = 0; context < policy->table.n_contexts; context++)
        policy_clear(policy, context);
    for (size_t i = 0; i < policy->table.n_breaches; i++)
        free((void *)policy->table.breaches[i].contexts);
    free((void *)policy->table.breaches);
    rules_free(policy);
    maps_free(policy);
    free((void *)policy->table.axes);
    free(policy);
}

static double cost_sign(const struct policy *policy) {
    return objective_shape(policy->config->objective, 0).maximize ? -1 : 1;
}

void policy_set(struct policy *policy, size_t context, int branch, const double *point,
                double objective, double tolerance) {
    struct lookup_context *slot = &policy->slots[policy->slot_of[context]];
    struct lookup_entry *entry = (struct lookup_entry *)lookup_find_entry(slot, branch);
    if (entry) {
        free((void *)entry->point);
    } else {
        entry = memory_resize((void *)slot->entries, slot->n_entries + 1, sizeof *entry);
        slot->entries = entry;
        entry += slot->n_entries++;
    }
    *entry = (struct lookup_entry){branch, cost_sign(policy) * objective, tolerance,
                                   memory_clone(point, policy->table.n_axes, sizeof *point)};
}

void policy_surround(const struct policy *policy, const double *values,
                     struct lookup_stencil *stencil) {
    const struct lookup_table *table = &policy->table;
    double place[LOOKUP_MAX_VARIABLES] = {0};
    for (size_t k = 0; !policy->obstacle && k < table->n_variables; k++)
        place[k] = values[table->variables[k].value];
    const struct lookup_map *map = lookup_find_map(table, place);
    stencil->count = 0;
    if (map)
        lookup_surround(table, map, place, stencil);
}

void policy_add_breach(struct policy *policy, int branch, const double *values) {
    struct lookup_table *table = &policy->table;
    struct lookup_stencil stencil;
    policy_surround(policy, values, &stencil);
    if (!stencil.count)
        return;
    struct lookup_breach *all =
        memory_resize((void *)table->breaches, table->n_breaches + 1, sizeof *all);
    all[table->n_breaches++] =
        (struct lookup_breach){branch, stencil.count,
                               (const struct lookup_context *const *)memory_clone(
                                   (const void *)stencil.contexts, stencil.count, sizeof(void *))};
    table->breaches = all;
}

void policy_clear(struct policy *policy, size_t context) {
    struct lookup_context *slot = &policy->slots[policy->slot_of[context]];
    for (size_t e = 0; e < slot->n_entries; e++)
        free((void *)slot->entries[e].point);
    free((void *)slot->entries);
    slot->entries = NULL;
    slot->n_entries = 0;
}

enum lookup_status policy_look_up(const struct policy *policy, double *values, int branch,
                                  bool extrapolate, struct policy_answer *answer) {
    answer->branch = branch;
    answer->objective = NAN;
    answer->stencil.count = 0;
    if (policy->obstacle)
        return LOOKUP_NO_MAP;
    enum lookup_status status =
        lookup_query(&policy->table, values, &answer->branch, extrapolate, &answer->stencil);
    if (status == LOOKUP_OK) {
        double cost = 0, tolerance = 0;
        lookup_cost(&answer->stencil, answer->branch, &cost, &tolerance);
        answer->objective = cost_sign(policy) * cost;
        rules_complete(policy, 0, values);
    }
    return status;
}

size_t policy_corner(const struct policy *policy, const struct policy_answer *answer,
                     size_t index) {
    return policy->context_of[answer->stencil.contexts[index] - policy->slots];
}

bool policy_has_variable(const struct policy *policy, size_t value) {
    for (size_t k = 0; k < policy->table.n_variables; k++)
        if (policy->table.variables[k].value == value)
            return true;
    return false;
}

size_t policy_map_of(const struct policy *policy, size_t context) {
    const struct lookup_table *table = &policy->table;
    return (size_t)(lookup_find_map(table, policy->slots[policy->slot_of[context]].place) -
                    table->maps);
}
