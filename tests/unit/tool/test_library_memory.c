/* libmmopt when memory runs out. This program's calloc and reallocarray replace the C library's. */
#include "check.h"

#include <mmopt/search.h>

#include <cblas.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* A sanitizer's own start-up allocates, before checked code may run. */
#define UNCHECKED __attribute__((no_sanitize("address", "thread", "undefined")))

enum { NEVER = -1, CACHED_BY_MALLOC = 1 << 18 };
static long until_failure = NEVER;

UNCHECKED static bool is_refused(void) {
    return until_failure != NEVER && until_failure-- == 0;
}

UNCHECKED void *reallocarray(void *ptr, size_t nmemb, size_t size) {
    size_t bytes = nmemb * size;
    return is_refused() ? NULL : realloc(ptr, bytes ? bytes : 1);
}

UNCHECKED void *calloc(size_t nmemb, size_t size) {
    unsigned char *block = reallocarray(NULL, nmemb, size);
    for (size_t i = 0; block && i < nmemb * size; i++)
        ((volatile unsigned char *)block)[i] = 0; /* a compiler would make calloc of a memset */
    return block;
}

/* Makes every kind of call, and returns the best objective, or NaN after an error. */
static double search_two_wells(struct mmopt_search *search, const char *method) {
    for (int i = 0; i < 2; i++)
        mmopt_search_add_parameter(search, -2, 2, 0, MMOPT_LINEAR);
    mmopt_search_set_choice(search, "method", method);
    mmopt_search_set_number(search, "max_evaluations", 150);
    mmopt_search_suggest(search, (double[]){0.5, 0.5});
    mmopt_search_import(search, (double[]){0, 0}, 1, (double[]){1});
    uint64_t ticket;
    double x[2];
    while (mmopt_search_ask(search, &ticket, x) == MMOPT_OK)
        mmopt_search_tell(search, ticket, 1, (double[]){pow(x[0] * x[0] - 1, 2) + x[1] * x[1]});
    struct mmopt_optimum best;
    return mmopt_search_optimum(search, 0, &best, NULL) == MMOPT_OK ? best.objective : NAN;
}

/* False once the search needs fewer allocations than this. */
static bool fail_after(long allocations, const char *method, double expected) {
    until_failure = allocations;
    struct mmopt_search *search = mmopt_search_create();
    double best = search_two_wells(search, method);
    bool failed = until_failure == NEVER;
    until_failure = NEVER;
    assert_int_equal(mmopt_search_out_of_memory(search), failed);
    if (failed) {
        assert_true(isnan(best));
        assert_non_null(strstr(mmopt_search_error(search), search ? "out of memory" : "NULL"));
        assert_int_equal(mmopt_search_optimum_count(search), 0);
        assert_int_equal(mmopt_search_set_number(search, "seed", 2), MMOPT_ERROR);
    } else {
        assert_near(best, expected, 0);
    }
    mmopt_search_destroy(search);
    return failed;
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    openblas_set_num_threads(2);
    int threads = openblas_get_num_threads();
    const char *methods[] = {"auto", "hierarchical", "de-nrand"};
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        struct mmopt_search *search = mmopt_search_create();
        double expected = search_two_wells(search, methods[i]);
        mmopt_search_destroy(search);
        size_t before = mallinfo2().uordblks;
        long allocations = 0;
        while (fail_after(allocations, methods[i], expected))
            allocations += 1 + allocations / 32;
        assert_true(allocations > 20);
        assert_true(mallinfo2().uordblks < before + CACHED_BY_MALLOC);
        assert_int_equal(openblas_get_num_threads(), threads);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
