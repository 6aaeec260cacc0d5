/* What the master tells the user on standard error: one live line on a terminal, a plain line now
 * and then in a log, and notes. */
#pragma once

#include "common/summary/outlook.h"

struct progress_figures {
    size_t evaluations, budget, failures, optima, busy, workers;
    double best; /* NaN if there is none to show */
    bool may_end_early;
    struct outlook outlook;
    double time_left; /* until run.max_time; may be infinite */
};

struct progress_line {
    bool live;
    double start, next;
    size_t first_evaluations;
};

struct progress_line progress_line_start(double now, size_t evaluations);
/* Prints only if `now` has reached progress->next. */
void progress_line_show(struct progress_line *progress, double now,
                        const struct progress_figures *figures);
/* Prints "mmopt: <text>" in place of the live line. */
void console_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
