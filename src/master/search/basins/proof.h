/* A solver's word, and a valley on a straight line, are weak evidence on a lattice, a rim or a
 * plateau, under noise, and where the way down is curved. Such an optimum is tentative. Its proof
 * is a second descent, which starts part of the way to its rival and must come back. */
#pragma once

#include "master/search/basins/registry.h"

/* Closer than this to a tentative optimum, another that ties with it is the same. */
#define TENTATIVE_REACH 0.02

/* The nearest other optimum that is not clearly worse. False if there is none. */
bool proof_find_rival(const struct registry *registry, size_t index, struct row_match *rival);
/* Looks at an optimum that has just converged: it may be tentative, or be one that was dropped. */
void proof_review(struct registry *registry, size_t index);
/* Passes on what still holds to a basin that ties with another and takes its place. */
void proof_inherit(struct registry *registry, size_t index, size_t other);
/* Whether it needs no proof, or has withstood one against the rival that it has now. */
bool proof_holds(const struct registry *registry, size_t index);
bool proof_is_due(const struct registry *registry, size_t index);
/* How far from the optimum its proof starts. `rival` is NULL if there is none. */
double proof_shift(const struct registry *registry, size_t index, const struct row_match *rival);
/* The best optimum has no rival, so it tries each parameter with stairs in turn, a step down and a
 * step up. Returns the next, or dim. */
size_t proof_next_stairs(const struct registry *registry, size_t index);
/* As check_judge. It drops the optimum if the descent has shown that it is none. */
bool proof_judge(struct registry *registry, const struct check_result *result);
