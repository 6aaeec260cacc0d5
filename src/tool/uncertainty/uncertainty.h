/* How well the data of a least-squares fit determine its parameters. The covariance is that of the
 * linearised problem, (J'J)^-1 J' D J (J'J)^-1, with the slopes J taken from the stored samples and
 * the residuals' variances D from scatter.h. */
#pragma once

#include "common/archive/archive.h"

#define UNCERTAINTY_COVERAGE 0.95

enum slope_quality {
    SLOPES_GOOD,  /* they leave each standard error right to within 5% */
    SLOPES_ROUGH, /* to within slope_error */
    SLOPES_POOR,  /* no standard error is given */
};

enum parameter_standing {
    STANDING_UNKNOWN, /* for want of slopes, or of a scale */
    STANDING_DETERMINED,
    STANDING_UNDETERMINED,
    STANDING_HELD, /* a choice from a list, or a value that follows from no other that varies */
};

struct error_bar {
    enum parameter_standing standing;
    double standard_error, low, high; /* in the parameter's unit; NaN unless it is determined */
    bool crosses_bound;               /* the interval leaves the parameter's range */
};

/* A function of undetermined parameters that is determined itself. */
struct combination {
    char *formula; /* "R1 * C" */
    double value, standard_error;
    bool exact; /* its powers or factors are small whole numbers; else it holds only nearby */
};

struct uncertainty {
    enum slope_quality slopes;
    double slope_error; /* the largest share by which slopes may put a standard error off, or NaN */
    size_t observations, freedom;
    bool has_sigmas;
    /* The residuals' standard deviation, in sigmas if stated. NaN if freedom is 0, or if groups of
     * them have a scatter of their own. */
    double scatter;
    double shortfall;       /* to the least-squares minimum, in standard errors; NaN if unknown */
    struct error_bar *bars; /* one for each of the columns below */
    double *correlations;   /* columns x columns; NaN unless both are determined */
    size_t n_combinations;
    struct combination *combinations;
};

struct uncertainties {
    const struct archive *archive;
    size_t n_columns, *columns; /* of the free and the derived parameters among the values */
    struct uncertainty *optima; /* `bars` is NULL in those that were not wanted */
};

/* Fails unless the objective is a sum of squared misses from measured values, and the archive has
 * each of those misses. */
bool uncertainty_applies(const struct archive *archive, const struct config *config,
                         struct error *error);
/* The archive must have been read in full. */
struct uncertainties *uncertainties_find(const struct archive *archive, const struct config *config,
                                         const bool *wanted);
/* Accepts NULL. */
void uncertainties_free(struct uncertainties *uncertainties);

static inline const struct parameter *uncertainties_parameter(const struct uncertainties *all,
                                                              size_t index) {
    return &all->archive->problem.space.parameters[all->columns[index]];
}
