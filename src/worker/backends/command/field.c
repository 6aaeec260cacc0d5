#include "worker/backends/command/field.h"

#include "common/display/text.h"
#include "common/text/number.h"
#include "worker/backends/backend.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WIDTH = 100, MAX_PRECISION = 30, ROOM = 400 };

static int read_count(const char **text) {
    int count = 0;
    for (; **text >= '0' && **text <= '9' && count <= MAX_WIDTH; ++*text)
        count = 10 * count + (**text - '0');
    return count;
}

bool field_parse(struct field *field, const char *format, const struct parameter *parameter,
                 struct error *error) {
    *field = (struct field){.precision = -1};
    const char *next = format + (format[0] == '%');
    for (; *next && strchr("-+0", *next); next++)
        *(*next == '-' ? &field->left : *next == '+' ? &field->sign : &field->zeros) = true;
    field->width = read_count(&next);
    if (*next == '.') {
        next++;
        field->precision = read_count(&next);
    }
    if (*next && strchr("deEDfgGs", *next))
        field->conversion = *next++;
    bool exact = !field->conversion || strchr("ds", field->conversion);
    if (*next || field->width > MAX_WIDTH || field->precision > (exact ? -1 : MAX_PRECISION) ||
        (!field->conversion && (!field->width || field->sign || field->zeros)))
        return error_set(error, ERROR_USAGE,
                         "\"%s\" is not a format; write one such as 12.5e, 8.3f, 5d, -8s, or 10 "
                         "for as many digits as fit in 10 columns",
                         format);
    if (field->conversion && (field->conversion == 's') != (parameter->labels != NULL))
        return error_set(error, ERROR_USAGE, "format \"%s\" does not suit %s, which is %s", format,
                         parameter->name, parameter->labels ? "text" : "a number");
    if (field->conversion == 'd' && parameter_is_real(parameter))
        return error_set(error, ERROR_USAGE, "format \"%s\" needs whole numbers; give %s step = 1",
                         format, parameter->name);
    return true;
}

/* A real parameter keeps its point even at 2.0, or `1 / {{x}}` would divide integers. */
static void write_exact(const struct parameter *parameter, double value, char *text) {
    if (value == trunc(value) && fabs(value) < 1e15)
        snprintf(text, ROOM, "%.*f", parameter->pointed || parameter_is_real(parameter), value);
    else
        snprintf(text, ROOM, "%s", number_format(value).text);
}

/* Turns 1.5e-05 into 1.5e-5, and 1.5e+05 into 1.5e5. */
static void shorten_exponent(char *text) {
    char *exponent = strchr(text, 'e');
    if (exponent)
        snprintf(exponent, 8, "e%d", (short)strtol(exponent + 1, NULL, 10));
}

/* The nearest number that fits. It has a point, without which Fortran would imply one. */
static void write_fitted(double value, int width, char *text) {
    double least = INFINITY;
    snprintf(text, ROOM, "%#.0e", value);
    for (int digits = 0; digits <= 17 && digits < width && least > 0; digits++)
        for (int scientific = 0; scientific < 2; scientific++) {
            char candidate[ROOM];
            snprintf(candidate, sizeof candidate, scientific ? "%#.*e" : "%#.*f", digits, value);
            shorten_exponent(candidate);
            double read_back = strtod(candidate, NULL);
            double miss = fabs(read_back - value);
            if (strlen(candidate) <= (size_t)width && miss < least &&
                (read_back != 0 || value == 0)) {
                least = miss;
                memcpy(text, candidate, sizeof candidate);
            }
        }
}

static void write_converted(const struct field *field, double value, char *text) {
    int digits = field->conversion == 'd' ? 0 : field->precision;
    char conversion = field->conversion;
    if (field->sign && !signbit(value))
        *text++ = '+';
    snprintf(text, ROOM - 1,
             strchr("df", conversion)   ? "%.*f"
             : strchr("gG", conversion) ? "%.*g"
                                        : "%.*e",
             digits, value);
    char *exponent = strchr(text, 'e');
    if (exponent && strchr("EGD", conversion))
        *exponent = conversion == 'D' ? 'D' : 'E';
}

bool field_write(const struct field *field, const struct parameter *parameter, double value,
                 FILE *stream, struct error *error) {
    char number[ROOM];
    const char *label = parameter_label(parameter, value);
    const char *text = label ? label : number;
    if (field->conversion == 'd' && value != trunc(value))
        return error_set(error, ERROR_RUNTIME, "%s is not a whole number", parameter->name);
    if (!label && field->conversion)
        write_converted(field, value, number);
    else if (!label && field->width)
        write_fitted(value, field->width, number);
    else if (!label)
        write_exact(parameter, value, number);

    int padding = field->width - (int)strlen(text);
    if (field->width && padding < 0)
        return error_set(error, ERROR_RUNTIME, "the value of %s does not fit in %d columns",
                         parameter->name, field->width);
    if (field->zeros && !field->left && !label) {
        if (text[0] == '+' || text[0] == '-')
            fputc(*text++, stream);
        for (; padding > 0; padding--)
            fputc('0', stream);
    }
    if (padding > 0)
        fprintf(stream, field->left ? "%-*s" : "%*s", field->width, text);
    else
        fputs(text, stream);
    return true;
}
