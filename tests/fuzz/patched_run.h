/* Binary formats change and carry checksums, so their targets do not take whole files. They run a
 * search partway, and take the input as patches to what it saved. */
#pragma once

#include "rig.h"

#include <stdlib.h>

static const struct planner_settings patched_settings = {120, 4};

static inline void run_steps(struct rig *rig, int steps) {
    for (rig_advance(rig); steps-- > 0 && rig_running(rig) > 0; rig_advance(rig))
        rig_answer(rig, rig_running(rig) / 2);
}

/* Each patch is two bytes of offset and one of value. */
static inline void apply_patches(unsigned char *bytes, size_t size, const uint8_t *patches,
                                 size_t length) {
    for (size_t i = 0; i + 3 <= length && size > 0; i += 3)
        bytes[(patches[i] + 256 * (size_t)patches[i + 1]) % size] = patches[i + 2];
}
