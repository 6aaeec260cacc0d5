#include "worker/backends/system/leak_watch.h"

#include "common/base/clock.h"
#include "worker/backends/system/process.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static double resident_bytes(pid_t pid) {
    char text[128];
    snprintf(text, sizeof text, "/proc/%d/statm", pid);
    FILE *file = fopen(text, "re");
    if (!file)
        return 0;
    const char *second_field = fgets(text, sizeof text, file) ? strchr(text, ' ') : NULL;
    fclose(file);
    return second_field ? strtod(second_field, NULL) * getpagesize() : 0;
}

bool leak_watch_tripped(struct leak_watch *watch) {
    double now = clock_now();
    if (++watch->unchecked < 128 && now < watch->checked + 0.01)
        return false;
    watch->checked = now;
    watch->unchecked = 0;

    double bytes = resident_bytes(watch->pid);
    if (watch->first_bytes == 0)
        watch->first_bytes = bytes;
    struct rlimit files;
    return bytes - watch->first_bytes > fmax(watch->first_bytes, 256 << 20) ||
           (prlimit(watch->pid, RLIMIT_NOFILE, NULL, &files) == 0 &&
            process_count_files(watch->pid) > files.rlim_cur / 2);
}
