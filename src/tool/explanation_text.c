#include "tool/explanation_text.h"

#include "common/base/memory.h"
#include "common/display/table.h"
#include "common/display/text.h"
#include "common/summary/findings.h"
#include "tool/filter.h"

enum { MOST_DIFFERENCES = 3 };

static const double *values_of(const struct archive *archive, size_t optimum) {
    return samples_at(&archive->samples, archive->findings.optima[optimum].sample).values;
}

static void add_share(struct table *table, double share) {
    if (isnan(share))
        table_text(table, "?");
    else
        table_format(table, share < 0.0995 ? "%.2g%%" : "%.0f%%", 100 * share);
}

/* The caller frees it. */
static char *loss_text(double loss, double standard_error) {
    return standard_error > 0 ? memory_printf("%.2g +/- %.2g", loss, standard_error)
                              : memory_printf("%.2g", loss);
}

static void add_overview_row(struct table *table, const struct archive *archive, size_t index,
                             const struct explanation *explanation) {
    const struct space *space = &archive->problem.space;
    size_t on_bounds = 0, tightest = space->dim;
    for (size_t axis = 0; axis < space->dim; axis++) {
        double width = explanation->parameters[axis].width;
        on_bounds += explanation->parameters[axis].bound != 0;
        if (!isnan(width) &&
            (tightest == space->dim || width < explanation->parameters[tightest].width))
            tightest = axis;
    }
    table_row(table);
    table_text(table, space->context_names[archive->findings.optima[index].context]);
    table_format(table, "%zu", optima_rank(&archive->findings, index));
    table_number(table, archive->findings.optima[index].objective);
    add_share(table, explanation->breadth);
    const struct robustness *robustness = &explanation->robustness;
    char *loss = loss_text(robustness->mean_loss, robustness->standard_error);
    table_text(table, isnan(robustness->mean_loss) ? "?" : loss);
    free(loss);
    table_format(table, "%zu", on_bounds);
    if (!isnan(explanation->breadth))
        table_text(table, space->parameters[landscape_column(space, tightest)].name);
}

static void print_differences(const struct archive *archive, size_t index,
                              const struct explanation *explanation) {
    const struct space *space = &archive->problem.space;
    bool *named = NEW(bool, space->dim);
    for (int count = 0; count < MOST_DIFFERENCES; count++) {
        size_t largest = space->dim;
        double most = count ? 0.01 : 0;
        for (size_t axis = 0; axis < space->dim; axis++)
            if (!named[axis] && fabs(explanation->parameters[axis].difference) > most)
                most = fabs(explanation->parameters[largest = axis].difference);
        if (largest == space->dim)
            break;
        named[largest] = true;
        size_t column = landscape_column(space, largest);
        const struct parameter *parameter = &space->parameters[column];
        char *own = optima_value_text(parameter, values_of(archive, index)[column]);
        char *other =
            optima_value_text(parameter, values_of(archive, explanation->neighbour)[column]);
        text_print(stdout, "    %s is %s%s%s there and %s here\n", parameter->name, other,
                   *parameter->unit ? " " : "", parameter->unit, own);
        free(own);
        free(other);
    }
    free(named);
}

static void print_neighbour(const struct archive *archive, size_t index,
                            const struct explanation *explanation) {
    static const char *const divides[] = {
        [DIVIDE_UNKNOWN] = "The samples cannot tell what lies between them.",
        [DIVIDE_NONE] = "The samples between them are no worse.",
        [DIVIDE_INFEASIBLE] = "Samples between them break a constraint.",
        [DIVIDE_FAILURES] = "Simulations between them failed."};
    if (explanation->neighbour == NO_SAMPLE)
        return;
    printf("  The nearest optimum is %zu, at a distance of %.2g (each range counts as 1):\n",
           optima_rank(&archive->findings, explanation->neighbour), explanation->distance);
    print_differences(archive, index, explanation);
    if (explanation->divide == DIVIDE_VALLEY)
        printf("  Samples between them are worse than both by %.4g.\n", explanation->valley_depth);
    else
        printf("  %s\n", divides[explanation->divide]);
}

/* Two digits of the distance moved are all that an estimate has. */
static void add_end(struct table *table, const struct parameter *parameter, double value,
                    const struct parameter_explanation *explained, int side) {
    static const char *const marks[] = {[REACH_SAMPLES] = " or beyond",
                                        [REACH_OBJECTIVE] = "",
                                        [REACH_CONSTRAINT] = " (constraint)",
                                        [REACH_FAILURE] = " (then fails)",
                                        [REACH_BOUND] = " (bound)"};
    enum reach_limit limit = explained->limits[side];
    double end = explained->ends[side];
    if (limit == REACH_UNKNOWN) {
        table_text(table, "?");
        return;
    }
    if (limit != REACH_BOUND && parameter->axis.step == 0 && end != value) {
        double size = fabs(end - value);
        double digit = pow(10, floor(log10(parameter->axis.log ? fmin(size, end) : size)) - 1);
        end = round(end / digit) * digit + 0.0;
    }
    table_format(table, "%s%s", text_number(end).text, marks[limit]);
}

