#include "common/text/unit.h"

#include "common/base/memory.h"

#include <string.h>

static const struct {
    const char *name;
    double seconds;
} times[] = {{"fs", 1e-15}, {"ps", 1e-12},   {"ns", 1e-9},   {"us", 1e-6}, {"\u00b5s", 1e-6},
             {"ms", 1e-3},  {"s", 1},        {"sec", 1},     {"secs", 1},  {"seconds", 1},
             {"min", 60},   {"minutes", 60}, {"h", 3600},    {"hr", 3600}, {"hours", 3600},
             {"d", 86400},  {"day", 86400},  {"days", 86400}};

static bool is(const char *word, size_t length, const char *name) {
    return strlen(name) == length && memcmp(word, name, length) == 0;
}

static double seconds_in(const char *word, size_t length) {
    for (size_t i = 0; i < LENGTH(times); i++)
        if (is(word, length, times[i].name))
            return times[i].seconds;
    return 0;
}

static bool is_symbol(const char *word, size_t length) {
    static const char *const symbols[] = {
        "s",  "m",   "g",   "A",   "K",   "mol", "Hz",  "N",    "Pa",   "J",  "W",  "C",   "V",
        "F",  "H",   "T",   "L",   "l",   "Ohm", "ohm", "Nm",   "Wh",   "eV", "B",  "dB",  "m2",
        "m3", "bar", "atm", "psi", "rad", "deg", "rpm", "degC", "degF", "ft", "lb", "lbf", "cal"};
    for (size_t i = 0; i < LENGTH(symbols); i++)
        if (is(word, length, symbols[i]))
            return true;
    return false;
}

static bool is_micro(const char *word) {
    return strncmp(word, "\u00b5", 2) == 0;
}

/* The length of the decimal prefix before a symbol, or 0. */
static size_t prefix_length(const char *word, size_t length) {
    size_t prefix = is_micro(word) ? 2 : strchr("pnumckMG", word[0]) != NULL;
    return length > prefix && is_symbol(word + prefix, length - prefix) ? prefix : 0;
}

enum unit_guess unit_guess(const char *word, size_t length) {
    if (length == 0)
        return UNIT_NO;
    if ((strchr("[(", word[0]) && strchr("])", word[length - 1])) || is(word, length, "%") ||
        is(word, length, "-") || memmem(word, length, "\u00b0", 2))
        return UNIT_SURELY;
    size_t factor = 0;
    while (factor < length && !strchr("/^*", word[factor]))
        factor++;
    bool known = is_symbol(word, factor) || prefix_length(word, factor) > 0 ||
                 (seconds_in(word, factor) > 0 && !is(word, factor, "min")); /* "min gap" */
    return !known ? UNIT_NO : factor < length ? UNIT_SURELY : UNIT_PERHAPS;
}

double unit_seconds(const char *text) {
    const char *open = strpbrk(text, "[(");
    return open ? seconds_in(open + 1, strcspn(open + 1, "])")) : seconds_in(text, strlen(text));
}

struct prefixed {
    int prefix; /* its letter, or 0 */
    const char *rest;
    size_t length;
};

static struct prefixed split_prefix(const char *text) {
    text += *text == '[' || *text == '(';
    size_t prefix = prefix_length(text, strcspn(text, "/^* ])"));
    return (struct prefixed){!prefix          ? 0
                             : is_micro(text) ? 'u'
                                              : *text,
                             text + prefix, strcspn(text + prefix, "])")};
}

bool unit_differs_in_prefix(const char *a, const char *b) {
    struct prefixed first = split_prefix(a), second = split_prefix(b);
    return first.prefix != second.prefix && first.length == second.length &&
           memcmp(first.rest, second.rest, first.length) == 0;
}
