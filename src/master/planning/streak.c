#include "master/planning/streak.h"

enum { FIRST_FAILURES = 20, LATER_FAILURES = 100 };
/* A run of failures this many times the usual distance between successes is no accident. */
static const double unlikely_run = 25;

void streak_note(struct streak *streak, uint64_t serial, bool failed) {
    if (serial < streak->after_success)
        return;
    streak->recent_failures = failed ? streak->recent_failures + 1 : 0;
    if (!failed)
        streak->after_success = serial + 1;
}

bool streak_is_too_long(const struct streak *streak, size_t in_a_row, size_t in_flight) {
    size_t successes = streak->trials - streak->failures;
    if (successes == 0)
        return in_a_row >= FIRST_FAILURES;
    double usual = ((double)streak->trials - (double)in_a_row) / (double)successes;
    return in_a_row >= LATER_FAILURES + in_flight && (double)in_a_row >= unlikely_run * usual;
}
