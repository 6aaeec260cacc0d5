#include "worker/backends/signal/misfit.h"

#include <math.h>

struct moments {
    double mean, variance;
};

static struct moments moments_of(size_t count, const double *values) {
    double sum = 0, squares = 0; /* about the first value, so that a constant has no variance */
    for (size_t i = 0; i < count; i++)
        sum += values[i] - values[0];
    double mean = values[0] + sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return (struct moments){mean, squares / (double)count};
}

bool misfit_check(enum fit_kind kind, size_t count, const double *measured, struct error *error) {
    for (size_t i = 0; kind == FIT_LOG_ERROR && i < count; i++)
        if (measured[i] <= 0)
            return error_set(error, ERROR_USAGE, "log_error needs values above 0, but one is %g",
                             measured[i]);
    if (kind != FIT_NSE && kind != FIT_KGE)
        return true;
    struct moments moments = moments_of(count, measured);
    if (moments.variance == 0)
        return error_set(error, ERROR_USAGE, "nse and kge need values that vary, but all are %g",
                         measured[0]);
    return kind != FIT_KGE || fabs(moments.mean) > 1e-12 * sqrt(moments.variance) ||
           error_set(error, ERROR_USAGE, "kge divides by the mean, which is 0; use nse");
}

double misfit_residual(enum fit_kind kind, double simulated, double measured) {
    return kind == FIT_LOG_ERROR ? log(simulated / measured) : simulated - measured;
}

/* The Kling-Gupta efficiency: 1 - |(r, sd_sim / sd_obs, mean_sim / mean_obs) - (1, 1, 1)|. A
 * constant simulation counts as uncorrelated. */
static double take_kge(size_t count, const double *simulated, const double *measured,
                       double *terms) {
    struct moments own = moments_of(count, simulated), wanted = moments_of(count, measured);
    double covariance = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        covariance += (simulated[i] - own.mean) * (measured[i] - wanted.mean) / (double)count;
    double ratios[KGE_TERMS] = {
        own.variance == 0 ? 0 : covariance / sqrt(own.variance) / sqrt(wanted.variance),
        sqrt(own.variance / wanted.variance), own.mean / wanted.mean};
    for (size_t k = 0; k < KGE_TERMS; k++) {
        squares += (ratios[k] - 1) * (ratios[k] - 1);
        if (terms)
            terms[k] = ratios[k] - 1;
    }
    return 1 - sqrt(squares);
}

double misfit_take(enum fit_kind kind, size_t count, const double *simulated,
                   const double *measured, double *kge_terms) {
    if (kind == FIT_KGE)
        return take_kge(count, simulated, measured, kge_terms);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double residual = misfit_residual(kind, simulated[i], measured[i]);
        sum += residual * residual;
    }
    /* The Nash-Sutcliffe efficiency is 1 - mean square / variance of the measurement. */
    return kind == FIT_NSE ? 1 - sum / (double)count / moments_of(count, measured).variance
                           : sqrt(sum / (double)count);
}
