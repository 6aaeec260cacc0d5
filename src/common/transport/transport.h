/* Carries messages between the master and its workers. No call ever waits for a peer. */
#pragma once

#include "common/base/codec.h"
#include "common/base/error.h"

#define MASTER_RANK 0

enum message_kind {
    MESSAGE_SETUP,   /* to a worker: the config */
    MESSAGE_WORK,    /* to a worker: points to simulate after those that it has; none is a pulse */
    MESSAGE_QUIT,    /* to a worker */
    MESSAGE_READY,   /* to the master: the simulator has started */
    MESSAGE_RESULTS, /* to the master: the next results, in the points' order; none is a pulse */
    MESSAGE_BROKEN,  /* to the master: why this worker can simulate no more */
    MESSAGE_SIGNAL,  /* to the master: this worker got a signal to stop */
    MESSAGE_DIED,    /* from the transport itself: the peer is gone, or a transfer failed */
};

struct packet {
    int peer;
    enum message_kind kind;
    size_t size;
    unsigned char *bytes; /* the receiver frees them */
};

struct transport {
    int rank, size; /* the master and worker of a single process both have rank 0 and size 1 */
    /* Takes over the bytes. Messages to one peer arrive in order. */
    void (*send)(struct transport *transport, struct packet packet);
    /* False if nothing has arrived. */
    bool (*receive)(struct transport *transport, struct packet *packet);
    /* Whether a message needs further calls of `receive` to get through. */
    bool (*busy)(struct transport *transport);
    /* `intact` is false if a peer went silent. The process may then end here, with this code. */
    void (*close)(struct transport *transport, bool intact, int exit_code);
};

/* Takes over a saving codec's bytes; `body` may be NULL. */
void transport_send(struct transport *transport, int peer, enum message_kind kind,
                    struct codec *body);
/* How long to sleep after waiting this long in vain. It adds a small share to any wait, and lets
 * an idle rank wake only a hundred times a second. */
double transport_pause(double waited);

/* Starts MPI, which only this thread may then use. Returns NULL on error. */
struct transport *transport_open_mpi(int *argc, char ***argv, struct error *error);

/* Joins a master and a worker in one thread. The worker drives: whenever it finds no message, the
 * transport calls `serve`, in which the master does its part. Closing the master's end frees both.
 */
struct transport_pair {
    struct transport *master, *worker;
};
struct transport_pair transport_open_local(void (*serve)(void *context), void *context);
