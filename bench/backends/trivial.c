/* A sum of squares that costs nothing, in each form that a simulator can take:
 *   trivial IN OUT   reads a count and that many numbers, each first on its line, as Dakota writes
 *   trivial          answers each line of JSON with a line
 * and as a plugin. */
#include "mmopt/simulator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int mmopt_sim_evaluate(void *state, size_t n_params, const double *params, size_t n_outputs,
                       double *outputs) {
    (void)state, (void)n_outputs;
    outputs[0] = 0;
    for (size_t i = 0; i < n_params; i++)
        outputs[0] += params[i] * params[i];
    return 0;
}

static int answer_lines(void) {
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        double sum = 0;
        for (char *next = line; (next = strchr(next, ':'));) {
            double x = strtod(next + 1, &next);
            sum += x * x;
        }
        printf("{\"f\": %.17g}\n", sum);
        fflush(stdout);
    }
    return 0;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return answer_lines();
    FILE *file = fopen(argv[1], "r");
    if (!file)
        return 1;
    char line[256];
    long count = fgets(line, sizeof line, file) ? strtol(line, NULL, 10) : 0;
    double sum = 0;
    for (; count > 0 && fgets(line, sizeof line, file); count--)
        sum += strtod(line, NULL) * strtod(line, NULL);
    fclose(file);
    file = fopen(argv[2], "w");
    if (!file)
        return 1;
    fprintf(file, "%.17g f\n", sum);
    return fclose(file) != 0 || count != 0;
}
