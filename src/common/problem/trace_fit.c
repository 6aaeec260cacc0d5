#include "common/problem/trace_fit.h"

#include "common/base/memory.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

size_t trace_fits_add(struct trace_fits *fits, struct trace_fit fit) {
    const struct trace_fit *last = fits->count ? &fits->items[fits->count - 1] : NULL;
    fit.first = last && last->variant == fit.variant ? last->first + last->count : 0;
    fits->n_terms = MAX(fits->n_terms, fit.first + fit.count);
    fits->items = memory_resize(fits->items, fits->count + 1, sizeof fit);
    fits->items[fits->count++] = fit;
    return fit.first;
}

const struct trace_fit *trace_fits_find(const struct trace_fits *fits, size_t scenario,
                                        size_t output) {
    size_t variant = scenario < fits->n_scenarios ? fits->variants[scenario] : 0;
    for (size_t i = 0; i < fits->count; i++)
        if (fits->items[i].output == output && fits->items[i].variant == variant)
            return &fits->items[i];
    return NULL;
}

void trace_fits_vary(struct trace_fits *fits, size_t n_scenarios) {
    fits->n_scenarios = n_scenarios;
    fits->variants = NEW(size_t, n_scenarios);
}

struct trace_fits trace_fits_clone(const struct trace_fits *fits) {
    struct trace_fits clone = {.n_scenarios = fits->n_scenarios,
                               .variants =
                                   memory_clone(fits->variants, fits->n_scenarios, sizeof(size_t))};
    for (size_t i = 0; i < fits->count; i++) {
        struct trace_fit fit = fits->items[i];
        fit.time = memory_clone(fit.time, fit.length, sizeof *fit.time);
        fit.measured = memory_clone(fit.measured, fit.length, sizeof *fit.measured);
        fit.segment_ends = memory_clone(fit.segment_ends, fit.n_segments, sizeof *fit.segment_ends);
        trace_fits_add(&clone, fit);
    }
    return clone;
}

void trace_fits_free(struct trace_fits *fits) {
    for (size_t i = 0; i < fits->count; i++) {
        free(fits->items[i].time);
        free(fits->items[i].measured);
        free(fits->items[i].segment_ends);
    }
    free(fits->items);
    free(fits->variants);
    *fits = (struct trace_fits){0};
}

static bool is_same_fit(const struct trace_fit *fit, const struct trace_fit *other) {
    size_t size = fit->length * sizeof(double);
    return fit->variant == other->variant && fit->kind == other->kind &&
           fit->count == other->count && fit->length == other->length &&
           !memcmp(fit->time, other->time, size) && !memcmp(fit->measured, other->measured, size);
}

bool trace_fits_same(const struct trace_fits *fits, const struct trace_fits *others) {
    bool same = fits->count == others->count;
    for (size_t i = 0; same && i < fits->count; i++)
        same = is_same_fit(&fits->items[i], &others->items[i]);
    return same;
}

double trace_fit_ideal(const struct trace_fit *fit) {
    return fit->kind == FIT_NSE || fit->kind == FIT_KGE ? 1 : 0;
}

double *trace_fit_residuals(const struct trace_fit *fit, const double *terms, double cost,
                            double *residuals) {
    double sum = 0;
    for (size_t i = fit->first; terms && i < fit->first + fit->count; i++)
        sum += terms[i] * terms[i];
    bool known = terms && isnormal(sum);
    double scale = known ? sqrt(cost) / sqrt(sum) : 0;
    for (size_t i = 0; i < fit->count; i++)
        residuals[i] = known ? scale * terms[fit->first + i] : 0;
    if (!known)
        residuals[fit->count - 1] = sqrt(cost);
    return residuals + fit->count;
}
