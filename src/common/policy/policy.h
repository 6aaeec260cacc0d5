/* The policy over contexts: each branch's optima, interpolated over the contexts' variables.
 * lookup/ holds the arithmetic. Here it gets its table from a config. */
#pragma once

#include "common/config/config.h"
#include "common/policy/lookup/stencil.h"

/* A constraint on parameters, in one case. */
struct policy_rule {
    const struct constraint *constraint;
    size_t case_index;
};

struct policy {
    struct lookup_table table;
    const struct config *config;
    /* NULL, or why there is nothing between the contexts: the table then has no maps. */
    char *obstacle;
    struct policy_rule *rules;
    struct lookup_context *slots; /* the contexts, map by map */
    size_t *slot_of, *context_of;
};

struct policy_answer {
    int branch;
    double objective;              /* interpolated, with the user's sign */
    struct lookup_stencil stencil; /* see policy_corner */
};

/* It has no entries yet, and borrows the config. */
struct policy *policy_create(const struct config *config);
void policy_destroy(struct policy *policy);

/* Adds or replaces a branch's entry, which copies the point. Branches count from 1. */
void policy_set(struct policy *policy, size_t context, int branch, const double *point,
                double objective, double tolerance);
/* Notes that the branch's check at these values has failed or broken a constraint. */
void policy_add_breach(struct policy *policy, int branch, const double *values);
/* Removes all of the context's entries. */
void policy_clear(struct policy *policy, size_t context);

/* Reads the contexts' variables from `values`, and on success fills in all the others, as in the
 * first case. A branch of 0 asks for the best. The stencil is set unless there is no map. */
enum lookup_status policy_look_up(const struct policy *policy, double *values, int branch,
                                  bool extrapolate, struct policy_answer *answer);
/* The contexts around the variables among the values: none if no map has them. */
void policy_surround(const struct policy *policy, const double *values,
                     struct lookup_stencil *stencil);
/* The context that has stencil.weights[index]. */
size_t policy_corner(const struct policy *policy, const struct policy_answer *answer, size_t index);
/* Whether this one of the values differs between contexts. */
bool policy_has_variable(const struct policy *policy, size_t value);
/* The index of the context's map in the table. Not for a policy with an obstacle. */
size_t policy_map_of(const struct policy *policy, size_t context);
