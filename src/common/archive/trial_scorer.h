/* Shows a search the cases of a trial as one result, with their terms and constraints stacked. */
#pragma once

#include "common/archive/problem.h"

/* As in struct search_problem. */
struct trial_shape {
    size_t n_terms, n_one_sided, n_constraints, n_screens;
    const size_t *groups; /* the scorer's; NULL if the terms are residuals */
    bool rooted;
};

struct trial_scorer {
    struct scorer simulation;
    double *terms, *constraints; /* of the latest trial */
    double *values;
    size_t *groups;
};

struct trial_scorer trial_scorer_make(const struct config *config);
void trial_scorer_free(struct trial_scorer *scorer);

struct trial_shape trial_scorer_shape(const struct trial_scorer *scorer, size_t context);
/* What a search's cost lacks of the objective's, so that it is 0 where all residuals are. */
double trial_scorer_least_cost(const struct trial_scorer *scorer, size_t context);
/* Returns the reward of this row's trial. Unless that is NaN, fills the terms and constraints. */
double trial_scorer_stack(struct trial_scorer *scorer, const struct sample_table *samples,
                          size_t row);
/* See trial_screens.h. */
void trial_scorer_screen(struct trial_scorer *scorer, size_t context, const double *point,
                         double *excesses);
