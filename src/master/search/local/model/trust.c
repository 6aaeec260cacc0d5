#include "master/search/local/model/trust.h"

#include <math.h>

void trust_judge_step(struct trust *trust, size_t dim, double gain, double noise) {
    double ratio = (gain + 3 * noise) / (trust->predicted + 3 * noise);
    bool missed = !(ratio > 0.1), failed = isinf(gain);
    if (ratio > 0.7)
        trust->radius = fmax(trust->radius, (ratio > 0.9 ? 3 : 2) * trust->step_length);
    if (missed) {
        /* The miss itself teaches the model, more so with many parameters. */
        double least = pow(0.4, pow(5 / (double)dim, 0.3));
        double shrunk = fmax(0.45 * trust->step_length / trust->radius, least);
        trust->radius *= pow(shrunk, failed ? 1 : fmax(trust->confidence, 0.2));
    }
    trust->radius = fmin(trust->radius, sqrt((double)dim));
    trust->failed_steps = missed ? trust->failed_steps + 1 : 0;
    trust->misses += 0.15 * (missed - trust->misses);
    trust->failures = 0.8 * trust->failures + failed;
    /* Tiny gains that keep growing are the foot of a peak. */
    if (gain > 2 * trust->last_gain)
        trust->idle_steps = 0;
    if (gain > 0)
        trust->last_gain = gain;
    trust->predicted = trust->probes_since_step = 0;
}

void trust_note_curvature(struct trust *trust, double unit, double sharpness) {
    if (unit < trust->marked_unit / 10) {
        bool grew = sharpness > trust->marked_sharpness * pow(trust->marked_unit / unit, 0.6);
        trust->rough_marks = grew ? trust->rough_marks + 1 : 0;
    } else if (unit <= trust->marked_unit) {
        return;
    }
    trust->marked_unit = unit;
    trust->marked_sharpness = sharpness;
}

bool trust_is_blocked(const struct trust *trust) {
    return trust->failures > 2.4;
}
