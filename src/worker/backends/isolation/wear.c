#include "worker/backends/isolation/wear.h"

#include <stdint.h>

/* A passing fault, such as a busy licence server, is also mended by a trial. It seldom strikes
 * this often at one age. */
enum { RESCUES_TO_BE_SURE = 3 };

/* More of these lose fewer points to wear, and spend more runs on points that really fail. */
enum { FIRST_TRIALS = 4 };
/* The failed points in a row that raise no suspicion, or fewer if no process has given that many
 * results. As many points are lost before wear is first found. */
enum { PATIENCE = 5 };
/* The same before any result, when a bad config or a bad node is far likelier than wear. */
enum { FIRST_PATIENCE = 12 };
/* After so many results, the very first failure is suspect by itself. */
enum { LONG_CALM = 100 };

void wear_note_new_process(struct wear *wear) {
    wear->age = wear->streak = 0;
}

void wear_note_result(struct wear *wear) {
    if (wear->on_trial) {
        wear->on_trial = false;
        wear->rescued = wear->ever_rescued = true;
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

static size_t patience(const struct wear *wear) {
    if (wear->proven_age == 0)
        return FIRST_PATIENCE;
    return wear->proven_age < PATIENCE ? wear->proven_age : PATIENCE;
}

/* A process that lives on will show at no cost whether it is sound: by its next result. */
static bool is_suspect(const struct wear *wear, bool fatal) {
    bool out_of_the_blue = wear->failures == 1 && wear->proven_age >= LONG_CALM;
    if (wear->rescued || (wear->trial_is_old && (fatal || wear->ever_rescued || out_of_the_blue)))
        return true;
    return wear->streak > wear->sound_streak && wear->streak > patience(wear) * (1 + wear->retries);
}

bool wear_note_failure(struct wear *wear, bool fatal) {
    wear->failures++;
    wear->age++;
    wear->streak++;
    if (wear->on_trial) {
        wear->on_trial = wear->rescued = false;
        return false;
    }
    wear->trial_is_old = wear->age > wear->proven_age;
    wear->on_trial = wear->age > 1 && is_suspect(wear, fatal) && is_worth_a_trial(++wear->suspects);
    return wear->on_trial;
}

size_t wear_lifetime(const struct wear *wear) {
    return wear->old_rescues >= RESCUES_TO_BE_SURE ? wear->proven_age : SIZE_MAX;
}
