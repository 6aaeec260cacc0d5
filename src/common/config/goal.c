/* Reads [objective], and the own targets and constraints of contexts and cases. */
#include "common/config/sections.h"

#include "common/base/memory.h"
#include "common/config/scenarios.h"

#include <math.h>

/* A value replaces inherited limits, and a limit an inherited value. */
static bool read_aim(struct config_node *item, struct target *target, struct error *error) {
    struct config_node *value = item->kind == NODE_TABLE ? node_find(item, "value") : item;
    struct config_node *min = value == item ? NULL : node_find(item, "min");
    struct config_node *max = value == item ? NULL : node_find(item, "max");
    if (value && (min || max))
        return node_fail(item, error, "give either a value or limits (min, max), not both");
    if (value)
        target->min = target->max = NAN;
    if (min || max)
        target->value = NAN;
    return node_number(value, NULL, NODE_ANY, &target->value, error) &&
           node_number(min, NULL, NODE_ANY, &target->min, error) &&
           node_number(max, NULL, NODE_ANY, &target->max, error) &&
           (!(target->min >= target->max) || node_fail(item, error, "min must be below max"));
}

static bool read_weight(struct config_node *item, struct target *target, struct error *error) {
    struct config_node *weight = node_find(item, "weight"), *sigma = node_find(item, "sigma");
    double of_trace = target_fit(target) ? target->fit->sigma : NAN;
    if (weight && (sigma || !isnan(of_trace)))
        return node_fail(weight, error, "give either weight or sigma, which means 1 / sigma^2");
    target->sigma = weight ? NAN : isnan(target->sigma) ? of_trace : target->sigma;
    if (!node_number(weight, NULL, 0, 1e300, &target->weight, error) ||
        !node_number(sigma, NULL, 1e-150, 1e150, &target->sigma, error))
        return false;
    if (!isnan(target->sigma))
        target_set_sigma(target, target->sigma);
    return true;
}

static bool check_sigma(const struct config_node *item, const struct target *target,
                        struct error *error) {
    return isnan(target->sigma) || target_count_points(target) > 0 ||
           node_fail(item, error,
                     "sigma needs to know the measured points beforehand; write the trace's from "
                     "and to as dates");
}

static bool read_target(struct config_node *item, struct target *target, struct error *error) {
    if (!read_aim(item, target, error))
        return false;
    if (item->kind != NODE_TABLE)
        return read_weight(NULL, target, error) && check_sigma(item, target, error);
    return read_weight(item, target, error) && check_sigma(item, target, error) &&
           node_check_keys(item, error) &&
           (!isnan(target->value) || target_count_limits(target) ||
            node_fail(item, error, "value is missing; add value = 0, or a limit such as max = 14"));
}

static bool read_targets(struct config_node *parent, struct objective *objective, size_t context,
                         struct error *error) {
    struct config_node *table = NULL;
    if (!node_table(parent, "targets", &table, error))
        return false;
    if (table && objective_formula(objective))
        return node_fail(table, error, "give only one of maximize, minimize and targets");
    for (size_t k = 0; table && k < table->count; k++) {
        struct config_node *item = table->items[k];
        struct target *target = objective_aim(objective, context, item->key, error);
        if (!target)
            return node_blame(item, error);
        if (!read_target(item, target, error))
            return false;
    }
    return true;
}

static bool read_goal(struct config_node *table, struct objective *objective, struct error *error) {
    struct config_node *highest = node_find(table, "maximize");
    struct config_node *lowest = node_find(table, "minimize");
    node_find(table, "targets");
    node_find(table, "constraints");
    node_find(table, "over_cases");
    if (!node_check_keys(table, error))
        return false;
    if (highest && lowest)
        return node_fail(lowest, error, "give only one of maximize, minimize and targets");
    struct config_node *goal = highest ? highest : lowest;
    const char *text = NULL;
    if (!node_text(goal, NULL, &text, error))
        return false;
    if (goal && !objective_set_formula(objective, text, highest != NULL, error))
        return node_blame(goal, error);
    return read_targets(table, objective, OBJECTIVE_EVERY_CONTEXT, error);
}

static bool read_constraints(struct config_node *parent, struct objective *objective,
                             size_t context, struct error *error) {
    struct config_node *list = node_find(parent, "constraints");
    if (node_list_count(list) > CONFIG_MAX_CONSTRAINTS)
        return node_fail(list, error, "more than the limit of %d", CONFIG_MAX_CONSTRAINTS);
    for (size_t i = 0; i < node_list_count(list); i++) {
        struct config_node *item = node_list_item(list, i);
        const char *text = NULL;
        if (!node_text(item, NULL, &text, error))
            return false;
        if (!objective_constrain(objective, context, text, error))
            return node_blame(item, error);
    }
    return true;
}

/* `place` is blamed for a first scenario that is left without a goal. */
static bool read_scenario_goals(const struct config_node *place, const struct config *config,
                                struct error *error) {
    struct objective *objective = config->objective;
    size_t total = 0;
    for (size_t c = 0; c < space_scenarios(&config->space); c++) {
        struct config_node *tables[] = {scenario_context(config, c), scenario_case(config, c)};
        objective_inherit(objective, c);
        for (size_t i = 0; i < LENGTH(tables); i++)
            if (!read_targets(tables[i], objective, c, error) ||
                !read_constraints(tables[i], objective, c, error))
                return false;
        size_t count = objective_shape(objective, c).n_targets;
        if (!objective_formula(objective) && count == 0)
            return node_fail(c ? tables[c >= config->space.n_contexts] : place, error,
                             "a goal is missing; give one of maximize = \"formula\", minimize = "
                             "\"formula\" and targets = { output = value } in [objective]");
        total += count;
        if (total > CONFIG_MAX_TARGETS)
            return node_fail(place, error,
                             "more targets over all contexts and cases than the limit of %d",
                             CONFIG_MAX_TARGETS);
    }
    objective_split_target(objective);
    return true;
}

static bool read_over_cases(struct config_node *table, struct config *config, struct error *error) {
    static const char *const choices[] = {[OVER_MEAN] = "mean", [OVER_WORST] = "worst", NULL};
    struct config_node *node = node_find(table, "over_cases");
    int choice = OVER_MEAN;
    if (!node_choice(node, NULL, choices, &choice, error))
        return false;
    if (node && !config->cases)
        return node_fail(node, error, "there are no cases; add [[cases]], or leave this out");
    bool has_targets = !objective_formula(config->objective);
    config->over_cases = has_targets ? OVER_SUM : (enum over_cases)choice;
    return !has_targets || choice != OVER_WORST ||
           node_fail(
               node, error,
               "targets add up over the cases; for the worst miss, minimize a formula such as "
               "\"abs(speed - 52)\"");
}

bool objective_read(struct config_node *table, struct config *config, struct error *error) {
    config->objective = objective_create(&config->space, config->simulator.n_outputs,
                                         config->simulator.outputs, &config->simulator.fits);
    return read_goal(table, config->objective, error) &&
           read_scenario_goals(table ? table : config->root, config, error) &&
           read_over_cases(table, config, error) &&
           read_constraints(table, config->objective, OBJECTIVE_EVERY_CONTEXT, error) &&
           relations_constrain(config, error);
}
