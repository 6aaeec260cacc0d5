#include "common/text/sheet.h"

#include "common/base/memory.h"
#include "common/text/binary.h"
#include "common/text/content.h"
#include "common/text/file.h"
#include "common/text/layout.h"
#include "common/text/number.h"
#include "common/text/suggest.h"

#include <string.h>

struct sheet {
    char *name;
    struct cells cells; /* its rows are only the data */
    struct headings headings;
    struct cell_row units;
    size_t width;
    bool alone;
    bool doubt_point, doubt_comma; /* whether 1.234 or 1,234 could mean 1234 */
};

/* Such as 1,234 or -12.500, where the mark may group thousands. */
static bool could_group(const char *text, const char *mark) {
    text += *text == '-' || *text == '+';
    size_t before = (size_t)(mark - text);
    return before >= 1 && before <= 3 && *text != '0' && strspn(mark + 1, "0123456789") == 3 &&
           !mark[4];
}

/* Whether some number can only be read with this decimal mark. */
static bool proves_decimal(const struct sheet *sheet, char decimal) {
    const struct cells *cells = &sheet->cells;
    if (!cells->size || !memchr(cells->text, decimal, cells->size))
        return false;
    for (const struct cell_row *row = cells->rows; row < cells->rows + cells->n_rows; row++) {
        for (size_t c = 0; c < row->width; c++) {
            const char *text = cells_at(cells, row, c), *mark = strchr(text, decimal);
            double value = 0;
            if (mark && !could_group(text, mark) &&
                number_parse(text, strlen(text), decimal, &value))
                return true;
        }
    }
    return false;
}

static void weigh_decimal_marks(struct sheet *sheet) {
    char delimiter = sheet->cells.delimiter;
    bool point = proves_decimal(sheet, '.'), comma = proves_decimal(sheet, ',');
    sheet->doubt_point = comma || (!point && delimiter == ';');
    sheet->doubt_comma = point || (!comma && delimiter != ';');
}

static bool repeats_header(const struct sheet *sheet, const struct cell_row *row) {
    for (size_t c = 0; c < row->width; c++)
        if (strcmp(cells_at(&sheet->cells, row, c), sheet_heading(sheet, c)) != 0)
            return false;
    return true;
}

static bool refuse_row(const struct sheet *sheet, const struct cell_row *row, struct error *error) {
    if (row->width == 2 && strcmp(cells_at(&sheet->cells, row, 1), "*") == 0)
        return error_set(error, ERROR_USAGE,
                         "%s:%u: the numbers lack their common factor; print them in full",
                         sheet->name, row->line);
    if (row->width == sheet->width)
        return error_set(error, ERROR_USAGE,
                         "%s:%u: the row has text where its neighbours have numbers", sheet->name,
                         row->line);
    return error_set(
        error, ERROR_USAGE, "%s:%u: the row has %u cells, not %zu%s", sheet->name, row->line,
        row->width, sheet->width,
        sheet->cells.delimiter == ',' ? "; with decimal commas, separate cells by semicolons" : "");
}

static bool keep_data_rows(struct sheet *sheet, const struct layout *layout, struct error *error) {
    struct cells *cells = &sheet->cells;
    if (cells->open_quote)
        return error_set(error, ERROR_USAGE, "%s:%zu: a quote is never closed", sheet->name,
                         cells->open_quote);
    size_t kept = 0;
    for (size_t r = layout->first_row; r < cells->n_rows; r++) {
        const struct cell_row *row = &cells->rows[r];
        if (row->comment || row_is_rule(cells, row) || repeats_header(sheet, row))
            continue;
        /* Between blanks, nothing shows which cell is the missing one. */
        if (row->width > sheet->width || (row->width < sheet->width && layout->delimiter == ' '))
            return refuse_row(sheet, row, error);
        cells->rows[kept++] = *row;
    }
    cells->n_rows = kept;
    return true;
}

/* Also steps over a byte-order mark. */
static bool check_text(const char *name, const char **text, size_t *size, struct error *error) {
    if (*size >= 3 && memcmp(*text, "\ufeff", 3) == 0) {
        *text += 3;
        *size -= 3;
    }
    if (*size >= CELLS_MAX_BYTES)
        return error_set(error, ERROR_USAGE, "%s is larger than the limit for a table", name);
    return (!memchr(*text, '\0', *size) && !binary_is_likely(*text, *size)) ||
           binary_refuse(name, *text, *size, error);
}

static struct sheet *finish(struct sheet *sheet, bool ok) {
    if (ok)
        weigh_decimal_marks(sheet);
    else
        sheet_free(sheet);
    return ok ? sheet : NULL;
}

