/* mmopt optima: the ranked optima, filtered, ranked again or explained. */
#include "common/base/memory.h"
#include "common/display/text.h"
#include "common/summary/effects.h"
#include "common/summary/findings.h"
#include "common/summary/optima_table.h"
#include "tool/analysis/distinct.h"
#include "tool/analysis/rescore.h"
#include "tool/explanation_text.h"
#include "tool/filter.h"
#include "tool/optima_records.h"
#include "tool/probe_records.h"
#include "tool/uncertainty/display.h"
#include "tool/uncertainty/neighbours.h"

enum { EXPLAINED_BY_DEFAULT = 10, PROBED_BY_DEFAULT = 3 };

static const struct probe_purpose
    leeway_probes = {leeway_ladder, "`mmopt optima --explain` gives measured leeway"},
    slope_probes = {neighbours_plan, "`mmopt optima --uncertainty` uses their slopes"};

struct request {
    const char *path;
    enum format format;
    size_t top; /* SIZE_MAX if not given */
    bool all, explain, uncertainty, probes, rerank;
    double drop;
    struct scatter_request scatter;
    struct goal_change change;
};

static bool read_request(const struct arguments *arguments, struct request *request,
                         struct error *error) {
    struct argument_values overrides = arguments_all(arguments, "set");
    struct argument_values constraints = arguments_all(arguments, "constraint");
    struct goal_change change = {.config_path = arguments_text(arguments, "config"),
                                 .minimize = arguments_text(arguments, "minimize"),
                                 .maximize = arguments_text(arguments, "maximize"),
                                 .n_overrides = overrides.count,
                                 .overrides = overrides.values,
                                 .n_constraints = constraints.count,
                                 .constraints = constraints.values};
    bool drop = arguments_flag(arguments, "drop");
    *request = (struct request){.path = arguments->operands[0],
                                .top = SIZE_MAX,
                                .all = arguments_flag(arguments, "all"),
                                .explain = drop || arguments_flag(arguments, "explain") ||
                                           arguments_flag(arguments, "scatter"),
                                .uncertainty = arguments_flag(arguments, "uncertainty"),
                                .probes = arguments_flag(arguments, "probes"),
                                .rerank = change.config_path || change.minimize ||
                                          change.maximize || overrides.count || constraints.count,
                                .change = change};
    if (!format_choose(arguments, &request->format, error) ||
        !arguments_count(arguments, "top", &request->top, error) ||
        !arguments_number(arguments, "drop", &request->drop, error))
        return false;
    if (drop && !(request->drop > 0 && isfinite(request->drop)))
        return error_set(error, ERROR_USAGE, "--drop must be above 0, in the objective's units");
    if (request->probes && (request->explain || request->format != FORMAT_TEXT))
        return error_set(error, ERROR_USAGE, "--probes always writes CSV, and explains nothing");
    if (request->format == FORMAT_TEXT && !request->all && request->top == SIZE_MAX)
        request->top = request->probes                            ? PROBED_BY_DEFAULT
                       : request->explain || request->uncertainty ? EXPLAINED_BY_DEFAULT
                                                                  : SIZE_MAX;
    return true;
}

/* Reads no more than the request needs. *config stays NULL if the stored list is enough. */
static struct archive *load(const struct request *request, struct config **config,
                            struct error *error) {
    if (!request->rerank && !request->explain && !request->uncertainty) {
        struct archive *summary = archive_read(request->path, ARCHIVE_SUMMARY, error);
        if (!summary || !distinct_needed(summary))
            return summary;
        archive_free(summary);
    }
    struct archive *archive = archive_read(request->path, ARCHIVE_FULL, error);
    *config = archive ? rescore_config(archive, &request->change, error) : NULL;
    if (*config && request->uncertainty && !uncertainty_applies(archive, *config, error)) {
        config_free(*config);
        *config = NULL;
    }
    if (!*config) {
        archive_free(archive);
        return NULL;
    }
    if (request->rerank) {
        rescore_samples(archive, *config);
        free(archive->findings.idle); /* they were idle for the run's own goal */
        archive->findings.idle = NULL;
        bool more =
            request->all || (request->top != SIZE_MAX && request->top > DISTINCT_DEFAULT_COUNT);
        distinct_replace(archive, &(*config)->search, more ? request->top : DISTINCT_DEFAULT_COUNT);
    } else {
        distinct_fill(archive, &(*config)->search);
    }
    return archive;
}

static bool *choose_optima(const struct filter *filter, size_t top) {
    const struct archive_findings *findings = &filter->archive->findings;
    bool *wanted = NEW(bool, findings->n_optima);
    for (size_t i = 0, taken = 0; i < findings->n_optima; i++) {
        const struct archive_optimum *optimum = &findings->optima[i];
        taken = i && optimum[-1].context == optimum->context ? taken : 0;
        wanted[i] = taken < top && filter_admits_optimum(filter, optimum);
        taken += wanted[i];
    }
    return wanted;
}

/* The list dates from the last checkpoint, and the journal may have something better. */
static void note_later_results(const struct filter *filter, FILE *stream) {
    const struct archive *archive = filter->archive;
    for (size_t context = 0; context < archive->problem.space.n_contexts; context++) {
        struct optima_span span = optima_of_context(&archive->findings, context);
        if (!filter->contexts[context] || !span.count)
            continue;
        size_t best = archive_best_sample(archive, context);
        if (best < archive->checkpointed || best == archive->findings.optima[span.first].sample)
            continue;
        const char *name = context_name(archive, context);
        text_print(stream, "Sample %zu%s%s came after this list was made, and has objective %s.\n",
                   best, name ? " of context " : "", name ? name : "",
                   text_number(archive->samples.objective[best]).text);
    }
}

