#include "tool/policy/overview.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "common/display/table.h"
#include "common/display/text.h"
#include "common/policy/gaps.h"
#include "common/policy/lookup/query.h"

enum {
    MOST_PLACES = 8,   /* named in a list of coarse or unserved ones */
    MOST_BRANCHES = 8, /* after these, only those that are the best somewhere get a row */
};

struct view {
    const struct stored_policy *stored;
    const struct lookup_map *map;
    size_t n_spanned;
    size_t spanned[LOOKUP_MAX_VARIABLES]; /* the variables that vary within the map */
    size_t n_checks;
    const struct archive_check **checks; /* the worst first */
};

static int compare_checks(const void *left, const void *right, void *stored) {
    const struct archive_check *a = *(const struct archive_check *const *)left;
    const struct archive_check *b = *(const struct archive_check *const *)right;
    return stored_check_is_worse(stored, b, a) - stored_check_is_worse(stored, a, b);
}

static struct view view_make(const struct stored_policy *stored, size_t m) {
    const struct archive *archive = stored->archive;
    const struct lookup_table *table = &stored->policy->table;
    struct view view = {.stored = stored,
                        .map = &table->maps[m],
                        .checks = NEW(const struct archive_check *, archive->findings.n_checks)};
    for (size_t k = 0; k < table->n_variables; k++)
        if (view.map->levels[k].count > 1)
            view.spanned[view.n_spanned++] = k;
    for (size_t i = 0; i < archive->findings.n_checks; i++) {
        const struct archive_check *check = &archive->findings.checks[i];
        if (stored_has_check(stored, check) &&
            policy_map_of(stored->policy, (size_t)archive->samples.context[check->sample]) == m)
            view.checks[view.n_checks++] = check;
    }
    qsort_r(view.checks, view.n_checks, sizeof *view.checks, compare_checks, (void *)stored);
    return view;
}

static const double *first_values(const struct view *view) {
    const struct space *space = view->stored->space;
    return space->fixed + stored_context(view->stored, view->map, 0) * space->n_values;
}

static void print_title(const struct view *view) {
    char *name = stored_place_text(view->stored, first_values(view), SEPARATING);
    char *extent = stored_extent_text(view->stored, view->map, 0);
    size_t count = view->map->n_contexts;
    text_print(stdout, "Map%s%s: %zu %scontext%s%s%s\n\n", *name ? " " : "", name, count,
               view->map->is_grid ? "" : "scattered ", text_plural(count),
               !*extent    ? ""
               : count > 1 ? " over "
                           : " at ",
               extent);
    free(name);
    free(extent);
}

/* The median and the worst of these costs, times the sign. */
static void add_spread(struct table *table, size_t count, double *costs, double sign) {
    double worst = -INFINITY;
    for (size_t i = 0; i < count; i++)
        worst = fmax(worst, costs[i]);
    double both[] = {count ? values_quantile(count, costs, 0.5) : NAN, count ? worst : NAN};
    for (size_t i = 0; i < LENGTH(both); i++)
        if (isinf(both[i]) || (count && isnan(both[i])))
            table_text(table, "failed");
        else
            table_format(table, count ? "%.3g" : "-", sign * both[i] + 0.0);
}

/* Returns whether it has left out a branch that the map has. */
static bool add_branch(const struct view *view, int branch, struct table *table) {
    const struct lookup_map *map = view->map;
    double *numbers = NEW(double, map->n_contexts + view->n_checks);
    size_t count = 0, n_best = 0, n_checks = 0, n_coarse = 0;
    for (size_t i = 0; i < map->n_contexts; i++) {
        const struct lookup_entry *entry = lookup_find_entry(&map->contexts[i], branch);
        if (entry)
            numbers[count++] = entry->cost;
        n_best += entry && lookup_best_at(&map->contexts[i]) == branch;
    }
    bool left_out = count && !n_best && branch > MOST_BRANCHES;
    count = left_out ? 0 : count;
    if (count) {
        table_row(table);
        table_format(table, "%d", branch);
        table_format(table, "%zu", count);
        table_text(table, view->stored->branch ? "" : text_number((double)n_best).text);
        add_spread(table, count, numbers, view->stored->archive->problem.maximize ? -1 : 1);
    }
    for (size_t i = 0; i < view->n_checks; i++)
        if (view->checks[i]->branch == branch) {
            numbers[n_checks++] = policy_check_error(view->stored->archive, view->checks[i]);
            n_coarse += view->checks[i]->coarse;
        }
    if (count && view->n_checks) {
        table_format(table, "%zu", n_checks);
        add_spread(table, n_checks, numbers, 1);
        table_format(table, "%zu", n_coarse);
    }
    free(numbers);
    return left_out;
}

