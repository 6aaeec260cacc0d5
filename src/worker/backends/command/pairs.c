#include "worker/backends/command/pairs.h"

#include "common/text/unit.h"

#include <ctype.h>
#include <string.h>

static const char BLANKS[] = " \t";

static const char *end_of(struct span span) {
    return span.text + span.length;
}

static struct span word_at(const char *text, const char *end) {
    while (text < end && strchr(BLANKS, *text))
        text++;
    const char *after = text;
    while (after < end && !strchr(BLANKS, *after))
        after++;
    return (struct span){text, (size_t)(after - text)};
}

static bool starts_name(char c) {
    return isalpha((unsigned char)c) || c == '_' || !isascii(c);
}

/* After the last comma, semicolon or bar outside brackets that a name follows, or NULL. */
static const char *after_mark(struct span between) {
    int depth = 0;
    for (const char *at = end_of(between); at-- > between.text;) {
        depth += (strchr(")]", *at) != NULL) - (strchr("([", *at) != NULL);
        if (depth <= 0 && strchr(",;|", *at) && starts_name(at[1 + strspn(at + 1, BLANKS)]))
            return at + 1;
    }
    return NULL;
}

/* After the last wide gap, or else after the value: a word, and any numbers that follow it. */
static const char *after_value(struct span between) {
    const char *end = end_of(between);
    for (const char *at = end; at-- > between.text + 1;)
        if (*at == '\t' || (*at == ' ' && at[-1] == ' '))
            return at + 1;
    struct span word = word_at(between.text, end);
    if (end_of(word) == end) { /* as in "a=1,2b=3", or with no value at all */
        while (end > between.text && !strchr(",;", end[-1]))
            end--;
        return end;
    }
    do
        word = word_at(end_of(word), end);
    while (end_of(word) < end && strchr("0123456789+-.=", word.text[0]));
    return word.text;
}

/* Splits the text between two equals signs into the end of one pair and the start of the next. */
static void split(struct span between, const struct pair_visitor *visitor, struct pair *before,
                  struct pair *next) {
    const char *end = end_of(between), *mark = after_mark(between);
    struct span first = word_at(mark ? mark : after_value(between), end);
    struct span rest = span_trimmed(end_of(first), end, "");
    enum unit_guess guess =
        mark || rest.length == 0 ? UNIT_NO : unit_guess(first.text, first.length);
    if (!mark && rest.length > 0 && visitor->is_unit && visitor->is_unit(visitor->context, first))
        guess = UNIT_SURELY;
    before->value = span_trimmed(between.text, guess == UNIT_NO ? first.text : rest.text, ",;|=>");
    *next = (struct pair){.name = guess == UNIT_SURELY ? rest : span_trimmed(first.text, end, "")};
    if (guess == UNIT_PERHAPS)
        next->short_name = rest;
}

static const char *comment_start(const char *line, const char *end) {
    for (const char *at = line; (at = memchr(at, '#', (size_t)(end - at))); at++)
        if (at == line || isblank((unsigned char)at[-1]))
            return at;
    return end;
}

/* The next one that is no part of ==, <=, >=, != or =>; else NULL. */
static const char *next_equals(const char *text, const char *end) {
    for (const char *at = text; (at = memchr(at, '=', (size_t)(end - at))); at++)
        if (at[1] != '=' && at[1] != '>' && (at == text || !strchr("=!", at[-1])) &&
            (at < text + 2 || !strchr("<>", at[-1]) || at[-2] != ' '))
            return at;
    return NULL;
}

static void visit_line(const char *line, const char *end, const struct pair_visitor *visitor) {
    const char *equals = next_equals(line, end);
    if (!equals)
        return;
    struct pair pair = {.name = span_trimmed(line, equals, "")};
    for (const char *following; (following = next_equals(equals + 1, end)); equals = following) {
        struct pair next;
        split(span_trimmed(equals + 1, following, ""), visitor, &pair, &next);
        visitor->visit(visitor->context, &pair);
        pair = next;
    }
    pair.value = span_trimmed(equals + 1, end, ",;|");
    visitor->visit(visitor->context, &pair);
}

void pairs_visit(const char *text, const struct pair_visitor *visitor) {
    for (const char *line = text, *end; *line; line = end + (*end != '\0')) {
        end = strchrnul(line, '\n');
        visit_line(line, comment_start(line, end), visitor);
    }
}
