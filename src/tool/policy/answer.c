#include "tool/policy/answer.h"

#include "common/base/memory.h"
#include "common/display/table.h"
#include "common/display/text.h"
#include "common/policy/lookup/query.h"
#include "common/summary/findings.h"
#include "tool/assignment.h"
#include "tool/policy/records.h"

struct query {
    const struct stored_policy *stored;
    double *values;
    struct policy_answer answer;
    bool extrapolated;
    const struct archive_check *check; /* the worst one among the same contexts, or NULL */
};

static bool assign(struct query *query, struct assignment assignment, struct error *error) {
    const struct stored_policy *stored = query->stored;
    size_t i = assignment.value;
    const struct parameter *parameter = &stored->space->parameters[i];
    double fixed = stored->space->fixed[i], *value = &query->values[i];
    const char *text = assignment.text;
    if (isnan(fixed) || !stored->same_in_all_cases[i])
        return error_set(error, ERROR_USAGE, "%s is %s, and no part of an operating point",
                         parameter->name,
                         isnan(fixed) ? "one of the parameters that the policy gives"
                                      : "a variable of the cases");
    if (!parameter->labels)
        text = strcmp(text, "true") == 0 ? "1" : strcmp(text, "false") == 0 ? "0" : text;
    if (!parameter_parse(parameter, text, value, error))
        return error_prefix(error, "%s", parameter->name);
    if (policy_has_variable(stored->policy, i) || *value == fixed)
        return true;
    char *only = optima_value_text(parameter, fixed);
    error_set(error, ERROR_USAGE, "%s is %s throughout the run, so nothing is known of %.200s",
              parameter->name, only, assignment.text);
    free(only);
    return false;
}

static bool read_place(struct query *query, const struct arguments *arguments,
                       struct error *error) {
    const struct space *space = query->stored->space;
    const struct lookup_table *table = &query->stored->policy->table;
    bool *given = NEW(bool, space->n_values), done = true;
    struct assignment assignment;
    for (size_t k = 1; done && k < arguments->n_operands; k++)
        done =
            assignment_read(space, arguments->operands[k], "variable", given, &assignment, error) &&
            assign(query, assignment, error);
    struct texts missing = {0};
    for (size_t k = 0; k < table->n_variables; k++)
        if (!given[table->variables[k].value])
            texts_add(&missing, space->parameters[table->variables[k].value].name);
    char *names = texts_join(&missing, ", ");
    if (done && missing.count)
        done =
            error_set(error, ERROR_USAGE, "the operating point also needs a value for %s", names);
    free(names);
    texts_free(&missing);
    free(given);
    return done;
}

static const struct lookup_map *map_of(const struct query *query) {
    const struct policy *policy = query->stored->policy;
    return &policy->table.maps[policy_map_of(policy, policy_corner(policy, &query->answer, 0))];
}

static void refuse_map(const struct query *query, struct error *error) {
    const struct stored_policy *stored = query->stored;
    const struct lookup_table *table = &stored->policy->table;
    struct texts maps = {0};
    for (size_t m = 0; m < table->n_maps; m++) {
        size_t context = stored_context(stored, &table->maps[m], 0);
        char *name = stored_place_text(
            stored, stored->space->fixed + context * stored->space->n_values, SEPARATING);
        texts_add(&maps, name);
        free(name);
    }
    char *asked = stored_place_text(stored, query->values, SEPARATING);
    char *known = texts_join(&maps, "; ");
    error_set(error, ERROR_USAGE,
              "no map has %.300s. Such variables separate maps and are never interpolated; the "
              "config's map.separate chooses them. There are maps for %.1000s",
              asked, known);
    free(asked);
    free(known);
    texts_free(&maps);
}

static void refuse_outside(const struct query *query, const char *place, struct error *error) {
    const struct lookup_map *map = map_of(query);
    char *extent = stored_extent_text(query->stored, map, 0);
    error_set(error, ERROR_USAGE,
              "%.500s is outside the map, whose contexts %s %.500s. Add contexts there, or give "
              "--extrapolate",
              place, map->is_grid ? "span" : "fill only part of", extent);
    free(extent);
}

static void refuse_hole(const struct query *query, const char *place, struct error *error) {
    const struct stored_policy *stored = query->stored;
    const struct lookup_stencil *stencil = &query->answer.stencil;
    size_t corner = 0;
    while (corner < stencil->count &&
           stored_entry(stored, policy_corner(stored->policy, &query->answer, corner), 0))
        corner++;
    if (corner == stencil->count) {
        error_set(error, ERROR_USAGE,
                  "the contexts around %.500s have no branch in common, and two branches are never "
                  "blended. Add a context there, or give --extrapolate to carry the nearest on",
                  place);
        return;
    }
    const char *name =
        stored->space->context_names[policy_corner(stored->policy, &query->answer, corner)];
    const struct lookup_map *map = map_of(query);
    const char *advice = lookup_nearest(&stored->policy->table, map, map->contexts->place,
                                        stored->branch) < map->n_contexts
                             ? "; --extrapolate goes on from where there is one"
                             : ", nor has any other of its map";
    if (stored->branch)
        error_set(error, ERROR_USAGE,
                  "branch %d does not reach %.500s: context %s has no entry on it%s",
                  stored->branch, place, name, advice);
    else
        error_set(error, ERROR_USAGE, "no branch reaches %.500s: context %s has no optimum%s",
                  place, name, advice);
}

