/* One --where condition: a formula of a sample's values, in which a text is compared as text. */
#pragma once

#include "common/archive/archive.h"

struct condition;

/* NULL with a usage error. The archive must outlive the condition. */
struct condition *condition_compile(const struct archive *archive, const char *text,
                                    struct error *error);
void condition_free(struct condition *condition);

/* The objective is given apart, as an optimum's may be a mean. A condition on a missing value
 * does not hold. */
bool condition_holds(struct condition *condition, size_t row, double objective);
