#include "common/summary/findings.h"

#include "common/base/memory.h"
#include "common/display/text.h"

#include <math.h>

static size_t first_optimum(const struct archive_findings *findings, size_t context) {
    size_t low = 0, high = findings->n_optima;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((size_t)findings->optima[middle].context < context)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct optima_span optima_of_context(const struct archive_findings *findings, size_t context) {
    size_t first = first_optimum(findings, context);
    return (struct optima_span){first, first_optimum(findings, context + 1) - first};
}

size_t optima_rank(const struct archive_findings *findings, size_t index) {
    return index - first_optimum(findings, (size_t)findings->optima[index].context) + 1;
}

bool optima_is_noisy(const struct archive_optimum *optimum) {
    return optimum->standard_error > 0 || optimum->confirmed;
}

char *optima_goal(const struct archive_problem *problem) {
    static const char *const over[] = {[OVER_MEAN] = ", in the mean over the cases",
                                       [OVER_WORST] = ", in the worst case",
                                       [OVER_SUM] = ", summed over the cases"};
    return memory_printf("%s %s%s", problem->maximize ? "maximize" : "minimize",
                         *problem->objective ? problem->objective
                                             : "the weighted squared error from the targets",
                         problem->space.n_cases ? over[problem->over_cases] : "");
}

char *optima_value_text(const struct parameter *parameter, double value) {
    const char *label = parameter_label(parameter, value);
    return label ? memory_printf("%s", label) : memory_printf("%s", text_number(value).text);
}

double optima_gain(const struct archive *archive, size_t start_sample, double objective) {
    if (start_sample == NO_SAMPLE)
        return NAN;
    double start = archive->samples.objective[start_sample];
    return archive->problem.maximize ? objective - start : start - objective;
}
