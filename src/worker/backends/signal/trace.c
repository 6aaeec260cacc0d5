#include "worker/backends/signal/trace.h"

#include <stdlib.h>

void trace_free(struct trace *trace) {
    free(trace->signal.time);
    free(trace->signal.value);
    trace->signal = (struct signal){0};
}

bool trace_align(const struct trace *trace, const struct time_base *other, const char *whose,
                 double *shift, struct error *error) {
    const struct time_base *own = &trace->base;
    if (own->dated != other->dated)
        return error_set(error, ERROR_RUNTIME, "%s has %s, but the signal has %s", whose,
                         other->dated ? "dates" : "numbers for times",
                         own->dated ? "dates" : "numbers for times");
    if (own->zoned != other->zoned && (own->off_utc || other->off_utc))
        return error_set(error, ERROR_RUNTIME,
                         "of %s and the signal, only one states a time zone; give both or neither",
                         whose);
    if (own->unit > 0 && other->unit > 0 && own->unit != other->unit)
        return error_set(error, ERROR_RUNTIME,
                         "%s counts time in units of %g s, but the signal in units of %g s; no "
                         "unit is converted, so make the two agree",
                         whose, other->unit, own->unit);
    *shift = other->origin - own->origin;
    return true;
}
