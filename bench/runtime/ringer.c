/* Ten sensors on a structure that rings with damped modes, for traces.py. The arguments are each
 * mode's amplitude, decay and frequency. It writes out.mat, of level 4, as text would take longer
 * to write and read than all that is measured. */
#include "common/base/memory.h"

#include <complex.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { POINTS = 10000, SENSORS = 10 };
static const double time_step = 1e-3;

static void add_mode(double *sensors, int number, char *const *arguments) {
    double complex state = strtod(arguments[0], NULL);
    double complex turn =
        cexp((-strtod(arguments[1], NULL) + I * strtod(arguments[2], NULL)) * time_step);
    double shape[SENSORS];
    for (size_t k = 0; k < SENSORS; k++)
        shape[k] = sin(M_PI * number * (double)(k + 1) / (SENSORS + 1));
    for (size_t i = 0; i < POINTS; i++, state *= turn)
        for (size_t k = 0; k < SENSORS; k++)
            sensors[k * POINTS + i] += shape[k] * creal(state);
}

int main(int argc, char **argv) {
    size_t count = (size_t)POINTS * (SENSORS + 1);
    double *table = NEW(double, count);
    for (size_t i = 0; i < POINTS; i++)
        table[i] = (double)i * time_step;
    for (int first = 1; first + 2 < argc; first += 3)
        add_mode(table + POINTS, first / 3 + 1, argv + first);
    const int32_t header[] = {0, POINTS, SENSORS + 1, 0, sizeof "y"};
    FILE *file = fopen("out.mat", "wbe");
    bool written = file && fwrite(header, sizeof header, 1, file) &&
                   fwrite("y", sizeof "y", 1, file) &&
                   fwrite(table, sizeof *table, count, file) == count;
    free(table);
    return file && fclose(file) == 0 && written ? 0 : 1;
}
