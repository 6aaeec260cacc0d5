#include "common/search_options.h"

#include <math.h>

#define FIELD(field) .name = #field, .offset = offsetof(struct search_options, field)

const char *const search_method_names[] = {
    "auto", "hierarchical", "niching-ce", "two-phase-ce", "cluster-ce", "mixture-ce",
    "ce",   "de",           "de-nrand",   "sample",       NULL,
};

const struct option_spec search_option_specs[] = {
    {FIELD(method), .kind = OPTION_CHOICE, .choices = search_method_names},
    {FIELD(within), .kind = OPTION_REAL, .max = INFINITY},
    {FIELD(tolerance), .kind = OPTION_REAL, .max = 1e300},
    {FIELD(separation), .kind = OPTION_REAL, .max = 1e3},
    {0},
};

struct search_options search_options_default(void) {
    return (struct search_options){.method = METHOD_AUTO, .within = 0.15};
}
