#include "tool/analysis/misses.h"

#include "common/archive/outputs.h"
#include "common/archive/trials.h"
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "common/config/config.h"
#include "common/summary/findings.h"

#include <math.h>
#include <string.h>

/* Where a context has fewer exploration samples of its own, as in a map, the others' stand in. */
enum { FEWEST_EXPLORED = 20, MOST_EXPLORED = 1000, MOST_BORROWED = 100 };
/* docs/analysis.md states the margin. The usual miss is the median over the exploration. */
static const double share_of_target = 0.01;
static const double share_of_usual_miss = 0.1; /* for a target far from 0, such as 300 K */
static const double share_for_zero = 0.001;    /* of the usual miss, for a target of 0 */
static const double noise_deviations = 2;
static const double sigma_deviations = 3;

/* One scenario's targets. */
struct aims {
    const struct archive *archive;
    const struct sample_table *samples;
    struct objective *objective;
    size_t scenario, count;
    double *results, *misses; /* of the point that was read last */
};

static void find_misses(const struct aims *aims, const double *values, const double *outputs) {
    for (size_t i = 0; i < aims->count; i++) {
        aims->results[i] = objective_measure(aims->objective, aims->scenario, i, values, outputs);
        aims->misses[i] =
            target_miss(objective_target(aims->objective, aims->scenario, i), aims->results[i]);
    }
}

static bool read_misses(const struct aims *aims, size_t row) {
    struct sample sample = samples_at(aims->samples, row);
    if (sample.status == SAMPLE_OK)
        find_misses(aims, sample.values, sample.outputs);
    return sample.status == SAMPLE_OK;
}

/* The RMS of n errors with a standard deviation of 1 is near 1, and scatters by 1 / sqrt(2 n). */
static double margin_from_sigma(const struct target *target) {
    size_t points = target_count_points(target);
    return target->sigma *
           (points > 1 ? 1 + sigma_deviations / sqrt(2 * (double)points) : sigma_deviations);
}

static double margin_of(const struct target *target, double usual_miss) {
    if (!isnan(target->sigma) && !target_count_limits(target))
        return margin_from_sigma(target);
    double level = target_level(target, 0);
    double margin = level == 0
                        ? share_for_zero * usual_miss
                        : fmin(share_of_target * fabs(level), share_of_usual_miss * usual_miss);
    /* A weight that the user has set says which miss matters: one that costs 1. */
    if (target->weight != 1 && margin > 1 / sqrt(target->weight))
        return 1 / sqrt(target->weight);
    return isnan(margin) ? 0 : margin;
}

/* Adds the sizes of the misses at this case's exploration samples, in this context or in the
 * others. Returns how many samples it used. */
static size_t collect_misses(const struct aims *aims, bool own, double *sizes, size_t *counts) {
    const struct sample_table *samples = aims->samples;
    size_t used = 0, n_contexts = aims->archive->problem.space.n_contexts;
    for (size_t row = 0; row < samples->count && used < (own ? MOST_EXPLORED : MOST_BORROWED);
         row++) {
        size_t scenario = archive_scenario(aims->archive, row);
        if ((scenario == aims->scenario) != own ||
            scenario / n_contexts != aims->scenario / n_contexts ||
            samples->stage[row] != STAGE_EXPLORE || !read_misses(aims, row))
            continue;
        used++;
        for (size_t i = 0; i < aims->count; i++)
            if (fabs(aims->misses[i]) > 0)
                sizes[i * MOST_EXPLORED + counts[i]++] = fabs(aims->misses[i]);
    }
    return used;
}

static void find_margins(const struct aims *aims, double *margins) {
    double *sizes = NEW(double, MOST_EXPLORED * aims->count);
    size_t *counts = NEW(size_t, aims->count);
    if (collect_misses(aims, true, sizes, counts) < FEWEST_EXPLORED)
        collect_misses(aims, false, sizes, counts);
    for (size_t i = 0; i < aims->count; i++)
        margins[i] =
            margin_of(objective_target(aims->objective, aims->scenario, i),
                      counts[i] ? values_quantile(counts[i], sizes + i * MOST_EXPLORED, 0.5) : NAN);
    free(counts);
    free(sizes);
}

