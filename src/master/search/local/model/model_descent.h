/* Descends a smooth basin with trust-region steps on a local model. */
#pragma once

#include "master/search/local/model/forecast.h"
#include "master/search/local/model/slope_probes.h"
#include "master/search/local/model/trust.h"

enum verdict {
    VERDICT_GO_ON, /* the batch holds the next points */
    VERDICT_CONVERGED,
    VERDICT_DOUBTFUL, /* converged, after so many poor steps that it may sit on a kink */
    VERDICT_ROUGH,    /* the model does not fit at any scale */
    VERDICT_BLOCKED,  /* the way down leads into failures */
};

/* Workspace that all descents share. */
struct model_tools {
    struct local_model model;
    struct slope_probes probes;
    struct model_step step;
};

struct model_descent {
    struct neighbourhood near;
    struct penalty *penalties;
    struct {
        struct trust trust;
        struct forecast_record forecasts;
        double remaining; /* the gain that the model still expects; infinite if it cannot tell */
        double telling_length; /* in units, of a move that changes the cost by enough to matter */
        double level,
            level_samples; /* under noise: its last clear gain's cost, and samples since */
        int64_t polled;    /* the neighbours of parameters with steps have been tried */
    } now;
};

void model_tools_init(struct model_tools *tools, struct search_core *core);
void model_tools_free(struct model_tools *tools);

void model_descent_init(struct model_descent *descent, const struct history *history, size_t start,
                        double radius);
void model_descent_free(struct model_descent *descent);
/* Takes in the answered batch and plans the next. `precision` is a cost that does not matter. */
enum verdict model_descent_advance(struct model_descent *descent, struct model_tools *tools,
                                   double precision, double noise, struct batch *batch);
void model_descent_transfer(struct model_descent *descent, const struct history *history,
                            struct codec *codec);
