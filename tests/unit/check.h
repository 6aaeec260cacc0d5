/* cmocka, plus a comparison of doubles: cmocka's own passes NaN and works in single precision. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define assert_near(actual, expected, tolerance)                                                   \
    check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)

static inline void check_near(double actual, double expected, double tolerance, const char *text,
                              const char *file, int line) {
    if (!(fabs(actual - expected) <= tolerance)) {
        print_error("%s is %.17g, not within %g of %.17g\n", text, actual, tolerance, expected);
        _fail(file, line);
    }
}
