/* A plugin that misbehaves on request. Its parameters are the fault and a number, and its outputs
 * are twice the number and its pid. It appends the pids that it starts to the file "pids" and, if
 * it wears out, each fault to the file "faults". */
#include "faults.h"
#include "mmopt/simulator.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void append(const char *path, int number) {
    FILE *file = fopen(path, "a");
    if (file) {
        fprintf(file, "%d\n", number);
        fclose(file);
    }
}

static void hang(void) {
    for (;;)
        pause();
}

/* A child, and a grandchild that leaves the session and its parent as a daemon does. */
static void start_family(void) {
    pid_t child = fork();
    if (child == 0)
        hang();
    append("pids", child);
    int ready[2];
    if (pipe(ready) != 0)
        abort();
    if (fork() == 0) {
        setsid();
        if (fork() != 0)
            _exit(0);
        append("pids", getpid());
        close(ready[1]);
        hang();
    }
    close(ready[1]);
    char none = 0;
    if (read(ready[0], &none, 1) != 0)
        abort();
    close(ready[0]);
    append("pids", getpid());
}

/* With the options "wear LIFE FAULT", every call after the first LIFE in a process has that fault.
 */
static long life = LONG_MAX, worn_fault;

int mmopt_sim_open(const char *options, void **state) {
    *state = NULL;
    if (strncmp(options, "wear ", 5) == 0) {
        char *rest = NULL;
        life = strtol(options + 5, &rest, 10);
        worn_fault = strtol(rest, NULL, 10);
    }
    if (strcmp(options, "hang") == 0)
        hang();
    if (strcmp(options, "crash") == 0)
        raise(SIGSEGV);
    if (strcmp(options, "slow") == 0)
        usleep(300000);
    if (access("no-licence", F_OK) != 0)
        return 0;
    fputs("no licence left\n", stderr);
    return 7;
}

void mmopt_sim_close(void *state) {
    append("closed", state == NULL);
}

static void flood(void) {
    static char block[1 << 20];
    memset(block, 'x', sizeof block);
    for (;;)
        fwrite(block, 1, sizeof block, stdout);
}

int mmopt_sim_evaluate(void *state, size_t n_params, const double *params, size_t n_outputs,
                       double *outputs) {
    if (state || n_params != 2 || n_outputs != 2)
        return -1;
    outputs[0] = 2 * params[1];
    outputs[1] = getpid();
    enum fault fault = life-- > 0 ? (enum fault)params[0] : (enum fault)worn_fault;
    if (fault != FAULT_NONE && worn_fault != FAULT_NONE)
        append("faults", fault);
    switch (fault) {
    case FAULT_NONE:
        return 0;
    case FAULT_ERROR:
        fputs("the mesh is tangled\n", stderr);
        return 3;
    case FAULT_SEGFAULT:
        *(volatile int *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
        return 0;
    case FAULT_EXIT:
        exit(0);
    case FAULT_NAN:
        outputs[0] = NAN;
        return 0;
    case FAULT_FAMILY_HANGS:
        start_family();
        hang();
        return 0;
    case FAULT_FAMILY_CRASHES:
        start_family();
        abort();
    case FAULT_HANG:
        hang();
        return 0;
    case FAULT_FLOOD:
        flood();
        return 0;
    case FAULT_CHATTER:
        fputs("an earlier point's remark\n", stderr);
        return 0;
    case FAULT_FORK_RETURNS:
        outputs[0] += fork() == 0;
        return 0;
    case FAULT_LEAK_MEMORY:
        usleep(10000);
        return mmap(NULL, 100 << 20, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED;
    case FAULT_LEAK_FILE:
        return open("/dev/null", O_RDONLY) < 0;
    case FAULT_SLOW:
        append("pids", getpid());
        return usleep(300000);
    }
    return -1;
}
