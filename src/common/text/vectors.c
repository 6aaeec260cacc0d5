#include "common/text/vectors.h"

#include "common/text/number.h"

#include <stdbool.h>
#include <string.h>

static bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

static bool separates(char c, char decimal) {
    return c != decimal && is_one_of(c, "()[]{}, \t\r\n");
}

/* Past the bracket that closes the one at `open`. A matrix may open and close on other lines. */
static const char *bracket_end(const char *open, const char *end) {
    for (int depth = 0; open < end && *open != '\n' && *open != '\r';) {
        depth += is_one_of(*open, "([{") - is_one_of(*open, ")]}");
        open++;
        if (depth <= 0 && (open == end || !is_one_of(*open, ")]}")))
            break;
    }
    return open;
}

/* In "(1,5 2,5)" the commas are decimal marks, as they are wherever semicolons part the cells. */
static char decimal_mark(const char *text, const char *end, char delimiter) {
    bool tight_comma = false, bare_blank = false;
    for (const char *at = text + 1; at + 1 < end; at++) {
        bool tight = !separates(at[1], '.') && !separates(at[-1], '.');
        tight_comma |= tight && *at == ',';
        bare_blank |= tight && *at == ' ';
    }
    return tight_comma && (bare_blank || delimiter == ';') ? ',' : '.';
}

/* Returns the copy's end, or NULL if this is no vector. "(1.5)" is none: to some it means -1.5. */
static char *spread(const char *text, const char *end, char delimiter, char *copy) {
    char decimal = decimal_mark(text, end, delimiter);
    size_t count = 0, least = *text == '(' ? 2 : 1;
    for (const char *word_end = text; text < end; text = word_end + 1) {
        for (word_end = text; word_end < end && !separates(*word_end, decimal);)
            word_end++;
        double ignored = 0;
        if (word_end == text)
            continue;
        if (!number_parse(text, (size_t)(word_end - text), decimal, &ignored))
            return NULL;
        if (count++) {
            *copy++ = delimiter;
            *copy++ = VECTOR_MARK;
        }
        copy = mempcpy(copy, text, (size_t)(word_end - text));
    }
    return count >= least ? copy : NULL;
}

size_t vectors_spread(const char *line, size_t length, char delimiter, char *copy) {
    const char *end = line + length;
    char *next = copy;
    for (const char *at = line; at < end;) {
        bool quoted = *at == '"' && at + 1 < end;
        if (!is_one_of(at[quoted], "([{") ||
            (at > line && at[-1] != delimiter && !is_one_of(at[-1], " \t"))) {
            *next++ = *at++;
            continue;
        }
        const char *close = bracket_end(at + quoted, end);
        bool whole = !quoted || (close < end && *close == '"');
        char *after = whole ? spread(at + quoted, close, delimiter, next) : NULL;
        next = after ? after : mempcpy(next, at, (size_t)(close - at));
        at = close + (after && quoted);
    }
    return (size_t)(next - copy);
}
