/* What the samples say about each optimum, for someone who has to pick one. */
#pragma once

#include "tool/analysis/robustness.h"

/* What the samples on the straight way to the nearest optimum show. */
enum divide { DIVIDE_UNKNOWN, DIVIDE_NONE, DIVIDE_VALLEY, DIVIDE_INFEASIBLE, DIVIDE_FAILURES };

struct parameter_explanation {
    int bound;                  /* -1 on its minimum, 1 on its maximum, else 0 */
    double ends[2];             /* of the interval that it can move in; NaN if unknown */
    enum reach_limit limits[2]; /* what ends it */
    double width;               /* of that interval, as a share of the range; NaN if unknown */
    double difference;          /* the nearest optimum's value less its own, as such a share */
};

struct explanation {
    double drop;
    size_t support;   /* feasible samples near it and within one drop of it */
    size_t neighbour; /* an index into the optima; NO_SAMPLE if it is alone in its context */
    double distance;  /* to the neighbour, in the unit cube */
    enum divide divide;
    double valley_depth; /* below the poorer of the two; NaN unless there is a valley */
    double breadth;      /* the median of the widths; NaN if unknown ones could change it much */
    struct robustness robustness;
    struct parameter_explanation *parameters; /* one for each free parameter */
};

/* Explains the optima that are `wanted`, in an archive that was read in full. A drop of 0 means
 * 1% of the way from the best objective to the median of the exploration. Returns an entry for
 * every optimum; `parameters` is NULL in the rest. */
struct explanation *explain_optima(const struct archive *archive, const struct config *config,
                                   const bool *wanted, double drop,
                                   const struct scatter_request *scatter);
void explanations_free(struct explanation *explanations, size_t count);
