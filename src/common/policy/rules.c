#include "common/policy/rules.h"

#include "common/base/memory.h"

#include <string.h>

void rules_complete(const struct policy *policy, size_t case_index, double *values) {
    const struct space *space = &policy->config->space;
    const struct lookup_table *table = &policy->table;
    const double *fixed = space->fixed + space_scenario(space, 0, case_index) * space->n_values;
    for (size_t i = 0, k = 0; i < space->n_values; i++)
        if (k < table->n_variables && table->variables[k].value == i)
            k++;
        else if (!space->parameters[i].free)
            values[i] = fixed[i];
    space_derive(space, values);
}

bool *rules_same_in_all_cases(const struct space *space) {
    bool *same = NEW(bool, space->n_values);
    for (size_t i = 0; i < space->n_values; i++) {
        same[i] = true;
        for (size_t k = 1; k < space->n_cases && !isnan(space->fixed[i]); k++)
            same[i] &=
                space->fixed[space_scenario(space, 0, k) * space->n_values + i] == space->fixed[i];
    }
    for (size_t d = 0; d < space->n_derivations; d++)
        for (size_t i = 0; i < space->n_values; i++)
            if (!same[i] && formula_uses(space->derivations[d].formula, i, i + 1))
                same[space->derivations[d].value] = false;
    return same;
}

static double rule_excess(const struct lookup_table *table, size_t rule, double *values) {
    const struct policy *policy = (const struct policy *)table; /* its first member */
    rules_complete(policy, policy->rules[rule].case_index, values);
    return constraint_excess(policy->rules[rule].constraint, values);
}

struct collection {
    struct policy *policy;
    const bool *same_in_all_cases;
    size_t capacity;
    bool *applies;
};

static bool depends_on_case(const struct collection *collection,
                            const struct constraint *constraint) {
    const struct constraints alone = {.count = 1, .items = (struct constraint *)constraint};
    for (size_t i = 0; i < collection->policy->config->space.n_values; i++)
        if (!collection->same_in_all_cases[i] && constraints_use(&alone, i))
            return true;
    return false;
}

/* Returns its row of flags. A constraint that several contexts spell alike is one rule. */
static bool *add_rule(struct collection *collection, const struct constraint *constraint,
                      size_t case_index) {
    struct policy *policy = collection->policy;
    size_t rule = 0, n_contexts = policy->table.n_contexts;
    case_index = case_index && depends_on_case(collection, constraint) ? case_index : 0;
    while (rule < policy->table.n_rules &&
           (policy->rules[rule].case_index != case_index ||
            strcmp(policy->rules[rule].constraint->text, constraint->text) != 0))
        rule++;
    if (rule == policy->table.n_rules) {
        RESERVE(policy->rules, collection->capacity, ++policy->table.n_rules);
        policy->rules[rule] = (struct policy_rule){constraint, case_index};
        collection->applies =
            memory_resize(collection->applies, collection->capacity, n_contexts * sizeof(bool));
        memset(collection->applies + rule * n_contexts, 0, n_contexts * sizeof(bool));
    }
    return collection->applies + rule * n_contexts;
}

static void collect_case(struct collection *collection, size_t case_index) {
    const struct config *config = collection->policy->config;
    size_t n_contexts = config->space.n_contexts, n_shared = 0;
    const struct constraint *each;
    for (; (each = objective_constraint(config->objective, OBJECTIVE_EVERY_CONTEXT, n_shared));
         n_shared++)
        if (each->screen)
            memset(add_rule(collection, each, case_index), true, n_contexts * sizeof(bool));
    for (size_t context = 0; context < n_contexts; context++) {
        size_t scenario = space_scenario(&config->space, context, case_index);
        for (size_t i = n_shared; (each = objective_constraint(config->objective, scenario, i));
             i++)
            if (each->screen)
                add_rule(collection, each, case_index)[collection->policy->slot_of[context]] = true;
    }
}

void rules_build(struct policy *policy) {
    const struct space *space = &policy->config->space;
    bool *same = rules_same_in_all_cases(space);
    struct collection collection = {.policy = policy, .same_in_all_cases = same};
    for (size_t k = 0; k < space_runs_per_point(space); k++)
        collect_case(&collection, k);
    policy->table.excess = rule_excess;
    if (collection.applies &&
        memchr(collection.applies, false, policy->table.n_rules * space->n_contexts))
        policy->table.applies = collection.applies;
    else
        free(collection.applies);
    free(same);
}

void rules_free(struct policy *policy) {
    free((void *)policy->table.applies);
    free(policy->rules);
}
