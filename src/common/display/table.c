#include "common/display/table.h"

#include "common/base/memory.h"
#include "common/display/text.h"

#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

enum { GAP = 2 };

struct table table_make(const char *alignment) {
    return (struct table){.alignment = alignment};
}

void table_row(struct table *table) {
    table->n_rows++;
}

void table_text(struct table *table, const char *text) {
    RESERVE(table->cells, table->capacity, table->n_cells + 1);
    struct table_cell *cell = &table->cells[table->n_cells];
    *cell = (struct table_cell){.row = table->n_rows - 1, .text = text_line(text)};
    if (table->n_cells++ && cell[-1].row == cell->row)
        cell->column = cell[-1].column + 1;
    if (cell->column >= table->n_columns)
        table->n_columns = cell->column + 1;
}

void table_heading(struct table *table, ...) {
    va_list texts;
    va_start(texts, table);
    table_row(table);
    for (const char *text; (text = va_arg(texts, const char *));)
        table_text(table, text);
    va_end(texts);
}

void table_format(struct table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    table_text(table, text ? text : format);
    free(text);
}

void table_number(struct table *table, double value) {
    table_text(table, text_number(value).text);
}

static bool aligns_right(const struct table *table, size_t column) {
    size_t last = strlen(table->alignment) - 1;
    return table->alignment[column < last ? column : last] == 'r';
}

/* Prints the label columns, then those from `first` up to `end`. */
static void print_part(const struct table *table, const size_t *widths, size_t first, size_t end,
                       FILE *stream) {
    size_t next = 0;
    for (size_t row = 0; row < table->n_rows; row++) {
        size_t blanks = table->indent; /* written only if text follows */
        bool printed = false;
        for (; next < table->n_cells && table->cells[next].row == row; next++) {
            const struct table_cell *cell = &table->cells[next];
            size_t column = cell->column;
            if (!widths[column] || column >= end ||
                (column >= table->label_columns && column < first))
                continue;
            size_t padding = widths[column] - text_width(cell->text);
            size_t before = aligns_right(table, column) ? padding : 0;
            blanks += before;
            if (*cell->text) {
                fprintf(stream, "%*s%s", (int)blanks, "", cell->text);
                blanks = 0;
                printed = true;
            }
            blanks += padding - before + GAP;
        }
        if (printed || !table->label_columns)
            fputc('\n', stream);
    }
}

/* Where the part that starts at column `first` ends. */
static size_t part_end(const struct table *table, const size_t *widths, size_t first, size_t room) {
    if (!table->label_columns)
        return table->n_columns;
    size_t used = table->indent, end = first;
    for (size_t column = 0; column < table->label_columns && column < table->n_columns; column++)
        used += widths[column] ? widths[column] + GAP : 0;
    for (; end < table->n_columns && (end == first || used + widths[end] <= room); end++)
        used += widths[end] ? widths[end] + GAP : 0;
    return end;
}

static size_t *column_widths(const struct table *table) {
    size_t *widths = NEW(size_t, table->n_columns);
    for (size_t i = 0; i < table->n_cells; i++) {
        size_t width = text_width(table->cells[i].text);
        if (width > widths[table->cells[i].column])
            widths[table->cells[i].column] = width;
    }
    return widths;
}

size_t table_width(const struct table *table) {
    size_t *widths = column_widths(table), total = 0;
    for (size_t column = 0; column < table->n_columns; column++)
        total += widths[column] ? widths[column] + (total ? GAP : 0) : 0;
    free(widths);
    return table->indent + total;
}

void table_transpose(struct table *table) {
    size_t *widths = column_widths(table);
    const char **grid = NEW(const char *, table->n_columns * table->n_rows);
    for (const struct table_cell *cell = table->cells; cell < table->cells + table->n_cells; cell++)
        grid[cell->column * table->n_rows + cell->row] = cell->text;
    struct table turned = table_make(table->alignment);
    turned.indent = table->indent;
    for (size_t column = 0; column < table->n_columns; column++) {
        if (!widths[column])
            continue;
        table_row(&turned);
        for (size_t row = 0; row < table->n_rows; row++) {
            const char *text = grid[column * table->n_rows + row];
            table_text(&turned, text ? text : "");
        }
    }
    free(grid);
    free(widths);
    table_clear(table);
    *table = turned;
}

void table_print(struct table *table, FILE *stream) {
    size_t *widths = column_widths(table);
    size_t room = text_columns(stream), first = table->label_columns;
    do {
        size_t end = part_end(table, widths, first, room);
        if (first > table->label_columns)
            fputc('\n', stream);
        print_part(table, widths, first, end, stream);
        first = end;
    } while (first < table->n_columns);
    free(widths);
    table_clear(table);
}

void table_clear(struct table *table) {
    for (size_t i = 0; i < table->n_cells; i++)
        free(table->cells[i].text);
    free(table->cells);
    *table = table_make(table->alignment);
}
