#include "worker/backends/signal/measure.h"

#include "common/base/memory.h"
#include "common/text/unit.h"
#include "worker/backends/signal/misfit.h"

#include <math.h>

const char *const measure_names[MEASURE_COUNT + 1] = {
    "final", "value",     "min",       "max",       "peak",      "mean",
    "rms",   "integral",  "peak_rate", "overshoot", "rise_time", "settling_time",
    "error", "log_error", "nse",       "kge",       NULL};

struct measure measure_default(void) {
    return (struct measure){
        .from = NAN, .to = NAN, .at = NAN, .target = NAN, .band = 0.02, .otherwise = NAN};
}

struct point {
    double time, value;
};

/* A signal's samples strictly inside a span of time, between two points at the span's ends. */
struct window {
    const struct signal *signal;
    size_t before; /* the last sample that is not after the start */
    size_t count;  /* at least 2 */
    struct point start, end;
};

static struct point window_point(const struct window *window, size_t i) {
    if (i == 0 || i + 1 == window->count)
        return i ? window->end : window->start;
    const struct signal *signal = window->signal;
    return (struct point){signal->time[window->before + i], signal->value[window->before + i]};
}

/* Times in files are rounded, so a signal may fall short of a wanted time by a hair. */
static bool covers(const struct signal *signal, double time, struct error *error) {
    double first = signal->time[0];
    double last = signal->time[signal->count - 1];
    double slack = 1e-6 * (last - first);
    return (time >= first - slack && time <= last + slack) ||
           error_set(error, ERROR_RUNTIME, "time %g is not covered: the signal runs from %g to %g",
                     time, first, last);
}

static bool window_make(struct window *window, const struct measure *measure,
                        const struct signal *signal, struct error *error) {
    bool whole_start = isnan(measure->from);
    double from = whole_start ? signal->time[0] : measure->from;
    double to = isnan(measure->to) ? signal->time[signal->count - 1] : measure->to;
    if (!covers(signal, from, error) || !covers(signal, to, error))
        return false;
    size_t before = whole_start ? 0 : signal_index(signal, from);
    size_t last = signal_index(signal, to);
    size_t inside = last > before ? last - before - (signal->time[last] == to) : 0;
    struct point start = {from, whole_start ? signal->value[0] : signal_at(signal, from)};
    *window = (struct window){signal, before, inside + 2, start, {to, signal_at(signal, to)}};
    return true;
}

/* All that one pass gives. */
struct totals {
    double min, max, integral, square_integral, peak_rate;
};

static bool add_up(const struct window *window, struct totals *totals) {
    struct point a = window->start;
    *totals = (struct totals){.min = a.value, .max = a.value};
    /* Across an event, a solver's two samples are a rounding error apart: that is no rate. */
    double instant = 1e-12 * fmax(fabs(a.time), fabs(window->end.time));
    bool finite = isfinite(a.value);
    for (size_t i = 1; i < window->count && finite; i++) {
        struct point b = window_point(window, i);
        double span = b.time - a.time;
        finite = isfinite(b.value);
        totals->min = b.value < totals->min ? b.value : totals->min;
        totals->max = b.value > totals->max ? b.value : totals->max;
        totals->integral += span * (a.value + b.value) / 2;
        totals->square_integral += span * (a.value * (a.value + b.value) + b.value * b.value) / 3;
        if (span > instant && fabs(b.value - a.value) > totals->peak_rate * span)
            totals->peak_rate = fabs(b.value - a.value) / span;
        a = b;
    }
    return finite;
}

static double crossing(struct point a, struct point b, double level) {
    return a.time + (b.time - a.time) * (level - a.value) / (b.value - a.value);
}

/* When the response first gets this share of the way along its step, or NaN. */
static double first_reach(const struct window *window, double step, double share) {
    double level = window->start.value + share * step;
    for (size_t i = 1; i < window->count; i++)
        if ((window_point(window, i).value - level) / step >= 0)
            return crossing(window_point(window, i - 1), window_point(window, i), level);
    return NAN;
}

