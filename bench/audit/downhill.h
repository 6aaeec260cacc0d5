/* Small downhill steps on the true problem. It shares no code with the search. */
#pragma once

#include "box_solver.h"

axis_set continuous_axes(const struct posed *posed);
axis_set all_axes(const struct posed *posed);

/* Goes down along the moving axes until no small step gains, and crosses no hill on the way. From
 * a point that is not allowed, it first looks nearby for one that is. Steps are ignored. */
struct spot slide_down(const struct posed *posed, struct spot from, axis_set moving);
/* Slides along the continuous axes, and walks to neighbouring steps that are better once the
 * continuous axes have followed. The walk stops early when the objective is below `enough`. */
struct spot walk_down(const struct posed *posed, struct spot from, double enough);

/* Whether the straight way between two points is allowed and never rises above `ceiling`. */
bool is_level_between(const struct posed *posed, const struct spot *from, const struct spot *to,
                      double ceiling);
/* Whether a way of some length leads from the minimum, allowed and never above `ceiling`. */
bool is_on_continuum(const struct posed *posed, const struct spot *minimum, double ceiling);
