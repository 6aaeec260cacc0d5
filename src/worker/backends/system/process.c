#include "worker/backends/system/process.h"

#include "common/base/clock.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The next entry of a folder in /proc whose name is a number, or -1. */
static int next_number(DIR *folder) {
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9')
            return (int)strtol(entry->d_name, NULL, 10);
    return -1;
}

/* Only this process can reap its children, so their numbers cannot pass to others meanwhile. */
static void kill_children(void) {
    DIR *folder = opendir("/proc");
    for (int pid; (pid = next_number(folder)) >= 0;) {
        siginfo_t info;
        if (waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0) {
            kill(-pid, SIGKILL);
            kill(pid, SIGKILL);
        }
    }
    if (folder)
        closedir(folder);
}

void process_kill_descendants(void) {
    double deadline = clock_now() + 5; /* a process stuck in the kernel cannot be waited for */
    for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) >= 0 && clock_now() < deadline;)
        if (pid == 0) {
            kill_children();
            clock_sleep(1e-3);
        }
}

bool process_has_children(void) {
    siginfo_t info;
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

bool process_wait(pid_t pid, double seconds, int *wait_status) {
    double began = clock_now();
    pid_t ended = 0;
    while ((ended = waitpid(pid, wait_status, WNOHANG)) == 0) {
        double waited = clock_now() - began;
        if (waited >= seconds)
            return false;
        clock_sleep(1e-4 + waited / 20);
    }
    return ended == pid;
}

enum sample_status process_judge(int wait_status, int *signal, struct error *error) {
    if (WIFSIGNALED(wait_status)) {
        *signal = WTERMSIG(wait_status);
        error_set(error, ERROR_RUNTIME, "died of signal %d (%s%s)", *signal, strsignal(*signal),
                  *signal == SIGKILL ? ", perhaps for lack of memory" : "");
        return SAMPLE_CRASHED;
    }
    int code = WEXITSTATUS(wait_status);
    *signal = code > 128 && code < 128 + 32 ? code - 128 : 0;
    error_set(error, ERROR_RUNTIME, "exited with status %d", code);
    return SAMPLE_FAILED;
}

size_t process_count_files(pid_t pid) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/fd", pid);
    DIR *folder = opendir(path);
    if (!folder)
        return errno == EMFILE ? (size_t)-1 : 0;
    size_t count = 0;
    while (next_number(folder) >= 0)
        count++;
    closedir(folder);
    return count;
}

void process_close_files(int first) {
    DIR *folder = opendir("/proc/self/fd");
    for (int file; (file = next_number(folder)) >= 0;)
        if (file >= first && file != dirfd(folder))
            close(file);
    if (folder)
        closedir(folder);
}
