/* The floor below which differences in reward mean nothing: random noise, which repeats reveal,
 * or a solver's jitter and rounded outputs, which repeat exactly and show on a line of probes.
 * It is measured in each wanted basin, as it can differ from one to the next. */
#pragma once

#include "master/search/descent/state.h"

enum floor_result {
    FLOOR_MEASURING,  /* the batch holds more points */
    FLOOR_KNOWN,      /* the descent's result stands */
    FLOOR_SURPRISING, /* its solver assumed another floor, and must start again */
};

/* Until a descent has measured its own floor, it assumes that of the nearest basin. */
void floor_inherit(struct descent *descent, struct registry *registry);
/* Short probes would measure only the noise, so this widens a first radius. */
double floor_radius(const struct descent *descent, double radius);
double floor_restart_radius(const struct descent *descent);

/* Once in a run, so that even a short one knows whether it is noisy. */
bool floor_first_check_is_due(const struct descent *descent, const struct descents *descents);
/* Both return true if a test is needed, with its points in the batch. */
bool floor_plan_repeats(struct descent *descent, struct descents *descents);
bool floor_plan_jitter_test(struct descent *descent, struct descents *descents);
enum floor_result floor_take_repeats(struct descent *descent, struct descents *descents);
enum floor_result floor_take_jitter_test(struct descent *descent, struct descents *descents);
