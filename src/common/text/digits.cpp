/* C has no call for the shortest exact digits, and its printf and strtod are several times slower.
 */
extern "C" {
#include "common/text/number.h"
}

#include <charconv>
#include <cmath>

bool number_parse_plain(const char *text, size_t length, double *value) {
    auto [end, fault] = std::from_chars(text, text + length, *value);
    return fault == std::errc() && end == text + length;
}

number_text number_format(double value) {
    number_text result{};
    /* The shortest form of 100000 is 1e+05, which a reader of integers would refuse. */
    bool whole = std::fabs(value) < 1e15 && value == std::trunc(value);
    char *last = result.text + sizeof result.text - 1;
    if (whole)
        std::to_chars(result.text, last, value, std::chars_format::fixed);
    else
        std::to_chars(result.text, last, std::isnan(value) ? NAN : value);
    return result;
}
