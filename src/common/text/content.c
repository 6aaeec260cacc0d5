#include "common/text/content.h"

#include "common/base/memory.h"
#include "common/text/date.h"
#include "common/text/number.h"

#include <ctype.h>
#include <string.h>

bool cell_is_number(const char *text) {
    double value = 0;
    if (isalpha((unsigned char)*text) && !strchr("NITF", toupper((unsigned char)*text)))
        return false;
    return number_parse(text, strlen(text), strchr(text, ',') ? ',' : '.', &value) ||
           strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0;
}

bool cell_is_gap(const char *text) {
    static const char *const marks[] = {"",    "nan",  "-nan", "NA",      "N/A",   "n.a.", "#N/A",
                                        "#NV", "null", "None", "missing", "-",     "--",   "---",
                                        "?",   ".",    "<NA>", "\u2013",  "\u2014"};
    for (size_t i = 0; i < LENGTH(marks) && !isdigit((unsigned char)*text); i++)
        if (tolower((unsigned char)*text) == tolower((unsigned char)*marks[i]) &&
            strcasecmp(text, marks[i]) == 0)
            return true;
    return false;
}

bool cell_is_value(const char *text) {
    struct date date;
    return *text &&
           (cell_is_number(text) || !text[strspn(text, "*")] || (*text == '#' && text[1]) ||
            cell_is_gap(text) || date_parse(text, DATE_ORDER_UNSTATED, &date));
}

bool cell_is_reading(const char *text) {
    return text[strspn(text, "-")] && cell_is_value(text);
}

bool cell_is_word(const char *text) {
    return *text && !isdigit((unsigned char)text[strspn(text, "+-.*(")]) && !cell_is_value(text);
}

size_t row_count(const struct cells *cells, const struct cell_row *row,
                 bool (*test)(const char *text)) {
    size_t count = 0;
    for (size_t c = 0; c < row->width; c++)
        count += test(cells_at(cells, row, c));
    return count;
}

bool row_is_rule(const struct cells *cells, const struct cell_row *row) {
    size_t longest = 0;
    for (size_t c = 0; c < row->width; c++) {
        const char *text = cells_at(cells, row, c);
        size_t length = strspn(text, "-=_+|: \f");
        if (text[length])
            return false;
        longest = length > longest ? length : longest;
    }
    return longest >= 3;
}
