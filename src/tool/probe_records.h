/* `mmopt optima --probes`: the points that measure each parameter's leeway, for run.start_from. */
#pragma once

#include "common/archive/archive.h"

/* Writes CSV for the optima that are `wanted`, and says on standard error how to simulate it. */
void probes_write(const struct archive *archive, const bool *wanted);
