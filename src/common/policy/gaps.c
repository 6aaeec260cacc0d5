#include "common/policy/gaps.h"

/* The centre of the cell whose lowest corner is this context. False at an upper edge. */
static bool find_centre(const struct lookup_table *table, const struct lookup_map *map,
                        size_t index, double *values) {
    for (size_t k = table->n_variables; k-- > 0;) {
        const struct lookup_levels *levels = &map->levels[k];
        size_t low = index % levels->count, high = low + (levels->count > 1);
        if (high == levels->count)
            return false;
        values[table->variables[k].value] = (levels->values[low] + levels->values[high]) / 2;
        index /= levels->count;
    }
    return true;
}

bool gaps_next(const struct policy *policy, const struct lookup_map *map, size_t *cursor,
               double *values) {
    struct policy_answer answer;
    while (map->is_grid && map->n_contexts > 1 && *cursor < map->n_contexts)
        if (find_centre(&policy->table, map, (*cursor)++, values) &&
            policy_look_up(policy, values, 0, false, &answer) != LOOKUP_OK)
            return true;
    return false;
}
