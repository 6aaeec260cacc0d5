/* Whether each optimum meets its targets. */
#pragma once

#include "common/archive/archive.h"

struct target_miss {
    size_t optimum; /* an index into the findings */
    size_t sample;  /* its row in the target's case */
    const struct target *target;
    double result; /* of its output or formula; from the mean outputs under noise */
    double miss;   /* see target_miss */
    double margin; /* the target is met if the miss is no larger */
};

/* An entry for each optimum and each case's targets that has a weight, in the optima's order. The
 * archive must have been read in full. The caller frees the list, which borrows from the config. */
size_t misses_measure(const struct archive *archive, const struct config *config,
                      struct target_miss **misses);
