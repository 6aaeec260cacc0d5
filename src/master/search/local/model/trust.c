#include "master/search/local/model/trust.h"

#include <math.h>

/* Ratios of the actual gain to the predicted one, and how far the radius then exceeds the step. */
static const double poor_ratio = 0.1, good_ratio = 0.7, exact_ratio = 0.9;
static const double good_growth = 2, exact_growth = 3;
/* A miss shrinks the radius by no more than this factor in five dimensions. The miss itself teaches
 * the model, more so with many parameters. */
static const double most_shrink = 0.4, shrink_power = 0.3, least_confidence = 0.2;
/* At a rim half of all steps fail, and each of those teaches where it is. */
static const double rim_shrink = 0.92;
/* Differences of this many standard deviations of noise say nothing. */
static const double noise_allowance = 3;
static const double miss_rate = 0.15;
/* Failures fade by this factor with each batch, and show a rim above the second number. */
static const double failure_memory = 0.87, rim_failures = 1.3;
/* Over a factor of ten in length, a kink's curvature grows with the power 1. */
static const double rough_power = 0.6;

void trust_judge_step(struct trust *trust, size_t dim, double gain, double noise) {
    double ratio = (gain + noise_allowance * noise) / (trust->predicted + noise_allowance * noise);
    bool missed = !(ratio > poor_ratio), failed = isinf(gain);
    if (ratio > good_ratio)
        trust->radius = fmax(trust->radius, (ratio > exact_ratio ? exact_growth : good_growth) *
                                                trust->step_length);
    if (failed && trust_is_at_rim(trust)) {
        trust->radius *= rim_shrink;
    } else {
        double shrunk = fmax(trust->miss_share * trust->step_length / trust->radius,
                             pow(most_shrink, pow(5 / (double)dim, shrink_power)));
        if (missed)
            trust->radius *= pow(shrunk, failed ? 1 : fmax(trust->confidence, least_confidence));
        trust->missed_steps = missed ? trust->missed_steps + 1 : 0;
        trust->misses += miss_rate * ((missed && !failed) - trust->misses);
    }
    trust->radius = fmin(trust->radius, sqrt((double)dim));
    /* Tiny gains that keep growing are the foot of a peak. */
    if (gain > 2 * trust->last_gain)
        trust->idle_steps = 0;
    if (gain > 0)
        trust->last_gain = gain;
    trust->predicted = trust->probes_since_step = 0;
}

void trust_note_failures(struct trust *trust, double share) {
    trust->failures = failure_memory * trust->failures + share;
}

void trust_note_curvature(struct trust *trust, double unit, double sharpness) {
    if (unit < trust->marked_unit / 10) {
        bool grew =
            sharpness > trust->marked_sharpness * pow(trust->marked_unit / unit, rough_power);
        trust->rough_marks = grew ? trust->rough_marks + 1 : 0;
    } else if (unit <= trust->marked_unit) {
        return;
    }
    trust->marked_unit = unit;
    trust->marked_sharpness = sharpness;
}

bool trust_is_at_rim(const struct trust *trust) {
    return trust->failures > rim_failures;
}
