#include "tool/analysis/distinct.h"

#include "common/base/memory.h"
#include "common/summary/findings.h"
#include "tool/analysis/landscape.h"

static void list_peaks(const struct archive *archive, size_t context,
                       const struct search_options *options, size_t most,
                       struct archive_findings *findings) {
    struct landscape landscape;
    struct optimum *known = NULL, *peaks;
    landscape_load(&landscape, archive, context, options);
    size_t n_known = landscape_add_optima(&landscape, &archive->findings, 0, &known);
    size_t count = search_peaks(landscape.search, n_known, known, most, &peaks);
    landscape_list(&landscape, count, peaks, findings);
    free(peaks);
    free(known);
    landscape_free(&landscape);
}

static void relist(struct archive *archive, const struct search_options *options, size_t most,
                   bool keep) {
    struct archive_findings *findings = &archive->findings, fresh = {0};
    for (size_t context = 0; context < archive->problem.space.n_contexts; context++) {
        struct optima_span span = optima_of_context(findings, context);
        if (keep && span.count) {
            fresh.optima =
                memory_resize(fresh.optima, fresh.n_optima + span.count, sizeof *fresh.optima);
            for (size_t i = 0; i < span.count; i++)
                fresh.optima[fresh.n_optima++] = findings->optima[span.first + i];
        } else {
            list_peaks(archive, context, options, most, &fresh);
        }
    }
    free(findings->optima);
    findings->optima = fresh.optima;
    findings->n_optima = fresh.n_optima;
}

void distinct_replace(struct archive *archive, const struct search_options *options, size_t most) {
    relist(archive, options, most, false);
}

bool distinct_needed(const struct archive *archive) {
    for (size_t context = 0; context < archive->problem.space.n_contexts; context++) {
        if (optima_of_context(&archive->findings, context).count)
            continue;
        size_t best = archive_best_sample(archive, context);
        if (best != NO_SAMPLE && archive->samples.feasible[best])
            return true;
    }
    return false;
}

void distinct_fill(struct archive *archive, const struct search_options *options) {
    if (distinct_needed(archive))
        relist(archive, options, DISTINCT_DEFAULT_COUNT, true);
}
