#include "common/summary/optima_table.h"

#include "common/base/memory.h"
#include "common/display/table.h"
#include "common/display/text.h"
#include "common/summary/case_table.h"
#include "common/summary/effects.h"
#include "common/summary/listing.h"
#include "common/summary/outlook.h"

#include <math.h>

enum {
    BRIEF_OPTIMA = 20,  /* listed for a context at the end of a run */
    BRIEF_CASES = 30,   /* lines of cases, after which no further optimum gets its own */
    BRIEF_CONTEXTS = 8, /* with more, the end of a run gives one line for each */
};

static void print_context_name(const struct space *space, size_t context, FILE *stream) {
    if (!*space->context_names[context])
        return;
    text_print(stream, "Context %s", space->context_names[context]);
    bool any = false;
    for (size_t i = 0; i < space->n_values; i++) {
        const struct parameter *parameter = &space->parameters[i];
        bool varies = false;
        for (size_t other = 1; other < space->n_contexts && !isnan(space->fixed[i]) && !varies;
             other++)
            varies = space->fixed[other * space->n_values + i] != space->fixed[i];
        if (!varies)
            continue;
        char *value = optima_value_text(parameter, space->fixed[context * space->n_values + i]);
        text_print(stream, "%s%s = %s%s%s", any ? ", " : " (", parameter->name, value,
                   *parameter->unit ? " " : "", parameter->unit);
        free(value);
        any = true;
    }
    fputs(any ? "): " : ": ", stream);
}

static void print_cases(const struct listing *listing) {
    const struct archive *archive = listing->archive;
    size_t count = archive->problem.space.n_cases, i = 0;
    for (; count && i < listing->n_shown &&
           (listing->selection->all_values || i * count < BRIEF_CASES);
         i++) {
        fprintf(listing->stream, "\nRank %zu in each case:\n\n",
                listing->shown[i] - listing->span.first + 1);
        case_table_print(archive, &archive->findings.optima[listing->shown[i]], listing->stream);
    }
    if (count && i < listing->n_shown)
        fputs("\n`mmopt optima --all` gives the cases of the others.\n", listing->stream);
}

static void print_without_optima(struct listing *listing) {
    const struct archive *archive = listing->archive;
    size_t best = archive_best_sample(archive, listing->context);
    if (best == NO_SAMPLE) {
        fprintf(listing->stream, "No optimum: no %s. `mmopt status` gives the causes.\n",
                archive->problem.space.n_cases ? "point has succeeded in every case"
                                               : "simulation has succeeded");
        return;
    }
    if (archive->samples.feasible[best])
        fputs("No optimum is listed yet. The best sample:\n\n", listing->stream);
    else
        fprintf(listing->stream,
                "No feasible point was found. The nearest miss breaks the constraints by %s:\n\n",
                text_number(archive->samples.violation[best]).text);
    listing_print(listing);
    if (archive->problem.space.n_cases) {
        fputc('\n', listing->stream);
        case_table_print(archive, &(struct archive_optimum){.sample = best}, listing->stream);
    }
}

static void print_context(struct listing *listing) {
    const struct optima_selection *selection = listing->selection;
    size_t matching = 0;
    listing->n_shown = 0;
    for (size_t i = listing->span.first; i < listing->span.first + listing->span.count; i++)
        if ((!selection->optima || selection->optima[i]) && matching++ < selection->most)
            listing->shown[listing->n_shown++] = i;
    listing->start = archive_start_sample(listing->archive, listing->context);

    FILE *stream = listing->stream;
    fputc('\n', stream);
    print_context_name(&listing->archive->problem.space, listing->context, stream);
    if (!listing->span.count) {
        print_without_optima(listing);
        return;
    }
    if (listing->n_shown < listing->span.count)
        fprintf(stream, "%zu of ", listing->n_shown);
    if (selection->unrefined)
        fprintf(stream, "%zu distinct point%s\n", listing->span.count,
                text_plural(listing->span.count));
    else
        fprintf(stream, "%zu distinct optim%s\n", listing->span.count,
                listing->span.count == 1 ? "um" : "a");
    if (listing->n_shown) {
        fputc('\n', stream);
        listing_print(listing);
        print_cases(listing);
    }
}

static void print_goal(const struct archive_problem *problem, FILE *stream) {
    char *goal = optima_goal(problem);
    text_print(stream, "Goal: %s\n", goal);
    free(goal);
    for (size_t i = 0; i < problem->constraints.count; i++)
        text_print(stream, "%s %s\n", i ? "  and" : " with", problem->constraints.items[i]);
}

