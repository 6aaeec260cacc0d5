/* `mmopt optima --probes`: points that move one parameter at a time, for run.start_from. */
#pragma once

#include "common/archive/archive.h"

struct probe_purpose {
    /* Like leeway_ladder, with at most as many values. */
    size_t (*plan)(const struct axis *axis, double value, int side, double *values);
    const char *outcome; /* ends the sentence "Then ..." */
};

/* Writes CSV for the optima that are `wanted`, and says on standard error how to simulate it. */
void probes_write(const struct archive *archive, const bool *wanted,
                  const struct probe_purpose *purpose);
