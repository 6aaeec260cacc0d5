/* Tells a point that fails from a process that is worn out: one whose model dies at its second
 * instance, say, or runs out of handles.
 *
 * The test is a trial: the point runs again in a new process. That costs a simulation, so a failure
 * gets one only if nothing like it has been seen in a sound process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Start with the retries and zeros. A process's age is the number of points that it has run. */
struct wear {
    size_t retries; /* of each failed point, which are no further evidence */
    size_t age;
    size_t streak;       /* failures in a row, in this process */
    size_t failures;     /* in all processes */
    size_t proven_age;   /* the greatest at which any process has just given a result */
    size_t sound_streak; /* the longest that a result has ended */

    bool on_trial;      /* the next outcome is the verdict */
    bool trial_is_old;  /* it is of a failure past the proven age */
    bool rescued;       /* the last trial gave a result */
    bool ever_rescued;  /* some trial did */
    size_t suspects;    /* failures that looked like wear since a rescue, or a rise of that age */
    size_t old_rescues; /* of failures past the proven age, since it last rose */
};

void wear_note_new_process(struct wear *wear);
void wear_note_result(struct wear *wear);
/* True if the point should run again at once in a new process, and this failure not count.
 * `fatal` says that the failure has ended the process. */
bool wear_note_failure(struct wear *wear, bool fatal);

/* The number of points after which processes are known to fail, or SIZE_MAX. */
size_t wear_lifetime(const struct wear *wear);
