/* How the three processes of an isolated simulator talk.
 *
 *   supervisor   the caller of simulator_run; it hands out points and keeps the time
 *   guardian     its child, in a process group of its own; it forks each host, and kills all that
 *                is left when a host ends or the supervisor is gone
 *   host         runs the back end, and so the user's code
 *
 * Points and results pass in bulk through shared memory. The host counts there what it has
 * finished, so the supervisor knows which point a crash or a hang belongs to. */
#pragma once

#include "worker/backends/simulator.h"

#include <stdatomic.h>

/* The guardian's arguments are this word, the shared memory's id, the scratch folder or "",
 * and "trace" or "". */
#define GUARDIAN_ARGUMENT "--guard-simulator"

/* The descriptors that the guardian starts with. The last three are files in memory. */
enum channel_file {
    FILE_CONTROL = 3, /* a socket between supervisor and guardian */
    FILE_WAKE_HOST,
    FILE_WAKE_SUPERVISOR,
    FILE_STDOUT,
    FILE_STDERR,
    FILE_TRACE,
    FILE_END,
};

/* The control socket carries the config's source and then these orders, each an int. The guardian
 * answers ORDER_START with the host's pid, and sends its wait status when it has ended. */
enum order { ORDER_START, ORDER_KILL };

/* The host leaves PHASE_OPENING and PHASE_WORKING, and the supervisor leaves PHASE_IDLE. */
enum phase { PHASE_OPENING, PHASE_IDLE, PHASE_WORKING, PHASE_CLOSING };

/* A faulty plugin can write here, so the supervisor checks whatever it reads. */
struct channel {
    atomic_int phase;
    atomic_uint job_signals; /* how often the guardian was told to end, along with the whole job */
    atomic_size_t finished;  /* the host goes idle at `count`, and after any failure */
    size_t count;
    bool values_only;     /* see model_try_values */
    _Atomic double began; /* clock_now() when the running point began; 0 between points */
    atomic_bool starting; /* see struct workplace */
    bool restart;         /* these four are the last evaluation's */
    bool quoted;
    bool program_ended; /* so the next point's starts anew, though the host stays */
    int signal;
    struct error open_error; /* its kind is 0 if the back end opened */
    double rows[];           /* see struct channel_view */
};

struct channel_view {
    struct channel *shared;
    size_t capacity; /* points */
    size_t *scenarios;
    double *values, *outputs;
    struct simulation *results;
};

size_t channel_size(const struct config *config);
struct channel_view channel_view(struct channel *shared, const struct config *config);

/* All are false once the other end is gone. */
bool channel_send(int socket, int value);
bool channel_receive(int socket, int *value);
bool channel_send_source(int socket, const struct config_source *source);
bool channel_receive_source(int socket, struct config_source *source);
