/* Failed samples grouped by cause. */
#pragma once

#include "common/archive/samples.h"

/* Failures with one status, whose messages differ at most in paths, in numbers such as a time, and
 * in a last line of output that gives no cause. An exit status, error code or signal number does
 * tell causes apart. */
struct failure_cause {
    size_t count;
    size_t first; /* the row whose status and message stand for all */
};

/* Groups the failed ones among `rows`, commonest cause first. The caller frees the list. */
size_t failures_group(const struct sample_table *samples, size_t n_rows, const size_t *rows,
                      struct failure_cause **causes);
