#include "common/text/tables.h"

#include "common/base/memory.h"
#include "common/text/complaint.h"
#include "common/text/content.h"
#include "common/text/date.h"
#include "common/text/number.h"
#include "common/text/unit.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    MAX_SUBHEADERS = 2,     /* rows between a header and its data, such as units */
    MAX_COMMENTS = 100,     /* there too */
    MAX_TABLES_BETWEEN = 8, /* between two pages of one table */
    MAX_STEPS_JUDGED = 1000,
};
/* Across a message, a solver's step may be this many times the longest before it. */
static const double MAX_STEP_GROWTH = 4;

struct scan {
    struct tables *tables;
    const struct cells *cells;
    const char *wanted;
    const struct cell_row *gap; /* the first row after the last block */
    const struct cell_row *end;
    size_t last; /* 1 + the table that got the last block, or 0 */
    bool spoken; /* the gap holds more than comments and rules */
};

/* What a row is to the table above it. */
enum verdict { DATA, MISFIT, SUMMARY, MESSAGE };

static const char *cell(const struct scan *scan, const struct cell_row *row, size_t column) {
    return cells_at(scan->cells, row, column);
}

static bool is_rule(const struct scan *scan, const struct cell_row *row) {
    enum { WIDEST_FIELD = 30 }; /* more asterisks are no number that was too wide */
    return row_is_rule(scan->cells, row) ||
           (row->width == 1 && strspn(cell(scan, row, 0), "*") > WIDEST_FIELD);
}

static double axis_value(const struct scan *scan, const struct table *table,
                         const struct cell_row *row) {
    const char *text = cell(scan, row, table->axis);
    double value = NAN;
    struct date date;
    if (!number_parse(text, strlen(text), strchr(text, ',') ? ',' : '.', &value) &&
        date_parse(text, DATE_ORDER_UNSTATED, &date))
        value = date_seconds(&date, 2000);
    return value;
}

enum course { TURNS, LEAPS, KEEPS_STEP };

/* What the table's axis would do if this row came next. */
static enum course course(const struct scan *scan, const struct table *table,
                          const struct cell_row *next) {
    const struct cell_row *row = &table->rows[table->count - 1];
    double last = axis_value(scan, table, row), step = axis_value(scan, table, next) - last;
    double direction = last < axis_value(scan, table, table->rows) ? -1 : 1;
    if (!(step * direction >= 0))
        return TURNS;
    for (size_t i = 0; row > table->rows && i < MAX_STEPS_JUDGED; i++) {
        double earlier = axis_value(scan, table, --row);
        if (fabs(step) <= MAX_STEP_GROWTH * fabs(last - earlier))
            return KEEPS_STEP;
        last = earlier;
    }
    return table->count == 1 ? KEEPS_STEP : LEAPS;
}

/* Such as "20 steps done", whereas "20 ERR ERR" is a damaged row. */
static bool is_sentence(const struct scan *scan, const struct table *table,
                        const struct cell_row *row) {
    if (row->width != table->width)
        return row_count(scan->cells, row, cell_is_word) > 0 &&
               (cell_is_word(cell(scan, row, table->second)) ||
                !cell_is_value(cell(scan, row, table->axis)));
    const char *second = cell(scan, row, table->second),
               *third = cell(scan, row, table->second + 1);
    return !table->labelled && cell_is_word(second) && cell_is_word(third) &&
           strcmp(second, third) != 0;
}

static bool has_lower_case_word(const char *text) {
    for (const char *at = text; *at; at++)
        if ((at == text || at[-1] == ' ') && isalpha((unsigned char)*at) &&
            islower((unsigned char)at[1]))
            return true;
    return false;
}

/* Such as "55 iterations" or "12:00:01 done": words, after one number that has no place on the
 * axis. */
static bool is_remark(const struct scan *scan, const struct table *table,
                      const struct cell_row *row) {
    const char *last = cell(scan, row, row->width - 1);
    if (table->count < 2 || table->labelled || !has_lower_case_word(last) || cell_is_value(last))
        return false;
    for (size_t c = 0; c < row->width; c++)
        if ((c != table->axis && cell_is_number(cell(scan, row, c))) ||
            complaint_is_likely(cell(scan, row, c)))
            return false;
    return course(scan, table, row) != KEEPS_STEP;
}

