#include "common/problem/spelling.h"

#include "common/base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct excerpt excerpt_of(const char *text) {
    return (struct excerpt){text, text + strlen(text)};
}

int excerpt_length(struct excerpt excerpt) {
    return (int)(excerpt.end - excerpt.start);
}

/* Past a number, a word, a pair of parentheses or one other character. */
static const char *skip_token(const char *at) {
    if (isdigit((unsigned char)*at) || *at == '.') {
        char *end = NULL;
        (void)strtod(at, &end);
        return end;
    }
    if (isalpha((unsigned char)*at)) {
        while (isalnum((unsigned char)*at))
            at++;
        return at;
    }
    int depth = 0;
    do
        depth += (*at == '(') - (*at == ')');
    while (*++at && depth > 0);
    return at;
}

struct excerpt excerpt_unwrap(struct excerpt excerpt) {
    while (*excerpt.start == '(' && skip_token(excerpt.start) == excerpt.end)
        excerpt = (struct excerpt){excerpt.start + 1, excerpt.end - 1};
    return excerpt;
}

const char *excerpt_find(struct excerpt excerpt, const char *operators) {
    bool after_value = false;
    for (const char *at = excerpt.start; at < excerpt.end; at = skip_token(at)) {
        if (after_value && strchr(operators, *at))
            return at;
        after_value = isalnum((unsigned char)*at) || *at == '.' || *at == '(';
    }
    return excerpt.end;
}

struct excerpt excerpt_take(struct excerpt *excerpt, const char *operators) {
    struct excerpt first = {excerpt->start, excerpt_find(*excerpt, operators)};
    excerpt->start = first.end + (first.end < excerpt->end);
    return first;
}

char *excerpt_replace(struct excerpt excerpt, struct excerpt part, const char *text) {
    return memory_printf("%.*s%s%.*s", (int)(part.start - excerpt.start), excerpt.start, text,
                         (int)(excerpt.end - part.end), part.end);
}

bool excerpt_has_kink(struct excerpt excerpt) {
    static const char *const calls[] = {"abs(", "max(", "min("};
    for (size_t i = 0; i < LENGTH(calls); i++)
        if (memmem(excerpt.start, (size_t)excerpt_length(excerpt), calls[i], strlen(calls[i])))
            return true;
    return false;
}

bool excerpt_is_call(struct excerpt excerpt, const char *function, struct excerpt *arguments) {
    size_t length = strlen(function);
    if (strncmp(excerpt.start, function, length) != 0 || excerpt.start[length] != '(' ||
        skip_token(excerpt.start + length) != excerpt.end)
        return false;
    *arguments = (struct excerpt){excerpt.start + length + 1, excerpt.end - 1};
    return true;
}

bool excerpt_is_condition(struct excerpt excerpt) {
    return excerpt_find(excerpt, "<>=!&|?") != excerpt.end;
}
