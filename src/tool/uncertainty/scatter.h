/* How far each residual of a fit scatters.
 *
 * The objective weighs a trace by its RMS, so the weight of a point does not say how precise it is.
 * Each output's traces without sigma therefore form a group with a scatter of its own. All other
 * measurements form one more. Within a group, the targets' weights count as relative precisions. */
#pragma once

#include "tool/uncertainty/slopes.h"

struct scatter_group {
    size_t measurements;
    bool estimated; /* from the residuals, for want of a sigma */
    double squares, freedom;
};

struct scatter {
    size_t n_terms, n_groups;
    double *residuals;  /* weighted, as the slopes have them */
    double *deviations; /* of each; relative within its group until scatter_estimate */
    size_t *group_of;
    struct scatter_group *groups;
};

/* Why the residuals of this context are no independent measurements, or NULL. */
const char *scatter_obstacle(const struct config *config, size_t context);
/* For the trial of this row. */
struct scatter scatter_make(struct trial_scorer *scorer, const struct sample_table *samples,
                            size_t row);
void scatter_free(struct scatter *scatter);

/* Takes the scatter at the minimum of the linearised problem, which the search only nears. Returns
 * the standard deviation over all groups. That is NaN if no measurement is left over, and so then
 * are the deviations that have no sigma. */
double scatter_estimate(struct scatter *scatter, const struct slopes *slopes,
                        const bool *determined);
/* The degrees of freedom of a standard error to which each residual adds the square of its share.
 * SIZE_MAX if it follows from sigma alone. */
size_t scatter_freedom(const struct scatter *scatter, const double *shares);
