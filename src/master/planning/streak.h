/* Tells a simulator that has stopped working from one that fails here and there. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Counts trials. One fails if any of its cases does. */
struct streak {
    size_t trials, failures; /* over all launches */
    uint64_t after_success;  /* the serial after the newest that succeeded */
    size_t recent_failures;  /* since that success, and of newer trials */
};

/* For a trial of this launch, beside the counts over all launches. */
void streak_note(struct streak *streak, uint64_t serial, bool failed);
/* Whether so many failures in a row are no accident, with `in_flight` simulations at a time. */
bool streak_is_too_long(const struct streak *streak, size_t in_a_row, size_t in_flight);
