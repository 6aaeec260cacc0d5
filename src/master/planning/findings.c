#include "master/planning/findings.h"

#include "common/base/memory.h"
#include "master/planning/map/listing.h"

#include <math.h>

static double objective_of(const struct planner *planner, size_t context, double reward) {
    reward -= trial_scorer_least_cost(&planner->scorer, context);
    return planner->archive->problem.maximize ? reward : 0 - reward;
}

static size_t sample_of(const struct context_search *context, size_t row) {
    return row < context->n_rows ? context->rows[row] : NO_SAMPLE;
}

static struct archive_optimum describe_optimum(const struct planner *planner, size_t context,
                                               const struct optimum *optimum, int32_t branch) {
    return (struct archive_optimum){
        .sample = sample_of(&planner->contexts[context], optimum->row),
        .objective = objective_of(planner, context, optimum->reward),
        .standard_error = optimum->standard_error,
        .tolerance = optimum->tolerance,
        .repeats = optimum->repeats,
        .context = (int32_t)context,
        .cluster = optimum->cluster,
        .branch = branch,
        .converged = optimum->converged,
        .flat = optimum->flat,
        .on_rim = optimum->on_rim,
        /* A search lists a point that it has repeated only once it has passed that test. */
        .confirmed = optimum->repeats > 1,
    };
}

/* Separate searches do not know which of their optima belong together. */
static void gather_separate_optima(const struct planner *planner,
                                   struct archive_findings *findings) {
    size_t n_contexts = planner->config->space.n_contexts;
    for (size_t context = 0; context < n_contexts; context++) {
        struct optimum *optima = NULL;
        size_t count = search_optima(planner->contexts[context].search, &optima);
        findings->optima =
            memory_resize(findings->optima, findings->n_optima + count, sizeof *findings->optima);
        for (size_t i = 0; i < count; i++)
            findings->optima[findings->n_optima++] =
                describe_optimum(planner, context, &optima[i], n_contexts > 1 ? 0 : (int32_t)i + 1);
        free(optima);
    }
}

static void gather_optima(const struct planner *planner, bool with_checks,
                          struct archive_findings *findings) {
    if (!planner->map) {
        gather_separate_optima(planner, findings);
        return;
    }
    struct map_listing listing = map_list(planner->map, with_checks);
    findings->optima = NEW(struct archive_optimum, listing.n_optima);
    for (const struct map_optimum *each = listing.optima; findings->n_optima < listing.n_optima;
         each++)
        findings->optima[findings->n_optima++] =
            describe_optimum(planner, each->context, &each->optimum, each->number);
    findings->checks = listing.checks;
    findings->n_checks = listing.n_checks;
    free(listing.optima);
}

static void gather_clusters(const struct planner *planner, size_t index,
                            struct archive_findings *findings) {
    const struct context_search *context = &planner->contexts[index];
    size_t dim = planner->config->space.dim, count = search_cluster_count(context->search);
    size_t total = findings->n_clusters + count;
    findings->clusters = memory_resize(findings->clusters, total, sizeof *findings->clusters);
    findings->means = memory_resize(findings->means, total * dim, sizeof(double));
    findings->covariances = memory_resize(findings->covariances, total * dim * dim, sizeof(double));
    for (size_t i = 0; i < count; i++) {
        size_t at = findings->n_clusters++;
        struct cluster_view view = {.mean = findings->means + at * dim,
                                    .covariance = findings->covariances + at * dim * dim};
        search_cluster_at(context->search, i, &view);
        findings->clusters[at] =
            (struct archive_cluster){(int32_t)index, view.id, (uint8_t)view.state,
                                     sample_of(context, view.best_row), view.evaluations};
    }
}

static void gather_events(const struct planner *planner, size_t index,
                          struct archive_findings *findings) {
    const struct context_search *context = &planner->contexts[index];
    const struct cluster_event *event = NULL;
    size_t count = search_cluster_events(context->search, &event);
    findings->events =
        memory_resize(findings->events, findings->n_events + count, sizeof *findings->events);
    for (; count-- > 0; event++)
        findings->events[findings->n_events++] = (struct archive_event){
            .context = (int32_t)index,
            .cluster = event->cluster,
            .state = (uint8_t)event->state,
            .samples = sample_of(context, event->rows - 1) + 1, /* 0 before the first row */
            .objective = objective_of(planner, index, event->reward),
            .spread = event->spread,
        };
}

static void gather_idle(const struct planner *planner, size_t index,
                        struct archive_findings *findings) {
    const struct space *space = &planner->config->space;
    for (size_t i = 0, axis = 0; i < space->n_values; i++)
        findings->idle[index * space->n_values + i] =
            space->parameters[i].free && search_is_idle(planner->contexts[index].search, axis++);
}

struct archive_findings findings_gather(const struct planner *planner) {
    const struct space *space = &planner->config->space;
    struct archive_findings findings = {.idle = NEW(bool, space->n_contexts * space->n_values)};
    for (size_t context = 0; context < space->n_contexts; context++) {
        gather_idle(planner, context, &findings);
        gather_clusters(planner, context, &findings);
        gather_events(planner, context, &findings);
    }
    gather_optima(planner, true, &findings);
    return findings;
}

size_t findings_count_optima(const struct planner *planner) {
    struct archive_findings findings = {0};
    gather_optima(planner, false, &findings);
    free(findings.optima);
    return findings.n_optima;
}

double findings_best(const struct planner *planner) {
    const struct sample_table *samples = &planner->archive->samples;
    size_t row = sample_of(planner->contexts, search_history(planner->contexts->search)->best);
    bool known =
        planner->config->space.n_contexts == 1 && row != NO_SAMPLE && samples->feasible[row];
    return known ? samples->objective[row] : NAN;
}
