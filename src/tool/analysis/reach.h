/* How far each parameter of an optimum can move, with the others held, before the objective
 * worsens by a given drop or a constraint breaks. It is measured by probes if there are any.
 * Otherwise it is read off models of the nearby samples, and only where they predict unseen samples
 * well and the samples go a good part of the way. */
#pragma once

#include "tool/analysis/question.h"

/* Fills an answer for each side. */
void reach_find(const struct question *question, struct reach *reaches);
