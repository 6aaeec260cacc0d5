#include "common/text/headings.h"

#include "common/base/memory.h"
#include "common/text/date.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Such as " [m/s]", or EnergyPlus's " [C](Hourly)". */
static bool is_bracketed(const char *text) {
    while (*(text += strspn(text, " "))) {
        text = *text == '[' ? strchr(text, ']') : *text == '(' ? strchr(text, ')') : NULL;
        if (!text)
            return false;
        text++;
    }
    return true;
}

enum heading_match heading_match(const char *heading, const char *name) {
    if (strcmp(heading, name) == 0)
        return HEADING_EXACT;
    heading += *heading == '\''; /* a spreadsheet's mark for text */
    size_t length = strlen(name);
    if (strncasecmp(heading, name, length) != 0)
        return HEADING_OTHER;
    const char *rest = heading + length;
    /* x[2] and v(out) are names of their own. */
    bool index = *rest == '(' || (*rest == '[' && isdigit((unsigned char)rest[1]));
    return is_bracketed(rest) && !index ? HEADING_SIMILAR : HEADING_OTHER;
}

size_t headings_find(const struct headings *headings, const char *name) {
    for (size_t c = 0; c < headings->count; c++)
        if (heading_match(headings->names[c], name) != HEADING_OTHER)
            return c;
    return HEADINGS_NONE;
}

bool headings_equal(const struct headings *a, const struct headings *b) {
    bool equal = a->count == b->count;
    for (size_t c = 0; equal && c < a->count; c++)
        equal = strcmp(a->names[c], b->names[c]) == 0;
    return equal;
}

struct headings headings_of_row(const struct cells *cells, const struct cell_row *row) {
    struct headings headings = {row->width, NEW(char *, row->width), row->line};
    for (size_t c = 0; c < row->width; c++)
        headings.names[c] = memory_printf("%s", cells_at(cells, row, c));
    return headings;
}

struct headings headings_copy(const struct headings *headings) {
    struct headings copy = {headings->count, NEW(char *, headings->count), headings->line};
    for (size_t c = 0; c < copy.count; c++)
        copy.names[c] = memory_printf("%s", headings->names[c]);
    return copy;
}

void headings_free(struct headings *headings) {
    for (size_t c = 0; c < headings->count; c++)
        free(headings->names[c]);
    free(headings->names);
    *headings = (struct headings){0};
}

/* Ways to part a header's line, in the order tried. */
enum parting {
    AT_DELIMITERS,    /* between blanks, `Time (s) v [m s-1]` has two headings */
    THROUGH_BRACKETS, /* `Time (x y z)` has four, and `("Step" "lift")` two */
    AT_WIDE_GAPS,     /* `Time   Peak jerk` has two */
    PARTINGS
};

/* Tecplot's header starts with "VARIABLES =", and PLUMED's with "#! FIELDS". */
static char *skip_preamble(char *line, char delimiter) {
    line += strspn(line, delimiter == '\t' ? " " : " \t");
    line += strspn(line, delimiter == '|' ? "#%!/|" : "#%!/");
    int length = 0;
    sscanf(line, " FIELDS%*[ ]%n", &length);
    if (strncasecmp(line, "variables", strlen("variables")) == 0)
        sscanf(line, "%*[A-Za-z] =%n", &length);
    return line + length;
}

static void blank_brackets(char *line, char delimiter) {
    uint64_t blanked = 0; /* a bit for each open bracket */
    bool quoted = false;
    for (char *at = line; *at; at++) {
        quoted ^= *at == '"';
        bool opens = !quoted && strchr("([", *at), closes = !quoted && strchr(")]", *at);
        if (opens)
            blanked = blanked << 1 | (at == line || at[-1] == delimiter || strchr(" \t", at[-1]));
        if ((opens || closes) && blanked & 1)
            *at = ' ';
        if (closes)
            blanked >>= 1;
    }
}

/* Turns the blanks between headings into tabs, and those within one into single blanks. */
static void mark_gaps(char *line, enum parting parting) {
    char *next = line;
    bool quoted = false;
    int depth = 0;
    for (const char *at = line; *at;) {
        bool listed = !quoted && depth <= 0 && *at == ',' && strchr(" \t\"", at[1]);
        size_t gap = quoted ? 0 : listed + strspn(at + listed, " \t");
        if (gap == 0) {
            quoted ^= *at == '"';
            depth += quoted ? 0 : (strchr("([", *at) != NULL) - (strchr(")]", *at) != NULL);
            *next++ = *at++;
            continue;
        }
        bool parts = parting == AT_WIDE_GAPS ? gap > 1 || *at == '\t'
                                             : depth <= 0 && !(at[gap] && strchr("([", at[gap]));
        if (next > line)
            *next++ = parts ? '\t' : ' ';
        at += gap;
    }
    *next = '\0';
}

/* "2:speed" or "2_speed", in column 2. */
static void drop_column_numbers(struct headings *headings) {
    for (size_t c = 0; c < headings->count; c++) {
        char *name = headings->names[c], *end = name;
        if (strtoul(name, &end, 10) != c + 1 || !*end || !strchr(":_", *end))
            return;
        memmove(name, end + 1, strlen(end + 1) + 1);
    }
}

