#include "common/text/number.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LENGTH = 400 }; /* room for any double printed with %f */

bool number_parse(const char *text, size_t length, char decimal, double *value) {
    for (; length && isspace((unsigned char)*text); length--)
        text++;
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    if (length == 0 || length > MAX_LENGTH)
        return false;

    /* Respell it for strtod. */
    char plain[2 * MAX_LENGTH + 1];
    size_t n = 0;
    bool fraction = false;
    for (size_t i = 0; i < length; i++) {
        char c = text[i];
        if (c == decimal) {
            c = '.';
            fraction = true;
        } else if (c == '.' || c == 'x' || c == 'X') {
            return false;
        } else if (c == 'd' || c == 'D') {
            c = 'e';
        } else if ((c == '+' || c == '-') && fraction && i + 4 == length &&
                   isdigit((unsigned char)text[i - 1])) {
            plain[n++] = 'e'; /* Fortran drops the letter from an exponent of three digits */
        } else if (length - i >= 3 && memcmp(text + i, "\u2212", 3) == 0) {
            c = '-';
            i += 2;
        }
        plain[n++] = c;
    }
    plain[n] = '\0';
    char *end = NULL;
    double parsed = strtod(plain, &end);
    if (end != plain + n)
        return false;
    *value = parsed;
    return true;
}

/* Printing is slow, and arithmetic rules out most numbers: a power of ten up to 1e22 is exact, so
 * the division rounds as strtod would. */
static bool may_fit_15_digits(double value) {
    double places = 14 - floor(log10(fabs(value)));
    if (!(places >= 0 && places <= 22))
        return true;
    double scale = pow(10, places);
    return rint(value * scale) / scale == value;
}

struct number_text number_format(double value) {
    struct number_text result;
    if (may_fit_15_digits(value)) {
        strfromd(result.text, sizeof result.text, "%.15g", isnan(value) ? NAN : value);
        if (isnan(value) || strtod(result.text, NULL) == value)
            return result;
    }
    strfromd(result.text, sizeof result.text, "%.17g", value);
    return result;
}
