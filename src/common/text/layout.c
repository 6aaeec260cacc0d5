#include "common/text/layout.h"

#include "common/text/content.h"
#include "common/text/headings.h"

enum { PROBE_ROWS = 200, PROBE_BYTES = 1 << 20 };

struct candidate {
    struct layout layout;
    size_t names; /* expected names in the header */
    size_t fit;   /* numbers in the first row, if that fits the header */
};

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

/* Without names to look for, a header is a row of words above a row that it fits. */
static size_t count_words(const struct cells *cells, size_t row, size_t below) {
    const struct cell_row *header = &cells->rows[row];
    size_t count = 0, width = below < cells->n_rows ? cells->rows[below].width : header->width;
    if (header->comment || (cells->delimiter == ' ' && width != header->width))
        return 0;
    for (size_t c = 0; c < header->width; c++)
        count += *cells_at(cells, header, c) && !cell_is_number(cells_at(cells, header, c));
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
    if (below >= cells->n_rows || row_count(cells, &cells->rows[row], cell_is_reading) > 0)
        return false;
    for (size_t c = 0; c < cells->rows[row].width; c++) {
        const char *text = cells_at(cells, &cells->rows[row], c);
        if (*text && cell_is_number(cells_at(cells, &cells->rows[below], c)))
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
    return (struct candidate){.layout = {.header = header, .first_row = first, .units = units},
                              .fit =
                                  fits ? row_count(cells, &cells->rows[first], cell_is_number) : 0};
}

static bool better(const struct candidate *a, const struct candidate *b) {
    return a->names != b->names ? a->names > b->names : a->fit > b->fit;
}

static struct candidate find_header(const struct cells *cells, size_t n_expected,
                                    const char *const *expected) {
    struct candidate best = {0};
    for (size_t row = 0; row < cells->n_rows; row++) {
        size_t names = n_expected ? count_names(cells, row, n_expected, expected)
                                  : count_words(cells, row, next_data(cells, row + 1));
        if (names == 0 || names < best.names)
            continue;
        struct candidate candidate = under_header(cells, row);
        candidate.names = names;
        if (better(&candidate, &best))
            best = candidate;
    }
    return best;
}

bool layout_find(const char *text, size_t size, size_t n_expected, const char *const *expected,
                 struct layout *layout) {
    struct candidate best = {0};
    /* A tie goes to the first. So in a single column, a comma is a decimal mark. */
    for (const char *delimiter = "\t,;| "; *delimiter; delimiter++) {
        struct cells cells =
            cells_split(text, size < PROBE_BYTES ? size : PROBE_BYTES, *delimiter, PROBE_ROWS);
        struct candidate candidate = find_header(&cells, n_expected, expected);
        cells_free(&cells);
        candidate.layout.delimiter = *delimiter;
        if (better(&candidate, &best))
            best = candidate;
    }
    *layout = best.layout;
    return best.names > 0;
}
