#include "tool/policy/c_tables.h"

#include "tool/policy/c_syntax.h"

#include <stdio.h>

static const char *truth(bool value) {
    return value ? "true" : "false";
}

/* Each with a comma after it. */
static void print_numbers(size_t count, const double *numbers) {
    for (size_t i = 0; i < count; i++) {
        c_print_number(numbers[i]);
        fputs(i + 1 < count ? ", " : ",", stdout);
    }
}

/* C has no empty arrays. */
static void print_row(size_t count, const double *numbers) {
    fputs(count ? "{" : "{0", stdout);
    print_numbers(count, numbers);
    putchar('}');
}

static void print_fixed_values(const struct stored_policy *stored) {
    const struct space *space = stored->space;
    for (size_t i = 0; i < space->n_values; i++) {
        if (isnan(space->fixed[i]) || policy_has_variable(stored->policy, i))
            continue;
        if (stored->same_in_all_cases[i]) {
            printf("    values[%zu] = ", i);
            c_print_number(space->fixed[i]);
            puts(";");
            continue;
        }
        printf("    static const double cases_%zu[] = {", i);
        for (size_t k = 0; k < space->n_cases; k++)
            print_numbers(1, &space->fixed[space_scenario(space, 0, k) * space->n_values + i]);
        printf("};\n    values[%zu] = cases_%zu[case_index];\n", i, i);
    }
}

static void print_formulas(const struct stored_policy *stored, const char *prefix) {
    const struct space *space = stored->space;
    const struct policy *policy = stored->policy;
    c_print_source(prefix, "\n/* The fixed and the derived values. */\n"
                           "static inline void lookup_complete(size_t case_index, double *values) "
                           "{\n    (void)case_index, (void)values;\n");
    print_fixed_values(stored);
    for (size_t k = 0; k < space->n_derivations; k++) {
        printf("    values[%zu] = (", space->derivations[k].value);
        c_print_formula(prefix, space, space->derivations[k].formula);
        puts(") + 0.0;");
    }
    c_print_source(prefix, "}\n\nstatic inline double lookup_rule_excess(const struct lookup_table "
                           "*table, size_t rule, double *values) {\n"
                           "    (void)table, (void)rule, (void)values;\n");
    for (size_t rule = 0; rule < policy->table.n_rules; rule++) {
        c_print_source(prefix,
                       "    if (rule == %zu) {\n        lookup_complete(%zu, values);\n"
                       "        return ",
                       rule, policy->rules[rule].case_index);
        c_print_excess(prefix, space, policy->rules[rule].constraint);
        puts(";\n    }");
    }
    puts("    return 0;\n}\n");
}

static void print_axes(const struct lookup_table *table, const char *prefix) {
    for (size_t j = 0; j < table->n_axes; j++)
        if (table->axes[j].choices) {
            c_print_source(prefix, "static const double lookup_choices_%zu[] = ", j);
            print_row((size_t)table->axes[j].max + 1, table->axes[j].choices);
            puts(";");
        }
    c_print_source(prefix, "static const struct lookup_axis lookup_axes[] = {\n");
    for (size_t j = 0; j < table->n_axes; j++) {
        const struct lookup_axis *axis = &table->axes[j];
        printf("    {%zu, ", axis->value);
        print_numbers(4, (double[]){axis->min, axis->max, axis->step, axis->decimals});
        printf(" %s, %s, ", truth(axis->log), truth(axis->text));
        c_print_source(prefix, axis->choices ? "lookup_choices_%zu},\n" : "NULL},\n", j);
    }
    c_print_source(prefix, "};\nstatic const struct lookup_variable lookup_variables[] = {%s",
                   table->n_variables ? "" : "{0, false}");
    for (size_t k = 0; k < table->n_variables; k++)
        printf("{%zu, %s}, ", table->variables[k].value, truth(table->variables[k].separates));
    puts("};");
}

static void print_entries(const struct policy *policy, const char *prefix) {
    const struct lookup_context *end = policy->slots + policy->table.n_contexts;
    c_print_source(prefix, "static const double lookup_points[][LOOKUP_MAX_AXES] = {\n");
    for (const struct lookup_context *slot = policy->slots; slot < end; slot++)
        for (size_t e = 0; e < slot->n_entries; e++) {
            fputs("    ", stdout);
            print_row(policy->table.n_axes, slot->entries[e].point);
            puts(",");
        }
    c_print_source(prefix, "};\nstatic const struct lookup_entry lookup_entries[] = {\n");
    size_t count = 0;
    for (const struct lookup_context *slot = policy->slots; slot < end; slot++)
        for (size_t e = 0; e < slot->n_entries; e++) {
            printf("    {%d, ", slot->entries[e].branch);
            print_numbers(2, (double[]){slot->entries[e].cost, slot->entries[e].tolerance});
            c_print_source(prefix, " lookup_points[%zu]},\n", count++);
        }
    puts("};");
}

