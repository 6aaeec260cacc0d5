/* A table's times: numbers, dates or times of day, in one column or several. */
#pragma once

#include "worker/backends/signal/trace.h"

enum time_part {
    TIME_MAIN,
    TIME_MONTH,
    TIME_DAY,
    TIME_DAY_OF_YEAR,
    TIME_CLOCK,
    TIME_MINUTE,
    TIME_SECOND,
    TIME_NOON,
    TIME_PARTS
};

struct timeline {
    const struct sheet *sheet;
    size_t columns[TIME_PARTS]; /* SHEET_NO_COLUMN for the parts that it lacks */
    bool named;                 /* it is the time for more reason than being the first column */
    bool dated;                 /* or times of day */
};

/* The chosen column, else the one named "time", else one of dates or the first. With it come the
 * columns that complete it, such as a date beside a time of day. */
bool timeline_find(struct timeline *timeline, const struct sheet *sheet,
                   const struct selection *selection, struct error *error);
bool timeline_holds(const struct timeline *timeline, size_t column);
/* Whether it has dates, with the latest first. */
bool timeline_is_reversed(const struct timeline *timeline, enum date_order order);

/* Each row's time, for the caller to free, or NULL. It is NaN in a gap. Dates give seconds from
 * the earliest. */
double *timeline_read(const struct timeline *timeline, const struct selection *selection,
                      struct time_base *base, struct error *error);