/* A program that reads the records must not take a missing context for a complete table. */
static void note_empty_contexts(const struct filter *filter) {
    const struct archive *archive = filter->archive;
    for (size_t context = 0; context < archive->problem.space.n_contexts; context++) {
        const char *name = context_name(archive, context);
        if (filter->contexts[context] && !optima_of_context(&archive->findings, context).count)
            text_print(stderr, "No feasible point was found%s%s.\n", name ? " for context " : "",
                       name ? name : "");
    }
}

static void print_notes(const struct request *request, const struct filter *filter) {
    const struct archive *archive = filter->archive;
    bool text = request->format == FORMAT_TEXT && !request->probes;
    bool running = archive->run.stop_reason == STOP_RUNNING;
    FILE *stream = text ? stdout : stderr;
    if (!text) {
        note_empty_contexts(filter);
        effects_print(archive, filter->contexts, "", stream);
    } else if (request->rerank || running) {
        fputc('\n', stream);
    }
    if (request->rerank)
        fputs("These are the best distinct points among the stored samples. They were not refined "
              "for this\nobjective; a new run with run.start_from set to this archive refines "
              "them.\n",
              stream);
    if (running)
        fprintf(stream, "The run %s, so this list is not final.\n",
                archive->live ? "is still going" : "was killed");
    if (running && !request->rerank)
        note_later_results(filter, stream);
}

static void answer(const struct request *request, const struct filter *filter,
                   const struct config *config) {
    const struct archive *archive = filter->archive;
    struct optima_answer answer = {archive, choose_optima(filter, request->top), NULL, NULL,
                                   !request->rerank};
    if (request->explain)
        answer.explanations =
            explain_optima(archive, config, answer.wanted, request->drop, &request->scatter);
    if (request->uncertainty && !request->probes)
        answer.uncertainties = uncertainties_find(archive, config, answer.wanted);
    if (request->probes) {
        probes_write(archive, answer.wanted, request->uncertainty ? &slope_probes : &leeway_probes);
    } else if (request->format == FORMAT_TEXT) {
        struct optima_selection selection = {.contexts = filter->contexts,
                                             .optima = answer.wanted,
                                             .most = SIZE_MAX,
                                             .all_values = request->all || request->top != SIZE_MAX,
                                             .unrefined = request->rerank};
        optima_print_selection(archive, &selection, stdout);
        if (request->explain)
            explanations_print(archive, answer.explanations, request->scatter.words);
        if (request->uncertainty)
            uncertainties_print(answer.uncertainties);
    } else {
        optima_write(&answer, request->format);
        if (request->uncertainty)
            uncertainties_print_remarks(answer.uncertainties, stderr);
    }
    fflush(stdout);
    print_notes(request, filter);
    explanations_free(answer.explanations, archive->findings.n_optima);
    uncertainties_free(answer.uncertainties);
    free(answer.wanted);
}

static bool run_optima(const struct arguments *arguments, struct error *error) {
    struct request request;
    struct config *config = NULL;
    if (!read_request(arguments, &request, error))
        return false;
    struct archive *archive = load(&request, &config, error);
    if (!archive)
        return false;
    struct filter filter;
    struct argument_values scatter = arguments_all(arguments, "scatter");
    bool done = filter_read(&filter, archive, arguments, error) &&
                scatter_request_read(&request.scatter, &archive->problem.space, scatter.count,
                                     scatter.values, error);
    if (done)
        answer(&request, &filter, config);
    scatter_request_free(&request.scatter);
    filter_free(&filter);
    if (config)
        config_free(config);
    archive_free(archive);
    return done;
}

static const struct command_option options[] = {
    {"csv", NULL, "CSV at full precision", false},
    {"json", NULL, "JSON at full precision", false},
    {"table", NULL, "one aligned table over all contexts", false},
    {"top", "N", "only the best N of each context", false},
    {"all", NULL, "leave nothing out of a long list", false},
    WHERE_OPTION,
    CONTEXT_OPTION,
    {"explain", NULL, "neighbour, bounds, scatter, and leeway with the others held (no error bar)",
     false},
    {"drop", "AMOUNT", "explain, with leeway up to this much loss of objective", false},
    {"scatter", "[NAME=]AMOUNT", "explain, with parameters off by up to this: 3%, 'p*=3%', t=0.1",
     true},
    {"uncertainty", NULL, "a fit's error bars, correlations and undetermined combinations", false},
    {"probes", NULL, "write points that measure the best 3's leeway, or --uncertainty's slopes",
     false},
    {"minimize", "FORMULA", "rank the stored samples again by this objective", false},
    {"maximize", "FORMULA", "likewise", false},
    {"constraint", "CONDITION", "rank again with this constraint added", true},
    {"set", "KEY=VALUE", "rank again with this change to [objective] or [search]", true},
    {"config", "FILE", "rank again by this config's [objective]", false},
    {0},
};

const struct command optima_command = {
    "optima", "ARCHIVE", "List the distinct optima, best first", 1, 1, options, run_optima};