static enum verdict judge(const struct scan *scan, const struct table *table,
                          const struct cell_row *row) {
    bool blanks = scan->cells->delimiter == ' ';
    const char *axis = cell(scan, row, table->axis);
    if (cell_is_word(axis) || !*axis) {
        size_t values = row_count(scan->cells, row, cell_is_value);
        if (!*axis && !blanks && values > 0 && row->width <= table->width)
            return DATA;
        return row->width == table->width && values + 1 >= row->width ? SUMMARY : MESSAGE;
    }
    if ((blanks && is_sentence(scan, table, row)) || is_remark(scan, table, row))
        return MESSAGE;
    /* Between blanks or in a vector, nothing shows which cell is the missing one. */
    bool may_be_short = !blanks && !row->vectors && !table->vectors;
    return row->width == table->width || (row->width < table->width && may_be_short) ? DATA
                                                                                     : MISFIT;
}

static bool is_unit(const char *text) {
    return unit_guess(text, strlen(text)) != UNIT_NO || strcmp(text, "1") == 0;
}

static bool holds_units(const struct headings *headings) {
    size_t units = 0, others = 0;
    for (size_t c = 0; c < headings->count; c++) {
        const char *name = headings->names[c];
        bool unit = is_unit(name);
        units += unit;
        others += *name && !unit;
    }
    return units > others;
}

/* Such as "s 1 m", above a row without words. */
static bool has_units_for_numbers(const struct scan *scan, const struct cell_row *row) {
    return row + 1 < scan->end && row_count(scan->cells, row, is_unit) == row->width &&
           row_count(scan->cells, row, cell_is_word) >
               row_count(scan->cells, row + 1, cell_is_word);
}

static bool heads_wanted(const struct scan *scan, const struct headings *headings,
                         const struct cell_row *data) {
    size_t column = scan->wanted ? headings_find(headings, scan->wanted) : HEADINGS_NONE;
    return column != HEADINGS_NONE && !cell_is_word(cell(scan, data, column));
}

/* Most lines of a log need not be parted into headings. */
static bool mentions_wanted(const struct scan *scan, const struct cell_row *row) {
    char *line = scan->wanted ? cells_line(scan->cells, row) : NULL;
    char *word =
        line ? memory_printf("%.*s", (int)strcspn(scan->wanted, " ["), scan->wanted) : NULL;
    bool mentions = line && strcasestr(line, word);
    free(word);
    free(line);
    return mentions;
}

/* A line above with the wanted heading, else the nearest that fits and holds no units. */
static void find_header(const struct scan *scan, const struct cell_row *data, struct table *block) {
    const struct cell_row *below = NULL;
    size_t subheaders = 0;
    bool open = true; /* to a header without the wanted heading */
    for (const struct cell_row *row = data; row > scan->gap && data - row < MAX_COMMENTS;) {
        if (is_rule(scan, --row) || scan->cells->source[row->offset] == '@')
            continue;
        bool wordy =
            row_count(scan->cells, row, cell_is_number) == 0 || has_units_for_numbers(scan, row);
        struct headings headings = {0};
        if ((open && wordy) || mentions_wanted(scan, row))
            headings = headings_above(scan->cells, row, data);
        if (headings_find(&headings, "=") != HEADINGS_NONE)
            headings_free(&headings); /* a line of pairs */
        bool wanted = heads_wanted(scan, &headings, data);
        if (wanted || (open && wordy && headings.count > 0)) {
            headings_free(&block->headings);
            block->headings = headings;
            block->units = below;
            open = holds_units(&headings);
        } else {
            headings_free(&headings);
        }
        if (wanted || (!open && !scan->wanted) ||
            (!row->comment && (!wordy || subheaders++ == MAX_SUBHEADERS)))
            return;
        open &= row->comment || block->headings.count > 0;
        below = row;
    }
}

