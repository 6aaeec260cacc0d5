/* One --where condition: a formula of a sample's values, in which a text is compared as text. */
#pragma once

#include "common/archive/archive.h"

struct condition;

/* NULL with a usage error. The archive must outlive the condition. */
struct condition *condition_compile(const struct archive *archive, const char *text,
                                    struct error *error);
void condition_free(struct condition *condition);

/* The sample is the row's, in which an optimum may have means. A condition on a missing value
 * does not hold. */
bool condition_holds(struct condition *condition, size_t row, struct sample sample);
