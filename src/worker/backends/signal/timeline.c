#include "worker/backends/signal/timeline.h"

#include "common/base/memory.h"
#include "common/text/content.h"
#include "common/text/unit.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Stand in for a missing year. */
enum { LEAP_YEAR = 2000, COMMON_YEAR = 2001 };

static size_t headed(const struct sheet *sheet, const char *name) {
    for (size_t c = 0; c < sheet_columns(sheet); c++)
        if (heading_match(sheet_heading(sheet, c), name) != HEADING_OTHER)
            return c;
    return SHEET_NO_COLUMN;
}

struct stamp {
    char text[96];
};

enum {
    COMPACT_DAY = sizeof "20240301" - 1,
    COMPACT_MINUTE = COMPACT_DAY + 4,
    COMPACT_SECOND = COMPACT_MINUTE + 2
};

static bool looks_compact(const char *text) {
    size_t length = strlen(text);
    return strspn(text, "0123456789") == length &&
           (length == COMPACT_DAY || length == COMPACT_MINUTE || length == COMPACT_SECOND);
}

static struct stamp spell_out(const char *compact) {
    struct stamp stamp;
    size_t length = strlen(compact);
    int used = snprintf(stamp.text, sizeof stamp.text, "%.4s-%.2s-%.2s", compact, compact + 4,
                        compact + 6);
    if (length > COMPACT_DAY)
        snprintf(stamp.text + used, sizeof stamp.text - (size_t)used, " %.2s:%.2s:%.2s",
                 compact + COMPACT_DAY, compact + COMPACT_DAY + 2,
                 length > COMPACT_MINUTE ? compact + COMPACT_MINUTE : "00");
    return stamp;
}

/* Such as 20240301 or 202403011400, which only its heading tells from a number. A time without a
 * unit may be either, so it must start at a likely date. */
static bool is_compact_date(const struct sheet *sheet, size_t column) {
    enum { EARLIEST_YEAR = 1900, LATEST_YEAR = 2100 };
    const char *text = sheet_text(sheet, 0, column), *heading = sheet_heading(sheet, column);
    struct date date;
    if (!looks_compact(text))
        return false;
    return strcasestr(heading, "date") ||
           (strcasestr(heading, "time") && signal_time_unit(sheet, column) == 0 &&
            date_parse(spell_out(text).text, DATE_ORDER_UNSTATED, &date) &&
            date.year >= EARLIEST_YEAR && date.year <= LATEST_YEAR);
}

enum holding { HOLDS_OTHER, HOLDS_CLOCK, HOLDS_DAY, HOLDS_BOTH };

/* Going by the first row. */
static enum holding holding(const struct sheet *sheet, size_t column) {
    struct date date;
    if (column >= sheet_columns(sheet))
        return HOLDS_OTHER;
    if (is_compact_date(sheet, column))
        return strlen(sheet_text(sheet, 0, column)) > COMPACT_DAY ? HOLDS_BOTH : HOLDS_DAY;
    if (!date_parse(sheet_text(sheet, 0, column), DATE_ORDER_UNSTATED, &date))
        return HOLDS_OTHER;
    return !date.month ? HOLDS_CLOCK : date.has_clock ? HOLDS_BOTH : HOLDS_DAY;
}

static size_t first_with_days(const struct sheet *sheet) {
    for (size_t c = 0; c < sheet_columns(sheet); c++)
        if (holding(sheet, c) >= HOLDS_DAY)
            return c;
    bool in_parts =
        headed(sheet, "month") != SHEET_NO_COLUMN || headed(sheet, "doy") != SHEET_NO_COLUMN;
    return in_parts ? headed(sheet, "year") : SHEET_NO_COLUMN;
}

static bool names_an_axis(const char *heading) {
    return strcasestr(heading, "time") || strcasestr(heading, "step") ||
           strcasestr(heading, "iter") || heading_match(heading, "t") != HEADING_OTHER ||
           (strpbrk(heading, "[(") && unit_seconds(heading) > 0);
}

/* A first column that only numbers the rows, as pandas writes one, gives way to a column "t".
 * "T" is more often a temperature. */
static size_t first_axis(const struct sheet *sheet) {
    const char *first = sheet_heading(sheet, 0);
    bool counts = !*first || strcasestr(first, "step") || strcasestr(first, "iter") ||
                  strcasestr(first, "index");
    for (size_t c = 1; counts && c < sheet_columns(sheet); c++)
        if (*sheet_heading(sheet, c) == 't' &&
            heading_match(sheet_heading(sheet, c), "t") != HEADING_OTHER)
            return c;
    return 0;
}

/* Beside a simulation's own axis, dates only say when each row was printed. */
static size_t default_column(const struct sheet *sheet) {
    size_t time = headed(sheet, "time"), days = first_with_days(sheet);
    if (time != SHEET_NO_COLUMN)
        return time;
    return days == SHEET_NO_COLUMN || names_an_axis(sheet_heading(sheet, 0)) ? first_axis(sheet)
                                                                             : days;
}

