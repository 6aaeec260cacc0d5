#include "common/policy/maps.h"

#include "common/base/memory.h"
#include "common/base/statistics.h"

static double fixed_at(const struct space *space, size_t context, size_t value) {
    return space->fixed[context * space->n_values + value];
}

static void find_variables(struct lookup_table *table, const struct space *space) {
    struct lookup_variable *variables = NEW(struct lookup_variable, space->n_values);
    for (size_t i = 0; i < space->n_values; i++) {
        bool differs = false;
        for (size_t c = 1; c < space->n_contexts && !isnan(space->fixed[i]); c++)
            differs |= fixed_at(space, c, i) != space->fixed[i];
        if (differs)
            variables[table->n_variables++] =
                (struct lookup_variable){i, space->parameters[i].separates};
    }
    table->variables = variables;
}

/* By the variables of one kind. */
static int compare_by(const struct policy *policy, size_t a, size_t b, bool separating) {
    const struct space *space = &policy->config->space;
    for (size_t k = 0; k < policy->table.n_variables; k++) {
        const struct lookup_variable *variable = &policy->table.variables[k];
        double left = fixed_at(space, a, variable->value);
        double right = fixed_at(space, b, variable->value);
        if (variable->separates == separating && left != right)
            return left < right ? -1 : 1;
    }
    return 0;
}

static int compare_contexts(const void *left, const void *right, void *policy) {
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = compare_by(policy, a, b, true);
    order = order ? order : compare_by(policy, a, b, false);
    return order ? order : (a > b) - (a < b);
}

static void fill_slots(struct policy *policy) {
    const struct lookup_table *table = &policy->table;
    policy->slots = NEW(struct lookup_context, table->n_contexts);
    policy->slot_of = NEW(size_t, table->n_contexts);
    policy->context_of = NEW(size_t, table->n_contexts);
    for (size_t c = 0; c < table->n_contexts; c++)
        policy->context_of[c] = c;
    qsort_r(policy->context_of, table->n_contexts, sizeof(size_t), compare_contexts, policy);
    for (size_t slot = 0; slot < table->n_contexts; slot++) {
        size_t context = policy->context_of[slot];
        double *place = NEW(double, table->n_variables);
        for (size_t k = 0; k < table->n_variables; k++)
            place[k] = fixed_at(&policy->config->space, context, table->variables[k].value);
        policy->slots[slot].place = place;
        policy->slot_of[context] = slot;
    }
}

static char *find_obstacle(const struct policy *policy) {
    if (policy->table.n_variables > LOOKUP_MAX_VARIABLES)
        return memory_printf("the contexts differ in more than %d variables", LOOKUP_MAX_VARIABLES);
    char *const *names = policy->config->space.context_names;
    for (size_t slot = 1; slot < policy->table.n_contexts; slot++) {
        size_t a = policy->context_of[slot - 1], b = policy->context_of[slot];
        if (compare_by(policy, a, b, true) == 0 && compare_by(policy, a, b, false) == 0)
            return memory_printf("no variable tells the contexts \"%s\" and \"%s\" apart", names[a],
                                 names[b]);
    }
    return NULL;
}

static struct lookup_levels find_levels(const struct lookup_map *map, size_t k) {
    double *values = NEW(double, map->n_contexts);
    for (size_t i = 0; i < map->n_contexts; i++)
        values[i] = map->contexts[i].place[k];
    values_sort(map->n_contexts, values);
    size_t count = 1;
    for (size_t i = 1; i < map->n_contexts; i++)
        if (values[i] != values[count - 1])
            values[count++] = values[i];
    return (struct lookup_levels){count, values};
}

static struct lookup_map make_map(const struct policy *policy, size_t first, size_t end) {
    struct lookup_levels *levels = NEW(struct lookup_levels, policy->table.n_variables);
    struct lookup_map map = {end - first, policy->slots + first, levels, false};
    double combinations = 1;
    for (size_t k = 0; k < policy->table.n_variables; k++) {
        levels[k] = find_levels(&map, k);
        combinations *= (double)levels[k].count;
    }
    map.is_grid = combinations == (double)map.n_contexts;
    return map;
}

void maps_build(struct policy *policy) {
    struct lookup_table *table = &policy->table;
    table->n_contexts = policy->config->space.n_contexts;
    find_variables(table, &policy->config->space);
    fill_slots(policy);
    policy->obstacle = find_obstacle(policy);
    struct lookup_map *maps = NEW(struct lookup_map, table->n_contexts);
    for (size_t first = 0, end = 1; !policy->obstacle && first < table->n_contexts; end++)
        if (end == table->n_contexts ||
            compare_by(policy, policy->context_of[first], policy->context_of[end], true) != 0) {
            maps[table->n_maps++] = make_map(policy, first, end);
            first = end;
        }
    table->maps = maps;
}

void maps_free(struct policy *policy) {
    const struct lookup_table *table = &policy->table;
    for (const struct lookup_map *map = table->maps; map < table->maps + table->n_maps; map++) {
        for (size_t k = 0; k < table->n_variables; k++)
            free((void *)map->levels[k].values);
        free((void *)map->levels);
    }
    for (size_t slot = 0; slot < table->n_contexts; slot++)
        free((void *)policy->slots[slot].place);
    free((void *)table->maps);
    free((void *)table->variables);
    free(policy->slots);
    free(policy->slot_of);
    free(policy->context_of);
    free(policy->obstacle);
}
