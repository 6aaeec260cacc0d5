/* A constraint's tree of comparisons. */
#pragma once

#include "common/problem/comparison.h"

/* The excess of a screen that cannot be computed. Searches need it finite. */
#define CLAUSE_UNDEFINED_EXCESS 1e6

enum clause_kind { CLAUSE_COMPARISON, CLAUSE_ALL, CLAUSE_ANY };

struct clause {
    enum clause_kind kind;
    struct excerpt text; /* only while it is being added */
    struct comparison comparison;
    size_t count;
    struct clause **parts;
};