/* When the response enters the band for good, or NaN. */
static double last_entry(const struct window *window, double target, double band) {
    if (fabs(window->end.value - target) > band)
        return NAN;
    for (size_t i = window->count - 1; i > 0; i--) {
        struct point outside = window_point(window, i - 1);
        if (fabs(outside.value - target) > band)
            return crossing(outside, window_point(window, i),
                            target + copysign(band, outside.value - target));
    }
    return window->start.time;
}

static bool take_response(const struct measure *measure, const struct window *window,
                          const struct totals *totals, double *result, struct error *error) {
    double target = isnan(measure->target) ? window->end.value : measure->target;
    double step = target - window->start.value;
    if (step == 0)
        return error_set(error, ERROR_RUNTIME,
                         "the signal makes no step: it starts where it heads");
    if (measure->kind == MEASURE_OVERSHOOT) {
        *result = 100 * fmax(0, ((step > 0 ? totals->max : totals->min) - target) / step);
        return true;
    }
    bool rise = measure->kind == MEASURE_RISE_TIME;
    double time = rise
                      ? first_reach(window, step, 0.9) - first_reach(window, step, 0.1)
                      : last_entry(window, target, measure->band * fabs(step)) - window->start.time;
    *result = isnan(time) ? measure->otherwise : time;
    return !isnan(*result) ||
           error_set(error, ERROR_RUNTIME, "the signal %s; to count such a run, set `otherwise`",
                     rise ? "never gets 90% of the way to its target"
                          : "does not settle at its target");
}

/* The simulated and measured values at the measured times in the window. */
struct pairs {
    size_t count;
    double *simulated, *measured;
    double *residuals; /* at every measured time; 0 outside the window */
};

static bool pair_up(const struct measure *measure, const struct trace *trace, struct pairs *pairs,
                    struct error *error) {
    const struct signal *signal = &trace->signal, *measured = &measure->measured.signal;
    enum fit_kind kind = measure_fit_kind(measure);
    double shift = 0;
    if (!trace_align(trace, &measure->measured.base, "the measured trace", &shift, error))
        return false;
    if (unit_differs_in_prefix(measure->measured.unit, trace->unit))
        return error_set(error, ERROR_RUNTIME,
                         "the measured trace is in %s, but the signal in %s; no unit is converted, "
                         "so make the two agree",
                         measure->measured.unit, trace->unit);
    for (size_t i = 0; i < measured->count; i++) {
        double time = measured->time[i] + shift;
        if (time < measure->from || time > measure->to)
            continue;
        if (!covers(signal, time, error))
            return error_prefix(error, "set from and to to compare a part of the measured trace");
        double value = signal_at(signal, time);
        if (kind == FIT_LOG_ERROR && value <= 0)
            return error_set(error, ERROR_RUNTIME,
                             "log_error needs values above 0, but at time %g the signal is %g",
                             time, value);
        pairs->simulated[pairs->count] = value;
        pairs->measured[pairs->count++] = measured->value[i];
        pairs->residuals[i] = misfit_residual(kind, value, measured->value[i]);
    }
    return pairs->count > 0 ||
           error_set(error, ERROR_RUNTIME, "no measured sample lies between from and to");
}

static bool take_misfit(const struct measure *measure, const struct trace *trace, double *result,
                        double *trace_terms, struct error *error) {
    size_t count = measure->measured.signal.count;
    double *room = NEW(double, 3 * count),
           *terms = trace_terms ? trace_terms + measure->first_term : NULL;
    struct pairs pairs = {0, room, room + count, room + 2 * count};
    bool paired = pair_up(measure, trace, &pairs, error);
    if (paired)
        *result = misfit_take(measure_fit_kind(measure), pairs.count, pairs.simulated,
                              pairs.measured, terms);
    if (paired && terms && measure->kind != MEASURE_KGE)
        projection_apply(&measure->projection, pairs.residuals + measure->first_sample, terms);
    free(room);
    return paired;
}

