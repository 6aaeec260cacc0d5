#include "worker/backends/isolation/file_watch.h"

#include "common/base/memory.h"

#include <string.h>
#include <sys/stat.h>

struct file_stamp {
    int64_t size, seconds, nanoseconds;
};

static struct file_stamp stamp_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return (struct file_stamp){.size = -1};
    return (struct file_stamp){status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

struct file_stamp *file_watch_start(const struct simulator_config *simulator) {
    struct file_stamp *stamps = NEW(struct file_stamp, simulator->n_files);
    for (size_t i = 0; i < simulator->n_files; i++)
        stamps[i] = stamp_of(simulator->files[i]);
    return stamps;
}

bool file_watch_check(const struct file_stamp *stamps, const struct simulator_config *simulator,
                      struct error *error) {
    for (size_t i = 0; i < simulator->n_files; i++) {
        struct file_stamp now = stamp_of(simulator->files[i]);
        if (memcmp(&now, &stamps[i], sizeof now) != 0)
            return error_set(error, ERROR_RUNTIME,
                             "%s was %s during the run, so new results might not match the earlier "
                             "ones; the same command checks its content and resumes",
                             simulator->files[i], now.size < 0 ? "removed" : "written to");
    }
    return true;
}
