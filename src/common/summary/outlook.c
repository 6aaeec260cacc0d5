#include "common/summary/outlook.h"

#include "common/base/memory.h"

#include <math.h>

/* The estimate says little beyond these. */
static const double least_chance = 0.01, most_chance = 0.9;

static size_t later_row(size_t row, size_t other) {
    return row == NO_SAMPLE || (other != NO_SAMPLE && other > row) ? other : row;
}

static size_t evaluations_in(const struct sample_table *samples, const bool *chosen, size_t rows) {
    size_t count = 0;
    for (size_t row = 0; row < rows; row++)
        count +=
            samples->stage[row] != STAGE_IMPORTED && (!chosen || chosen[samples->context[row]]);
    return count;
}

static size_t evaluations_by(const struct sample_table *samples, const bool *chosen, size_t last) {
    return last < samples->count ? evaluations_in(samples, chosen, last + 1) : NO_SAMPLE;
}

struct outlook outlook_over(const struct archive *archive, const struct archive_outlook *each,
                            const bool *chosen) {
    struct outlook outlook = {.last_gain = NO_SAMPLE, .last_new = NO_SAMPLE, .chance = NAN};
    size_t settling = 0;
    for (size_t i = 0; each && i < archive->problem.space.n_contexts; i++) {
        if (chosen && !chosen[i])
            continue;
        outlook.contexts++;
        outlook.settled += each[i].settled;
        settling += each[i].settling;
        outlook.last_gain = later_row(outlook.last_gain, each[i].last_gain);
        outlook.last_new = later_row(outlook.last_new, each[i].last_new);
        outlook.chance = fmax(outlook.chance, each[i].chance);
    }
    outlook.settling = settling && settling + outlook.settled == outlook.contexts;
    outlook.last_gain = evaluations_by(&archive->samples, chosen, outlook.last_gain);
    outlook.last_new = evaluations_by(&archive->samples, chosen, outlook.last_new);
    if (each && each == archive->findings.outlooks) {
        outlook.evaluations = evaluations_in(&archive->samples, chosen, archive->checkpointed);
        outlook.dated = archive->checkpointed < archive->samples.count;
    }
    return outlook;
}

bool outlook_is_settled(const struct outlook *outlook) {
    return outlook->contexts && outlook->settled == outlook->contexts;
}

char *outlook_finds(const struct outlook *outlook) {
    if (outlook->last_gain == NO_SAMPLE)
        return memory_printf("%s", "");
    if (outlook->last_new == NO_SAMPLE)
        return memory_printf("last gain at %zu", outlook->last_gain);
    return memory_printf("last gain at %zu, last new optimum at %zu", outlook->last_gain,
                         outlook->last_new);
}

static double percent(const struct outlook *outlook) {
    return 100 * fmax(least_chance, fmin(outlook->chance, most_chance));
}

char *outlook_brief(const struct outlook *outlook) {
    if (outlook_is_settled(outlook) || outlook->settling)
        return memory_printf("%s", outlook->settling ? "settling" : "settled");
    if (outlook->settled)
        return memory_printf("%zu/%zu settled", outlook->settled, outlook->contexts);
    return isnan(outlook->chance) ? memory_printf("%s", "")
                                  : memory_printf("%.0f%% chance of more", percent(outlook));
}

static char *describe_state(const struct outlook *outlook) {
    if (outlook_is_settled(outlook))
        return memory_printf("Settled: more runs are unlikely to pay.%s",
                             outlook->contexts > 1 ? " Each context is judged by its own runs."
                                                   : "");
    if (outlook->settling)
        return memory_printf("Settling: it only finishes its optima and measures their leeway.");
    if (outlook->settled)
        return memory_printf("Settled in %zu of %zu contexts: more runs may pay in the others.",
                             outlook->settled, outlook->contexts);
    return memory_printf("Not settled: more runs may refine or add optima.");
}

static char *judge(const struct outlook *outlook) {
    if (outlook->chance == 0)
        return memory_printf("Settled: every allowed point has been simulated.");
    /* Contexts that follow their neighbours settle without an estimate of their own. */
    if (isnan(outlook->chance) && (outlook->settled || outlook->settling))
        return describe_state(outlook);
    if (isnan(outlook->chance))
        return memory_printf("There is no estimate of whether more runs would pay.");
    char *state = describe_state(outlook);
    char *text = memory_printf(
        "%s\nThe chance that as many again find a better or a new optimum is about %.0f%%%s.",
        state, percent(outlook), outlook->contexts > 1 ? " in the least settled context" : "");
    free(state);
    return text;
}

char *outlook_verdict(const struct outlook *outlook) {
    if (outlook->last_gain == NO_SAMPLE)
        return memory_printf("%s", "");
    char *verdict = judge(outlook);
    if (!outlook->dated)
        return verdict;
    char *text = memory_printf("%s\nThat dates from the last checkpoint, after %zu evaluations.",
                               verdict, outlook->evaluations);
    free(verdict);
    return text;
}
