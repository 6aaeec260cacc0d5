#include "common/summary/optima_table.h"

#include "common/base/memory.h"
#include "common/display/table.h"
#include "common/display/text.h"
#include "common/summary/findings.h"

#include <math.h>

enum {
    BRIEF_OPTIMA = 20,  /* listed for a context at the end of a run */
    BRIEF_CONTEXTS = 8, /* with more, the end of a run gives one line for each */
    SHORT_LIST = 12,    /* up to here, all values are given however wide they are */
};

/* One context's part of the list. */
struct listing {
    const struct archive *archive;
    const struct optima_selection *selection;
    FILE *stream;
    size_t context, start;
    struct optima_span span;
    size_t *shown, n_shown;
    bool units;                    /* whether the latest table has a row of them */
    bool unconverged, flat, noisy; /* whether any optimum printed so far is */
};

enum { WITH_PARAMETERS = 1, WITH_OUTPUTS = 2, WITH_ALL = 3 };

static void add_blanks(struct table *table, size_t count) {
    while (count--)
        table_text(table, "");
}

static double target_of(const struct listing *listing, size_t output) {
    const struct archive_problem *problem = &listing->archive->problem;
    size_t count = problem->target_names.count;
    size_t index = texts_find(&problem->target_names, problem->output_names.items[output]);
    return index < count ? problem->targets[listing->context * count + index] : NAN;
}

/* The columns are: label, objective, standard error, gain, parameters, outputs, note. */
static void add_heading(struct listing *listing, struct table *table, unsigned parts) {
    const struct archive_problem *problem = &listing->archive->problem;
    const struct space *space = &problem->space;
    bool noisy = false, units = false, targets = false;
    for (size_t i = 0; i < listing->n_shown; i++)
        noisy |= listing->archive->findings.optima[listing->shown[i]].standard_error > 0;
    size_t n_values = parts & WITH_PARAMETERS ? space->n_values : 0;
    size_t n_outputs = parts & WITH_OUTPUTS ? problem->output_names.count : 0;

    table_row(table);
    table_text(table, "rank");
    table_text(table, "objective");
    table_text(table, noisy ? "+/-" : "");
    bool gain = listing->n_shown && !isnan(optima_gain(listing->archive, listing->start, 0));
    table_text(table, gain ? "gain over start" : "");
    for (size_t i = 0; i < n_values; i++) {
        table_text(table, space->parameters[i].free ? space->parameters[i].name : "");
        units |= space->parameters[i].free && *space->parameters[i].unit;
    }
    for (size_t i = 0; i < n_outputs; i++) {
        table_text(table, problem->output_names.items[i]);
        units |= *problem->output_units.items[i] != '\0';
        targets |= !isnan(target_of(listing, i));
    }
    listing->units = units;
    if (units) {
        table_row(table);
        add_blanks(table, 4);
        for (size_t i = 0; i < n_values; i++)
            table_text(table, space->parameters[i].free ? space->parameters[i].unit : "");
        for (size_t i = 0; i < n_outputs; i++)
            table_text(table, problem->output_units.items[i]);
    }
    if (targets) {
        table_row(table);
        table_text(table, "target");
        add_blanks(table, 3 + n_values);
        for (size_t i = 0; i < n_outputs; i++) {
            double target = target_of(listing, i);
            table_text(table, isnan(target) ? "" : text_number(target).text);
        }
    }
}

static void add_values(const struct archive *archive, struct table *table, size_t row,
                       unsigned parts) {
    struct sample sample = samples_at(&archive->samples, row);
    const struct space *space = &archive->problem.space;
    for (size_t i = 0; parts & WITH_PARAMETERS && i < space->n_values; i++) {
        char *text = optima_value_text(&space->parameters[i], sample.values[i]);
        table_text(table, space->parameters[i].free ? text : "");
        free(text);
    }
    for (size_t i = 0; parts & WITH_OUTPUTS && i < archive->samples.n_outputs; i++)
        table_number(table, sample.outputs[i]);
}

static void add_sample(const struct archive *archive, struct table *table, const char *label,
                       size_t row, unsigned parts) {
    const struct sample_table *samples = &archive->samples;
    table_row(table);
    table_text(table, label);
    table_number(table, samples->objective[row]);
    add_blanks(table, 2);
    add_values(archive, table, row, parts);
    if (samples->status[row] != SAMPLE_OK)
        table_text(table, sample_status_names[samples->status[row]]);
    else if (!samples->feasible[row])
        table_text(table, "infeasible");
}

static void add_gain(const struct archive *archive, struct table *table, size_t start,
                     double objective) {
    double gain = optima_gain(archive, start, objective);
    if (isnan(gain))
        table_text(table, "");
    else if (objective * archive->samples.objective[start] < 0 ||
             !archive->samples.objective[start])
        table_format(table, "%.4g", gain); /* a share means nothing across zero */
    else
        table_format(table, "%.4g (%.0f%%)", gain,
                     100 * gain / fabs(archive->samples.objective[start]));
}

