/* One comparison of two formulas, and how far it is from holding. */
#pragma once

#include "common/problem/scope.h"
#include "common/problem/spelling.h"

/* It holds where gap <= slack + share * size. */
struct comparison {
    struct formula *gap;
    struct formula *size; /* or NULL */
    double slack, share;
    double scale; /* makes excesses in different units comparable */
    bool strict;
    bool yes_or_no; /* like `oil == "5W30"`, it is never nearly true */
};

/* `relation` points at the one of <, <=, >, >=, == and != in the text. An equality may end with
 * "+- tolerance". Release with comparison_free, after a failure too. */
bool comparison_compile(struct comparison *comparison, struct excerpt text, const char *relation,
                        const struct scope *scope, struct error *error);
void comparison_free(struct comparison *comparison);
/* The excess for this value of the gap: at most 0 where it holds. */
double comparison_excess(const struct comparison *comparison, double gap, const double *row);

const char *relation_end(const char *relation);
/* A copy of the text without blanks at its ends. The caller frees it. */
char *excerpt_copy(struct excerpt text);
