/* libmmopt's own time for each evaluation of fit_plugin.c.
 *
 *     bench_library METHOD EVALUATIONS
 */
#include <mmopt/search.h>
#include <mmopt/simulator.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DIM = 30 };

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: bench_library METHOD EVALUATIONS\n", stderr);
        return 2;
    }
    struct mmopt_search *search = mmopt_search_create();
    for (int i = 0; i < DIM; i++)
        mmopt_search_add_parameter(search, -1, 1, 0, MMOPT_LINEAR);
    if (mmopt_search_set_choice(search, "method", argv[1]) != MMOPT_OK ||
        mmopt_search_set_number(search, "max_evaluations", strtod(argv[2], NULL)) != MMOPT_OK) {
        fprintf(stderr, "%s\n", mmopt_search_error(search));
        mmopt_search_destroy(search);
        return 2;
    }
    uint64_t ticket;
    double x[DIM];
    size_t count = 0;
    for (; mmopt_search_ask(search, &ticket, x) == MMOPT_OK; count++) {
        double objective;
        int failed = mmopt_sim_evaluate(NULL, DIM, x, 1, &objective);
        mmopt_search_tell(search, ticket, failed ? 0 : 1, &objective);
    }
    size_t n_optima = mmopt_search_optimum_count(search);
    printf("%s, %zu evaluations: %.1f us of CPU each, %zu optima\n", argv[1], count,
           1e6 * (double)clock() / CLOCKS_PER_SEC / (double)count, n_optima);
    mmopt_search_destroy(search);
    return 0;
}
