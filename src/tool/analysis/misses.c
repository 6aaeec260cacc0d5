#include "tool/analysis/misses.h"

#include "common/archive/outputs.h"
#include "common/archive/trials.h"
#include "common/base/memory.h"
#include "common/base/statistics.h"
#include "common/config/config.h"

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
    double *margins;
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

static void find_margins(const struct aims *aims) {
    double *sizes = NEW(double, MOST_EXPLORED * aims->count);
    size_t *counts = NEW(size_t, aims->count);
    if (collect_misses(aims, true, sizes, counts) < FEWEST_EXPLORED)
        collect_misses(aims, false, sizes, counts);
    for (size_t i = 0; i < aims->count; i++)
        aims->margins[i] =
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

/* Each miss over the optimum's repeats. The caller frees the list. */
static struct running_moments *find_moments(const struct aims *aims,
                                            const struct archive_optimum *optimum) {
    struct running_moments *moments = NEW(struct running_moments, aims->count);
    for (size_t row = 0; optimum->repeats > 1 && row < aims->samples->count; row++)
        if (is_same_point(aims->samples, row, optimum->sample) && read_misses(aims, row))
            for (size_t i = 0; i < aims->count; i++)
                moments_add(&moments[i], aims->misses[i]);
    return moments;
}

/* For an optimum's row in the aims' case. Returns how many entries it has filled in. */
static size_t measure_case(const struct aims *aims, size_t index, size_t row,
                           struct target_miss *misses) {
    struct archive_optimum optimum = aims->archive->findings.optima[index];
    optimum.sample = row;
    struct running_moments *moments = find_moments(aims, &optimum);
    double *outputs = outputs_of_optimum(aims->archive, &optimum);
    size_t count = 0;
    find_misses(aims, samples_at(aims->samples, row).values, outputs);
    for (size_t i = 0; i < aims->count; i++) {
        const struct target *target = objective_target(aims->objective, aims->scenario, i);
        double deviation = sqrt(moments[i].squares / fmax(moments[i].count - 1, 1));
        double margin = fmax(aims->margins[i], noise_deviations * deviation);
        if (target->weight > 0)
            misses[count++] =
                (struct target_miss){index, row, target, aims->results[i], aims->misses[i], margin};
    }
    free(outputs);
    free(moments);
    return count;
}

/* The caller frees its results. */
static struct aims aims_make(const struct archive *archive, const struct config *config,
                             size_t scenario) {
    size_t count = objective_shape(config->objective, scenario).n_targets;
    double *room = NEW(double, 3 * count);
    struct aims aims = {archive, &archive->samples, config->objective, scenario, count,
                        room,    room + count,      room + 2 * count};
    if (count)
        find_margins(&aims);
    return aims;
}

size_t misses_measure(const struct archive *archive, const struct config *config,
                      struct target_miss **misses) {
    const struct space *space = &archive->problem.space;
    struct aims *aims = NEW(struct aims, space_scenarios(space));
    size_t count = 0, capacity = 0;
    *misses = NULL;
    for (size_t index = 0; index < archive->findings.n_optima; index++) {
        const struct archive_optimum *optimum = &archive->findings.optima[index];
        size_t *rows = trials_rows(&archive->samples, optimum->sample);
        for (size_t k = 0; k < space_runs_per_point(space); k++) {
            size_t scenario = space_scenario(space, (size_t)optimum->context, k);
            if (!aims[scenario].archive)
                aims[scenario] = aims_make(archive, config, scenario);
            RESERVE(*misses, capacity, count + aims[scenario].count);
            if (rows[k] != NO_SAMPLE && aims[scenario].count)
                count += measure_case(&aims[scenario], index, rows[k], *misses + count);
        }
        free(rows);
    }
    for (size_t scenario = 0; scenario < space_scenarios(space); scenario++)
        free(aims[scenario].results);
    free(aims);
    return count;
}