struct sheet *sheet_parse(const char *name, const char *text, size_t size, size_t n_expected,
                          const char *const *expected, struct error *error) {
    struct layout layout;
    if (!check_text(name, &text, &size, error))
        return NULL;
    if (!layout_find(text, size, n_expected, expected, &layout)) {
        error_set(error, ERROR_USAGE, "%s has no header row with a column such as \"%s\"", name,
                  n_expected ? expected[0] : "name");
        return NULL;
    }
    struct sheet *sheet = NEW(struct sheet, 1);
    sheet->name = memory_printf("%s", name);
    sheet->cells = cells_split(text, size, layout.delimiter, SIZE_MAX);
    if (layout.header < sheet->cells.n_rows)
        sheet->headings = headings_of_row(&sheet->cells, &sheet->cells.rows[layout.header]);
    if (layout.units && layout.units < sheet->cells.n_rows)
        sheet->units = sheet->cells.rows[layout.units];
    sheet->width = sheet->headings.count;
    return finish(sheet, keep_data_rows(sheet, &layout, error));
}

/* Takes the cells and the chosen table's rows. */
static struct sheet *adopt(const char *name, struct table_choice *choice, struct error *error) {
    struct table *table = choice->table;
    struct sheet *sheet = NEW(struct sheet, 1);
    *sheet = (struct sheet){.name = memory_printf("%s", name),
                            .cells = choice->tables.cells,
                            .headings = headings_copy(choice->headings),
                            .units = table->units ? *table->units : (struct cell_row){0},
                            .width = table->width,
                            .alone = choice->tables.count == 1 && !choice->tables.start};
    bool ok = !table->misfit || refuse_row(sheet, table->misfit, error);
    choice->tables.cells = (struct cells){.rows = sheet->cells.rows};
    sheet->cells.rows = table->rows;
    sheet->cells.n_rows = table->count;
    table->rows = NULL;
    return finish(sheet, ok);
}

static bool refuse_name(const char *file, const struct headings *headings, const char *name,
                        struct error *error) {
    const char *nearest =
        suggest_nearest(name, headings->count, (const char *const *)headings->names);
    return error_set(error, ERROR_USAGE, "%s:%zu: no column is headed \"%s\"%s%.200s%s", file,
                     headings->line, name, nearest ? "; the nearest is \"" : "",
                     nearest ? nearest : "", nearest ? "\"" : "");
}

/* Whether a line has the heading, in which case the error says what is wrong below it. */
static bool blame_first_row(const char *name, const char *text, size_t size, const char *heading,
                            struct error *error) {
    struct layout layout;
    if (!heading || !layout_find(text, size, 1, &heading, &layout))
        return false;
    struct sheet *sheet = sheet_parse(name, text, size, 1, &heading, error);
    size_t column = 0;
    double value = 0;
    bool blamed =
        !sheet || (sheet_rows(sheet) > 0 && sheet_find(sheet, heading, false, &column, error) &&
                   !sheet_number(sheet, 0, column, &value, error));
    sheet_free(sheet);
    return blamed;
}

static bool refuse_table(const char *name, const struct table_choice *any,
                         const struct table_query *query, struct error *error) {
    if (!any->table)
        return error_set(error, ERROR_USAGE, "%s: there is no table of numbers", name);
    if (!query->heading)
        return error_set(error, ERROR_USAGE, "%s: the table has no column %zu", name,
                         query->n_columns);
    if (any->headings->count > 0)
        return refuse_name(name, any->headings, query->heading, error);
    return error_set(
        error, ERROR_USAGE,
        "%s:%u: no header with \"%s\" fits this row of %u cells; give the column's number", name,
        any->table->rows->line, query->heading, any->table->rows->width);
}

static void explain_absence(const char *name, const char *text, size_t size,
                            const struct table_query *query, struct error *error) {
    struct table_choice any;
    table_choose(name, text, size, &(struct table_query){.number = -1}, &any, error);
    char *component = memory_printf("%s[1]", query->heading ? query->heading : "");
    bool vector = any.table && headings_find(any.headings, component) != HEADINGS_NONE;
    if (vector || !blame_first_row(name, text, size, query->heading, error))
        refuse_table(name, &any, query, error);
    free(component);
    tables_free(&any.tables);
}

struct sheet *sheet_search(const char *name, const char *text, size_t size,
                           const struct table_query *query, struct error *error) {
    if (!check_text(name, &text, &size, error))
        return NULL;
    struct table_choice choice;
    bool ok = table_choose(name, text, size, query, &choice, error);
    struct sheet *sheet = choice.table ? adopt(name, &choice, error) : NULL;
    if (ok && !choice.table)
        explain_absence(name, text, size, query, error);
    tables_free(&choice.tables);
    return sheet;
}