static void add_clock(struct timeline *timeline) {
    const struct sheet *sheet = timeline->sheet;
    size_t *columns = timeline->columns;
    size_t next = 1 + columns[columns[TIME_DAY] != SHEET_NO_COLUMN ? TIME_DAY : TIME_MAIN];
    if (columns[TIME_CLOCK] == SHEET_NO_COLUMN && holding(sheet, next) == HOLDS_CLOCK)
        columns[TIME_CLOCK] = next;
    if (columns[TIME_CLOCK] == SHEET_NO_COLUMN) {
        columns[TIME_CLOCK] = headed(sheet, "hour");
        if (columns[TIME_CLOCK] != SHEET_NO_COLUMN)
            columns[TIME_MINUTE] = headed(sheet, "minute");
        if (columns[TIME_MINUTE] != SHEET_NO_COLUMN)
            columns[TIME_SECOND] = headed(sheet, "second");
    }
}

static void add_companions(struct timeline *timeline) {
    const struct sheet *sheet = timeline->sheet;
    size_t *columns = timeline->columns, days = first_with_days(sheet);
    if (holding(sheet, columns[TIME_MAIN]) == HOLDS_CLOCK && days != SHEET_NO_COLUMN &&
        holding(sheet, days) != HOLDS_BOTH) {
        columns[TIME_CLOCK] = columns[TIME_MAIN];
        columns[TIME_MAIN] = days;
    }
    enum holding held = holding(sheet, columns[TIME_MAIN]);
    if (held == HOLDS_OTHER && columns[TIME_MAIN] == days) {
        columns[TIME_MONTH] = headed(sheet, "month");
        if (columns[TIME_MONTH] != SHEET_NO_COLUMN)
            columns[TIME_DAY] = headed(sheet, "day");
        else
            columns[TIME_DAY_OF_YEAR] = headed(sheet, "doy");
        held = HOLDS_DAY;
    }
    if (held == HOLDS_DAY)
        add_clock(timeline);
    timeline->dated = held != HOLDS_OTHER;
    size_t after = 1 + columns[columns[TIME_CLOCK] != SHEET_NO_COLUMN ? TIME_CLOCK : TIME_MAIN];
    const char *noon = sheet_text(sheet, 0, after);
    if (timeline->dated && (strcasecmp(noon, "AM") == 0 || strcasecmp(noon, "PM") == 0))
        columns[TIME_NOON] = after;
}

bool timeline_find(struct timeline *timeline, const struct sheet *sheet,
                   const struct selection *selection, struct error *error) {
    *timeline = (struct timeline){.sheet = sheet};
    for (size_t part = 0; part < TIME_PARTS; part++)
        timeline->columns[part] = SHEET_NO_COLUMN;
    size_t *column = &timeline->columns[TIME_MAIN];
    const struct column_choice *choice = &selection->time;
    if (choice->heading &&
        !sheet_find(sheet, choice->heading, selection->time_optional, column, error))
        return false;
    if (choice->number > sheet_columns(sheet))
        return error_set(error, ERROR_USAGE, "the table has no column %zu", choice->number);
    *column = choice->number ? choice->number - 1 : *column;
    timeline->named = *column != SHEET_NO_COLUMN || headed(sheet, "time") != SHEET_NO_COLUMN;
    if (*column == SHEET_NO_COLUMN)
        *column = default_column(sheet);
    add_companions(timeline);
    timeline->named |= timeline->dated;
    return true;
}

bool timeline_holds(const struct timeline *timeline, size_t column) {
    for (size_t part = 0; part < TIME_PARTS; part++)
        if (timeline->columns[part] == column)
            return true;
    return false;
}

/* A row's parts as one text that date_parse reads. */
static struct stamp stamp_of(const struct timeline *timeline, size_t row) {
    static const char *const before[TIME_PARTS] = {"", "-", "-", " day ", " ", ":", ":", " "};
    struct stamp stamp = {""};
    const size_t *columns = timeline->columns;
    for (size_t part = 0; part < TIME_PARTS; part++) {
        if (columns[part] == SHEET_NO_COLUMN)
            continue;
        const char *text = sheet_text(timeline->sheet, row, columns[part]);
        size_t used = strlen(stamp.text), room = sizeof stamp.text - used;
        bool bare_hour =
            part == TIME_CLOCK && !strchr(text, ':') && columns[TIME_MINUTE] == SHEET_NO_COLUMN;
        if (part == TIME_MAIN && looks_compact(text) &&
            is_compact_date(timeline->sheet, columns[part]))
            stamp = spell_out(text);
        else
            snprintf(stamp.text + used, room, "%s%s%s", before[part], text, bare_hour ? ":00" : "");
    }
    return stamp;
}

