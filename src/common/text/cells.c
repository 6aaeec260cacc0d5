#include "common/text/cells.h"

#include "common/base/memory.h"
#include "common/text/vectors.h"

#include <csv.h>
#include <ctype.h>
#include <string.h>

struct splitter {
    struct cells cells;
    struct cell_row row; /* the one being read; its line is 0 until it starts */
    bool blanks;
    char *spread; /* room for a line with its vectors spread */
    size_t spread_capacity;
};

static void take_cell(void *bytes, size_t length, void *context) {
    struct splitter *splitter = context;
    struct cells *cells = &splitter->cells;
    const char *text = bytes;
    if (length == 0 && splitter->blanks)
        return;
    for (; length && isspace((unsigned char)*text); length--)
        text++;
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    RESERVE(cells->starts, cells->cells_capacity, cells->n_cells + 1);
    RESERVE(cells->text, cells->text_capacity, cells->size + length + 1);
    bool marked = length && *text == VECTOR_MARK; /* the mark stays, just before the cell */
    splitter->row.vectors |= marked;
    cells->starts[cells->n_cells++] = (uint32_t)cells->size + marked;
    if (length) {
        memcpy(cells->text + cells->size, text, length);
        splitter->row.width = (uint32_t)cells->n_cells - splitter->row.first;
    }
    cells->size += length;
    cells->text[cells->size++] = '\0';
}

static void take_row(int terminator, void *context) {
    (void)terminator;
    struct splitter *splitter = context;
    struct cells *cells = &splitter->cells;
    cells->n_cells = splitter->row.first + splitter->row.width;
    if (splitter->row.width) {
        RESERVE(cells->rows, cells->rows_capacity, cells->n_rows + 1);
        cells->rows[cells->n_rows++] = splitter->row;
    }
    splitter->row = (struct cell_row){.first = (uint32_t)cells->n_cells};
}

static void feed(struct csv_parser *parser, const char *text, const char *end,
                 struct splitter *splitter) {
    const char *tab = NULL;
    while (splitter->blanks && (tab = memchr(text, '\t', (size_t)(end - text)))) {
        csv_parse(parser, text, (size_t)(tab - text), take_cell, take_row, splitter);
        csv_parse(parser, " ", 1, take_cell, take_row, splitter);
        text = tab + 1;
    }
    csv_parse(parser, text, (size_t)(end - text), take_cell, take_row, splitter);
}

/* Lines end with LF, CRLF or CR. */
static const char *next_line(const char *text, const char *end) {
    while (text < end && *text != '\n' && *text != '\r')
        text++;
    if (end - text >= 2 && text[0] == '\r' && text[1] == '\n')
        text++;
    return text < end ? text + 1 : end;
}

/* A spreadsheet's #N/A, #DIV/0! or #### is a bad value, not a comment. */
static bool is_comment(const char *line, const char *end, char delimiter) {
    if (*line != '#')
        return *line == '%';
    const char *at = line;
    while (at < end && (isupper((unsigned char)*at) || strchr("#/0", *at)))
        at++;
    size_t length = (size_t)(at - line);
    if (at < end && length >= 3 && (*at == '!' || *at == '?'))
        return false;
    if (at < end && length >= 3 && at[-1] == '#')
        return *at != delimiter || delimiter == ' ';
    return !(length == 4 && memcmp(line, "#N/A", 4) == 0) &&
           !(length == 3 && memcmp(line, "#NV", 3) == 0);
}

/* Returns where the row's cells start. */
static const char *start_row(struct splitter *splitter, const char *line, const char *end,
                             bool log) {
    char delimiter = splitter->cells.delimiter;
    const char *start = line;
    while (log && start + 1 < end && *start == ' ')
        start++;
    splitter->row.offset = (uint32_t)(line - splitter->cells.source);
    splitter->row.comment = is_comment(start, end, delimiter) || (log && *start == '@');
    return start + (splitter->row.comment || (log && delimiter == '|' && *start == '|'));
}

static void feed_log(struct csv_parser *parser, const char *text, const char *end,
                     struct splitter *splitter) {
    enum { LONGEST_QUOTE = 4096 };
    const char *source_end = splitter->cells.source_end;
    size_t length = (size_t)(end - text), rest = (size_t)(source_end - end);
    if (memchr(text, '(', length) || memchr(text, '[', length) || memchr(text, '{', length)) {
        char *spread = RESERVE(splitter->spread, splitter->spread_capacity, 2 * length);
        length = vectors_spread(text, length, splitter->cells.delimiter, spread);
        feed(parser, spread, spread + length, splitter);
    } else {
        feed(parser, text, end, splitter);
    }
    if (splitter->row.line && (splitter->blanks || splitter->row.comment ||
                               !memchr(end, '"', rest < LONGEST_QUOTE ? rest : LONGEST_QUOTE)))
        csv_fini(parser, take_cell, take_row, splitter);
}

static struct cells split(const char *text, size_t size, char delimiter, size_t max_rows,
                          bool log) {
    const char *end = text + size;
    struct splitter splitter = {
        .cells = {.source = text, .source_end = end, .delimiter = delimiter},
        .blanks = delimiter == ' '};
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_blk_size(&parser, 1 << 16);
    /* libcsv does not count lines, so it gets one at a time. */
    for (uint32_t line = 1; text < end && splitter.cells.n_rows < max_rows; line++) {
        const char *next = next_line(text, end);
        if (!splitter.row.line) {
            splitter.row.line = line;
            text = start_row(&splitter, text, next, log);
        }
        (log ? feed_log : feed)(&parser, text, next, &splitter);
        text = next;
    }
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser, take_cell, take_row, &splitter) != 0)
        splitter.cells.open_quote = splitter.row.line;
    csv_free(&parser);
    free(splitter.spread);
    return splitter.cells;
}

struct cells cells_split(const char *text, size_t size, char delimiter, size_t max_rows) {
    return split(text, size, delimiter, max_rows, false);
}

struct cells cells_split_log(const char *text, size_t size, char delimiter) {
    return split(text, size, delimiter, SIZE_MAX, true);
}

char *cells_line(const struct cells *cells, const struct cell_row *row) {
    const char *line = cells->source + row->offset;
    char *copy = memory_printf("%.*s", (int)(next_line(line, cells->source_end) - line), line);
    copy[strcspn(copy, "\r\n")] = '\0';
    return copy;
}

bool cells_continue_vector(const struct cells *cells, const struct cell_row *row, size_t column) {
    return column > 0 && column < row->width && cells_at(cells, row, column)[-1] == VECTOR_MARK;
}

void cells_free(struct cells *cells) {
    free(cells->text);
    free(cells->starts);
    free(cells->rows);
}
