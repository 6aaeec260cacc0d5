#include "worker/backends/isolation/link.h"

#include "common/base/memory.h"
#include "worker/backends/backend.h"
#include "worker/backends/isolation/environment.h"
#include "worker/backends/isolation/library_path.h"
#include "worker/backends/system/capture.h"
#include "worker/backends/system/folder.h"
#include "worker/backends/system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <unistd.h>

static bool fail(const char *action, int code, struct error *error) {
    return error_set(error, ERROR_RUNTIME, "cannot %s: %s", action, strerror(code));
}

/* Moves a descriptor clear of the numbers that the guardian's get. */
static int lift(int file) {
    if (file < 0)
        return file;
    int lifted = fcntl(file, F_DUPFD_CLOEXEC, FILE_END);
    close(file);
    return lifted;
}

bool link_open(struct link *link, const struct config *config, bool trace, struct error *error) {
    *link = (struct link){.config = config, .trace = trace};
    struct config_source source = config_source_copy(&config->source);
    link->secrets = secrets_extract(&source);
    config_source_free(&source);
    /* Unlike a mapped file, this kind of shared memory is free of the limit on file sizes. */
    link->memory = shmget(IPC_PRIVATE, channel_size(config), 0600);
    void *shared = shmat(link->memory, NULL, 0);
    if (link->memory < 0 || shared == (void *)-1)
        return fail("share memory with the simulator", errno, error);
    shmctl(link->memory, IPC_RMID, NULL); /* it goes with its last user */
    link->channel = channel_view(shared, config);
    for (int i = FILE_WAKE_HOST; i < FILE_END; i++) {
        link->files[i] = lift(i < FILE_STDOUT ? eventfd(0, EFD_CLOEXEC) : capture_create());
        if (link->files[i] < 0)
            return fail("open a channel to the simulator", errno, error);
    }
    return true;
}

static bool make_scratch(struct link *link, struct error *error) {
    const struct backend_settings *settings = backend_settings(link->config);
    if (!settings->backend->needs_scratch)
        return true;
    const char *parent = settings->scratch_folder ? settings->scratch_folder : getenv("TMPDIR");
    parent = parent && parent[0] ? parent : "/tmp";
    char *name = memory_printf("%s/mmopt-XXXXXX", parent);
    link->scratch = mkdtemp(name) ? realpath(name, NULL) : NULL;
    if (!link->scratch)
        error_set(error, ERROR_RUNTIME,
                  "cannot create a folder in %s: %s; set simulator.scratch_folder", parent,
                  strerror(errno));
    free(name);
    return link->scratch != NULL;
}

/* Returns an errno. */
static int spawn_guardian(struct link *link, int control) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, link->files[FILE_STDOUT], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, link->files[FILE_STDERR], STDERR_FILENO);
    for (int i = FILE_CONTROL; i < FILE_END; i++)
        posix_spawn_file_actions_adddup2(&actions, i == FILE_CONTROL ? control : link->files[i], i);

    /* Signals for the job's process group or terminal must not reach the simulator. A session of
     * its own would do that too, but the scheduler would then disregard the job's `nice`. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);

    char memory[16];
    snprintf(memory, sizeof memory, "%d", link->memory);
    char *scratch = link->scratch ? link->scratch : "";
    char *trace = link->trace ? "trace" : "";
    char *arguments[] = {"sim-guardian", GUARDIAN_ARGUMENT, memory, scratch, trace, NULL};
    char **environment = environment_make(link->config);
    environment = library_path_extend(environment, link->config, link->scratch);
    int code = posix_spawn(&link->guardian, "/proc/self/exe", &actions, &attributes, arguments,
                           environment);
    environment_free(environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

static bool start_guardian(struct link *link, struct error *error) {
    int ends[2];
    if (!make_scratch(link, error))
        return false;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail("open a channel to the simulator", errno, error);
    link->files[FILE_CONTROL] = lift(ends[0]);
    ends[1] = lift(ends[1]);
    int code = spawn_guardian(link, ends[1]);
    close(ends[1]);
    if (code != 0)
        return fail("start a process for the simulator", code, error);
    channel_send_source(link->files[FILE_CONTROL], &link->config->source);
    return true;
}

static void end_guardian(struct link *link) {
    if (link->files[FILE_CONTROL] > 0)
        close(link->files[FILE_CONTROL]);
    if (link->guardian)
        process_wait(link->guardian, 20, NULL);
    if (link->scratch)
        folder_remove(link->scratch); /* in case the guardian was killed */
    free(link->scratch);
    link->scratch = NULL;
    link->files[FILE_CONTROL] = link->guardian = 0;
}

void link_close(struct link *link) {
    end_guardian(link);
    for (int i = FILE_WAKE_HOST; i < FILE_END; i++)
        if (link->files[i] > 0)
            close(link->files[i]);
    if (link->channel.shared)
        shmdt(link->channel.shared);
    secrets_free(&link->secrets);
}

bool link_start_host(struct link *link, struct error *error) {
    struct channel *shared = link->channel.shared;
    shared->phase = PHASE_OPENING;
    shared->began = 0;
    shared->starting = shared->restart = false;
    shared->open_error.kind = 0;
    capture_clear(link->files[FILE_STDOUT]);
    capture_clear(link->files[FILE_STDERR]);
    if (!link->guardian && !start_guardian(link, error))
        return false;

    int host = 0;
    if (!channel_send(link->files[FILE_CONTROL], ORDER_START) ||
        !channel_receive(link->files[FILE_CONTROL], &host)) {
        end_guardian(link);
        char *words = capture_last_words(link->files[FILE_STDERR]);
        error_set(error, ERROR_RUNTIME, "the simulator's process ended at once: %s", words);
        free(words);
        return false;
    }
    link->host = host > 0 ? host : 0;
    return host > 0 || fail("start a process for the simulator", -host, error);
}

static int receive_end(struct link *link) {
    int status = SIGKILL;
    if (!channel_receive(link->files[FILE_CONTROL], &status)) {
        kill(-link->host, SIGKILL); /* something killed the guardian */
        end_guardian(link);
    }
    link->host = 0;
    return status;
}

bool link_wait(struct link *link, double seconds, int *wait_status) {
    struct pollfd files[] = {{link->files[FILE_WAKE_SUPERVISOR], POLLIN, 0},
                             {link->files[FILE_CONTROL], POLLIN, 0}};
    poll(files, 2, (int)ceil(1e3 * fmax(seconds, 0)));
    eventfd_t count;
    if (files[0].revents)
        eventfd_read(files[0].fd, &count);
    else if (files[1].revents)
        *wait_status = receive_end(link);
    return !link->host;
}

void link_order(struct link *link, enum phase phase) {
    link->channel.shared->phase = phase;
    eventfd_write(link->files[FILE_WAKE_HOST], 1);
}

void link_kill_host(struct link *link) {
    if (link->host) {
        channel_send(link->files[FILE_CONTROL], ORDER_KILL);
        receive_end(link);
    }
}
