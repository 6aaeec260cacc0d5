#include "verdict.h"

#include "downhill.h"
#include "unit_cube.h"

#include "common/base/memory.h"

#include <stdarg.h>
#include <stdio.h>

/* Shares of the objective, or near zero of the natural unit. */
#define MATTERS 1e-3
#define TIE 1e-4
#define REACHED 1e-6
#define EXACT 1e-10
/* Distances in the unit cube. */
#define SAME_PLACE 1e-3
#define NEARBY 0.05

const char *const fault_names[FAULT_COUNT] = {"false",  "infeasible", "duplicate", "flat",
                                              "hidden", "missed",     "open",      "lost",
                                              "echo",   "stair",      "unmarked",  "beaten"};

struct entry {
    const struct optimum *listed;
    struct spot spot, bottom;  /* where it is, and where small steps lead */
    struct spot between_steps; /* where they lead if steps are ignored */
    bool sound;                /* converged, feasible and not false */
};

struct trial {
    const struct posed *posed;
    const struct outcome *outcome;
    struct entry *entries;
    struct verdict verdict;
};

/* The example starts with the point's row, objective and place in the unit cube. */
__attribute__((format(printf, 4, 5))) static void charge(struct trial *trial, enum fault fault,
                                                         size_t row, const char *format, ...) {
    const struct posed *posed = trial->posed;
    if (trial->verdict.counts[fault]++)
        return;
    FILE *text = fmemopen(trial->verdict.examples[fault], sizeof *trial->verdict.examples, "w");
    if (row != NO_ROW) {
        const double *x = trial->outcome->points + row * posed->dim;
        fprintf(text, "row %zu, %.7g at ", row,
                posed_transform(posed, posed_spot(posed, x).objective));
        for (size_t i = 0; i < posed->dim; i++)
            fprintf(text, "%.3f%s", axis_to_unit(&posed->axes[i], x[i]),
                    i + 1 < posed->dim ? " " : ", ");
    }
    va_list arguments;
    va_start(arguments, format);
    vfprintf(text, format, arguments);
    va_end(arguments);
    fclose(text);
}

static double apart(const struct posed *posed, const struct spot *first,
                    const struct spot *second) {
    return distance(posed->source->dim, posed->axes, first->x, second->x);
}

static double worse_by(const struct posed *posed, double objective, double share) {
    return 2 * objective - posed_better_by(posed, objective, share);
}

static double exact_ceiling(const struct posed *posed, double objective) {
    return objective + EXACT * published_scale(posed->source, objective);
}

static bool has_steps(const struct posed *posed) {
    return continuous_axes(posed) != all_axes(posed);
}

/* Slides end a little apart at a singular minimum, but with no hill between them. */
static bool is_same_minimum(const struct posed *posed, const struct spot *first,
                            const struct spot *second) {
    double length = apart(posed, first, second);
    if (length < SAME_PLACE || length > NEARBY)
        return length < SAME_PLACE;
    return is_level_between(posed, first, second,
                            exact_ceiling(posed, fmax(first->objective, second->objective)));
}

static bool is_within_a_step(const struct posed *posed, const struct spot *first,
                             const struct spot *second) {
    for (size_t i = 0; i < posed->source->dim; i++)
        if (posed->axes[i].step > 0 && fabs(first->x[i] - second->x[i]) > 1.5 * posed->axes[i].step)
            return false;
    return true;
}

static void judge_entry(struct trial *trial, size_t rank) {
    const struct posed *posed = trial->posed;
    const struct optimum *listed = &trial->outcome->listed[rank];
    struct entry *entry = &trial->entries[rank];
    struct spot spot = posed_spot(posed, trial->outcome->points + listed->row * posed->dim);
    double bar = posed_better_by(posed, spot.objective, MATTERS);
    *entry = (struct entry){listed, spot, .bottom = walk_down(posed, spot, bar)};
    entry->between_steps =
        has_steps(posed) ? slide_down(posed, entry->bottom, all_axes(posed)) : entry->bottom;
    trial->verdict.converged += listed->converged;

    if (!posed_is_feasible(posed, spot.x))
        charge(trial, FAULT_INFEASIBLE, listed->row, "rank %zu", rank + 1);
    else if (listed->converged && entry->bottom.allowed && entry->bottom.objective < bar)
        charge(trial, FAULT_FALSE, listed->row, "rank %zu, falls to %.7g within %.2g", rank + 1,
               posed_transform(posed, entry->bottom.objective),
               apart(posed, &spot, &entry->bottom));
    else
        entry->sound = listed->converged;
}

static void judge_flatness(struct trial *trial, size_t rank) {
    const struct posed *posed = trial->posed;
    const struct entry *entry = &trial->entries[rank];
    const struct spot *bottom = &entry->bottom;
    if (!entry->sound || posed->variant == VARIANT_UNUSED)
        return;
    if (entry->listed->flat &&
        !is_on_continuum(posed, bottom, worse_by(posed, bottom->objective, TIE)))
        charge(trial, FAULT_FLAT, entry->listed->row, "rank %zu, is a single point", rank + 1);
    if (rank == 0 && !entry->listed->flat && !has_steps(posed) &&
        is_on_continuum(posed, bottom, exact_ceiling(posed, bottom->objective)))
        charge(trial, FAULT_UNMARKED, entry->listed->row, "is on a continuum");
}

