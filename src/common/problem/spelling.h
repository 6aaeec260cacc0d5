/* Finds the outermost operation in a part of a formula's spelling (see formula_spelling). */
#pragma once

#include <stdbool.h>

struct excerpt {
    const char *start, *end;
};

struct excerpt excerpt_of(const char *text);
int excerpt_length(struct excerpt excerpt);
/* Without the parentheses that enclose all of it. */
struct excerpt excerpt_unwrap(struct excerpt excerpt);
/* The first of these operators outside parentheses, or the excerpt's end. Signs are no operators.
 */
const char *excerpt_find(struct excerpt excerpt, const char *operators);
/* Cuts off and returns what stands before the first of these operators, which is dropped. */
struct excerpt excerpt_take(struct excerpt *excerpt, const char *operators);
/* A new text, in which `text` stands for that part of the excerpt. */
char *excerpt_replace(struct excerpt excerpt, struct excerpt part, const char *text);
/* Whether abs, max or min occurs in it. */
bool excerpt_has_kink(struct excerpt excerpt);
/* Whether all of it is a call of this function, and if so what stands between its parentheses. */
bool excerpt_is_call(struct excerpt excerpt, const char *function, struct excerpt *arguments);
/* Whether its outermost operation is a comparison, a connective or a choice. */
bool excerpt_is_condition(struct excerpt excerpt);
