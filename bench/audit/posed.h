/* A published problem as one run of the audit poses it: in a form and a variant. */
#pragma once

#include "published/published.h"

#include "common/base/rng.h"

enum form {
    FORM_OBJECTIVE, /* one objective, with any constraints as outputs */
    FORM_FIT,       /* the residuals are given */
    FORM_SCREENS,   /* the constraints are on parameters */
    FORM_COUNT,
};

enum variant {
    VARIANT_PLAIN,
    VARIANT_WIDE,
    VARIANT_EXP,
    VARIANT_LOG1P,
    VARIANT_PENALTY,
    VARIANT_FAILING,
    VARIANT_RIM,
    VARIANT_STEPS,
    VARIANT_GRID,
    VARIANT_ROUNDED,
    VARIANT_NOISE,
    VARIANT_UNUSED,
    VARIANT_COUNT,
};

extern const char *const form_suffixes[FORM_COUNT], *const variant_names[VARIANT_COUNT];

/* The constraints, and the rim of a zone. */
enum { MOST_LIMITS = 40 };

/* With d the way from `origin` in the unit cube, a point is in the zone where
 * normal . d + bend |d|^2 > level. */
struct zone {
    double origin[MOST_PARAMETERS], normal[MOST_PARAMETERS], bend, level;
};

struct posed {
    const struct published *source;
    enum form form;
    enum variant variant;
    size_t dim; /* an unused parameter comes after the source's */
    struct axis axes[MOST_PARAMETERS + 1];
    size_t n_limits;
    struct zone zone;
    double stretch; /* a transform applies to (objective - published best) / stretch */
    double constraint_noise[MOST_LIMITS];
};

/* A point as it truly is: without transform, rounding or noise. */
struct spot {
    double x[MOST_PARAMETERS];
    double objective;
    bool allowed; /* finite, feasible and outside the zone */
};

/* `best_point` is that of the plain problem, which itself needs none. False if the form or the
 * variant does not apply to the problem. */
bool posed_make(struct posed *posed, const struct published *source, enum form form,
                enum variant variant, const double *best_point);

/* What the search sees: the objective, or NaN for a failure, and the residuals or the excesses. */
double posed_simulate(const struct posed *posed, const double *x, struct rng *rng, double *outputs);
/* For search_problem; the context is the posed problem. */
void posed_screen(void *context, const double *x, double *excesses);

/* Fills in the spot at its x, and the excesses of the n_limits. A noisy constraint is tightened by
 * the margin that a careful search would keep. */
void posed_examine(const struct posed *posed, struct spot *spot, double *excesses);
struct spot posed_spot(const struct posed *posed, const double *x);
/* Whether a point may be listed: it does not fail, and it meets its constraints in the mean. */
bool posed_is_feasible(const struct posed *posed, const double *x);

/* The objective after the variant's transform. */
double posed_transform(const struct posed *posed, double objective);
/* The true objective that is better than this one by `share` of its size as the search sees it,
 * and by what noise or rounding can hide. */
double posed_better_by(const struct posed *posed, double objective, double share);
