#include "tool/policy/c_header.h"

#include "common/base/memory.h"
#include "tool/policy/c_syntax.h"
#include "tool/policy/c_tables.h"

#include <ctype.h>
#include <stdio.h>

enum { LONGEST_PREFIX = 30 };

/* The lines of common/policy/lookup/. */
static const char *const lookup_source[] = {
#include "lookup_source.inc"
};

static const char introduction[] =
    "/* A look-up table written by `mmopt policy --c`, for C99 or C++. Link with -lm.\n"
    " *\n"
    " *     double variables[LOOKUP_N_VARIABLES], parameters[LOOKUP_N_PARAMETERS];\n"
    " *     variables[LOOKUP_VARIABLE_...] = ...;\n"
    " *     int branch = lookup_look_up(variables, 0, false, parameters);\n"
    " *\n"
    " * The second argument is a branch, or 0 for the best; the third allows extrapolation. It\n"
    " * returns the branch that it used, or else minus an enum lookup_status and leaves the\n"
    " * parameters as they were. A choice between texts is its index. It allocates nothing and\n"
    " * keeps no state. */\n"
    "#ifndef LOOKUP_HEADER\n"
    "#define LOOKUP_HEADER\n\n";

static const char look_up[] =
    "static inline int lookup_look_up(const double *variables, int branch, bool extrapolate,\n"
    "                                 double *parameters) {\n"
    "    double values[LOOKUP_N_VALUES] = {0};\n"
    "    struct lookup_stencil stencil;\n"
    "    for (size_t k = 0; k < lookup_data.n_variables; k++)\n"
    "        values[lookup_data.variables[k].value] = variables[k];\n"
    "    enum lookup_status status = lookup_query(&lookup_data, values, &branch, extrapolate, "
    "&stencil);\n"
    "    if (status != LOOKUP_OK)\n"
    "        return -(int)status;\n"
    "    lookup_complete(0, values);\n"
    "    for (size_t i = 0; i < LOOKUP_N_PARAMETERS; i++)\n"
    "        parameters[i] = values[lookup_results[i]];\n"
    "    return branch;\n"
    "}\n\n"
    "/* False if the branch's check around this place has failed or broken a constraint. */\n"
    "static inline bool lookup_is_feasible(const double *variables, int branch) {\n"
    "    const struct lookup_map *map = lookup_find_map(&lookup_data, variables);\n"
    "    struct lookup_stencil stencil;\n"
    "    if (!map)\n"
    "        return false;\n"
    "    lookup_surround(&lookup_data, map, variables, &stencil);\n"
    "    return !lookup_is_breached(&lookup_data, &stencil, branch);\n"
    "}\n\n"
    "#endif\n";

/* The variables or the parameters of the header's function. */
struct name_list {
    const char *macro, *word; /* "VARIABLE" and "variable" */
    size_t count, *values;
};

/* Adds the name in letters, digits and underscores, numbered if that is taken. */
static const char *add_identifier(struct texts *taken, const char *name) {
    char *plain = memory_printf("%s", name);
    for (char *at = plain; *at; at++)
        *at = isascii(*at) && isalnum(*at) ? *at : '_';
    char *identifier = memory_printf("%s", plain);
    for (int number = 2; texts_find(taken, identifier) < taken->count; number++) {
        free(identifier);
        identifier = memory_printf("%s_%d", plain, number);
    }
    texts_add(taken, identifier);
    free(identifier);
    free(plain);
    return taken->items[taken->count - 1];
}

static void print_texts(size_t count, char *const *texts) {
    fputs("[] = {", stdout);
    for (size_t i = 0; i < count; i++) {
        c_print_text(texts[i]);
        fputs(", ", stdout);
    }
    puts("NULL};");
}

