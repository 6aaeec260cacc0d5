/* The seeded families. Each gets a problem with `dim` and `n_optima` set and the box [-5, 5]^dim,
 * and draws one instance into it. */
#pragma once

#include "problem.h"

typedef void family_draw(struct problem *problem, struct rng *rng);

/* wells.c: there are three poorer wells to every two best ones, and none to a single one. */
family_draw draw_peaks, draw_ridges, draw_bounds, draw_valleys, draw_wells, draw_noisy, draw_kinks,
    draw_creases, draw_funnels, draw_lattice, draw_ripples, draw_keel;
/* equations.c: n_optima is a power of two. */
family_draw draw_roots, draw_fit, draw_misfit;
/* spectrum.c: n_optima is the factorial of dim / 3. */
family_draw draw_spectrum;

/* gearshift.c: the same for every seed. */
bool open_gearshift(struct problem *problem, struct error *error);
