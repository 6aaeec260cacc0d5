#include "worker/backends/isolation/stamps.h"

#include "common/base/memory.h"

#include <string.h>
#include <sys/stat.h>

struct stamp {
    int64_t size, seconds, nanoseconds;
};

static struct stamp stamp_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return (struct stamp){.size = -1};
    return (struct stamp){status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

struct stamp *stamps_take(const struct simulator_config *simulator) {
    struct stamp *stamps = NEW(struct stamp, simulator->n_files);
    for (size_t i = 0; i < simulator->n_files; i++)
        stamps[i] = stamp_of(simulator->files[i]);
    return stamps;
}

bool stamps_check(const struct stamp *stamps, const struct simulator_config *simulator,
                  struct error *error) {
    for (size_t i = 0; i < simulator->n_files; i++) {
        struct stamp now = stamp_of(simulator->files[i]);
        if (memcmp(&now, &stamps[i], sizeof now) != 0)
            return error_set(error, ERROR_RUNTIME,
                             "%s was %s during the run, so new results might not match the earlier "
                             "ones; the same command checks its content and resumes",
                             simulator->files[i], now.size < 0 ? "removed" : "written to");
    }
    return true;
}
