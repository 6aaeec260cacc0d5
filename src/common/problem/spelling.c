#include "common/problem/spelling.h"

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
