#include "tool/analysis/combine.h"

#include "common/base/memory.h"
#include "tool/analysis/landscape.h"

#include <string.h>

/* A simulation is known by its start time, which imports and copies keep, and its numbers. */
struct stamp {
    double started;
    const struct sample_table *table;
    size_t row;
};

static struct stamp stamp_of(const struct sample_table *table, size_t row) {
    return (struct stamp){isnan(table->started[row]) ? 0 : table->started[row], table, row};
}

static int compare_stamps(const void *left, const void *right) {
    const struct stamp *first = left, *second = right;
    if (first->started != second->started)
        return first->started < second->started ? -1 : 1;
    struct sample a = samples_at(first->table, first->row),
                  b = samples_at(second->table, second->row);
    int order = samples_compare(first->table, &a, &b);
    return order ? order : a.status - b.status;
}

static int32_t shifted(int32_t cluster, int32_t shift) {
    return cluster == NO_CLUSTER ? cluster : cluster + shift;
}

/* A trial keeps the table's number if the table has a row of it, and otherwise gets a new one. */
static uint32_t *renumber_trials(const struct sample_table *table,
                                 const struct sample_table *source, const size_t *rows) {
    uint32_t *numbers = NEW(uint32_t, source->cases.n_trials + 1);
    for (size_t trial = 1; trial < source->cases.n_trials; trial++)
        numbers[trial] = (uint32_t)(table->cases.n_trials + trial);
    for (size_t row = 0; row < source->count; row++)
        if (rows[row] != NO_SAMPLE)
            numbers[samples_at(source, row).trial] = samples_at(table, rows[row]).trial;
    return numbers;
}

/* Returns the row that each of the source's has in the table. */
static size_t *add_samples(struct sample_table *table, const struct sample_table *source,
                           int32_t shift) {
    size_t count = table->count, *rows = NEW(size_t, source->count);
    struct stamp *stamps = NEW(struct stamp, count);
    for (size_t row = 0; row < count; row++)
        stamps[row] = stamp_of(table, row);
    qsort(stamps, count, sizeof *stamps, compare_stamps);
    samples_reserve(table, count + source->count);
    for (size_t row = 0; row < source->count; row++) {
        struct stamp sought = stamp_of(source, row);
        const struct stamp *twin = bsearch(&sought, stamps, count, sizeof sought, compare_stamps);
        rows[row] = twin ? twin->row : NO_SAMPLE;
    }
    uint32_t *numbers = renumber_trials(table, source, rows);
    for (size_t row = 0; row < source->count; row++) {
        struct sample sample = samples_at(source, row);
        sample.cluster = shifted(sample.cluster, shift);
        sample.trial = numbers[sample.trial];
        if (rows[row] == NO_SAMPLE)
            rows[row] = samples_add(table, &sample);
    }
    free(numbers);
    free(stamps);
    return rows;
}

static int32_t unused_cluster_id(const struct archive *archive) {
    int32_t last = NO_CLUSTER;
    for (size_t row = 0; row < archive->samples.count; row++)
        last = archive->samples.cluster[row] > last ? archive->samples.cluster[row] : last;
    for (size_t i = 0; i < archive->findings.n_clusters; i++)
        last = archive->findings.clusters[i].id > last ? archive->findings.clusters[i].id : last;
    return last + 1;
}

static void *append(void *items, size_t count, const void *more, size_t n_more, size_t size) {
    items = memory_resize(items, count + n_more, size);
    if (n_more)
        memcpy((char *)items + count * size, more, n_more * size);
    return items;
}

/* Also renumbers the source's optima, which are joined once all samples are there. */
static void add_run(struct archive *target, struct archive *source) {
    struct archive_findings *into = &target->findings, *from = &source->findings;
    int32_t shift = unused_cluster_id(target);
    size_t *rows = add_samples(&target->samples, &source->samples, shift);
    size_t dim = target->problem.space.dim;
    for (struct archive_optimum *item = from->optima; item < from->optima + from->n_optima;
         item++) {
        item->sample = rows[item->sample];
        item->cluster = shifted(item->cluster, shift);
    }
    for (size_t i = 0; i < from->n_clusters; i++) {
        struct archive_cluster *cluster = &from->clusters[i];
        cluster->id += shift;
        cluster->best_sample =
            cluster->best_sample == NO_SAMPLE ? NO_SAMPLE : rows[cluster->best_sample];
    }
    for (size_t i = 0; i < from->n_events; i++) {
        struct archive_event *event = &from->events[i];
        event->cluster = shifted(event->cluster, shift);
        if (event->samples && event->samples <= source->samples.count)
            event->samples = rows[event->samples - 1] + 1;
    }
    free(rows);
    size_t old = into->n_clusters, more = from->n_clusters;
    into->clusters = append(into->clusters, old, from->clusters, more, sizeof *into->clusters);
    into->means = append(into->means, old, from->means, more, dim * sizeof(double));
    into->covariances =
        append(into->covariances, old, from->covariances, more, dim * dim * sizeof(double));
    into->events =
        append(into->events, into->n_events, from->events, from->n_events, sizeof *into->events);
    into->n_clusters += more;
    into->n_events += from->n_events;
    target->run.elapsed += source->run.elapsed;
    target->run.created = fmin(target->run.created, source->run.created);
}

static void join_optima(const struct landscape *landscape, size_t n_runs, struct archive **runs,
                        struct archive_findings *joined) {
    struct optimum *optima = NULL;
    size_t *lengths = NEW(size_t, n_runs), count = 0;
    for (size_t run = 0; run < n_runs; count += lengths[run++])
        lengths[run] = landscape_add_optima(landscape, &runs[run]->findings, count, &optima);
    landscape_list(landscape, search_join(landscape->search, n_runs, lengths, optima), optima,
                   joined);
    free(lengths);
    free(optima);
}

/* An optimum stays confirmed by its own run, and a parameter is idle if it is so in every run. */
static void join_evidence(struct archive *target, const struct archive_findings *run,
                          struct archive_findings *joined) {
    for (const struct archive_optimum *own = run->optima; own < run->optima + run->n_optima; own++)
        for (size_t i = 0; own->confirmed && i < joined->n_optima; i++)
            joined->optima[i].confirmed |= joined->optima[i].sample == own->sample;
    const struct space *space = &target->problem.space;
    for (size_t i = 0; target->findings.idle && i < space->n_contexts * space->n_values; i++)
        target->findings.idle[i] &= run->idle && run->idle[i];
}

size_t combine_archives(size_t count, struct archive **archives,
                        const struct search_options *options) {
    struct archive *target = archives[0];
    size_t total = target->samples.count;
    if (count == 1)
        return 0;
    for (size_t i = 1; i < count; i++) {
        total += archives[i]->samples.count;
        add_run(target, archives[i]);
        samples_free(&archives[i]->samples);
        archives[i]->samples = (struct sample_table){0};
    }
    struct archive_findings joined = {0};
    for (size_t context = 0; context < target->problem.space.n_contexts; context++) {
        struct landscape landscape;
        landscape_load(&landscape, target, context, options);
        join_optima(&landscape, count, archives, &joined);
        landscape_free(&landscape);
    }
    for (size_t i = 0; i < count; i++)
        join_evidence(target, &archives[i]->findings, &joined);
    free(target->findings.outlooks);
    target->findings.outlooks = NULL;
    free(target->findings.optima);
    target->findings.optima = joined.optima;
    target->findings.n_optima = joined.n_optima;
    target->run.may_end_early = false;
    target->run.max_evaluations = archive_evaluations(target);
    return total - target->samples.count;
}