static bool refuse(const struct query *query, enum lookup_status status, struct error *error) {
    char *place = stored_place_text(query->stored, query->values, ALL_VARIABLES);
    if (status == LOOKUP_NO_MAP)
        refuse_map(query, error);
    else if (status == LOOKUP_OUTSIDE)
        refuse_outside(query, place, error);
    else if (status == LOOKUP_NO_BRANCH)
        refuse_hole(query, place, error);
    else
        error_set(error, ERROR_USAGE,
                  "at %.500s, no point near branch %d meets the constraints on parameters", place,
                  query->answer.branch);
    free(place);
    return false;
}

static void find_check(struct query *query) {
    const struct stored_policy *stored = query->stored;
    const struct archive_findings *findings = &stored->archive->findings;
    struct lookup_stencil stencil;
    for (size_t i = 0; i < findings->n_checks; i++) {
        const struct archive_check *check = &findings->checks[i];
        if (check->branch != query->answer.branch)
            continue;
        policy_surround(stored->policy, stored_values(stored, check->sample), &stencil);
        if (stencil.count &&
            lookup_concerns(&query->answer.stencil, stencil.count, stencil.contexts) &&
            (!query->check || stored_check_is_worse(stored, check, query->check)))
            query->check = check;
    }
}

static bool look_up(struct query *query, bool extrapolate, struct error *error) {
    const struct policy *policy = query->stored->policy;
    int branch = query->stored->branch;
    enum lookup_status status =
        policy_look_up(policy, query->values, branch, false, &query->answer);
    query->extrapolated = extrapolate && (status == LOOKUP_OUTSIDE || status == LOOKUP_NO_BRANCH);
    if (query->extrapolated)
        status = policy_look_up(policy, query->values, branch, true, &query->answer);
    if (status != LOOKUP_OK)
        return refuse(query, status, error);
    if (query->extrapolated)
        query->answer.objective = NAN;
    else
        find_check(query);
    return true;
}

static bool copy_context(struct query *query, const char *name, struct error *error) {
    const struct stored_policy *stored = query->stored;
    size_t context = 0;
    if (!space_find_context(stored->space, name, &context, error))
        return false;
    const struct archive_optimum *entry = stored_entry(stored, context, 0);
    if (!entry)
        return error_set(error, ERROR_USAGE, "context %s has no %s", name,
                         stored->branch ? "entry on that branch" : "optimum");
    memcpy(query->values, stored_values(stored, entry->sample),
           stored->space->n_values * sizeof *query->values);
    query->answer.branch = entry->branch;
    query->answer.objective = entry->objective;
    return true;
}

static void write_answer(struct writer *writer, const void *data, size_t record) {
    const struct query *query = data;
    (void)record;
    writer_index(writer, "branch", (size_t)query->answer.branch);
    records_write_values(writer, query->stored, query->values);
    writer_number(writer, "expected", "", query->answer.objective);
    writer_number(writer, "checked", "", query->check ? query->check->objective : NAN);
    writer_flag(writer, "feasible", !query->check || query->check->feasible);
    writer_flag(writer, "coarse", query->check && query->check->coarse);
    writer_flag(writer, "extrapolated", query->extrapolated);
}

static void print_answer(const struct query *query) {
    const struct stored_policy *stored = query->stored;
    char *place = stored_place_text(stored, query->values, ALL_VARIABLES);
    text_print(stdout, "Branch %d%s%s\n\n", query->answer.branch, *place ? " at " : "", place);
    free(place);
    struct table table = table_make("lrl");
    for (size_t i = 0; i < stored->space->n_values; i++) {
        const struct parameter *parameter = &stored->space->parameters[i];
        char *value = optima_value_text(parameter, query->values[i]);
        if (stored_is_result(stored, i))
            table_heading(&table, parameter->name, value, parameter->unit, NULL);
        free(value);
    }
    table_print(&table, stdout);
    size_t count = query->answer.stencil.count;
    if (query->extrapolated)
        return;
    if (count > 1)
        printf("\nInterpolated between %zu contexts, whose objectives suggest %s.\n", count,
               text_number(query->answer.objective).text);
    else
        printf("\nThis point was simulated; its objective is %s.\n",
               text_number(query->answer.objective).text);
}

static void print_caveats(const struct query *query, FILE *stream) {
    if (query->extrapolated)
        fputs("Extrapolated: nothing was simulated there, so try it before you use it.\n", stream);
    if (!query->check || (stream == stderr && !query->check->coarse))
        return;
    char *text = stored_check_text(query->stored, query->check);
    text_print(stream, "%s at %s.\n",
               query->check->coarse ? "The grid is too coarse here: see the check" : "Checked",
               text);
    free(text);
}

bool answer_query(const struct stored_policy *stored, const struct arguments *arguments,
                  enum format format, struct error *error) {
    const char *context = arguments_text(arguments, "context");
    if (context && arguments->n_operands > 1)
        return error_set(error, ERROR_USAGE, "give either --context or an operating point");
    if (!context && stored->policy->obstacle)
        return error_set(error, ERROR_USAGE,
                         "nothing can be interpolated, as %s; choose one by --context NAME",
                         stored->policy->obstacle);
    struct query query = {.stored = stored, .values = NEW(double, stored->space->n_values)};
    bool done = context ? copy_context(&query, context, error)
                        : read_place(&query, arguments, error) &&
                              look_up(&query, arguments_flag(arguments, "extrapolate"), error);
    if (done && format == FORMAT_TEXT)
        print_answer(&query);
    else if (done && format == FORMAT_JSON)
        writer_object(write_answer, &query);
    else if (done)
        writer_list(format, write_answer, &query, 1, 1);
    fflush(stdout);
    if (done)
        print_caveats(&query, format == FORMAT_TEXT && !query.extrapolated ? stdout : stderr);
    free(query.values);
    return done;
}