bool timeline_is_reversed(const struct timeline *timeline, enum date_order order) {
    struct stamp top = stamp_of(timeline, 0);
    struct stamp bottom = stamp_of(timeline, sheet_rows(timeline->sheet) - 1);
    int votes = 0;
    for (enum date_order tried = DATE_DAY_FIRST; tried <= DATE_MONTH_FIRST; tried++) {
        struct date first, last;
        if ((!order || order == tried) && date_parse(top.text, tried, &first) &&
            date_parse(bottom.text, tried, &last) && first.year && last.year)
            votes += date_seconds(&last, 0) < date_seconds(&first, 0) ? 1 : -1;
    }
    return timeline->dated && votes > 0;
}

static bool is_gap(const struct timeline *timeline, size_t row) {
    return cell_is_gap(sheet_text(timeline->sheet, row, timeline->columns[TIME_MAIN]));
}

/* One attempt to read every row's date. */
struct calendar {
    enum date_order order;
    int year;
    double *times;
    size_t n_read;
    bool ordered, yearless;
    struct time_base base;
};

static bool read_dates(const struct timeline *timeline, struct calendar *calendar) {
    size_t count = sheet_rows(timeline->sheet);
    struct date previous = {0};
    int year = calendar->year;
    for (size_t row = 0; row < count; calendar->n_read = ++row) {
        struct date date;
        calendar->times[row] = NAN;
        if (is_gap(timeline, row))
            continue;
        if (!date_parse(stamp_of(timeline, row).text, calendar->order, &date))
            return false;
        year += previous.month == 12 && date.month == 1;
        calendar->ordered |= date.ordered;
        calendar->yearless |= date.month && !date.year;
        calendar->times[row] = date_seconds(&date, year);
        if (row == 0)
            calendar->base = (struct time_base){.dated = date.month > 0,
                                                .year = date.year ? date.year : year,
                                                .zoned = date.has_zone,
                                                .unit = 1};
        calendar->base.off_utc |= date.zone != 0;
        if (isnan(calendar->times[row]) || (date.month > 0) != calendar->base.dated)
            return false;
        previous = date;
    }
    return true;
}

static bool refuse_date(const struct timeline *timeline, size_t row, const char *why,
                        struct error *error) {
    error_set(error, ERROR_USAGE, "\"%s\" %s", stamp_of(timeline, row).text, why);
    return sheet_blame(timeline->sheet, row, timeline->columns[TIME_MAIN], error);
}

/* Tries the other order too, and keeps the one in which every row is a date. */
static bool settle_order(const struct timeline *timeline, struct calendar *calendar, bool read,
                         struct error *error) {
    size_t count = sheet_rows(timeline->sheet), row = 0;
    struct calendar other = {DATE_DAY_FIRST, calendar->year, .times = NEW(double, count)};
    bool other_read = read_dates(timeline, &other);
    while (read && other_read && row < count &&
           !islessgreater(other.times[row], calendar->times[row]))
        row++;
    if (other.n_read > calendar->n_read) {
        struct calendar first = *calendar;
        *calendar = other;
        other = first;
    }
    free(other.times);
    return !read || !other_read || row == count ||
           refuse_date(timeline, row,
                       "may have the day or the month first; set dates = \"dmy\" or \"mdy\"",
                       error);
}

static bool read_calendar(const struct timeline *timeline, const struct selection *selection,
                          struct calendar *calendar, struct error *error) {
    calendar->order = selection->order ? selection->order : DATE_MONTH_FIRST;
    calendar->year = selection->year ? selection->year : COMMON_YEAR;
    bool read = read_dates(timeline, calendar);
    if (!read && calendar->yearless && !selection->year) {
        calendar->year = LEAP_YEAR;
        read = read_dates(timeline, calendar);
    }
    if (!selection->order && (!read || calendar->ordered) &&
        !settle_order(timeline, calendar, read, error))
        return false;
    return calendar->n_read == sheet_rows(timeline->sheet) ||
           refuse_date(timeline, calendar->n_read, "is not a date like those above it", error);
}

static bool read_numbers(const struct timeline *timeline, double *times, struct time_base *base,
                         struct error *error) {
    const struct sheet *sheet = timeline->sheet;
    size_t column = timeline->columns[TIME_MAIN];
    *base = (struct time_base){.unit = signal_time_unit(sheet, column)};
    for (size_t row = 0; row < sheet_rows(sheet); row++) {
        times[row] = NAN;
        if (!is_gap(timeline, row) && !sheet_number(sheet, row, column, &times[row], error))
            return false;
    }
    return true;
}

double *timeline_read(const struct timeline *timeline, const struct selection *selection,
                      struct time_base *base, struct error *error) {
    size_t count = sheet_rows(timeline->sheet);
    struct calendar calendar = {.times = NEW(double, count)};
    bool ok = timeline->dated ? read_calendar(timeline, selection, &calendar, error)
                              : read_numbers(timeline, calendar.times, &calendar.base, error);
    *base = calendar.base;
    if (ok && base->dated) {
        base->origin = fmin(calendar.times[0], calendar.times[count - 1]);
        for (size_t row = 0; row < count; row++)
            calendar.times[row] -= base->origin;
    }
    if (ok)
        return calendar.times;
    free(calendar.times);
    return NULL;
}