/* FAULT_COUNT if the two entries may both be listed. */
static enum fault fault_of_pair(const struct posed *posed, const struct entry *first,
                                const struct entry *second) {
    if (first->listed->flat && second->listed->flat &&
        apart(posed, &first->spot, &second->spot) >= SAME_PLACE)
        return FAULT_COUNT;
    bool same = is_same_minimum(posed, &first->bottom, &second->bottom) &&
                is_within_a_step(posed, &first->bottom, &second->bottom);
    if (!first->listed->converged || !second->listed->converged)
        return same ? FAULT_ECHO : FAULT_COUNT;
    if (!first->sound || !second->sound)
        return FAULT_COUNT;
    if (same)
        return FAULT_DUPLICATE;
    return has_steps(posed) && is_same_minimum(posed, &first->between_steps, &second->between_steps)
               ? FAULT_STAIR
               : FAULT_COUNT;
}

static void judge_novelty(struct trial *trial, size_t rank) {
    const struct entry *entry = &trial->entries[rank];
    enum fault worst = FAULT_COUNT;
    size_t twin = 0;
    for (size_t other = 0; other < rank; other++) {
        enum fault fault = fault_of_pair(trial->posed, &trial->entries[other], entry);
        twin = fault < worst ? other : twin;
        worst = fault < worst ? fault : worst;
    }
    if (worst != FAULT_COUNT)
        charge(trial, worst, entry->listed->row, "rank %zu, is rank %zu again", rank + 1, twin + 1);
}

static void judge_first(struct trial *trial, double best) {
    const struct posed *posed = trial->posed;
    const struct entry *first = trial->entries;
    if (!trial->outcome->n_listed)
        charge(trial, FAULT_MISSED, NO_ROW, "nothing is listed");
    else if (best < posed_better_by(posed, first->spot.objective, MATTERS))
        charge(trial, FAULT_MISSED, first->listed->row, "%s, but %.7g is known",
               first->listed->converged ? "converged" : "open", posed_transform(posed, best));
    else if (!first->listed->converged)
        charge(trial, FAULT_OPEN, first->listed->row, "is the best but not converged");
}

/* Not a fault of the search: the example is a row to put into best.tsv. */
static void judge_known_best(struct trial *trial, double best) {
    const struct posed *posed = trial->posed;
    const struct spot *bottom = &trial->entries[0].bottom;
    if (!bottom->allowed || bottom->objective >= posed_better_by(posed, best, TIE))
        return;
    FILE *text =
        fmemopen(trial->verdict.examples[FAULT_BEATEN], sizeof *trial->verdict.examples, "w");
    fprintf(text, "%s\t%s\t%.10g", posed->source->name, variant_names[posed->variant],
            bottom->objective);
    for (size_t i = 0; i < posed->source->dim; i++)
        fprintf(text, "%c%.10g", i ? ' ' : '\t', bottom->x[i]);
    fclose(text);
    trial->verdict.counts[FAULT_BEATEN]++;
}

/* Whether a sample that ties with the known best is in a basin or on a continuum that is listed. */
static bool is_listed(const struct trial *trial, const struct spot *sample) {
    const struct posed *posed = trial->posed;
    const struct entry *end = trial->entries + trial->outcome->n_listed;
    for (const struct entry *entry = trial->entries; entry < end; entry++)
        if (entry->listed->flat || apart(posed, sample, &entry->spot) < NEARBY)
            return true;
    struct spot bottom = slide_down(posed, *sample, all_axes(posed));
    for (const struct entry *entry = trial->entries; entry < end; entry++)
        if (apart(posed, &bottom, &entry->between_steps) < NEARBY)
            return true;
    return is_on_continuum(posed, &bottom, worse_by(posed, bottom.objective, TIE));
}

static void judge_samples(struct trial *trial, double best) {
    const struct posed *posed = trial->posed;
    const struct outcome *outcome = trial->outcome;
    struct spot least = {.objective = INFINITY}, checked = least;
    size_t least_row = NO_ROW;
    for (size_t row = 0; row < outcome->n_samples; row++) {
        struct spot sample = posed_spot(posed, outcome->points + row * posed->dim);
        if (!sample.allowed || isnan(outcome->objectives[row]))
            continue;
        if (sample.objective < least.objective) {
            least = sample;
            least_row = row;
        }
        if (trial->verdict.counts[FAULT_LOST] ||
            sample.objective > best + REACHED * published_scale(posed->source, best) ||
            (checked.allowed && apart(posed, &sample, &checked) < NEARBY))
            continue;
        checked = sample;
        if (!is_listed(trial, &sample))
            charge(trial, FAULT_LOST, row, "is a best optimum that is not listed");
    }
    if (least_row != NO_ROW &&
        (!outcome->n_listed ||
         least.objective < posed_better_by(posed, trial->entries[0].spot.objective, TIE)))
        charge(trial, FAULT_HIDDEN, least_row, "beats rank 1");
}

struct verdict judge(const struct posed *posed, double best, const struct outcome *outcome) {
    struct trial trial = {posed, outcome, .entries = NEW(struct entry, outcome->n_listed)};
    for (size_t rank = 0; rank < outcome->n_listed; rank++) {
        judge_entry(&trial, rank);
        judge_flatness(&trial, rank);
        judge_novelty(&trial, rank);
    }
    judge_first(&trial, best);
    if (outcome->n_listed)
        judge_known_best(&trial, best);
    if (posed->variant != VARIANT_NOISE)
        judge_samples(&trial, best);
    free(trial.entries);
    return trial.verdict;
}
