#include "tool/uncertainty/display.h"

#include "common/base/memory.h"
#include "common/display/table.h"
#include "common/display/text.h"
#include "common/summary/findings.h"
#include "tool/filter.h"
#include "tool/uncertainty/remarks.h"

#include <math.h>

enum { MOST_IN_MATRIX = 10 }; /* with more parameters, only each one's closest partner is shown */

static const char *const slope_names[] = {
    [SLOPES_GOOD] = "good", [SLOPES_ROUGH] = "rough", [SLOPES_POOR] = "poor"};

/* With the digits that its standard error makes significant. */
static void add_estimate(struct table *table, double value, double standard_error) {
    double digits = floor(log10(fabs(value))) - floor(log10(standard_error)) + 3;
    table_format(table, "%.*g", isfinite(digits) ? (int)fmin(fmax(digits, 3), 15) : 6, value);
}

static void add_closest_partner(struct table *table, const struct uncertainties *all,
                                const double *correlations, size_t index) {
    size_t partner = index;
    for (size_t other = 0; other < all->n_columns; other++)
        if (other != index &&
            fabs(correlations[other]) > (partner == index ? 0 : fabs(correlations[partner])))
            partner = other;
    if (partner != index)
        table_format(table, "%6.3f with %s", correlations[partner],
                     uncertainties_parameter(all, partner)->name);
}

static void add_parameter(struct table *table, const struct uncertainties *all,
                          const double *values, const struct uncertainty *uncertainty,
                          size_t index) {
    static const char *const standings[] = {[STANDING_UNKNOWN] = "?",
                                            [STANDING_UNDETERMINED] = "not determined",
                                            [STANDING_HELD] = "held"};
    const struct parameter *parameter = uncertainties_parameter(all, index);
    const struct error_bar *bar = &uncertainty->bars[index];
    double value = values[all->columns[index]];
    table_heading(table, parameter->name, parameter->unit, NULL);
    if (bar->standing != STANDING_DETERMINED) {
        char *text = optima_value_text(parameter, value);
        table_text(table, text);
        table_text(table, standings[bar->standing]);
        free(text);
        return;
    }
    add_estimate(table, value, bar->standard_error);
    table_format(table, "%.3g", bar->standard_error);
    add_estimate(table, bar->low, bar->standard_error);
    add_estimate(table, bar->high, bar->standard_error);
    if (all->n_columns > MOST_IN_MATRIX)
        add_closest_partner(table, all, uncertainty->correlations + index * all->n_columns, index);
}

static void print_bars(const struct uncertainties *all, size_t optimum,
                       const struct uncertainty *uncertainty) {
    struct sample sample =
        samples_at(&all->archive->samples, all->archive->findings.optima[optimum].sample);
    bool units = false, any = false;
    for (size_t index = 0; index < all->n_columns; index++) {
        units |= *uncertainties_parameter(all, index)->unit != '\0';
        any |= uncertainty->bars[index].standing == STANDING_DETERMINED;
    }
    struct table table = table_make("llrrrrl");
    table.indent = 2;
    table_heading(&table, "parameter", units ? "unit" : "", "value", "standard error", NULL);
    if (any) {
        table_format(&table, "%g%% from", 100 * UNCERTAINTY_COVERAGE);
        table_text(&table, "to");
        table_text(&table, all->n_columns > MOST_IN_MATRIX ? "strongest correlation" : "");
    }
    for (size_t index = 0; index < all->n_columns; index++)
        add_parameter(&table, all, sample.values, uncertainty, index);
    for (size_t i = 0; i < uncertainty->n_combinations; i++) {
        const struct combination *combination = &uncertainty->combinations[i];
        table_heading(&table, combination->formula, "", NULL);
        add_estimate(&table, combination->value, combination->standard_error);
        table_format(&table, isnan(combination->standard_error) ? "?" : "%.3g",
                     combination->standard_error);
    }
    putchar('\n');
    table_print(&table, stdout);
}

/* The lower triangle, for the parameters that are determined. */
static void print_correlations(const struct uncertainties *all,
                               const struct uncertainty *uncertainty) {
    size_t shown[MOST_IN_MATRIX], count = 0;
    for (size_t index = 0; all->n_columns <= MOST_IN_MATRIX && index < all->n_columns; index++)
        if (uncertainty->bars[index].standing == STANDING_DETERMINED)
            shown[count++] = index;
    if (count < 2)
        return;
    struct table table = table_make("lr");
    table.indent = 2;
    table_heading(&table, "correlation", NULL);
    for (size_t j = 0; j + 1 < count; j++)
        table_text(&table, uncertainties_parameter(all, shown[j])->name);
    for (size_t i = 1; i < count; i++) {
        table_heading(&table, uncertainties_parameter(all, shown[i])->name, NULL);
        for (size_t j = 0; j < i; j++)
            table_format(&table, "%.3f",
                         uncertainty->correlations[shown[i] * all->n_columns + shown[j]]);
    }
    putchar('\n');
    table_print(&table, stdout);
}

