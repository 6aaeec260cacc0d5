/* One optimum's linearised fit, as the files of this folder share it. */
#pragma once

#include "tool/uncertainty/scatter.h"
#include "tool/uncertainty/uncertainty.h"

struct local_fit {
    const struct landscape *landscape;
    struct optimum optimum;
    size_t dim;           /* of the parameters that vary on their own */
    const size_t *axes;   /* each one's index among the free parameters */
    struct slopes slopes; /* in the unit cube */
    double squares;       /* the sum of the optimum's squared residuals */
    bool *determined;     /* for each of the slopes' directions */
    struct scatter scatter;
};

/* Sets the slopes and the squares. False if the samples give no slopes. */
bool local_fit_find_slopes(struct local_fit *fit, struct trial_scorer *scorer);
/* The length of the Jacobian's longest column. */
double local_fit_steepest(const struct local_fit *fit);

const struct parameter *local_fit_parameter(const struct local_fit *fit, size_t index);
double local_fit_value(const struct local_fit *fit, size_t row, size_t index);
/* The change in that parameter's value for each unit of the cube, at the optimum. */
double local_fit_stretch(const struct local_fit *fit, size_t index);
/* The standard error of gradient'x if each residual scatters by 1, over the determined directions.
 */
double local_fit_spread(const struct local_fit *fit, const double *gradient);
/* Its standard error at the residuals' real scatter, or NaN. Unless `shares` is NULL, it gets how
 * far one standard deviation of each residual moves gradient'x. */
double local_fit_error(const struct local_fit *fit, const double *gradient, double *shares);
