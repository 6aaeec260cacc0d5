/* The corrector of a predictor-corrector continuation (Allgower and Georg 2003): it goes from a
 * predicted point to the optimum nearby, by trust-region steps on a neighbour's model. A fit needs
 * only secant steps while its residuals fall fast. Any other cost has its slopes measured.
 *
 * It first stops close to the optimum, and does the rest when it is told to polish. */
#pragma once

#include "master/search/follow/quadratic.h"

enum correction {
    CORRECTION_GOES_ON, /* the batch holds the next points */
    CORRECTION_CLOSE,
    CORRECTION_CONVERGED,
    CORRECTION_FAILED, /* a descent may yet succeed from its centre */
};

struct corrector {
    struct quadratic model;
    size_t centre;    /* a row */
    double *estimate; /* of the optimum: the centre plus the next step */
    struct {
        double effort; /* see struct track_lead */
        double radius, tolerance;
        double progress, gain, length; /* of the step under way, as predicted */
        double error;                  /* the share by which the last step missed its progress */
        double gained;                 /* since J was measured */
        double weighed_cost;           /* a fit's, when B was last made to suit it */
        int32_t bent, bends; /* a step on fresh slopes has missed; how often that was looked into */
        uint32_t task, evaluations, misses;
        int32_t known;                /* the model has been measured, here or in another context */
        int32_t measured;             /* J was measured here, and no secant has changed it */
        int32_t moved;                /* since then */
        int32_t polishing, confirmed; /* the second: probes both ways have shown a minimum */
    } now;
};

void corrector_init(struct corrector *corrector, const struct search_core *core);
void corrector_free(struct corrector *corrector);
/* Takes the model of a corrector in another context, if it has one of the same shape. */
void corrector_inherit(struct corrector *corrector, const struct corrector *neighbour);
/* Starts at a row that succeeded. The optimum is expected within the radius. */
void corrector_start(struct corrector *corrector, size_t row, double radius);
/* Takes in the answered batch, which is empty at first, and plans the next. */
enum correction corrector_advance(struct corrector *corrector, struct batch *batch);
void corrector_transfer(struct corrector *corrector, struct codec *codec);
