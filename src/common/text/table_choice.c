#include "common/text/table_choice.h"

#include "common/base/memory.h"
#include "common/text/content.h"

#include <string.h>

enum { FIRST_PROBE_BYTES = 1 << 13, PROBE_GROWTH = 16 };

/* NULL if the table does not suit. */
static const struct headings *suiting_headings(const struct tables *tables,
                                               const struct table *table,
                                               const struct table_query *query) {
    const struct headings *own = &table->headings;
    const struct headings *inherited =
        table->predecessor ? &tables->items[table->predecessor - 1].headings : own;
    if (table->width < query->n_columns)
        return NULL;
    if (!query->heading)
        return own->count ? own : inherited;
    if (headings_find(own, query->heading) != HEADINGS_NONE)
        return own;
    return headings_find(inherited, query->heading) != HEADINGS_NONE ? inherited : NULL;
}

/* The indices of those that suit, for the caller to free. Lines of log often look like a table with
 * words in it, so such a table counts only by name, or where there is no other. */
static size_t list_suiting(const struct tables *tables, const struct table_query *query,
                           size_t **list) {
    *list = NEW(size_t, tables->count);
    size_t count = 0;
    for (int with_words = query->heading != NULL; with_words < 2 && count == 0; with_words++)
        for (size_t i = 0; i < tables->count; i++)
            if ((with_words || !tables->items[i].labelled) &&
                suiting_headings(tables, &tables->items[i], query))
                (*list)[count++] = i;
    return count;
}

struct merit {
    size_t values; /* in the tables that suit, with more weight for a header and for no words */
    bool settled;  /* more text would hardly change the delimiter */
};

static struct merit weigh(const struct tables *tables, const struct table_query *query) {
    struct merit merit = {0};
    size_t *list = NULL, count = list_suiting(tables, query, &list);
    const struct cells *cells = &tables->cells;
    for (size_t i = 0; i < count; i++) {
        const struct table *table = &tables->items[list[i]];
        merit.values += table->count * row_count(cells, table->rows, cell_is_value) *
                        (table->headings.count ? 2 : 1) *
                        (table->labelled && !query->heading ? 1 : 4);
        bool runs_on = table->rows[table->count - 1].line == cells->rows[cells->n_rows - 1].line;
        merit.settled |= table->count > 1 && (query->heading || runs_on);
    }
    free(list);
    return merit;
}

/* A tie goes to the first delimiter. So in a single column, a comma is a decimal mark. */
static struct merit try_delimiters(const char *text, size_t size, const struct table_query *query,
                                   struct tables *best) {
    *best = tables_find(text, size, 0, '\t', query->heading);
    struct merit most = weigh(best, query);
    for (const char *delimiter = ",;| "; *delimiter; delimiter++) {
        if (!memchr(text, *delimiter, size) && (*delimiter != ' ' || !memchr(text, '\t', size)))
            continue;
        struct tables tables = tables_find(text, size, 0, *delimiter, query->heading);
        struct merit merit = weigh(&tables, query);
        tables_free(merit.values > most.values ? best : &tables);
        if (merit.values > most.values) {
            *best = tables;
            most = merit;
        }
    }
    return most;
}

static size_t line_start(const char *text, size_t place) {
    while (place > 0 && text[place - 1] != '\n' && text[place - 1] != '\r')
        place--;
    return place;
}

/* No table before this line has the heading. */
static size_t first_mention(const char *text, size_t size, const char *heading) {
    size_t length = heading ? strcspn(heading, " [") : 0, place = 0;
    while (length > 0 && place + length <= size && strncasecmp(text + place, heading, length) != 0)
        place++;
    return line_start(text, place);
}

/* Tries the delimiters on more and more of the text, since a log can run long before its table. */
static struct tables find_tables(const char *text, size_t size, const struct table_query *query) {
    size_t start = size > FIRST_PROBE_BYTES ? first_mention(text, size, query->heading) : 0;
    start = start > FIRST_PROBE_BYTES ? line_start(text, start - FIRST_PROBE_BYTES / 2) : 0;
    for (size_t probe = FIRST_PROBE_BYTES;; probe *= PROBE_GROWTH) {
        size_t end = probe < size - start ? line_start(text, start + probe) : size;
        struct tables tables;
        struct merit merit = try_delimiters(text + start, end - start, query, &tables);
        if (end - start == size)
            return tables;
        char delimiter = tables.cells.delimiter;
        tables_free(&tables);
        if (merit.settled || end == size)
            return tables_find(text, size, start, delimiter, query->heading);
    }
}

bool table_choose(const char *name, const char *text, size_t size, const struct table_query *query,
                  struct table_choice *choice, struct error *error) {
    *choice = (struct table_choice){.tables = find_tables(text, size, query)};
    struct table *tables = choice->tables.items;
    size_t *list = NULL, count = list_suiting(&choice->tables, query, &list);
    size_t place = query->number > 0   ? (size_t)query->number - 1
                   : query->number < 0 ? count - (size_t)-query->number
                                       : 0;
    bool ok = true;
    if (count > 1 && query->number == 0) {
        ok = error_set(error, ERROR_USAGE,
                       "%s: %zu tables have that column, from lines %u and %u%s; choose with "
                       "table = 1, or -1 for the last",
                       name, count, tables[list[0]].rows->line, tables[list[1]].rows->line,
                       count > 2 ? " on" : "");
    } else if (count > 0 && place >= count) {
        ok = error_set(error, ERROR_USAGE, "%s: there is no table %ld of the %zu with that column",
                       name, query->number, count);
    } else if (count > 0) {
        choice->table = &tables[list[place]];
        choice->headings = suiting_headings(&choice->tables, choice->table, query);
    }
    free(list);
    return ok;
}
