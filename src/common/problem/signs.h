/* What is known, before any simulation, of the sign of a part of a formula's spelling. */
#pragma once

#include "common/problem/scope.h"
#include "common/problem/spelling.h"

struct signs {
    const struct scope *scope;
    const struct formula *formula; /* whose names the parts use */
};

/* 1 or -1 if it is a constant with that sign (or 0) in every context, else 0. */
int signs_of_constant(const struct signs *signs, struct excerpt excerpt);
bool signs_is_constant(const struct signs *signs, struct excerpt excerpt);
/* Whether its form shows that it is at least 0 wherever it is a number. */
bool signs_never_negative(const struct signs *signs, struct excerpt excerpt);