static void add_optimum(struct listing *listing, struct table *table, size_t index,
                        unsigned parts) {
    const struct archive_optimum *optimum = &listing->archive->findings.optima[index];
    bool unconverged = !optimum->converged && !listing->selection->unrefined;
    table_row(table);
    table_format(table, "%zu", index - listing->span.first + 1);
    table_number(table, optimum->objective);
    if (optimum->standard_error > 0)
        table_format(table, "%.2g (%zu)", optimum->standard_error, optimum->repeats);
    else
        table_text(table, "");
    add_gain(listing->archive, table, listing->start, optimum->objective);
    add_values(listing->archive, table, optimum->sample, parts);
    table_format(table, "%s%s%s", unconverged ? "unconverged" : "",
                 unconverged && optimum->flat ? ", " : "", optimum->flat ? "flat" : "");
    listing->unconverged |= unconverged;
    listing->flat |= optimum->flat;
    listing->noisy |= optimum->standard_error > 0;
}

/* A row for each of the first `count` optima shown; with none, for the best sample. */
static struct table make_table(struct listing *listing, size_t count, unsigned parts) {
    const struct archive *archive = listing->archive;
    struct table table = table_make("r");
    add_heading(listing, &table, parts);
    if (listing->start != NO_SAMPLE)
        add_sample(archive, &table, "start", listing->start, parts);
    for (size_t i = 0; i < count; i++)
        add_optimum(listing, &table, listing->shown[i], parts);
    if (!count) {
        size_t best = archive_best_sample(archive, listing->context);
        add_sample(archive, &table, archive->samples.feasible[best] ? "best" : "nearest", best,
                   parts);
    }
    return table;
}

static bool print_if_it_fits(struct listing *listing, unsigned parts) {
    struct table table = make_table(listing, listing->n_shown, parts);
    bool fits = !parts || table_width(&table) <= text_columns(listing->stream);
    if (fits)
        table_print(&table, listing->stream);
    table_clear(&table);
    return fits;
}

static struct table make_turned_table(struct listing *listing, size_t count) {
    struct table table = make_table(listing, count, WITH_ALL);
    table_transpose(&table);
    table.alignment = listing->units ? "llr" : "lr";
    table.label_columns = listing->units ? 2 : 1;
    return table;
}

static size_t columns_that_fit(struct listing *listing) {
    size_t count = 1;
    for (bool fits = true; fits && count < SHORT_LIST; count += fits) {
        struct table table = make_turned_table(listing, count + 1);
        fits = table_width(&table) <= text_columns(listing->stream);
        table_clear(&table);
    }
    return count;
}

/* A row for each optimum where that fits, and otherwise a column for each. */
static void print_tables(struct listing *listing) {
    if (print_if_it_fits(listing, WITH_ALL))
        return;
    size_t count = listing->n_shown;
    if (count > SHORT_LIST && !listing->selection->all_values) {
        if (!print_if_it_fits(listing, WITH_OUTPUTS))
            print_if_it_fits(listing, 0);
        count = columns_that_fit(listing);
        fprintf(listing->stream, "\nThe best %zu in full (`mmopt optima --all` gives all):\n\n",
                count);
    }
    struct table table = make_turned_table(listing, count);
    table_print(&table, listing->stream);
}

static void print_context_name(const struct space *space, size_t context, FILE *stream) {
    if (!*space->context_names[context])
        return;
    text_print(stream, "Context %s", space->context_names[context]);
    bool any = false;
    for (size_t i = 0; i < space->n_values; i++) {
        const struct parameter *parameter = &space->parameters[i];
        bool varies = false;
        for (size_t other = 1; other < space->n_contexts && !parameter->free && !varies; other++)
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

static void print_without_optima(struct listing *listing) {
    const struct archive *archive = listing->archive;
    size_t best = archive_best_sample(archive, listing->context);
    if (best == NO_SAMPLE) {
        fputs("No optimum: no simulation has succeeded. `mmopt status` gives the causes.\n",
              listing->stream);
        return;
    }
    if (archive->samples.feasible[best])
        fputs("No optimum is listed yet. The best sample:\n\n", listing->stream);
    else
        fprintf(listing->stream,
                "No feasible point was found. The nearest miss breaks the constraints by %s:\n\n",
                text_number(archive->samples.violation[best]).text);
    print_tables(listing);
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
        print_tables(listing);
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
    FILE *stream = listing->stream;
    if (listing->unconverged || listing->flat || listing->noisy)
        fputc('\n', stream);
    if (listing->noisy)
        fputs("+/-: the simulator is noisy. An objective is a mean, with its standard error (and "
              "number\n"
              "of runs). Outputs are from one of those runs.\n",
              stream);
    if (listing->flat)
        fputs("flat: one of a few points that stand for a flat region of equally good ones.\n",
              stream);
    if (listing->unconverged)
        fputs("unconverged: not yet refined to the tolerance; more evaluations may improve it.\n",
              stream);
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
    free(listing.shown);
}

static void print_context_overview(const struct archive *archive, FILE *stream) {
    struct table table = table_make("lr");
    table_heading(&table, "context", "optima", "best", "gain over start", NULL);
    for (size_t context = 0; context < archive->problem.space.n_contexts; context++) {
        struct optima_span span = optima_of_context(&archive->findings, context);
        double best = span.count ? archive->findings.optima[span.first].objective : NAN;
        table_heading(&table, archive->problem.space.context_names[context], NULL);
        table_format(&table, "%zu", span.count);
        table_number(&table, best);
        add_gain(archive, &table, archive_start_sample(archive, context), best);
    }
    print_goal(&archive->problem, stream);
    fputc('\n', stream);
    table_print(&table, stream);
    fputs("\n`mmopt optima` gives each context's optima.\n", stream);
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
