/* Finds the four minima of Himmelblau's function with libmmopt.
 *
 *     cc himmelblau.c $(pkg-config --cflags --libs mmopt) -o himmelblau
 */
#include <mmopt/search.h>

#include <stdio.h>
#include <stdlib.h>

static double himmelblau(const double *x) {
    double a = x[0] * x[0] + x[1] - 11, b = x[0] + x[1] * x[1] - 7;
    return a * a + b * b;
}

static int check(const struct mmopt_search *search, int status) {
    if (status == MMOPT_ERROR) {
        fprintf(stderr, "%s\n", mmopt_search_error(search));
        exit(EXIT_FAILURE);
    }
    return status;
}

int main(void) {
    struct mmopt_search *search = mmopt_search_create();
    for (int i = 0; i < 2; i++)
        check(search, mmopt_search_add_parameter(search, -6, 6, 0, MMOPT_LINEAR));
    check(search, mmopt_search_set_number(search, "max_evaluations", 2000));

    uint64_t ticket;
    double x[2];
    while (check(search, mmopt_search_ask(search, &ticket, x)) == MMOPT_OK) {
        double objective = himmelblau(x);
        check(search, mmopt_search_tell(search, ticket, 1, &objective));
    }

    for (size_t rank = 0; rank < mmopt_search_optimum_count(search); rank++) {
        struct mmopt_optimum optimum;
        check(search, mmopt_search_optimum(search, rank, &optimum, x));
        printf("%9.5f %9.5f  %g\n", x[0], x[1], optimum.objective);
    }
    mmopt_search_destroy(search);
    return 0;
}
