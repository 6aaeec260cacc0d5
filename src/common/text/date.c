#include "common/text/date.h"

#include "common/base/memory.h"
#include "common/text/number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <time.h>

static const char DIGITS[] = "0123456789";
enum { TM_EPOCH = 1900, LEAST_YEAR = 1000 }; /* %Y also takes "21" */

static const struct {
    const char *format;
    enum date_order order;
} formats[] = {
    {.format = "%Y-%m-%d"},       {.format = "%Y/%m/%d"},
    {.format = "%Y.%m.%d"},       {.format = "%d.%m.%Y"},
    {.format = "%d.%m.%y"},       {"%m/%d/%Y", DATE_MONTH_FIRST},
    {"%d/%m/%Y", DATE_DAY_FIRST}, {"%m/%d/%y", DATE_MONTH_FIRST},
    {"%d/%m/%y", DATE_DAY_FIRST}, {"%m-%d-%Y", DATE_MONTH_FIRST},
    {"%d-%m-%Y", DATE_DAY_FIRST}, {.format = "%d-%b-%Y"},
    {.format = "%d-%b-%y"},       {.format = "%d%b%Y"},
    {.format = "%d %b %Y"},       {.format = "%b %d, %Y"},
    {.format = "%b %d %Y"},       {.format = "%Y-%m"},
    {.format = "%m/%d"},          {.format = "%Y day %j"},
};

static const char *read_zone(const char *text, struct date *date) {
    struct tm zone = {0};
    bool named = strncmp(text, "UTC", 3) == 0 || strncmp(text, "GMT", 3) == 0;
    text += named ? 3 : 0;
    const char *end = *text ? strptime(text, "%z", &zone) : NULL;
    date->has_zone = named || end;
    date->zone = (int)zone.tm_gmtoff;
    return end ? end : text;
}

/* strptime knows neither 24:00 nor fractions of a second. "5:30.2" is minutes and seconds. */
static bool read_clock(const char *text, struct date *date) {
    double parts[3] = {0};
    size_t count = 0;
    bool fraction = false;
    do {
        size_t length = strspn(text += count > 0, DIGITS);
        if (length == 0 || (count > 0 && length > 2))
            return false;
        char mark = text[length] == ',' ? ',' : '.';
        fraction = text[length] == mark && isdigit((unsigned char)text[length + 1]);
        length += fraction ? 1 + strspn(text + length + 1, DIGITS) : 0;
        if (!number_parse(text, length, mark, &parts[count++]))
            return false;
        text += length;
    } while (*text == ':' && count < 3 && !fraction);
    text += strspn(text, " ");
    if (strncasecmp(text, "AM", 2) == 0 || strncasecmp(text, "PM", 2) == 0) {
        parts[0] = fmod(parts[0], 12) + (toupper((unsigned char)*text) == 'P' ? 12 : 0);
        text += 2 + strspn(text + 2, " ");
    }
    date->clock = (3600 * parts[0] + 60 * parts[1] + parts[2]) / (count == 2 && fraction ? 60 : 1);
    date->has_clock = true;
    return count >= 2 && parts[1] < 60 && parts[2] < 61 && !*read_zone(text, date);
}

static bool read_as(const char *text, const char *format, struct date *date) {
    struct tm day = {.tm_year = -TM_EPOCH, .tm_mday = 1};
    const char *rest = strptime(text, format, &day);
    if (!rest)
        return false;
    *date = (struct date){day.tm_year + TM_EPOCH, day.tm_mon + 1, day.tm_mday, .clock = 0};
    bool has_year = strpbrk(format, "Yy") != NULL;
    if (has_year && date->year < LEAST_YEAR)
        return false;
    if (!*rest)
        return has_year;
    size_t gap = strspn(rest, " T_,");
    return gap > 0 && read_clock(rest + gap, date);
}

/* Spares most words and numbers the trial of every format. */
static bool could_be_date(const char *text) {
    enum { SHORTEST = 6, LONGEST = 48, LONGEST_MONTH = 9 };
    size_t length = strlen(text), word = strcspn(text, " ");
    if (length < SHORTEST || length > LONGEST)
        return false;
    if (!isdigit((unsigned char)*text))
        return word <= LONGEST_MONTH && word < length && isdigit((unsigned char)text[word + 1]);
    const char *mark = text + strspn(text, DIGITS);
    return *mark && (*mark != '.' || mark[1 + strspn(mark + 1, DIGITS)] == '.');
}

bool date_parse(const char *text, enum date_order order, struct date *date) {
    *date = (struct date){0};
    if (text[strspn(text, DIGITS)] == ':')
        return read_clock(text, date);
    if (!could_be_date(text))
        return false;
    for (size_t i = 0; i < LENGTH(formats); i++)
        if ((!order || !formats[i].order || formats[i].order == order) &&
            read_as(text, formats[i].format, date)) {
            date->ordered = formats[i].order != DATE_ORDER_UNSTATED;
            return true;
        }
    return false;
}

double date_seconds(const struct date *date, int year) {
    if (!date->month)
        return date->clock - date->zone;
    struct tm day = {.tm_year = (date->year ? date->year : year) - TM_EPOCH,
                     .tm_mon = date->month - 1,
                     .tm_mday = date->day};
    double midnight = (double)timegm(&day);
    return day.tm_mday == date->day ? midnight + date->clock - date->zone : NAN;
}
