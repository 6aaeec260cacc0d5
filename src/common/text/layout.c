#include "common/text/layout.h"

#include "common/text/number.h"

#include <ctype.h>
#include <string.h>

enum { PROBE_ROWS = 200, PROBE_BYTES = 1 << 20 };

struct candidate {
    struct layout layout;
    size_t names; /* expected names in the header */
    size_t fit;   /* numbers in the first row, if that fits the header */
};

enum heading_match heading_match(const char *heading, const char *name) {
    if (strcmp(heading, name) == 0)
        return HEADING_EXACT;
    heading += *heading == '\''; /* a spreadsheet's mark for text */
    size_t length = strlen(name);
    if (strncasecmp(heading, name, length) != 0)
        return HEADING_OTHER;
    const char *rest = heading + length;
    const char *unit = rest + strspn(rest, " ");
    const char *close = *unit == '[' ? strchr(unit, ']') : *unit == '(' ? strchr(unit, ')') : NULL;
    /* x[2] and v(out) are names of their own. */
    bool index = unit == rest && close && (*unit == '(' || isdigit((unsigned char)unit[1]));
    return !*rest || (close && !close[1] && !index) ? HEADING_SIMILAR : HEADING_OTHER;
}

bool row_is_rule(const struct cells *cells, const struct cell_row *row) {
    size_t longest = 0;
    for (size_t c = 0; c < row->width; c++) {
        const char *text = cells_at(cells, row, c);
        size_t length = strspn(text, "-=_ \f");
        if (text[length])
            return false;
        longest = length > longest ? length : longest;
    }
    return longest >= 3;
}

static bool is_number(const char *text) {
    double value = 0;
    return number_parse(text, strlen(text), strchr(text, ',') ? ',' : '.', &value) ||
           strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0;
}

/* A number, or what programs write in place of one that they do not have. */
static bool is_value(const char *text) {
    return is_number(text) || *text == '*' || (*text == '#' && text[1]) ||
           strcasecmp(text, "n/a") == 0;
}

static bool holds_value(const struct cells *cells, size_t row) {
    for (size_t c = 0; c < cells->rows[row].width; c++)
        if (is_value(cells_at(cells, &cells->rows[row], c)))
            return true;
    return false;
}

static size_t count_numbers(const struct cells *cells, size_t row) {
    size_t count = 0;
    for (size_t c = 0; row < cells->n_rows && c < cells->rows[row].width; c++)
        count += is_number(cells_at(cells, &cells->rows[row], c));
    return count;
}

static size_t count_names(const struct cells *cells, size_t row, size_t n_expected,
                          const char *const *expected) {
    size_t count = 0;
    for (size_t c = 0; c < cells->rows[row].width; c++) {
        const char *text = cells_at(cells, &cells->rows[row], c);
        size_t i = 0;
        while (*text && i < n_expected && heading_match(text, expected[i]) == HEADING_OTHER)
            i++;
        count += *text && i < n_expected;
    }
    return count;
}

static size_t next_data(const struct cells *cells, size_t row) {
    while (row < cells->n_rows &&
           (cells->rows[row].comment || row_is_rule(cells, &cells->rows[row])))
        row++;
    return row;
}

/* Units are text, none of it a number, above numbers. One such cell could as well be a bad value,
 * so it has to be in brackets. */
static bool holds_units(const struct cells *cells, size_t row) {
    size_t below = next_data(cells, row + 1), evidence = 0;
    if (below >= cells->n_rows || holds_value(cells, row))
        return false;
    for (size_t c = 0; c < cells->rows[row].width; c++) {
        const char *text = cells_at(cells, &cells->rows[row], c);
        if (*text && is_number(cells_at(cells, &cells->rows[below], c)))
            evidence += *text == '[' || *text == '(' ? 2 : 1;
    }
    return evidence >= 2;
}

static struct candidate under_header(const struct cells *cells, size_t header) {
    size_t first = next_data(cells, header + 1), width = cells->rows[header].width;
    size_t units = holds_units(cells, first) ? first : 0;
    if (units)
        first = next_data(cells, first + 1);
    bool fits = first < cells->n_rows && cells->rows[first].width <= width;
    return (struct candidate){
        .layout = {.header = header, .first_row = first, .units = units, .width = width},
        .fit = fits ? count_numbers(cells, first) : 0};
}

static bool better(const struct candidate *a, const struct candidate *b) {
    return a->names != b->names ? a->names > b->names : a->fit > b->fit;
}

static struct candidate find_header(const struct cells *cells, size_t n_expected,
                                    const char *const *expected) {
    struct candidate best = {0};
    for (size_t row = 0; row < cells->n_rows; row++) {
        size_t names = count_names(cells, row, n_expected, expected);
        if (names == 0 || names < best.names)
            continue;
        struct candidate candidate = under_header(cells, row);
        candidate.names = names;
        if (better(&candidate, &best))
            best = candidate;
    }
    return best;
}

/* The first row of numbers that is as wide as the next, and the row above it if that is too. */
static struct candidate find_numbers(const struct cells *cells) {
    for (size_t row = next_data(cells, 0); row < cells->n_rows; row = next_data(cells, row + 1)) {
        size_t width = cells->rows[row].width, next = next_data(cells, row + 1);
        if (count_numbers(cells, row) < width ||
            (next < cells->n_rows && cells->rows[next].width > width))
            continue;
        /* Rows above that are only partly numbers are damaged data, which must not vanish. */
        while (row > 0 && cells->rows[row - 1].width == width && !cells->rows[row - 1].comment &&
               holds_value(cells, row - 1))
            row--;
        bool headed = row > 0 && cells->rows[row - 1].width == width;
        return (struct candidate){.layout = {.header = headed ? row - 1 : LAYOUT_NO_HEADER,
                                             .first_row = row,
                                             .width = width},
                                  .names = 1 + headed,
                                  .fit = width};
    }
    return (struct candidate){0};
}

bool layout_find(const char *text, size_t size, size_t n_expected, const char *const *expected,
                 struct layout *layout) {
    struct candidate best = {0};
    /* A tie goes to the first. So in a single column, a comma is a decimal mark. */
    for (const char *delimiter = "\t,;| "; *delimiter; delimiter++) {
        struct cells cells =
            cells_split(text, size < PROBE_BYTES ? size : PROBE_BYTES, *delimiter, PROBE_ROWS);
        struct candidate candidate =
            n_expected ? find_header(&cells, n_expected, expected) : find_numbers(&cells);
        cells_free(&cells);
        candidate.layout.delimiter = *delimiter;
        if (better(&candidate, &best))
            best = candidate;
    }
    *layout = best.layout;
    return best.names > 0;
}
