/* OpenBLAS reads its thread count from the environment in its constructor. Only .preinit_array runs
 * earlier, and setenv has no lasting effect there, since the C library has yet to set `environ`. So
 * one entry of the initial environment is swapped until all libraries have loaded. Child processes
 * never see it. */
#include "common/base/blas_startup.h"

#include <cblas.h>
#include <string.h>
#include <unistd.h>

static char one_thread[] = "OPENBLAS_NUM_THREADS=1";
static char *displaced;

static char **find(char **environment, const char *start) {
    while (*environment && strncmp(*environment, start, strlen(start)) != 0)
        environment++;
    return *environment ? environment : NULL;
}

/* The process that holds a plugin is this program too, under a name that starts with "sim-". There,
 * a thread count that the user has set is meant for the plugin. */
static void borrow_entry(int argc, char **argv, char **environment) {
    char **setting = find(environment, "OPENBLAS_NUM_THREADS=");
    if (argc > 0 && strncmp(argv[0], "sim-", strlen("sim-")) == 0 &&
        (setting || find(environment, "OMP_NUM_THREADS=")))
        return;
    /* No constructor misses the search path. */
    char **entry = setting ? setting : find(environment, "PATH=");
    entry = entry ? entry : find(environment, "");
    if (entry) {
        displaced = *entry;
        *entry = one_thread;
    }
}

__attribute__((section(".preinit_array"), used)) static void (*const early)(int, char **,
                                                                            char **) = borrow_entry;

/* A program's constructors run after those of its libraries, whose setenv may have copied the list.
 */
__attribute__((constructor)) static void return_entry(void) {
    for (char **entry = environ; *entry; entry++)
        if (*entry == one_thread)
            *entry = displaced;
}

void blas_use_one_thread(void) {
    openblas_set_num_threads(1);
}
