/* Flat regions: the evidence that optima lie on a continuum of equally good points. A parameter
 * with no effect makes every optimum a line, so it does not count here. */
#pragma once

#include "master/search/basins/registry.h"

/* A descent that starts beside an optimum comes back to it, unless it lies on a continuum. A short
 * shift tells a continuum from close neighbours, and then a long one from a blunt peak. */
#define SHORT_SHIFT 0.005
#define LONG_SHIFT 0.15
/* Returns that show an optimum to stand alone. A shift can miss the flat direction by chance,
 * which matters more where others are flat. */
enum { RETURNS = 2, RETURNS_AMONG_FLATS = 4 };
/* Closer than this share of the cube's side, two members of a region say the same thing. */
#define MEMBER_GAP 0.05

/* For two converged basins with no valley between them. If they tie and lie well apart, it puts
 * them in one region and returns true; otherwise they are one optimum. */
bool regions_join(struct registry *registry, size_t basin, size_t other);
/* As proof_inherit. */
void regions_inherit(struct registry *registry, size_t index, size_t other);
/* If a converged basin lies on a curved continuum, every optimum that ties with it is taken to lie
 * there too, until checks show otherwise. */
void regions_review(struct registry *registry, size_t index);
bool regions_can_check(const struct registry *registry, size_t index);
enum check regions_next_check(const struct registry *registry, size_t index);
/* As check_judge. If the descent has ended clearly better, the optimum was none. */
bool regions_judge(struct registry *registry, const struct check_result *result);
/* Forgets what was taken for a continuum, once a parameter has turned out to have no effect. */
void regions_forget(struct registry *registry);
/* The first basin of its region, or NO_BASIN. */
size_t regions_find(const struct registry *registry, size_t index);
/* Whether a descent into this basin would add a useful member to its region. */
bool regions_want_more(const struct registry *registry, size_t basin);
