#include "common/base/statistics.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *left, const void *right) {
    double first = *(const double *)left, second = *(const double *)right;
    return (first > second) - (first < second);
}

void values_sort(size_t count, double *values) {
    qsort(values, count, sizeof *values, compare_doubles);
}

double values_quantile(size_t count, double *values, double share) {
    values_sort(count, values);
    double place = share * (double)(count - 1), low = values[(size_t)place];
    return low + (place - floor(place)) * (values[(size_t)ceil(place)] - low);
}

void moments_add(struct running_moments *moments, double value) {
    double step = value - moments->mean;
    moments->mean += step / ++moments->count;
    moments->squares += step * (value - moments->mean);
}