static void print_leeway(const struct archive *archive, size_t index,
                         const struct explanation *explanation) {
    const struct space *space = &archive->problem.space;
    bool units = false, told = false;
    for (size_t axis = 0; axis < space->dim; axis++) {
        const struct parameter_explanation *explained = &explanation->parameters[axis];
        units |= *space->parameters[landscape_column(space, axis)].unit != '\0';
        for (int side = 0; side < 2; side++)
            told |= explained->limits[side] != REACH_UNKNOWN && explained->bound != 2 * side - 1;
    }
    struct table table = table_make("llrllrl");
    table.indent = 2;
    table_heading(&table, "parameter", units ? "unit" : "", "value", told ? "down to" : "",
                  told ? "up to" : "", told ? "of range" : "", NULL);
    for (size_t axis = 0; axis < space->dim; axis++) {
        const struct parameter_explanation *explained = &explanation->parameters[axis];
        size_t column = landscape_column(space, axis);
        const struct parameter *parameter = &space->parameters[column];
        double value = values_of(archive, index)[column];
        if (!told && !explained->bound)
            continue;
        char *text = optima_value_text(parameter, value);
        table_heading(&table, parameter->name, parameter->unit, text, NULL);
        free(text);
        for (int side = 0; told && side < 2; side++)
            add_end(&table, parameter, value, explained, side);
        if (told)
            add_share(&table, explained->width);
        for (int blank = 0; !told && blank < 3; blank++)
            table_text(&table, "");
        table_text(&table, !explained->bound      ? ""
                           : explained->bound < 0 ? "on its minimum"
                                                  : "on its maximum");
    }
    printf("  Leeway, with the others held (not an error bar).\n  %s each parameter can move alone "
           "before the objective worsens by %s%s\n",
           told ? "How far" : "The samples cannot tell how far",
           text_number(explanation->drop).text, told ? ":" : ".");
    if (table.n_rows > 1) {
        putchar('\n');
        table_print(&table, stdout);
    }
    table_clear(&table);
}

static void print_losses(const struct robustness *robustness) {
    char *mean = loss_text(fabs(robustness->mean_loss), robustness->standard_error);
    bool gains = robustness->mean_loss < 0;
    printf("    the objective %s by %s on average", gains ? "improves" : "worsens", mean);
    if (robustness->high_loss > 0)
        printf(", and %sby over %.2g one time in 20", gains ? "worsens " : "",
               robustness->high_loss);
    putchar('\n');
    free(mean);
}

static void print_robustness(const struct space *space, const struct robustness *robustness,
                             const char *scatter) {
    if (isnan(robustness->broken) && robustness->unprobed == SIZE_MAX)
        return;
    text_print(stdout, "\n  Scatter, in all at once and by up to %s:\n", scatter);
    if (robustness->unprobed != SIZE_MAX) {
        text_print(stdout, "    unknown, as %s has not been probed that far; see `--probes`\n",
                   space->parameters[landscape_column(space, robustness->unprobed)].name);
        return;
    }
    if (!isnan(robustness->mean_loss))
        print_losses(robustness);
    if (robustness->broken > 0)
        printf("    %.3g%% of such settings break a constraint on outputs, or fail\n",
               100 * robustness->broken);
    if (robustness->disallowed > 0)
        printf("    %.3g%% of such settings break a constraint on parameters\n",
               100 * robustness->disallowed);
    if (robustness->pinned)
        printf("    constraints leave no room to probe %zu parameter%s that far, so the loss may "
               "be more\n",
               robustness->pinned, text_plural(robustness->pinned));
    if (robustness->culprit != SIZE_MAX)
        text_print(stdout, "    %s costs the most\n",
                   space->parameters[landscape_column(space, robustness->culprit)].name);
}

static void print_explanation(const struct archive *archive, size_t index, const char *scatter,
                              const struct explanation *explanation) {
    const struct archive_optimum *optimum = &archive->findings.optima[index];
    const char *context = context_name(archive, (size_t)optimum->context);
    text_print(stdout, "\nOptimum %zu%s%s, objective %s\n", optima_rank(&archive->findings, index),
               context ? " of context " : "", context ? context : "",
               text_number(optimum->objective).text);
    printf("  Support: %zu sample%s nearby and within %s of its objective.\n", explanation->support,
           text_plural(explanation->support), text_number(explanation->drop).text);
    print_neighbour(archive, index, explanation);
    print_leeway(archive, index, explanation);
    print_robustness(&archive->problem.space, &explanation->robustness, scatter);
}

void explanations_print(const struct archive *archive, const struct explanation *explanations,
                        const char *scatter) {
    struct table overview = table_make("lrrrrrl");
    table_heading(&overview, context_name(archive, 0) ? "context" : "", "rank", "objective",
                  "breadth", "scatter", "on a bound", "tightest parameter", NULL);
    for (size_t i = 0; i < archive->findings.n_optima; i++)
        if (explanations[i].parameters) {
            print_explanation(archive, i, scatter, &explanations[i]);
            add_overview_row(&overview, archive, i, &explanations[i]);
        }
    if (overview.n_rows > 1) {
        putchar('\n');
        table_print(&overview, stdout);
        puts("\nbreadth: the median share of its range that a parameter can move in, the others "
             "held."
             "\nscatter: the mean loss of objective with all parameters off at once; see --scatter."
             "\nA run that settles measures both for its best optima. ? means that the samples "
             "cannot"
             "\ntell, and `mmopt optima --probes` then gives the points to simulate."
             "\nLeeway does not say how well data determine a parameter; `--uncertainty` does.");
    }
    table_clear(&overview);
}
