/* Notices when a long-lived simulator process should be replaced between two points. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Start with the pid and zeros. */
struct leak_watch {
    pid_t pid;
    double first_bytes; /* resident after the first point */
    double checked;
    unsigned unchecked; /* points since then */
};

/* Call after each point. True once the process has doubled its memory and gained 256 MiB, or uses
 * half the descriptors that it may. */
bool leak_watch_tripped(struct leak_watch *watch);