static void print_legend(const struct listing *listing) {
    const struct {
        bool needed;
        const char *text;
    } entries[] = {
        {listing->archive->problem.space.n_cases && listing->selection,
         "Beside a rank, the outputs are those of its worst case."},
        {listing->noisy,
         "+/-: the simulator is noisy. The objective and the outputs are means; this is the\n"
         "objective's standard error (and the number of runs)."},
        {listing->confirmed && listing->archive->problem.constraints.count,
         listing->untested
             ? "Unless untested, each meets its constraints in the mean, with 97.5% confidence."
             : "Each noisy optimum meets its constraints in the mean, with 97.5% confidence."},
        {listing->untested,
         "untested: it met its constraints in one run, but may not in the mean."},
        {listing->flat,
         "flat: one of a few points that stand for a flat region of equally good ones."},
        {listing->on_rim,
         "rim: the best point on the rim of a zone where simulations fail or the objective jumps.\n"
         "A small change can tip it over, so leave a margin."},
        {listing->unconverged,
         "unconverged: not yet refined to the tolerance; more evaluations may improve it."},
    };
    bool first = true;
    for (size_t i = 0; i < LENGTH(entries); i++)
        if (entries[i].needed) {
            fprintf(listing->stream, "%s%s\n", first ? "\n" : "", entries[i].text);
            first = false;
        }
}

static void print_outlook(const struct archive *archive, const bool *contexts, FILE *stream) {
    struct outlook outlook = outlook_over(archive, archive->findings.outlooks, contexts);
    char *verdict = outlook_verdict(&outlook), *finds = outlook_finds(&outlook);
    if (*verdict)
        fprintf(stream, "\n%zu evaluations: %s.\n%s\n", outlook.evaluations, finds, verdict);
    free(verdict);
    free(finds);
}

void optima_print_selection(const struct archive *archive, const struct optima_selection *selection,
                            FILE *stream) {
    struct listing listing = {.archive = archive,
                              .selection = selection,
                              .stream = stream,
                              .shown = NEW(size_t, archive->findings.n_optima)};
    print_goal(&archive->problem, stream);
    for (; listing.context < archive->problem.space.n_contexts; listing.context++) {
        listing.span = optima_of_context(&archive->findings, listing.context);
        if (!selection->contexts || selection->contexts[listing.context])
            print_context(&listing);
    }
    print_legend(&listing);
    if (!selection->unrefined)
        print_outlook(archive, selection->contexts, stream);
    effects_print(archive, selection->contexts, "\n", stream);
    free(listing.shown);
}

static void print_context_overview(const struct archive *archive, FILE *stream) {
    struct table table = table_make("lr");
    struct listing legend = {.archive = archive, .stream = stream};
    table_heading(&table, "context", "optima", "best", "gain over start", NULL);
    for (size_t context = 0; context < archive->problem.space.n_contexts; context++) {
        struct optima_span span = optima_of_context(&archive->findings, context);
        double best = span.count ? archive->findings.optima[span.first].objective : NAN;
        table_heading(&table, archive->problem.space.context_names[context], NULL);
        table_format(&table, "%zu", span.count);
        table_number(&table, best);
        listing_add_gain(archive, &table, archive_start_sample(archive, context), best);
        bool on_rim = span.count && archive->findings.optima[span.first].on_rim;
        table_text(&table, on_rim ? "rim" : "");
        legend.on_rim |= on_rim;
    }
    print_goal(&archive->problem, stream);
    fputc('\n', stream);
    table_print(&table, stream);
    print_legend(&legend);
    fputs("\n`mmopt optima` gives each context's optima.\n", stream);
    print_outlook(archive, NULL, stream);
    effects_print(archive, NULL, "\n", stream);
}

void optima_print(const struct archive *archive, FILE *stream) {
    if (archive->problem.space.n_contexts > BRIEF_CONTEXTS) {
        print_context_overview(archive, stream);
        return;
    }
    optima_print_selection(archive, &(struct optima_selection){.most = BRIEF_OPTIMA}, stream);
    const struct archive_findings *findings = &archive->findings;
    for (size_t i = BRIEF_OPTIMA; i < findings->n_optima; i++)
        if (findings->optima[i].context == findings->optima[i - BRIEF_OPTIMA].context) {
            fputs("\n`mmopt optima` gives the whole list.\n", stream);
            break;
        }
}
