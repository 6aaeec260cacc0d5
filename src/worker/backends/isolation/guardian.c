/* The process that leaves no orphan. It runs none of the user's code. See channel.h. */
#include "worker/backends/backend.h"
#include "worker/backends/isolation/host.h"
#include "worker/backends/system/folder.h"
#include "worker/backends/system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

struct guardian {
    struct channel *shared;
    struct config *config;
    const char *scratch;
    bool trace;
    int signals;
    pid_t host; /* 0 if there is none */
};

static void start_host(struct guardian *guardian) {
    pid_t host = fork();
    if (host == 0) {
        close(FILE_CONTROL);
        close(guardian->signals);
        host_serve(guardian->shared, guardian->config, guardian->scratch, guardian->trace);
    }
    guardian->host = host > 0 ? host : 0;
    channel_send(FILE_CONTROL, host > 0 ? host : -errno);
}

static void end_host(struct guardian *guardian) {
    if (!guardian->host)
        return;
    kill(-guardian->host, SIGKILL);
    kill(guardian->host, SIGKILL);
    int status = SIGKILL;
    process_wait(guardian->host, 5, &status);
    process_kill_descendants();
    guardian->host = 0;
    channel_send(FILE_CONTROL, status);
}

/* The host is reaped last, so that its group's number stays taken until the group is killed. */
static void reap_children(struct guardian *guardian) {
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0)
            return;
        if (ended.si_pid == guardian->host)
            end_host(guardian);
        else
            waitpid(ended.si_pid, NULL, 0);
    }
}

static void take_signal(struct guardian *guardian) {
    struct signalfd_siginfo info;
    if (read(guardian->signals, &info, sizeof info) != sizeof info)
        return;
    if (info.ssi_signo == SIGCHLD)
        reap_children(guardian);
    else if (info.ssi_signo != SIGCONT && info.ssi_signo != SIGWINCH)
        guardian->shared->job_signals++;
}

/* Returns when the supervisor is gone. */
static void serve(struct guardian *guardian) {
    for (;;) {
        struct pollfd files[] = {{guardian->signals, POLLIN, 0}, {FILE_CONTROL, POLLIN, 0}};
        poll(files, 2, -1);
        if (files[0].revents) {
            take_signal(guardian);
        } else if (files[1].revents) {
            int order = 0;
            if (!channel_receive(FILE_CONTROL, &order))
                return;
            if (order == ORDER_START)
                start_host(guardian);
            else
                end_host(guardian);
        }
    }
}

static bool prepare(struct guardian *guardian, int memory, struct error *error) {
    prctl(PR_SET_NAME, "sim-guardian"); /* so that ending the job by name spares it */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    process_close_files(FILE_END);
    for (int file = FILE_CONTROL; file < FILE_END; file++)
        fcntl(file, F_SETFD, FD_CLOEXEC);
    sigset_t all; /* blocked since before this program began */
    sigfillset(&all);
    guardian->signals = signalfd(-1, &all, SFD_CLOEXEC);
    guardian->shared = shmat(memory, NULL, 0);
    if (guardian->signals < 0 || guardian->shared == (void *)-1)
        return error_set(error, ERROR_RUNTIME, "cannot reach the worker: %s", strerror(errno));

    struct config_source source = {0};
    if (!channel_receive_source(FILE_CONTROL, &source))
        error_set(error, ERROR_RUNTIME, "the worker is gone");
    else if (chdir(source.folder) != 0)
        error_set(error, ERROR_RUNTIME, "cannot enter %s: %s", source.folder, strerror(errno));
    else
        guardian->config = config_load(&source, &simulator_schema, error);
    config_source_free(&source);
    return guardian->config != NULL;
}

void simulator_serve_if_child(int argc, char **argv) {
    if (argc != 5 || strcmp(argv[1], GUARDIAN_ARGUMENT) != 0)
        return;
    struct guardian guardian = {.scratch = argv[3][0] ? argv[3] : NULL, .trace = argv[4][0]};
    struct error error;
    if (!prepare(&guardian, (int)strtol(argv[2], NULL, 10), &error))
        fprintf(stderr, "%s\n", error.message);
    else
        serve(&guardian);
    end_host(&guardian);
    if (guardian.scratch && guardian.config)
        folder_remove(guardian.scratch);
    _exit(0);
}