static void print_names(const struct space *space, const char *prefix, struct name_list list) {
    struct texts identifiers = {0}, names = {0}, units = {0};
    puts("enum {");
    for (size_t k = 0; k < list.count; k++) {
        const struct parameter *parameter = &space->parameters[list.values[k]];
        c_print_source(prefix, "    LOOKUP_%s_", list.macro);
        printf("%s,\n", add_identifier(&identifiers, parameter->name));
        texts_add(&names, parameter->name);
        texts_add(&units, parameter->unit);
    }
    c_print_source(prefix, "    LOOKUP_N_%sS\n};\n", list.macro);
    c_print_source(prefix, "static const char *const lookup_%s_names", list.word);
    print_texts(names.count, names.items);
    c_print_source(prefix, "static const char *const lookup_%s_units", list.word);
    print_texts(units.count, units.items);
    for (size_t k = 0; k < list.count; k++) {
        const struct parameter *parameter = &space->parameters[list.values[k]];
        if (!parameter->labels)
            continue;
        c_print_source(prefix, "static const char *const lookup_%s_choices_", list.word);
        fputs(identifiers.items[k], stdout);
        print_texts(parameter->n_choices, parameter->labels);
    }
    putchar('\n');
    texts_free(&identifiers);
    texts_free(&names);
    texts_free(&units);
}

static void print_interface(const struct stored_policy *stored, const char *prefix) {
    const struct space *space = stored->space;
    const struct lookup_table *table = &stored->policy->table;
    struct name_list variables = {"VARIABLE", "variable", 0, NEW(size_t, table->n_variables)};
    struct name_list parameters = {"PARAMETER", "parameter", 0, NEW(size_t, space->n_values)};
    for (; variables.count < table->n_variables; variables.count++)
        variables.values[variables.count] = table->variables[variables.count].value;
    for (size_t i = 0; i < space->n_values; i++)
        if (stored_is_result(stored, i))
            parameters.values[parameters.count++] = i;
    puts("#include <stddef.h>\n");
    print_names(space, prefix, variables);
    print_names(space, prefix, parameters);
    c_print_source(prefix, "enum { LOOKUP_N_BRANCHES = %d };\n\n", stored->n_branches);
    c_print_source(prefix, "/* The rest is the table and its arithmetic. */\n\n"
                           "static const size_t lookup_results[] = {");
    for (size_t k = 0; k < parameters.count; k++)
        printf("%zu, ", parameters.values[k]);
    puts("};");
    free(variables.values);
    free(parameters.values);
}

static void print_limits(const struct stored_policy *stored, const char *prefix) {
    const struct lookup_table *table = &stored->policy->table;
    size_t variables = table->n_variables ? table->n_variables : 1, corners = variables + 1;
    for (size_t m = 0; m < table->n_maps; m++) {
        size_t cell = table->maps[m].is_grid;
        for (size_t k = 0; k < table->n_variables; k++)
            cell *= table->maps[m].levels[k].count > 1 ? 2 : 1;
        corners = cell > corners ? cell : corners;
    }
    size_t normals = table->n_axes < LOOKUP_MAX_NORMALS ? table->n_axes : LOOKUP_MAX_NORMALS;
    c_print_source(prefix,
                   "enum {\n    LOOKUP_N_VALUES = %zu,\n    LOOKUP_MAX_AXES = %zu,\n"
                   "    LOOKUP_MAX_VARIABLES = %zu,\n    LOOKUP_MAX_CORNERS = %zu,\n"
                   "    LOOKUP_MAX_NORMALS = %zu\n};\n\n",
                   stored->space->n_values, table->n_axes, variables, corners,
                   table->n_rules ? normals : 1);
}

static bool is_prefix(const char *text) {
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return islower((unsigned char)*text) && !text[length] && length <= LONGEST_PREFIX;
}

bool c_header_print(const struct stored_policy *stored, const char *prefix, struct error *error) {
    if (!is_prefix(prefix))
        return error_set(error, ERROR_USAGE,
                         "--name needs a small letter, and then up to %d small letters, digits or "
                         "underscores, not \"%.200s\"",
                         LONGEST_PREFIX - 1, prefix);
    if (stored->policy->obstacle)
        return error_set(error, ERROR_USAGE,
                         "nothing can be interpolated, as %s; --csv gives the table",
                         stored->policy->obstacle);
    c_print_source(prefix, "%s", introduction);
    print_interface(stored, prefix);
    print_limits(stored, prefix);
    for (size_t i = 0; i < LENGTH(lookup_source); i++)
        c_print_source(prefix, "%s", lookup_source[i]);
    c_tables_print(stored, prefix);
    c_print_source(prefix, "%s", look_up);
    return true;
}
