#include "tool/uncertainty/student.h"

#include <math.h>

/* From here on, the quantile for 95% is the normal one to within 0.02%. */
enum { AS_GOOD_AS_NORMAL = 10000, BISECTIONS = 50 };

/* P(|T| <= t) for t = sqrt(freedom) tan(angle): Abramowitz and Stegun, 26.7.3 and 26.7.4. */
static double central_probability(double angle, size_t freedom) {
    double cosine = cos(angle), term = freedom % 2 ? cosine : 1, sum = 0;
    for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return freedom % 2 ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum;
}

double student_quantile(double probability, size_t freedom) {
    freedom = freedom < AS_GOOD_AS_NORMAL ? freedom : AS_GOOD_AS_NORMAL;
    double low = 0, high = M_PI_2;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(central_probability(middle, freedom) < probability ? &low : &high) = middle;
    }
    return sqrt((double)freedom) * tan(low);
}