/* The measure's times are on the trace's base. */
static bool take(const struct measure *measure, const struct trace *trace, double *result,
                 double *trace_terms, struct error *error) {
    const struct signal *signal = &trace->signal;
    if (measure->kind >= MEASURE_ERROR)
        return take_misfit(measure, trace, result, trace_terms, error);
    if (measure->kind == MEASURE_VALUE) {
        *result = signal_at(signal, measure->at);
        return covers(signal, measure->at, error);
    }
    struct window window;
    struct totals totals;
    if (!window_make(&window, measure, signal, error))
        return false;
    double span = window.end.time - window.start.time;
    *result = window.end.value;
    if (measure->kind == MEASURE_FINAL)
        return true;
    *result = NAN;
    if (!add_up(&window, &totals))
        return true;
    if (span <= 0 && measure->kind > MEASURE_PEAK)
        return error_set(error, ERROR_RUNTIME, "the signal spans no time");

    switch (measure->kind) {
    case MEASURE_MIN:
        *result = totals.min;
        return true;
    case MEASURE_MAX:
        *result = totals.max;
        return true;
    case MEASURE_PEAK:
        *result = fmax(-totals.min, totals.max);
        return true;
    case MEASURE_MEAN:
        *result = totals.integral / span;
        return true;
    case MEASURE_RMS:
        *result = sqrt(totals.square_integral / span);
        return true;
    case MEASURE_INTEGRAL:
        *result = totals.integral;
        return true;
    case MEASURE_PEAK_RATE:
        *result = totals.peak_rate;
        return true;
    default:
        return take_response(measure, &window, &totals, result, error);
    }
}

static bool needs_time(const struct measure *measure) {
    return measure->kind == MEASURE_VALUE || measure->kind > MEASURE_PEAK ||
           !isnan(measure->from) || !isnan(measure->to);
}

void measure_select(const struct measure *measure, struct selection *selection) {
    selection->use = needs_time(measure) ? TRACE_OVER_TIME : TRACE_IN_ORDER;
    selection->order = measure->date_order;
    selection->year =
        measure->measured.base.dated ? measure->measured.base.year : measure->window_base.year;
}

static void explain_trace(const struct measure *measure, const struct trace *trace, FILE *stream) {
    if (needs_time(measure)) {
        measure_explain(measure, trace->name, &trace->signal, stream);
        fprintf(stream, "%s in %s", trace->base.dated ? " s from the first date" : "",
                trace->time_name);
    } else {
        fprintf(stream, "%s of %s", measure_names[measure->kind], trace->name);
    }
    if (trace->signal.count > 1)
        fprintf(stream, ", %zu rows", trace->signal.count);
    if (measure->kind >= MEASURE_ERROR)
        fprintf(stream, ", against %zu measured in %s", measure->measured.signal.count,
                measure->measured.name);
}

bool measure_take_trace(const struct measure *measure, const struct trace *trace, double *result,
                        double *trace_terms, FILE *stream, struct error *error) {
    double shift = 0;
    if (measure->window_base.dated &&
        !trace_align(trace, &measure->window_base, "the config", &shift, error))
        return false;
    struct measure aligned = *measure;
    aligned.from += shift;
    aligned.to += shift;
    aligned.at += shift;
    if (!take(&aligned, trace, result, trace_terms, error))
        return false;
    if (stream)
        explain_trace(&aligned, trace, stream);
    return true;
}

bool measure_take(const struct measure *measure, const struct signal *signal, double *result,
                  double *trace_terms, struct error *error) {
    return measure_take_trace(measure, &(struct trace){.signal = *signal, .base.unit = 1}, result,
                              trace_terms, NULL, error);
}

void measure_explain(const struct measure *measure, const char *name, const struct signal *signal,
                     FILE *stream) {
    double to = isnan(measure->to) ? signal->time[signal->count - 1] : measure->to;
    if (measure->kind == MEASURE_VALUE || measure->kind == MEASURE_FINAL)
        fprintf(stream, "%s at time %g", name, measure->kind == MEASURE_VALUE ? measure->at : to);
    else
        fprintf(stream, "%s of %s over times %g to %g", measure_names[measure->kind], name,
                isnan(measure->from) ? signal->time[0] : measure->from, to);
}