static struct headings part(const struct cells *log, const struct cell_row *header,
                            enum parting parting) {
    char *copy = cells_line(log, header), *line = skip_preamble(copy, log->delimiter);
    bool blanks = log->delimiter == ' ';
    if (parting == THROUGH_BRACKETS)
        blank_brackets(line, log->delimiter);
    if (blanks)
        mark_gaps(line, parting);
    struct cells cells = cells_split(line, strlen(line), blanks ? '\t' : log->delimiter, 1);
    struct headings headings = {0};
    if (cells.n_rows > 0)
        headings = headings_of_row(&cells, &cells.rows[0]);
    headings.line = header->line;
    drop_column_numbers(&headings);
    cells_free(&cells);
    free(copy);
    return headings;
}

/* Between blanks, "2024-03-01 2:00 PM" is three cells under one heading. */
static bool ends_date(const struct cells *log, const struct cell_row *data, size_t column) {
    if (log->delimiter != ' ' || column == 0 || !strpbrk(cells_at(log, data, column), ":M"))
        return false;
    struct date date;
    char *both =
        memory_printf("%s %s", cells_at(log, data, column - 1), cells_at(log, data, column));
    bool joins = date_parse(both, DATE_ORDER_UNSTATED, &date);
    free(both);
    return joins;
}

static bool shares_heading(const struct cells *log, const struct cell_row *data, size_t column) {
    return cells_continue_vector(log, data, column) || ends_date(log, data, column);
}

/* One name for each cell, from one for each vector or date. Frees `given`. */
static struct headings spread(const struct cells *log, const struct cell_row *data,
                              struct headings given) {
    struct headings all = {data->width, NEW(char *, data->width), given.line};
    for (size_t c = 0, group = 0, component = 0; c < data->width; c++) {
        bool shared = shares_heading(log, data, c);
        group += c > 0 && !shared;
        component = shared ? component + 1 : 1;
        bool vector =
            cells_continue_vector(log, data, c) || cells_continue_vector(log, data, c + 1);
        all.names[c] = vector ? memory_printf("%s[%zu]", given.names[group], component)
                              : memory_printf("%s", shared ? "" : given.names[group]);
    }
    headings_free(&given);
    return all;
}

struct headings headings_above(const struct cells *log, const struct cell_row *header,
                               const struct cell_row *data) {
    size_t groups = 0;
    for (size_t c = 0; c < data->width; c++)
        groups += !shares_heading(log, data, c);
    bool blanks = log->delimiter == ' ';
    bool bracketed = strchr("([", *cells_at(log, header, 0)) && *cells_at(log, header, 0);
    for (enum parting parting = bracketed ? THROUGH_BRACKETS : AT_DELIMITERS;
         parting < (blanks ? PARTINGS : AT_WIDE_GAPS); parting++) {
        struct headings headings = part(log, header, parting);
        if (headings.count == groups && groups < data->width)
            return spread(log, data, headings);
        /* A row may leave out the empty cells at its end. */
        if (headings.count == data->width ||
            (headings.count > data->width && !blanks && groups == data->width))
            return headings;
        headings_free(&headings);
    }
    return (struct headings){0};
}

/* Returns the column that the line names, by its own count, or else HEADINGS_NONE. `name` has room
 * for the line. */
static size_t read_legend(const char *line, char *name) {
    char digits[8] = "";
    if (sscanf(line, " @ xaxis label \"%[^\"]", name) == 1)
        return 1;
    if (sscanf(line, " @ s%7[0-9] legend \"%[^\"]", digits, name) == 2 ||
        sscanf(line, " @ legend string %7[0-9] \"%[^\"]", digits, name) == 2)
        return strtoul(digits, NULL, 10) + 2;
    line += strspn(line, "#% \t");
    bool worded = strncasecmp(line, "col", 3) == 0;
    line += worded ? strspn(line, "COLUMNcolumn. ") : 0;
    if (sscanf(line, worded ? "%7[0-9]%*[ \t:=.)-]%[^\n]" : "%7[0-9]%*[:=.)]%*[ \t]%[^\n]", digits,
               name) != 2)
        return HEADINGS_NONE;
    for (size_t length = strlen(name); length > 0 && isspace((unsigned char)name[length - 1]);)
        name[--length] = '\0';
    return strtoul(digits, NULL, 10);
}

static bool legends_count_from_zero(const struct cells *log, const struct cell_row *row,
                                    const struct cell_row *end) {
    bool zero = false;
    for (; row < end && !zero; row++) {
        char *line = cells_line(log, row), *name = NEW(char, strlen(line) + 1);
        zero = read_legend(line, name) == 0;
        free(name);
        free(line);
    }
    return zero;
}

struct headings headings_in_legends(const struct cells *log, const struct cell_row *first,
                                    const struct cell_row *data) {
    const struct cell_row *row = data;
    while (row > first && row[-1].comment)
        row--;
    struct headings headings = {data->width, NEW(char *, data->width), 0};
    size_t named = 0, last = 0, shift = legends_count_from_zero(log, row, data);
    for (; row < data; row++) {
        char *line = cells_line(log, row), *name = NEW(char, strlen(line) + 1);
        size_t number = read_legend(line, name);
        size_t column = number == HEADINGS_NONE ? 0 : number + shift;
        last = column > last ? column : last;
        if (column > 0 && column <= headings.count && !headings.names[column - 1]) {
            headings.names[column - 1] = memory_printf("%s", name);
            headings.line = row->line;
            named += column > 1;
        }
        free(name);
        free(line);
    }
    for (size_t c = 0; c < headings.count; c++)
        if (!headings.names[c])
            headings.names[c] = memory_printf("%s", "");
    /* Where each set has columns of errors beside it, the legends do not count columns. */
    if (named == 0 || last > headings.count || (named > 1 && last < headings.count))
        headings_free(&headings);
    return headings;
}
