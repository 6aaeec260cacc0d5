#include "common/problem/fit_formula.h"

#include "common/base/memory.h"

#include <math.h>
#include <string.h>

static size_t column_of(const struct fit_formula *formula, size_t k) {
    return formula->scope->space->n_values + formula->fits[k]->output;
}

static double cost_at(const struct fit_formula *formula, const double *row) {
    return formula->sign * formula_evaluate(formula->formula, row);
}

/* Makes every fit in the row perfect, and returns the cost. */
static double perfect_cost(const struct fit_formula *formula, double *row) {
    for (size_t k = 0; k < formula->n_fits; k++)
        row[column_of(formula, k)] = trace_fit_ideal(formula->fits[k]);
    return cost_at(formula, row);
}

/* What the cost rises by if only this fit has another value, in a row of perfect ones. */
static double share_of(const struct fit_formula *formula, double *row, double perfect, size_t k,
                       double value) {
    row[column_of(formula, k)] = value;
    double rise = cost_at(formula, row) - perfect;
    row[column_of(formula, k)] = trace_fit_ideal(formula->fits[k]);
    return rise;
}

/* Whether it needs only the fits and fixed values, and rises as each fit gets worse, at every
 * magnitude from 1e-6 to 1e6. That leaves out a formula like (fit - 0.3)^2. Sets the least cost. */
static bool rises_with_each_fit(struct fit_formula *formula, size_t scenario) {
    const struct scope *scope = formula->scope;
    size_t n_values = scope->space->n_values;
    double *row = NEW(double, scope->n_names);
    for (size_t i = 0; i < scope->n_names; i++)
        row[i] = i < n_values ? scope->space->fixed[scenario * n_values + i] : NAN;
    double perfect = formula->least_cost = perfect_cost(formula, row);
    bool rises = isfinite(perfect);
    for (size_t k = 0; rises && k < formula->n_fits; k++) {
        double ideal = trace_fit_ideal(formula->fits[k]), before = 0;
        for (int power = -6; rises && power <= 6; power++) {
            double miss = pow(10, power);
            double share = share_of(formula, row, perfect, k, ideal == 0 ? miss : ideal - miss);
            rises = share > before;
            before = share;
        }
        formula->rooted &= ideal == 0 && share_of(formula, row, perfect, k, 2) <
                                             3 * share_of(formula, row, perfect, k, 1);
    }
    free(row);
    return rises;
}

struct fit_formula fit_formula_make(const struct scope *scope, const struct trace_fits *fits,
                                    size_t scenario, struct formula *formula, bool maximize) {
    struct fit_formula made = {formula, scope, .sign = maximize ? -1 : 1, .rooted = true};
    size_t n_values = scope->space->n_values;
    for (size_t i = 0; i < fits->count && fits->items[i].variant == 0; i++) {
        size_t output = fits->items[i].output;
        const struct trace_fit *fit = trace_fits_find(fits, scenario, output);
        if (!fit || !formula_uses(formula, n_values + output, n_values + output + 1))
            continue;
        made.fits = memory_resize(made.fits, made.n_fits + 1, sizeof(struct trace_fit *));
        made.fits[made.n_fits++] = fit;
        made.n_terms += fit->count;
    }
    if (made.n_fits && !rises_with_each_fit(&made, scenario))
        fit_formula_free(&made);
    return made;
}

void fit_formula_free(struct fit_formula *formula) {
    free(formula->fits);
    *formula = (struct fit_formula){0};
}

void fit_formula_residuals(const struct fit_formula *formula, const double *row,
                           const double *terms, double *residuals) {
    double *trial = memory_clone(row, formula->scope->n_names, sizeof *row);
    double *shares = NEW(double, formula->n_fits), sum = 0;
    double perfect = perfect_cost(formula, trial), total = fmax(cost_at(formula, row) - perfect, 0);
    for (size_t k = 0; k < formula->n_fits; k++) {
        shares[k] = fmax(share_of(formula, trial, perfect, k, row[column_of(formula, k)]), 0);
        sum += shares[k];
    }
    for (size_t k = 0; k < formula->n_fits; k++)
        residuals = trace_fit_residuals(formula->fits[k], terms,
                                        isnormal(sum) ? total * (shares[k] / sum) : 0, residuals);
    free(shares);
    free(trial);
}
