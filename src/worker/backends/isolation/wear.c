#include "worker/backends/isolation/wear.h"

#include <stdint.h>

/* A passing fault, such as a busy licence server, is also mended by a trial. It seldom strikes
 * this often at one age. */
enum { RESCUES_TO_BE_SURE = 3 };

/* More trials in a row lose fewer points to wear, and spend more runs on points that really fail.
 */
enum { FIRST_TRIALS = 4 };
/* The failures in a row that a process which is slow to start is allowed. */
enum { PATIENCE = 5 };

void wear_note_new_process(struct wear *wear) {
    wear->age = wear->streak = 0;
}

void wear_note_result(struct wear *wear) {
    if (wear->on_trial) {
        wear->on_trial = false;
        wear->rescued = true;
        wear->suspects = 0;
        wear->old_rescues += wear->trial_is_old;
    }
    if (wear->streak > wear->sound_streak)
        wear->sound_streak = wear->streak;
    wear->streak = 0;
    if (++wear->age > wear->proven_age) {
        wear->proven_age = wear->age;
        wear->old_rescues = wear->suspects = 0;
    }
}

/* The first few suspects get a trial, and then the 8th, the 16th and so on. */
static bool is_worth_a_trial(size_t suspect) {
    return suspect <= FIRST_TRIALS || (suspect & (suspect - 1)) == 0;
}

bool wear_note_failure(struct wear *wear, bool slow_to_start) {
    wear->age++;
    wear->streak++;
    if (wear->on_trial) {
        wear->on_trial = wear->rescued = false;
        return false;
    }
    wear->trial_is_old = wear->age > wear->proven_age;
    bool unheard_of = wear->trial_is_old || wear->streak > wear->sound_streak;
    bool suspect = wear->rescued || (unheard_of && (!slow_to_start || wear->streak > PATIENCE));
    wear->on_trial = wear->age > 1 && suspect && is_worth_a_trial(++wear->suspects);
    return wear->on_trial;
}

size_t wear_lifetime(const struct wear *wear) {
    return wear->old_rescues >= RESCUES_TO_BE_SURE ? wear->proven_age : SIZE_MAX;
}
