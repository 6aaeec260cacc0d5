/* A signal from a file: which one is wanted, and what its times mean. */
#pragma once

#include "common/text/date.h"
#include "worker/backends/signal/signal.h"

/* By heading, or else by number from 1. Neither means the default. */
struct column_choice {
    const char *heading;
    size_t number;
};

enum trace_use {
    TRACE_OVER_TIME,
    TRACE_IN_ORDER, /* its times are not read, but count the samples */
    TRACE_MEASURED, /* gaps are left out, and its times may come in any order */
};

struct selection {
    enum trace_use use;
    struct column_choice signal; /* by default the only column beside the time */
    struct column_choice time;
    bool time_optional; /* the default stands in if there is no such heading */
    long table;         /* see struct table_query */
    enum date_order order;
    int year; /* for dates without one, or 0 */
};

/* Zeros mean plain numbers in an unknown unit. */
struct time_base {
    bool dated;
    double origin;       /* the date of time 0, as date_seconds gives it */
    int year;            /* of that date */
    bool zoned, off_utc; /* the dates state a zone; it is not UTC */
    double unit;         /* in seconds */
};

struct trace {
    struct signal signal;
    struct time_base base;
    char name[256], time_name[64]; /* such as "column 2 (speed)", to show what was read */
    char unit[32];                 /* of its values, if its table states one */
};

void trace_free(struct trace *trace);
/* Finds what to add to times on the base `other`, which is `whose`, to get this trace's. */
bool trace_align(const struct trace *trace, const struct time_base *other, const char *whose,
                 double *shift, struct error *error);
