#include "common/display/text.h"

#include "common/base/memory.h"

#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <sys/ioctl.h>
#include <wchar.h>

/* Users' text is UTF-8 whatever the process's locale is. Returns the locale to go back to. */
static locale_t use_utf8(void) {
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return uselocale(utf8);
}

static bool reorders_text(wchar_t character) {
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static char *escape(const char *text, const char *allowed) {
    size_t left = strlen(text);
    char *safe = NEW(char, 4 * left + 1), *end = safe;
    locale_t previous = use_utf8();
    while (left) {
        wchar_t character;
        size_t size = mbrtowc(&character, text, left, &(mbstate_t){0});
        if (size <= left &&
            (strchr(allowed, *text) || (wcwidth(character) >= 0 && !reorders_text(character)))) {
            end = mempcpy(end, text, size);
        } else if (*text == '\n' || *text == '\t') {
            size = 1;
            end = stpcpy(end, *text == '\n' ? "\\n" : "\\t");
        } else {
            size = 1;
            end += snprintf(end, 5, "\\x%02x", (unsigned char)*text);
        }
        text += size;
        left -= size;
    }
    uselocale(previous);
    return safe;
}

void text_print(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0)
        return;
    char *safe = escape(text, "\n\t");
    fputs(safe, stream);
    free(safe);
    free(text);
}

char *text_line(const char *text) {
    return escape(text, "");
}

size_t text_width(const char *line) {
    size_t room = strlen(line) + 1;
    wchar_t *wide = NEW(wchar_t, room);
    locale_t previous = use_utf8();
    mbstowcs(wide, line, room);
    int width = wcswidth(wide, room);
    uselocale(previous);
    free(wide);
    return width < 0 ? room - 1 : (size_t)width;
}

size_t text_columns(FILE *stream) {
    const char *asked = getenv("COLUMNS");
    long columns = asked ? strtol(asked, NULL, 10) : 0;
    struct winsize window;
    if (columns <= 0 && ioctl(fileno(stream), TIOCGWINSZ, &window) == 0)
        columns = window.ws_col;
    return columns > 0 ? (size_t)columns : 100;
}

const char *text_plural(size_t count) {
    return count == 1 ? "" : "s";
}

struct short_text text_number(double value) {
    struct short_text result = {"-"};
    if (fabs(value) < 1e12 && value == trunc(value))
        snprintf(result.text, sizeof result.text, "%.0f", value + 0.0);
    else if (!isnan(value))
        snprintf(result.text, sizeof result.text, "%.6g", value);
    return result;
}

struct short_text text_duration(double seconds) {
    struct short_text result = {"-"};
    char *text = result.text;
    size_t room = sizeof result.text;
    if (!(seconds >= 0 && seconds < 1e12))
        return result;
    long whole = lround(seconds);
    if (seconds > 0 && seconds < 0.9995e-3)
        snprintf(text, room, "%.3g us", seconds * 1e6);
    else if (seconds > 0 && seconds < 0.9995)
        snprintf(text, room, "%.3g ms", seconds * 1e3);
    else if (whole < 60)
        snprintf(text, room, "%.3g s", seconds);
    else if (whole < 3600)
        snprintf(text, room, "%ldm%02lds", whole / 60, whole % 60);
    else if (whole < 86400)
        snprintf(text, room, "%ldh%02ldm", whole / 3600, whole / 60 % 60);
    else
        snprintf(text, room, "%ldd%02ldh", whole / 86400, whole / 3600 % 24);
    return result;
}
