/* How much more a descent will gain. A model that has not yet learnt a basin's softest directions,
 * or that sits in a curved valley, expects too little: its record shows by how much. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { RECENT_FORECASTS = 32, MILESTONE_FORECASTS = 16 };

struct forecast {
    double cost, gain;
};

/* Plain data; all zeros is an empty record. */
struct forecast_record {
    struct forecast recent[RECENT_FORECASTS];
    struct forecast milestones[MILESTONE_FORECASTS]; /* each well below the one before */
    uint64_t n_recent, n_milestones;
};

/* Notes the forecast, and returns its gain scaled by the most that recent ones were exceeded. */
double forecast_correct(struct forecast_record *record, size_t dim, struct forecast forecast);
void forecast_note_milestone(struct forecast_record *record, struct forecast forecast);
/* The most by which a milestone was exceeded on the way to this cost, among gains that matter. */
double forecast_worst_excess(const struct forecast_record *record, double cost, double least_gain);