static void print_name(const struct archive *archive, size_t optimum, FILE *stream) {
    const char *context = context_name(archive, (size_t)archive->findings.optima[optimum].context);
    text_print(stream, "Optimum %zu%s%s", optima_rank(&archive->findings, optimum),
               context ? " of context " : "", context ? context : "");
}

static void print_uncertainty(const struct uncertainties *all, size_t optimum,
                              const struct uncertainty *uncertainty) {
    putchar('\n');
    print_name(all->archive, optimum, stdout);
    printf(": error bars from %zu measurement%s", uncertainty->observations,
           text_plural(uncertainty->observations));
    if (uncertainty->has_sigmas)
        fputs(" and their sigma", stdout);
    else if (!isnan(uncertainty->scatter))
        printf(", which scatter by %.3g about the fit", uncertainty->scatter);
    putchar('\n');
    print_bars(all, optimum, uncertainty);
    print_correlations(all, uncertainty);
    struct texts remarks = uncertainty_remarks(all, optimum);
    for (size_t i = 0; i < remarks.count; i++)
        text_print(stdout, "%s  %s\n", i ? "" : "\n", remarks.items[i]);
    texts_free(&remarks);
}

void uncertainties_print(const struct uncertainties *all) {
    bool any = false;
    for (size_t i = 0; i < all->archive->findings.n_optima; i++)
        if (all->optima[i].bars) {
            print_uncertainty(all, i, &all->optima[i]);
            any = true;
        }
    if (any)
        puts("\nError bars let all parameters vary together. They assume that the model is right,"
             "\nnearly linear over the interval, and that the measurements' errors are "
             "independent.");
}

void uncertainties_print_remarks(const struct uncertainties *all, FILE *stream) {
    for (size_t i = 0; i < all->archive->findings.n_optima; i++) {
        if (!all->optima[i].bars)
            continue;
        struct texts remarks = uncertainty_remarks(all, i);
        for (size_t j = 0; j < remarks.count; j++) {
            print_name(all->archive, i, stream);
            text_print(stream, ": %s\n", remarks.items[j]);
        }
        texts_free(&remarks);
    }
}

static void write_bar(struct writer *writer, const struct uncertainties *all,
                      const struct uncertainty *uncertainty, size_t index) {
    const struct parameter *parameter = uncertainties_parameter(all, index);
    struct error_bar bar = uncertainty->bars
                               ? uncertainty->bars[index]
                               : (struct error_bar){STANDING_UNKNOWN, NAN, NAN, NAN, false};
    writer_open(writer, parameter->name, GROUP_OBJECT);
    writer_number(writer, "standard_error", parameter->unit, bar.standard_error);
    writer_number(writer, "low", parameter->unit, bar.low);
    writer_number(writer, "high", parameter->unit, bar.high);
    if (writer_format(writer) == FORMAT_JSON) {
        writer_open(writer, "correlations", GROUP_OBJECT);
        for (size_t other = 0; uncertainty->bars && other < all->n_columns; other++)
            writer_number(writer, uncertainties_parameter(all, other)->name, "",
                          uncertainty->correlations[index * all->n_columns + other]);
        writer_close(writer);
    }
    writer_close(writer);
}

static void write_words(struct writer *writer, const struct uncertainties *all, size_t optimum,
                        const struct uncertainty *uncertainty) {
    writer_open(writer, "combinations", GROUP_ARRAY);
    for (size_t i = 0; i < uncertainty->n_combinations; i++) {
        const struct combination *combination = &uncertainty->combinations[i];
        writer_open(writer, "", GROUP_OBJECT);
        writer_text(writer, "formula", combination->formula);
        writer_number(writer, "value", "", combination->value);
        writer_number(writer, "standard_error", "", combination->standard_error);
        writer_close(writer);
    }
    writer_close(writer);
    struct texts remarks =
        uncertainty->bars ? uncertainty_remarks(all, optimum) : (struct texts){0};
    writer_texts(writer, "remarks", &remarks);
    texts_free(&remarks);
}

void uncertainty_write(struct writer *writer, const struct uncertainties *all, size_t optimum) {
    static const struct uncertainty blank = {.slopes = SLOPES_POOR,
                                             .slope_error = NAN,
                                             .observations = SIZE_MAX,
                                             .freedom = SIZE_MAX,
                                             .scatter = NAN};
    const struct uncertainty *uncertainty =
        optimum != HEADING && all->optima[optimum].bars ? &all->optima[optimum] : &blank;
    writer_open(writer, "uncertainty", GROUP_OBJECT);
    for (size_t index = 0; index < all->n_columns; index++)
        write_bar(writer, all, uncertainty, index);
    writer_close(writer);
    writer_open(writer, "fit", GROUP_OBJECT);
    writer_index(writer, "measurements", uncertainty->observations);
    writer_index(writer, "degrees_of_freedom", uncertainty->freedom);
    writer_number(writer, "scatter", "", uncertainty->scatter);
    writer_text(writer, "slopes", slope_names[uncertainty->slopes]);
    writer_number(writer, "slope_error", "", uncertainty->slope_error);
    if (writer_format(writer) == FORMAT_JSON)
        write_words(writer, all, optimum, uncertainty);
    writer_close(writer);
}
