#include "common/archive/lock_holder.h"

#include "common/base/clock.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Every line is padded to this, so that a new one covers the old. */
enum { LINE_BYTES = 256 };
/* In /proc/PID/stat, counting from the state, which follows the name. See proc(5). */
enum { START_TIME_FIELD = 19 };

/* Leaves the text alone if the file cannot be read. */
static bool read_line(const char *path, char *text, int room) {
    FILE *file = fopen(path, "re");
    bool read = file && fgets(text, room, file);
    if (file)
        fclose(file);
    return read;
}

/* A process that has ended but has not been waited for gets the time 0. False if none is seen. */
static bool read_start_time(unsigned long long pid, unsigned long long *ticks) {
    char path[64], line[1024];
    snprintf(path, sizeof path, "/proc/%llu/stat", pid);
    const char *field = read_line(path, line, sizeof line) ? strrchr(line, ')') : NULL;
    bool ended = field && strncmp(field, ") Z", 3) == 0;
    for (int i = 0; field && i <= START_TIME_FIELD; i++)
        field = strchr(field + 1, ' ');
    *ticks = field && !ended ? strtoull(field, NULL, 10) : 0;
    return field != NULL;
}

struct lock_holder holder_self(void) {
    struct lock_holder self = {.boot = "-", .pid = (unsigned long long)getpid(), .named = true};
    if (gethostname(self.host, sizeof self.host - 1) != 0 || !*self.host)
        *self.host = '-';
    self.host[strcspn(self.host, " \n")] = '\0';
    read_line("/proc/sys/kernel/random/boot_id", self.boot, sizeof self.boot);
    self.boot[strcspn(self.boot, "\n")] = '\0';
    struct stat space;
    self.pid_space = stat("/proc/self/ns/pid", &space) == 0 ? space.st_ino : 0;
    read_start_time(self.pid, &self.started);
    return self;
}

struct lock_holder holder_read(int descriptor) {
    struct lock_holder holder = {0};
    char line[LINE_BYTES + 1] = "";
    /* NOLINTBEGIN(cert-err34-c): a number out of range only names no process */
    holder.named = pread(descriptor, line, LINE_BYTES, 0) == LINE_BYTES &&
                   sscanf(line, "%llu %64s %39s %llu %llu %llu", &holder.renewals, holder.host,
                          holder.boot, &holder.pid_space, &holder.pid, &holder.started) == 6;
    /* NOLINTEND(cert-err34-c) */
    if (!holder.named)
        holder = (struct lock_holder){0};
    struct stat status;
    holder.age = fstat(descriptor, &status) == 0 ? clock_unix() - (double)status.st_mtime : 0;
    return holder;
}

bool holder_write(int descriptor, const struct lock_holder *holder) {
    char line[LINE_BYTES];
    int length =
        snprintf(line, sizeof line, "%020llu %s %s %llu %llu %llu", holder->renewals, holder->host,
                 holder->boot, holder->pid_space, holder->pid, holder->started);
    memset(line + length, ' ', sizeof line - (size_t)length);
    line[LINE_BYTES - 1] = '\n';
    errno = ENOSPC; /* the cause of a short write */
    return pwrite(descriptor, line, sizeof line, 0) == LINE_BYTES;
}

static bool share_machine(const struct lock_holder *holder, const struct lock_holder *other) {
    return strcmp(holder->host, other->host) == 0 && strcmp(holder->boot, other->boot) == 0 &&
           holder->pid_space == other->pid_space;
}

bool holder_is_same(const struct lock_holder *holder, const struct lock_holder *other) {
    return share_machine(holder, other) && holder->pid == other->pid &&
           holder->started == other->started;
}

bool holder_is_local(const struct lock_holder *holder) {
    struct lock_holder self = holder_self();
    return share_machine(holder, &self);
}

bool holder_exists(const struct lock_holder *holder) {
    unsigned long long started = 0;
    if (read_start_time(holder->pid, &started))
        return started == holder->started;
    /* /proc may hide other users' processes. */
    return kill((pid_t)holder->pid, 0) == 0 || errno == EPERM;
}