bool sheet_is_alone(const struct sheet *sheet) {
    return sheet->alone;
}

struct sheet *sheet_read(const char *path, size_t limit, size_t n_expected,
                         const char *const *expected, struct error *error) {
    size_t size = 0;
    char *text = file_read(path, limit, &size, error);
    struct sheet *sheet = text ? sheet_parse(path, text, size, n_expected, expected, error) : NULL;
    free(text);
    return sheet;
}

void sheet_free(struct sheet *sheet) {
    if (!sheet)
        return;
    cells_free(&sheet->cells);
    headings_free(&sheet->headings);
    free(sheet->name);
    free(sheet);
}

size_t sheet_rows(const struct sheet *sheet) {
    return sheet->cells.n_rows;
}

size_t sheet_columns(const struct sheet *sheet) {
    return sheet->width;
}

const char *sheet_heading(const struct sheet *sheet, size_t column) {
    return column < sheet->headings.count ? sheet->headings.names[column] : "";
}

const char *sheet_subheading(const struct sheet *sheet, size_t column) {
    return cells_at(&sheet->cells, &sheet->units, column);
}

bool sheet_find(const struct sheet *sheet, const char *name, bool optional, size_t *column,
                struct error *error) {
    enum heading_match best = HEADING_OTHER;
    size_t rival = SHEET_NO_COLUMN;
    *column = SHEET_NO_COLUMN;
    for (size_t c = 0; c < sheet->headings.count; c++) {
        enum heading_match match = heading_match(sheet_heading(sheet, c), name);
        if (match > best) {
            best = match;
            *column = c;
            rival = SHEET_NO_COLUMN;
        } else if (match == best && match != HEADING_OTHER) {
            rival = c;
        }
    }
    if (rival != SHEET_NO_COLUMN)
        return error_set(error, ERROR_USAGE, "%s:%zu: columns %zu and %zu are both \"%s\"",
                         sheet->name, sheet->headings.line, *column + 1, rival + 1, name);
    return best != HEADING_OTHER || optional ||
           refuse_name(sheet->name, &sheet->headings, name, error);
}

bool sheet_check_unit(const struct sheet *sheet, size_t column, const char *name, const char *unit,
                      struct error *error) {
    const char *heading = sheet_heading(sheet, column);
    const char *given = heading + (*heading == '\'' && *name != '\'') + strlen(name);
    given += strspn(given, " ");
    if (!*given)
        given = sheet_subheading(sheet, column);
    size_t length = strlen(given);
    if (length >= 2 && strchr("[(", *given) && strchr("])", given[length - 1])) {
        given++;
        length -= 2;
    }
    bool stated = strspn(given, "-") < length; /* a dash holds a place */
    if (!*unit || !stated || (length == strlen(unit) && strncasecmp(given, unit, length) == 0))
        return true;
    return error_set(error, ERROR_USAGE,
                     "%s:%zu: %s is in \"%.*s\" here, but in \"%s\" in the config; no unit is "
                     "converted, so make the two agree",
                     sheet->name, sheet->headings.line, name, (int)length, given, unit);
}

size_t sheet_line(const struct sheet *sheet, size_t row) {
    return sheet->cells.rows[row].line;
}

const char *sheet_text(const struct sheet *sheet, size_t row, size_t column) {
    return cells_at(&sheet->cells, &sheet->cells.rows[row], column);
}

bool sheet_number(const struct sheet *sheet, size_t row, size_t column, double *value,
                  struct error *error) {
    const char *text = sheet_text(sheet, row, column), *mark = strpbrk(text, ".,");
    char decimal = mark && *mark == ',' ? ',' : '.';
    if (!*text)
        error_set(error, ERROR_USAGE, "the cell is empty");
    else if (!number_parse(text, strlen(text), decimal, value))
        error_set(error, ERROR_USAGE, "\"%.60s\" is not a plain number such as 1234.5", text);
    else if (mark && (decimal == ',' ? sheet->doubt_comma : sheet->doubt_point) &&
             could_group(text, mark))
        error_set(error, ERROR_USAGE, "\"%s\" may be thousands or decimals; write %.*s%s or %s0",
                  text, (int)(mark - text), text, mark + 1, text);
    else
        return true;
    return sheet_blame(sheet, row, column, error);
}

bool sheet_blame(const struct sheet *sheet, size_t row, size_t column, struct error *error) {
    if (*sheet_heading(sheet, column))
        return error_prefix(error, "%s:%zu: %.200s", sheet->name, sheet_line(sheet, row),
                            sheet_heading(sheet, column));
    return error_prefix(error, "%s:%zu: column %zu", sheet->name, sheet_line(sheet, row),
                        column + 1);
}