static void print_contexts(const struct policy *policy, const char *prefix) {
    c_print_source(prefix, "static const double lookup_places[][LOOKUP_MAX_VARIABLES] = {\n");
    for (size_t slot = 0; slot < policy->table.n_contexts; slot++) {
        fputs("    ", stdout);
        print_row(policy->table.n_variables, policy->slots[slot].place);
        puts(",");
    }
    c_print_source(prefix, "};\nstatic const struct lookup_context lookup_contexts[] = {\n");
    for (size_t slot = 0, first = 0; slot < policy->table.n_contexts; slot++) {
        c_print_source(prefix, "    {lookup_places[%zu], %zu, lookup_entries + %zu},\n", slot,
                       policy->slots[slot].n_entries, first);
        first += policy->slots[slot].n_entries;
    }
    puts("};");
}

static void print_maps(const struct policy *policy, const char *prefix) {
    const struct lookup_table *table = &policy->table;
    for (size_t m = 0; m < table->n_maps; m++) {
        const struct lookup_levels *levels = table->maps[m].levels;
        for (size_t k = 0; k < table->n_variables; k++) {
            c_print_source(prefix, "static const double lookup_levels_%zu_%zu[] = ", m, k);
            print_row(levels[k].count, levels[k].values);
            puts(";");
        }
        c_print_source(prefix, "static const struct lookup_levels lookup_levels_%zu[] = {%s", m,
                       table->n_variables ? "" : "{0, NULL}");
        for (size_t k = 0; k < table->n_variables; k++)
            c_print_source(prefix, "{%zu, lookup_levels_%zu_%zu}, ", levels[k].count, m, k);
        puts("};");
    }
    c_print_source(prefix, "static const struct lookup_map lookup_maps[] = {\n");
    for (size_t m = 0; m < table->n_maps; m++)
        c_print_source(prefix, "    {%zu, lookup_contexts + %td, lookup_levels_%zu, %s},\n",
                       table->maps[m].n_contexts, table->maps[m].contexts - policy->slots, m,
                       truth(table->maps[m].is_grid));
    puts("};");
}

static void print_breaches(const struct policy *policy, const char *prefix) {
    const struct lookup_table *table = &policy->table;
    for (size_t i = 0; i < table->n_breaches; i++) {
        c_print_source(prefix, "static const struct lookup_context *const lookup_breach_%zu[] = {",
                       i);
        for (size_t k = 0; k < table->breaches[i].count; k++)
            c_print_source(prefix, "lookup_contexts + %td, ",
                           table->breaches[i].contexts[k] - policy->slots);
        puts("};");
    }
    c_print_source(prefix, "static const struct lookup_breach lookup_breaches[] = {%s\n",
                   table->n_breaches ? "" : "{0, 0, NULL}");
    for (size_t i = 0; i < table->n_breaches; i++)
        c_print_source(prefix, "    {%d, %zu, lookup_breach_%zu},\n", table->breaches[i].branch,
                       table->breaches[i].count, i);
    puts("};");
}

void c_tables_print(const struct stored_policy *stored, const char *prefix) {
    const struct lookup_table *table = &stored->policy->table;
    print_formulas(stored, prefix);
    print_axes(table, prefix);
    print_entries(stored->policy, prefix);
    print_contexts(stored->policy, prefix);
    print_maps(stored->policy, prefix);
    print_breaches(stored->policy, prefix);
    if (table->applies) {
        c_print_source(prefix, "static const bool lookup_where_rules_apply[] = {");
        for (size_t i = 0; i < table->n_rules * table->n_contexts; i++)
            printf("%s%d,", i % table->n_contexts ? "" : "\n    ", table->applies[i]);
        puts("\n};");
    }
    c_print_source(prefix,
                   "static const struct lookup_table lookup_data = {\n"
                   "    %zu, %zu, %zu, %zu, lookup_axes, lookup_variables, lookup_maps, %s, %zu, "
                   "lookup_rule_excess, %zu, lookup_breaches};\n\n",
                   table->n_axes, table->n_variables, table->n_maps, table->n_rules,
                   table->applies ? "lookup_where_rules_apply" : "NULL", table->n_contexts,
                   table->n_breaches);
}