static void print_branches(const struct view *view) {
    struct table table = table_make("r");
    table_heading(&table, "", "", "", "objective", "", "", view->n_checks ? "error" : "", NULL);
    table_heading(&table, "branch", "contexts", view->stored->branch ? "" : "best in", "median",
                  "worst", view->n_checks ? "checks" : NULL, "median", "worst", "too coarse", NULL);
    size_t left_out = 0;
    for (int branch = 1; branch <= view->stored->n_branches; branch++)
        left_out += add_branch(view, branch, &table);
    table_print(&table, stdout);
    if (left_out)
        printf("and %zu more, the best nowhere; --all lists their entries\n", left_out);
}

static const char *spanned_name(const struct view *view, size_t index) {
    const struct stored_policy *stored = view->stored;
    return stored->space->parameters[stored->policy->table.variables[view->spanned[index]].value]
        .name;
}

/* For a grid over one or two variables. */
static void print_grid(const struct view *view) {
    const struct lookup_map *map = view->map;
    bool rows = view->n_spanned == 2;
    const struct lookup_levels *across = &map->levels[view->spanned[rows]];
    struct table table = table_make("lr");
    table.label_columns = 1;
    table_row(&table);
    table_format(&table, "%s%s%s", rows ? spanned_name(view, 0) : "", rows ? " \\ " : "",
                 spanned_name(view, rows));
    for (size_t i = 0; i < across->count; i++)
        table_number(&table, across->values[i]);
    for (const struct lookup_context *row = map->contexts; row < map->contexts + map->n_contexts;
         row += across->count) {
        table_heading(&table, rows ? text_number(row->place[view->spanned[0]]).text : "branch",
                      NULL);
        for (size_t i = 0; i < across->count; i++) {
            int best = lookup_best_at(&row[i]);
            table_format(&table, best ? "%d" : "-", best);
        }
    }
    table_print(&table, stdout);
}

static void print_best(const struct view *view) {
    const struct lookup_map *map = view->map;
    bool varies = false;
    for (size_t i = 1; i < map->n_contexts; i++)
        varies |= lookup_best_at(&map->contexts[i]) != lookup_best_at(map->contexts);
    if (!varies)
        return;
    puts(view->stored->branch ? "\nWhere it exists:\n" : "\nThe best branch:\n");
    if (map->is_grid && view->n_spanned <= 2) {
        print_grid(view);
        return;
    }
    for (int branch = 1; branch <= view->stored->n_branches; branch++) {
        char *extent = stored_extent_text(view->stored, map, branch);
        if (*extent)
            text_print(stdout, "%d within %s\n", branch, extent);
        free(extent);
    }
}

static void print_rest(size_t count) {
    if (count > MOST_PLACES)
        printf("  and %zu more\n", count - MOST_PLACES);
}

static void print_coarse(const struct view *view) {
    size_t count = 0;
    for (; count < view->n_checks && view->checks[count]->coarse; count++) {
        char *text = stored_check_text(view->stored, view->checks[count]);
        if (count < MOST_PLACES)
            text_print(stdout, "%s  branch %d at %s\n",
                       count ? "" : "\nThe grid is too coarse here; add contexts:\n\n",
                       view->checks[count]->branch, text);
        free(text);
    }
    print_rest(count);
    if (!view->n_checks && view->n_spanned)
        puts("\nNothing has been simulated between these contexts.");
}

static void print_gaps(const struct view *view) {
    const struct stored_policy *stored = view->stored;
    double *values = NEW(double, stored->space->n_values);
    size_t count = 0;
    for (size_t cursor = 0; gaps_next(stored->policy, view->map, &cursor, values);) {
        if (count++ >= MOST_PLACES)
            continue;
        char *place = stored_place_text(stored, values, INTERPOLATED);
        text_print(stdout, "%s  %s\n",
                   count > 1 ? "" : "\nNo branch serves the cells around these points:\n\n", place);
        free(place);
    }
    print_rest(count);
    free(values);
}

void overview_print(const struct stored_policy *stored) {
    for (size_t m = 0; m < stored->policy->table.n_maps; m++) {
        struct view view = view_make(stored, m);
        print_title(&view);
        print_branches(&view);
        print_best(&view);
        print_coarse(&view);
        if (!stored->branch)
            print_gaps(&view);
        putchar('\n');
        free(view.checks);
    }
    if (stored->archive->findings.n_checks)
        puts("A check simulates the table between contexts. Its error is how much worse the "
             "objective is\nthan the entries around it suggest. --checks lists them.");
    puts("Add NAME=VALUE for each variable to get parameters, or --csv or --c for the table.");
}
