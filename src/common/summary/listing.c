#include "common/summary/listing.h"

#include "common/archive/outputs.h"
#include "common/base/memory.h"
#include "common/display/text.h"

#include <math.h>
#include <string.h>

enum { SHORT_LIST = 12 }; /* up to here, all values are given however wide they are */
enum { WITH_PARAMETERS = 1, WITH_OUTPUTS = 2, WITH_ALL = 3 };

static void add_blanks(struct table *table, size_t count) {
    while (count--)
        table_text(table, "");
}

/* The searched and the derived parameters: those that no context or case fixes. */
static bool is_listed(const struct space *space, size_t index) {
    return isnan(space->fixed[index]);
}

static double target_of(const struct listing *listing, size_t output) {
    const struct archive_problem *problem = &listing->archive->problem;
    size_t count = problem->target_names.count;
    size_t index = texts_find(&problem->target_names, problem->output_names.items[output]);
    return index < count && !problem->space.n_cases
               ? problem->targets[listing->context * count + index]
               : NAN;
}

/* The columns are: label, objective, standard error, gain, parameters, outputs, worst case, note.
 */
static void add_heading(struct listing *listing, struct table *table, unsigned parts) {
    const struct archive_problem *problem = &listing->archive->problem;
    const struct space *space = &problem->space;
    bool noisy = false, units = false, targets = false;
    for (size_t i = 0; i < listing->n_shown; i++)
        noisy |= optima_is_noisy(&listing->archive->findings.optima[listing->shown[i]]);
    size_t n_values = parts & WITH_PARAMETERS ? space->n_values : 0;
    size_t n_outputs = parts & WITH_OUTPUTS ? problem->output_names.count : 0;

    table_row(table);
    table_text(table, "rank");
    table_text(table, "objective");
    table_text(table, noisy ? "+/-" : "");
    bool gain = listing->n_shown && !isnan(optima_gain(listing->archive, listing->start, 0));
    table_text(table, gain ? "gain over start" : "");
    for (size_t i = 0; i < n_values; i++) {
        table_text(table, is_listed(space, i) ? space->parameters[i].name : "");
        units |= is_listed(space, i) && *space->parameters[i].unit;
    }
    for (size_t i = 0; i < n_outputs; i++) {
        table_text(table, problem->output_names.items[i]);
        units |= *problem->output_units.items[i] != '\0';
        targets |= !isnan(target_of(listing, i));
    }
    table_text(table, space->n_cases ? "worst case" : "");
    listing->units = units;
    if (units) {
        table_row(table);
        add_blanks(table, 4);
        for (size_t i = 0; i < n_values; i++)
            table_text(table, is_listed(space, i) ? space->parameters[i].unit : "");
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

static void add_values(const struct archive *archive, struct table *table, struct sample sample,
                       unsigned parts) {
    const struct space *space = &archive->problem.space;
    for (size_t i = 0; parts & WITH_PARAMETERS && i < space->n_values; i++) {
        char *text = optima_value_text(&space->parameters[i], sample.values[i]);
        table_text(table, is_listed(space, i) ? text : "");
        free(text);
    }
    for (size_t i = 0; parts & WITH_OUTPUTS && i < archive->samples.n_outputs; i++)
        table_number(table, sample.outputs[i]);
    table_text(table, space->n_cases ? space->case_names[sample.case_index] : "");
}

static void add_sample(const struct archive *archive, struct table *table, const char *label,
                       size_t row, unsigned parts) {
    const struct sample_table *samples = &archive->samples;
    table_row(table);
    table_text(table, label);
    table_number(table, samples->objective[row]);
    add_blanks(table, 2);
    add_values(archive, table, samples_at(samples, row), parts);
    if (samples->status[row] != SAMPLE_OK)
        table_text(table, sample_status_names[samples->status[row]]);
    else if (!samples->feasible[row])
        table_text(table, "infeasible");
}

void listing_add_gain(const struct archive *archive, struct table *table, size_t start,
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

static void add_marks(struct listing *listing, struct table *table,
                      const struct archive_optimum *optimum) {
    bool unconverged = !optimum->converged && !listing->selection->unrefined;
    bool untested = optima_is_noisy(optimum) && !optimum->confirmed &&
                    listing->archive->problem.constraints.count;
    const struct {
        const char *word;
        bool applies, *seen;
    } marks[] = {{"unconverged", unconverged, &listing->unconverged},
                 {"flat", optimum->flat, &listing->flat},
                 {"rim", optimum->on_rim, &listing->on_rim},
                 {"untested", untested, &listing->untested}};
    char words[64] = "", *end = words;
    if (optimum->branch > 0 && listing->archive->problem.space.n_contexts > 1)
        end += sprintf(words, "branch %d", (int)optimum->branch);
    for (size_t i = 0; i < LENGTH(marks); i++) {
        if (marks[i].applies)
            end = stpcpy(stpcpy(end, *words ? ", " : ""), marks[i].word);
        *marks[i].seen |= marks[i].applies;
    }
    table_text(table, words);
}

static void add_optimum(struct listing *listing, struct table *table, size_t index,
                        unsigned parts) {
    const struct archive *archive = listing->archive;
    const struct archive_optimum *optimum = &archive->findings.optima[index];
    table_row(table);
    table_format(table, "%zu", index - listing->span.first + 1);
    table_number(table, optimum->objective);
    if (optima_is_noisy(optimum))
        table_format(table, "%.2g (%zu)", optimum->standard_error, optimum->repeats);
    else
        table_text(table, "");
    listing_add_gain(archive, table, listing->start, optimum->objective);
    struct sample sample = samples_at(&archive->samples, optimum->sample);
    double *outputs = outputs_of_optimum(archive, optimum);
    sample.outputs = outputs;
    add_values(archive, table, sample, parts);
    free(outputs);
    add_marks(listing, table, optimum);
    listing->noisy |= optima_is_noisy(optimum);
    listing->confirmed |= optimum->confirmed;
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

void listing_print(struct listing *listing) {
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
