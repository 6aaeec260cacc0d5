/* One parameter of each kind that a template can hold. */
#pragma once

#include "common/problem/space.h"

static inline const struct space *sample_space(void) {
    static double indices[] = {0, 1};
    static char *labels[] = {"soft", "very stiff"};
    static struct parameter parameters[] = {
        {.name = "x", .free = true, .axis = {.min = -1e300, .max = 1e300}},
        {.name = "n", .free = true, .axis = {.min = -1e9, .max = 1e9, .step = 1}},
        {.name = "mode", .free = true, .n_choices = 2, .choices = indices, .labels = labels},
        {.name = "a.b[1:2]"},
    };
    static const struct space space = {.n_values = 4, .parameters = parameters};
    return &space;
}