static void set_columns(const struct scan *scan, const struct cell_row *first,
                        struct table *block) {
    block->width = block->headings.count ? block->headings.count : first->width;
    block->vectors = first->vectors;
    block->labelled = row_count(scan->cells, first, cell_is_word) > 0;
    size_t time = headings_find(&block->headings, "time");
    while (block->axis + 1 < first->width && !cell_is_value(cell(scan, first, block->axis)))
        block->axis++;
    if (time != HEADINGS_NONE && cell_is_value(cell(scan, first, time)))
        block->axis = time;
    for (block->second = block->axis + 1; cell_is_word(cell(scan, first, block->second));)
        block->second++;
}

static bool is_all_values(const struct scan *scan, const struct cell_row *row) {
    return row_count(scan->cells, row, cell_is_value) == row->width &&
           row_count(scan->cells, row, cell_is_number) > 0;
}

/* Without a header, a first row that is only partly numbers is damaged data and must not vanish. */
static bool starts_bare_table(const struct scan *scan, const struct cell_row *row) {
    const struct cell_row *next = row + 1 < scan->end && !row[1].comment ? row + 1 : NULL;
    bool over_numbers = next && is_all_values(scan, next);
    if (is_all_values(scan, row))
        return !over_numbers || next->width <= row->width; /* else it gives the table's size */
    return over_numbers && next->width == row->width &&
           judge(scan, &(struct table){.width = row->width, .second = 1}, row) == DATA;
}

/* MATLAB and Octave display a matrix under a common factor, as "1.0e+03 *". */
static bool is_scale_factor(const struct scan *scan, const struct cell_row *row) {
    return row->width == 2 && strcmp(cell(scan, row, 1), "*") == 0 &&
           strncmp(cell(scan, row, 0), "1.0", 3) == 0;
}

/* Fills in the block's headings and columns if this row starts one. */
static bool start_block(const struct scan *scan, const struct cell_row *row, struct table *block) {
    const struct table *last = scan->last ? &scan->tables->items[scan->last - 1] : NULL;
    enum verdict verdict = last ? judge(scan, last, row) : MESSAGE;
    size_t values = row_count(scan->cells, row, cell_is_reading);
    size_t words = row_count(scan->cells, row, cell_is_word);
    if ((values >= 2 || (values == 1 && words <= 1)) && !has_units_for_numbers(scan, row)) {
        if (words == 0)
            block->headings = headings_in_legends(scan->cells, scan->gap, row);
        if (block->headings.count == 0)
            find_header(scan, row, block);
    }
    if (block->headings.count == 0 && (verdict == DATA || (verdict == MISFIT && !scan->spoken))) {
        *block = (struct table){.width = last->width,
                                .labelled = last->labelled,
                                .vectors = last->vectors,
                                .axis = last->axis,
                                .second = last->second};
        return true;
    }
    if (block->headings.count == 0 && (values == 0 || !starts_bare_table(scan, row)))
        return false;
    set_columns(scan, row, block);
    return true;
}

static void add_rows(struct table *table, const struct cell_row *rows, size_t count) {
    RESERVE(table->rows, table->capacity, table->count + count);
    memcpy(table->rows + table->count, rows, count * sizeof *rows);
    table->count += count;
}

/* Returns the row after the block. "Total 12" may end one, but within it is a damaged row. */
static const struct cell_row *fill_block(const struct scan *scan, const struct cell_row *row,
                                         struct table *block) {
    for (; row < scan->end && !row->comment; row++) {
        if (is_rule(scan, row))
            continue;
        enum verdict verdict = judge(scan, block, row);
        bool followed = verdict == SUMMARY && row + 1 < scan->end && !row[1].comment &&
                        row[1].line == row->line + 1 && judge(scan, block, row + 1) == DATA;
        bool repeats = block->headings.count > 0 && strcmp(cell(scan, row, block->axis),
                                                           block->headings.names[block->axis]) == 0;
        if (block->count > 0 &&
            (verdict == MESSAGE || (verdict == SUMMARY && (!followed || repeats))))
            break;
        if (verdict != DATA && verdict != MESSAGE && !block->misfit)
            block->misfit = row;
        add_rows(block, row, 1);
    }
    return row;
}

