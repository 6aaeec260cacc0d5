#include "master/search/local/model/forecast.h"

#include <math.h>

/* For each parameter: how many recent forecasts count, and what is added for directions that the
 * model has not seen. More stops later, and less often too soon. */
static const double recent_for_each = 1.2, unseen_for_each = 0.2;
static const double largest_excess = 1e4;

static double worst_excess(const struct forecast *forecasts, size_t count, double cost,
                           double least_gain) {
    double excess = 1;
    for (size_t i = 0; i < count; i++)
        if (forecasts[i].cost - cost > least_gain)
            excess = fmax(excess, (forecasts[i].cost - cost) / forecasts[i].gain);
    return fmin(excess, largest_excess);
}

double forecast_correct(struct forecast_record *record, size_t dim, struct forecast forecast) {
    size_t kept = (size_t)fmin(RECENT_FORECASTS, 1 + recent_for_each * (double)dim);
    double excess = worst_excess(record->recent, record->n_recent < kept ? record->n_recent : kept,
                                 forecast.cost, 0);
    record->recent[record->n_recent++ % kept] = forecast;
    return forecast.gain * excess * (1 + unseen_for_each * (double)dim);
}

void forecast_note_milestone(struct forecast_record *record, struct forecast forecast) {
    uint64_t count = record->n_milestones;
    if (count < MILESTONE_FORECASTS &&
        forecast.gain < (count ? record->milestones[count - 1].gain / 2 : INFINITY))
        record->milestones[record->n_milestones++] = forecast;
}

double forecast_worst_excess(const struct forecast_record *record, double cost, double least_gain) {
    size_t count =
        record->n_milestones < MILESTONE_FORECASTS ? record->n_milestones : MILESTONE_FORECASTS;
    return worst_excess(record->milestones, count, cost, least_gain);
}
