/* What scatter in all parameters at once does to an optimum, estimated from its probes. Each
 * parameter is off by its own uniform amount. Their effects on the loss, on each residual and on
 * each constraint are taken to add up, which makes the mean loss exact for a quadratic. */
#pragma once

#include "tool/analysis/reach.h"

/* How far one parameter is off at most. One of the three is used. */
struct scatter_band {
    double amount, share_of_value, share_of_range;
};

struct scatter_request {
    struct scatter_band *bands; /* by axis */
    char *words;                /* as in "each parameter is off by up to 3%" */
};

/* All NaN unless the probes cover the scatter. */
struct robustness {
    double mean_loss, high_loss; /* of objective; one draw in twenty loses more than the second */
    double standard_error;       /* of the mean loss, from the noise in the probes */
    double broken;     /* the share of draws that break a constraint on outputs, or fail */
    double disallowed; /* the share that break a constraint on parameters */
    size_t culprit;    /* the axis that adds most to the mean loss, or SIZE_MAX */
    size_t pinned;     /* axes that count only in part, as constraints left no room to probe them */
    size_t unprobed;   /* the first axis whose probes do not cover its band, or SIZE_MAX */
};
#define ROBUSTNESS_UNKNOWN                                                                         \
    { NAN, NAN, NAN, NAN, NAN, SIZE_MAX, SIZE_MAX, SIZE_MAX }

/* Each text is [PATTERN=]AMOUNT[%], and a later one overrides an earlier. Without any, each
 * continuous parameter is off by 1% of its range. Free the request even on error. */
bool scatter_request_read(struct scatter_request *request, const struct space *space, size_t count,
                          char *const *texts, struct error *error);
void scatter_request_free(struct scatter_request *request);

struct robustness robustness_find(const struct question *question, const struct reach *reaches,
                                  const struct scatter_request *request);