/* 1 + the recent table of which the block is a further page, or 0. */
static size_t find_earlier_page(const struct scan *scan, const struct table *block) {
    const struct tables *tables = scan->tables;
    for (size_t i = tables->count; i > 0 && tables->count - i <= MAX_TABLES_BETWEEN; i--)
        if (headings_equal(&tables->items[i - 1].headings, &block->headings))
            return i;
    return 0;
}

enum relation { APART, PERHAPS_SAME, SAME };

/* Such as "Note: step cut" or "Writing restart file." */
static bool reads_as_sentence(const struct headings *headings) {
    const char *first = headings->names[0], *last = headings->names[headings->count - 1];
    return (*first && first[strlen(first) - 1] == ':') ||
           (*last && strchr(".!", last[strlen(last) - 1]));
}

/* A message with as many words as the table has columns looks like another table's header. */
static enum relation relate_headed(const struct scan *scan, const struct table *table,
                                   const struct table *block) {
    const struct headings *headings = &block->headings;
    enum course way = course(scan, table, block->rows);
    if (way == TURNS || heads_wanted(scan, headings, block->rows) ||
        (table->headings.count > 0 && strcmp(headings->names[0], table->headings.names[0]) == 0))
        return APART;
    bool message =
        headings->line == table->rows[table->count - 1].line + 1 || reads_as_sentence(headings);
    if (way == KEEPS_STEP)
        return message || !scan->spoken ? SAME : PERHAPS_SAME;
    return !message ? APART : scan->spoken ? PERHAPS_SAME : SAME;
}

static enum relation relate(const struct scan *scan, const struct table *table,
                            const struct table *block) {
    if (block->width != table->width)
        return APART;
    if (block->headings.count > 0)
        return relate_headed(scan, table, block);
    if (!scan->spoken || course(scan, table, block->rows) == KEEPS_STEP)
        return SAME;
    return block->count > 1 || is_all_values(scan, block->rows) ? PERHAPS_SAME : APART;
}

static void table_free(struct table *table) {
    headings_free(&table->headings);
    free(table->rows);
}

static void place_block(struct scan *scan, struct table *block) {
    struct tables *tables = scan->tables;
    size_t home = block->headings.count ? find_earlier_page(scan, block) : 0;
    if (home) {
        home = course(scan, &tables->items[home - 1], block->rows) == TURNS ? 0 : home;
    } else if (scan->last) {
        const struct table *last = &tables->items[scan->last - 1];
        enum relation relation = relate(scan, last, block);
        home = relation == SAME ? scan->last : 0;
        if (relation == PERHAPS_SAME)
            block->predecessor = last->predecessor ? last->predecessor : scan->last;
    }
    if (home) {
        struct table *table = &tables->items[home - 1];
        add_rows(table, block->rows, block->count);
        table->misfit = table->misfit ? table->misfit : block->misfit;
        table_free(block);
    } else {
        RESERVE(tables->items, tables->capacity, tables->count + 1);
        tables->items[tables->count++] = *block;
    }
    scan->last = home ? home : tables->count;
}

struct tables tables_find(const char *text, size_t size, size_t start, char delimiter,
                          const char *wanted) {
    struct tables tables = {.cells = cells_split_log(text, size, delimiter), .start = start};
    if (tables.cells.n_rows == 0)
        return tables;
    const struct cell_row *row = tables.cells.rows;
    struct scan scan = {&tables, &tables.cells, wanted, row, .end = row + tables.cells.n_rows};
    while (row < scan.end && row->offset < start)
        row++;
    while (row < scan.end) {
        struct table block = {0};
        bool passive = row->comment || is_rule(&scan, row) || is_scale_factor(&scan, row);
        if (passive || !start_block(&scan, row, &block)) {
            scan.spoken |= !passive;
            row++;
            continue;
        }
        if (row > scan.gap && is_scale_factor(&scan, row - 1))
            block.misfit = row - 1;
        row = fill_block(&scan, row, &block);
        place_block(&scan, &block);
        scan.gap = row;
        scan.spoken = false;
    }
    return tables;
}

void tables_free(struct tables *tables) {
    for (size_t i = 0; i < tables->count; i++)
        table_free(&tables->items[i]);
    free(tables->items);
    cells_free(&tables->cells);
}
