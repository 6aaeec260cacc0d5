/* Names the parameters that have had no effect. `contexts` says which count; NULL for all. */
#pragma once

#include "common/archive/archive.h"

#include <stdio.h>

/* Those that had no effect at a context's optima. Release with texts_free. */
struct texts effects_idle(const struct archive *archive, size_t context);
/* Those for which that holds in every context. */
struct texts effects_idle_in_all(const struct archive *archive, const bool *contexts);
/* Names them, and warns where no parameter has had any effect at all. Each of the two starts with
 * `gap`, if there is anything to say. */
void effects_print(const struct archive *archive, const bool *contexts, const char *gap,
                   FILE *stream);
