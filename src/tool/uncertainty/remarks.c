#include "tool/uncertainty/remarks.h"

#include "common/base/memory.h"
#include "common/display/text.h"
#include "common/summary/case_table.h"

#include <math.h>

/* In standard errors, the distance to the minimum from which the values are noticeably off. */
static const double notable_shortfall = 0.5;
/* A standard normal number is this far from 0 once in a thousand times. */
static const double improbable = 3.29;
static const char probe_advice[] =
    "`mmopt optima --uncertainty --probes` gives the points to simulate for better ones.";

static void add_remark(struct texts *remarks, char *text) {
    texts_add(remarks, text);
    free(text);
}

static void remark_on_slopes(struct texts *remarks, const struct uncertainty *uncertainty) {
    if (uncertainty->slopes == SLOPES_POOR)
        add_remark(remarks, memory_printf("The slopes that the samples give are not good enough "
                                          "for error bars. %s",
                                          probe_advice));
    if (uncertainty->slopes == SLOPES_ROUGH)
        add_remark(remarks, memory_printf("The slopes that the samples give are rough, so the "
                                          "standard errors may be off by %.0f%%. %s",
                                          ceil(100 * uncertainty->slope_error), probe_advice));
}

static bool is_undetermined(const struct error_bar *bar) {
    return bar->standing == STANDING_UNDETERMINED;
}

static bool crosses_bound(const struct error_bar *bar) {
    return bar->crosses_bound;
}

/* Adds a remark with the names of such parameters between two texts, if there are any. */
static void remark_on_some(struct texts *remarks, const struct uncertainties *all,
                           const struct uncertainty *uncertainty,
                           bool (*applies)(const struct error_bar *), const char *before,
                           const char *after) {
    struct texts names = {0};
    for (size_t i = 0; i < all->n_columns; i++)
        if (applies(&uncertainty->bars[i]))
            texts_add(&names, uncertainties_parameter(all, i)->name);
    char *list = texts_join(&names, ", ");
    if (names.count)
        add_remark(remarks, memory_printf("%s%s%s", before, list, after));
    free(list);
    texts_free(&names);
}

static void remark_on_combinations(struct texts *remarks, const struct uncertainty *uncertainty) {
    struct texts formulas = {0};
    bool exact = true;
    for (size_t i = 0; i < uncertainty->n_combinations; i++) {
        texts_add(&formulas, uncertainty->combinations[i].formula);
        exact &= uncertainty->combinations[i].exact;
    }
    char *list = texts_join(&formulas, " and ");
    if (formulas.count)
        add_remark(remarks, memory_printf("Of those, only %s %s determined%s.", list,
                                          formulas.count == 1 ? "is" : "are",
                                          exact ? "" : " near this optimum"));
    free(list);
    texts_free(&formulas);
}

/* The cube root of a reduced chi-squared is nearly normal (Wilson and Hilferty). */
static bool contradicts_sigmas(const struct uncertainty *uncertainty) {
    double variance = 2 / (9 * (double)uncertainty->freedom);
    double root = cbrt(uncertainty->scatter * uncertainty->scatter);
    return uncertainty->has_sigmas && fabs(root - 1 + variance) > improbable * sqrt(variance);
}

static void remark_on_scatter(struct texts *remarks, const struct uncertainty *uncertainty) {
    if (uncertainty->freedom == 0 && !uncertainty->has_sigmas)
        texts_add(remarks, "No measurement is left over to show the scatter, so error bars need a "
                           "sigma for each target.");
    if (contradicts_sigmas(uncertainty))
        add_remark(remarks,
                   memory_printf("The residuals are %.3g times as large as sigma says, so %s. The "
                                 "error bars follow sigma.",
                                 uncertainty->scatter,
                                 uncertainty->scatter > 1
                                     ? "the model does not fit or sigma is too small"
                                     : "sigma is probably too large"));
    if (uncertainty->shortfall > notable_shortfall && isfinite(uncertainty->shortfall))
        add_remark(remarks,
                   memory_printf("The least-squares minimum lies about %.2g standard errors away: "
                                 "a bound, a step or a constraint holds this point back, or it "
                                 "needs more refining. The intervals are centred on this point, "
                                 "and may be too wide.",
                                 uncertainty->shortfall));
}

static void remark_on_cases(struct texts *remarks, const struct uncertainties *all,
                            size_t optimum) {
    size_t row = all->archive->findings.optima[optimum].sample;
    bool *varies = case_varying_values(all->archive, row);
    for (size_t i = 0; i < all->n_columns; i++)
        if (varies[all->columns[i]])
            add_remark(remarks, memory_printf("%s differs between the cases, and is given for %s.",
                                              uncertainties_parameter(all, i)->name,
                                              case_name(all->archive, row)));
    free(varies);
}

struct texts uncertainty_remarks(const struct uncertainties *all, size_t optimum) {
    const struct uncertainty *uncertainty = &all->optima[optimum];
    struct texts remarks = {0};
    remark_on_slopes(&remarks, uncertainty);
    remark_on_some(&remarks, all, uncertainty, is_undetermined, "The data do not determine ", ".");
    remark_on_combinations(&remarks, uncertainty);
    remark_on_scatter(&remarks, uncertainty);
    remark_on_cases(&remarks, all, optimum);
    remark_on_some(&remarks, all, uncertainty, crosses_bound, "The interval leaves the range of ",
                   "; error bars take no account of bounds.");
    if (all->archive->findings.optima[optimum].on_rim)
        texts_add(&remarks, "This optimum is on a rim, of which error bars take no account.");
    return remarks;
}
