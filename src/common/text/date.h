/* Dates and times of day as loggers, spreadsheets and simulators write them. */
#pragma once

#include <stdbool.h>

/* Which comes first in 01/02/2024. */
enum date_order { DATE_ORDER_UNSTATED, DATE_DAY_FIRST, DATE_MONTH_FIRST };

struct date {
    int year;       /* 0 if the text has none, as in EnergyPlus's "01/21  14:00:00" */
    int month, day; /* from 1; 0 for a time of day alone */
    double clock;   /* seconds since midnight, as written */
    bool has_clock, has_zone;
    int zone;     /* seconds ahead of UTC */
    bool ordered; /* only the order says which number is the month */
};

/* The whole text must be a date, a time of day, or both. With no order stated it takes either. */
bool date_parse(const char *text, enum date_order order, struct date *date);
/* Seconds since 1970 began, in UTC if there is a zone; for a time of day alone, since midnight.
 * `year` stands in for a missing one. NaN if the month has no such day. */
double date_seconds(const struct date *date, int year);