static bool is_same_point(const struct sample_table *samples, size_t row, size_t other) {
    size_t width = samples->n_values;
    return samples_same_scenario(samples, row, other) &&
           !memcmp(samples->values + row * width, samples->values + other * width,
                   width * sizeof *samples->values);
}

/* The standard deviation of each miss over the optimum's repeats, by Welford's method. The caller
 * frees the list. */
static double *find_deviations(const struct aims *aims, const struct archive_optimum *optimum) {
    double *deviations = NEW(double, 2 * aims->count), *means = deviations + aims->count, runs = 0;
    for (size_t row = 0; optimum->repeats > 1 && row < aims->samples->count; row++) {
        if (!is_same_point(aims->samples, row, optimum->sample) || !read_misses(aims, row))
            continue;
        runs++;
        for (size_t i = 0; i < aims->count; i++) {
            double step = aims->misses[i] - means[i];
            means[i] += step / runs;
            deviations[i] += step * (aims->misses[i] - means[i]);
        }
    }
    for (size_t i = 0; i < aims->count; i++)
        deviations[i] = sqrt(deviations[i] / fmax(runs - 1, 1));
    return deviations;
}

/* Returns how many entries it has filled in. */
static size_t measure_scenario(const struct archive *archive, const struct aims *aims,
                               struct optima_span span, struct target_miss *misses) {
    double *margins = NEW(double, aims->count);
    size_t count = 0;
    find_margins(aims, margins);
    for (size_t index = span.first; index < span.first + span.count; index++) {
        struct archive_optimum in_case = archive->findings.optima[index], *optimum = &in_case;
        size_t *rows = trials_rows(aims->samples, optimum->sample);
        optimum->sample = rows[aims->scenario / archive->problem.space.n_contexts];
        free(rows);
        if (optimum->sample == NO_SAMPLE)
            continue;
        double *deviations = find_deviations(aims, optimum);
        double *outputs = outputs_of_optimum(archive, optimum);
        find_misses(aims, samples_at(aims->samples, optimum->sample).values, outputs);
        for (size_t i = 0; i < aims->count; i++) {
            const struct target *target = objective_target(aims->objective, aims->scenario, i);
            if (target->weight > 0)
                misses[count++] = (struct target_miss){
                    index,           optimum->sample,
                    target,          aims->results[i],
                    aims->misses[i], fmax(margins[i], noise_deviations * deviations[i])};
        }
        free(outputs);
        free(deviations);
    }
    free(margins);
    return count;
}

/* A counting sort, which keeps the order of cases and targets. */
static void sort_by_optimum(struct target_miss *misses, size_t count, size_t n_optima) {
    struct target_miss *copy = memory_clone(misses, count, sizeof *misses);
    size_t *starts = NEW(size_t, n_optima + 1);
    for (size_t i = 0; i < count; i++)
        starts[copy[i].optimum + 1]++;
    for (size_t i = 0; i < n_optima; i++)
        starts[i + 1] += starts[i];
    for (size_t i = 0; i < count; i++)
        misses[starts[copy[i].optimum]++] = copy[i];
    free(starts);
    free(copy);
}

size_t misses_measure(const struct archive *archive, const struct config *config,
                      struct target_miss **misses) {
    size_t count = 0, capacity = 0;
    *misses = NULL;
    const struct space *space = &archive->problem.space;
    for (size_t scenario = 0; scenario < space_scenarios(space); scenario++) {
        struct optima_span span =
            optima_of_context(&archive->findings, scenario % space->n_contexts);
        size_t n_targets = objective_shape(config->objective, scenario).n_targets;
        if (!span.count || !n_targets)
            continue;
        struct aims aims = {archive,   &archive->samples,      config->objective,     scenario,
                            n_targets, NEW(double, n_targets), NEW(double, n_targets)};
        RESERVE(*misses, capacity, count + span.count * n_targets);
        count += measure_scenario(archive, &aims, span, *misses + count);
        free(aims.results);
        free(aims.misses);
    }
    if (count > 0)
        sort_by_optimum(*misses, count, archive->findings.n_optima);
    return count;
}
