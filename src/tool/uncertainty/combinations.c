#include "tool/uncertainty/combinations.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <stdio.h>

enum { LARGEST_WHOLE = 4 }; /* of the powers or factors that are taken to be no accident */
static const double whole_slack = 5e-3;
/* An equally good sample this far off in the unit cube shows how the valley bends. */
static const double witness_distance = 0.1;
/* It is equally good within this many tolerances. */
static const double witness_tolerances = 10;

/* A product of powers, or else a weighted sum. */
struct form {
    bool product, whole;
    double *factors;
    double gain; /* the factors' gradient in the cube, as a multiple of the given one */
};

/* Rounds the factors, of which the first is 1, if a small multiple of them is whole. */
static void make_whole(struct form *form, size_t dim) {
    for (int multiple = 1; multiple <= LARGEST_WHOLE && !form->whole; multiple++) {
        form->whole = true;
        for (size_t i = 0; i < dim; i++) {
            double factor = multiple * form->factors[i];
            form->whole &= fabs(factor - round(factor)) <= whole_slack * fabs(factor) &&
                           fabs(round(factor)) <= LARGEST_WHOLE;
        }
        for (size_t i = 0; form->whole && i < dim; i++)
            form->factors[i] = round(multiple * form->factors[i]);
        form->gain *= form->whole ? multiple : 1;
    }
}

/* The function of this form that has the given gradient in the cube, up to a factor. */
static struct form form_of(const struct local_fit *fit, const double *gradient, bool product) {
    struct form form = {.product = product, .factors = NEW(double, fit->dim)};
    for (size_t i = 0; i < fit->dim; i++) {
        if (gradient[i] == 0)
            continue;
        double factor = gradient[i] / local_fit_stretch(fit, i) *
                        (product ? local_fit_value(fit, fit->optimum.row, i) : 1);
        form.gain = form.gain ? form.gain : 1 / factor;
        form.factors[i] = factor * form.gain;
    }
    make_whole(&form, fit->dim);
    return form;
}

static double form_value(const struct local_fit *fit, const struct form *form, size_t row) {
    double value = form->product;
    for (size_t i = 0; i < fit->dim; i++)
        value = form->product ? value * pow(local_fit_value(fit, row, i), form->factors[i])
                              : value + form->factors[i] * local_fit_value(fit, row, i);
    return value;
}

/* The change in its value for a unit change in gradient'x. */
static double form_rate(const struct local_fit *fit, const struct form *form) {
    return fabs(form->gain * (form->product ? form_value(fit, form, fit->optimum.row) : 1));
}

/* How far the form is from constant between the optimum and another row. */
static double form_drift(const struct local_fit *fit, const struct form *form, size_t row) {
    return fabs(form_value(fit, form, row) - form_value(fit, form, fit->optimum.row)) /
           form_rate(fit, form);
}

/* The nearest equally good sample that is well away in these parameters, or NO_ROW. */
static size_t find_witness(const struct local_fit *fit, const double *gradient) {
    const struct history *history = fit->landscape->history;
    const double *origin = history_point(history, fit->optimum.row);
    double least = fit->optimum.reward - witness_tolerances * fit->optimum.tolerance;
    double nearest = INFINITY;
    size_t witness = NO_ROW;
    for (size_t row = 0; row < history->count; row++) {
        double distance = 0;
        for (size_t i = 0; history->rewards[row] >= least && i < fit->dim; i++)
            if (gradient[i] != 0)
                distance = hypot(distance,
                                 history_point(history, row)[fit->axes[i]] - origin[fit->axes[i]]);
        if (distance >= witness_distance && distance < nearest) {
            nearest = distance;
            witness = row;
        }
    }
    return witness;
}

/* Slopes at one point fit both forms. A second point decides, or else whole numbers. */
static bool is_product(const struct local_fit *fit, const double *gradient,
                       const struct form *product, const struct form *sum) {
    double rate = form_rate(fit, product);
    if (!(rate > 0 && isfinite(rate)))
        return false;
    size_t witness = find_witness(fit, gradient);
    if (witness == NO_ROW)
        return product->whole;
    return form_drift(fit, product, witness) < form_drift(fit, sum, witness);
}

static char *extend_formula(char *formula, const char *name, double factor, bool product) {
    const char *sign = !*formula    ? ""
                       : product    ? (factor > 0 ? " * " : " / ")
                       : factor > 0 ? " + "
                                    : " - ";
    char size[32];
    snprintf(size, sizeof size, "%.4g", fabs(factor));
    char *longer = strcmp(size, "1") == 0 ? memory_printf("%s%s%s", formula, sign, name)
                   : product              ? memory_printf("%s%s%s^%s", formula, sign, name, size)
                                          : memory_printf("%s%s%s * %s", formula, sign, size, name);
    free(formula);
    return longer;
}

static struct combination describe(const struct local_fit *fit, const double *gradient) {
    struct form product = form_of(fit, gradient, true), sum = form_of(fit, gradient, false);
    const struct form *form = is_product(fit, gradient, &product, &sum) ? &product : &sum;
    struct combination combination = {NEW(char, 1), form_value(fit, form, fit->optimum.row),
                                      local_fit_error(fit, gradient, NULL) * form_rate(fit, form),
                                      form->whole};
    for (size_t i = 0; i < fit->dim; i++)
        if (form->factors[i] != 0)
            combination.formula =
                extend_formula(combination.formula, local_fit_parameter(fit, i)->name,
                               form->factors[i], form->product);
    free(product.factors);
    free(sum.factors);
    return combination;
}

/* Each parameter that is no pivot gives one gradient that is normal to the null space. */
void combinations_find(const struct local_fit *fit, const struct null_space *null,
                       struct uncertainty *uncertainty) {
    size_t dim = fit->dim;
    double *unit = NEW(double, dim), *gradient = NEW(double, dim);
    uncertainty->combinations = NEW(struct combination, dim);
    for (size_t i = 0; i < dim; i++) {
        vector_fill(dim, unit, 0);
        unit[i] = 1;
        vector_copy(dim, gradient, unit);
        for (size_t row = 0; row < null->count; row++)
            gradient[null->pivots[row]] -= null_space_change(null, fit, row, unit);
        if (gradient[i] != 0 && null_space_moves(null, fit, unit))
            uncertainty->combinations[uncertainty->n_combinations++] = describe(fit, gradient);
    }
    free(unit);
    free(gradient);
}
