/* How far a descent's model can be trusted, from how its steps have fared (Conn, Gould and Toint,
 * "Trust-region methods", 2000). Plain data. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct trust {
    double radius;
    double miss_share; /* after a miss the radius falls to this share of the step */
    /* Of the step under way; the first is 0 if there is none. The last is near 0 if a miss may be
     * down to an uncertain slope. */
    double predicted, step_length, confidence;
    double last_gain;
    double misses;   /* the recent share of steps that gained too little */
    double failures; /* recent batches in which simulations failed, fading */
    double probes_since_step;
    double marked_unit, marked_sharpness;
    int32_t missed_steps, idle_steps; /* in a row; an idle one expected no gain that matters */
    int64_t rough_marks;
};

/* `gain` is minus infinity if the simulation failed. */
void trust_judge_step(struct trust *trust, size_t dim, double gain, double noise);
/* Takes the share of a batch's simulations that failed. */
void trust_note_failures(struct trust *trust, double share);
/* In a smooth basin the curvature settles. At a kink or in noise it grows as the steps shrink,
 * which earns a mark for each factor of ten. */
void trust_note_curvature(struct trust *trust, double unit, double sharpness);
/* Whether failures come too often to be bad luck. */
bool trust_is_at_rim(const struct trust *trust);
