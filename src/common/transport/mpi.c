/* The only file that uses MPI. A blocking call would spin a core, or hang on a lost peer, so
 * every transfer is started and then tested. */
#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/transport/transport.h"

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#ifdef MMOPT_HAVE_ULFM
#include <mpi-ext.h>
#endif

enum { FINALIZE_SECONDS = 30 };

struct transfer {
    struct packet packet;
    MPI_Request request;
};

struct transfers {
    struct transfer *items;
    size_t count, capacity;
};

struct mpi_transport {
    struct transport transport;
    struct transfers sends, receives;
    bool *cut_off; /* by rank: a message between the two was lost */
    int n_deaths, n_deaths_told;
};

static void transfers_add(struct transfers *list, struct transfer transfer) {
    RESERVE(list->items, list->capacity, list->count + 1);
    list->items[list->count++] = transfer;
}

/* A transfer that failed is over too. */
static bool is_over(struct transfer *transfer, bool *failed) {
    int done = 0;
    *failed = MPI_Test(&transfer->request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS;
    return done || *failed;
}

/* After a lost message, the two sides would disagree about which result answers which point. */
static void report_lost(struct mpi_transport *mpi, int peer) {
    transfers_add(&mpi->receives,
                  (struct transfer){{.peer = peer, .kind = MESSAGE_DIED}, MPI_REQUEST_NULL});
    mpi->cut_off[peer] = true;
}

static void finish_sends(struct mpi_transport *mpi) {
    struct transfers *sends = &mpi->sends;
    size_t kept = 0;
    for (size_t i = 0; i < sends->count; i++) {
        bool failed;
        struct transfer *transfer = &sends->items[i];
        if (!is_over(transfer, &failed)) {
            sends->items[kept++] = *transfer;
            continue;
        }
        if (failed)
            report_lost(mpi, transfer->packet.peer);
        free(transfer->packet.bytes);
    }
    sends->count = kept;
}

static void mpi_send(struct transport *transport, struct packet packet) {
    struct mpi_transport *mpi = (struct mpi_transport *)transport;
    struct transfer transfer = {packet, MPI_REQUEST_NULL};
    if (mpi->cut_off[packet.peer] && packet.kind != MESSAGE_QUIT) {
        free(packet.bytes);
    } else if (MPI_Isend(packet.bytes, (int)packet.size, MPI_BYTE, packet.peer, (int)packet.kind,
                         MPI_COMM_WORLD, &transfer.request) == MPI_SUCCESS) {
        transfers_add(&mpi->sends, transfer);
    } else {
        free(packet.bytes);
        report_lost(mpi, packet.peer);
    }
}

#ifdef MMOPT_HAVE_ULFM
/* Probing for any source fails until every death has been acknowledged. */
static void note_deaths(struct mpi_transport *mpi) {
    int count = 0;
    if (MPIX_Comm_ack_failed(MPI_COMM_WORLD, mpi->transport.size, &count) == MPI_SUCCESS)
        mpi->n_deaths = count;
}

/* MPI_UNDEFINED if it cannot be told. The rank's silence then gives it away. */
static int dead_rank(int index) {
    MPI_Group dead, world;
    int rank = MPI_UNDEFINED;
    if (MPIX_Comm_get_failed(MPI_COMM_WORLD, &dead) != MPI_SUCCESS)
        return MPI_UNDEFINED;
    if (MPI_Comm_group(MPI_COMM_WORLD, &world) == MPI_SUCCESS) {
        if (MPI_Group_translate_ranks(dead, 1, &index, world, &rank) != MPI_SUCCESS)
            rank = MPI_UNDEFINED;
        MPI_Group_free(&world);
    }
    MPI_Group_free(&dead);
    return rank;
}
#else
static void note_deaths(struct mpi_transport *mpi) {
    (void)mpi;
}

static int dead_rank(int index) {
    return index;
}
#endif

static void start_receive(struct mpi_transport *mpi) {
    int found = 0, size = 0;
    MPI_Message message;
    MPI_Status status;
    /* The first probe may only make the progress that lets the second see the message. */
    for (int attempt = 0; attempt < 2 && !found; attempt++)
        if (MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &message, &status) !=
            MPI_SUCCESS) {
            note_deaths(mpi);
            found = 0;
        }
    if (!found)
        return;
    if (MPI_Get_count(&status, MPI_BYTE, &size) != MPI_SUCCESS || size == MPI_UNDEFINED) {
        report_lost(mpi, status.MPI_SOURCE);
        return;
    }
    struct transfer transfer = {{status.MPI_SOURCE, (enum message_kind)status.MPI_TAG, (size_t)size,
                                 memory_resize(NULL, (size_t)size, 1)},
                                MPI_REQUEST_NULL};
    if (MPI_Imrecv(transfer.packet.bytes, size, MPI_BYTE, &message, &transfer.request) !=
        MPI_SUCCESS) {
        transfer.packet.kind = MESSAGE_DIED;
        transfer.request = MPI_REQUEST_NULL;
    }
    transfers_add(&mpi->receives, transfer);
}

static bool follows_another(const struct transfers *list, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (list->items[i].packet.peer == list->items[index].packet.peer)
            return true;
    return false;
}

static bool finish_receive(struct transfers *receives, struct packet *packet) {
    for (size_t i = 0; i < receives->count; i++) {
        struct transfer *transfer = &receives->items[i];
        bool failed;
        if (follows_another(receives, i) || !is_over(transfer, &failed))
            continue;
        *packet = transfer->packet;
        if (failed)
            packet->kind = MESSAGE_DIED;
        memmove(transfer, transfer + 1, (--receives->count - i) * sizeof *transfer);
        return true;
    }
    return false;
}

static bool mpi_receive(struct transport *transport, struct packet *packet) {
    struct mpi_transport *mpi = (struct mpi_transport *)transport;
    start_receive(mpi);
    if (finish_receive(&mpi->receives, packet))
        return true;
    finish_sends(mpi);
    if (mpi->n_deaths_told == mpi->n_deaths)
        return false;
    *packet = (struct packet){.peer = dead_rank(mpi->n_deaths_told++), .kind = MESSAGE_DIED};
    return true;
}

static bool mpi_busy(struct transport *transport) {
    struct mpi_transport *mpi = (struct mpi_transport *)transport;
    finish_sends(mpi);
    return mpi->sends.count > 0 || mpi->receives.count > 0;
}

/* Lets the last messages out, and takes in those that nobody waits for any more. */
static void drain(struct transport *transport) {
    double start = clock_now();
    do {
        struct packet packet;
        while (mpi_receive(transport, &packet))
            free(packet.bytes);
        clock_sleep(transport_pause(clock_now() - start));
    } while (mpi_busy(transport) && clock_now() - start < 1);
}

static volatile sig_atomic_t final_code;

static void leave(int signal) {
    (void)signal;
    _exit(final_code);
}

static void mpi_close(struct transport *transport, bool intact, int exit_code) {
    struct mpi_transport *mpi = (struct mpi_transport *)transport;
    fflush(NULL);
    drain(transport);
    /* MPI_Finalize waits for every rank, so it never returns if one cannot be reached. */
    final_code = exit_code;
    signal(SIGALRM, leave);
    if (transport->rank == MASTER_RANK || !intact)
        alarm(FINALIZE_SECONDS);
    if (!intact && transport->rank != MASTER_RANK)
        _exit(exit_code);
    if (!intact)
        MPI_Abort(MPI_COMM_WORLD, exit_code);
    MPI_Finalize();
    struct transfers *lists[] = {&mpi->sends, &mpi->receives};
    for (size_t list = 0; list < LENGTH(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++)
            free(lists[list]->items[i].packet.bytes);
        free(lists[list]->items);
    }
    free(mpi->cut_off);
    free(mpi);
}

struct transport *transport_open_mpi(int *argc, char ***argv, struct error *error) {
    struct transport transport = {0, 0, mpi_send, mpi_receive, mpi_busy, mpi_close};
    /* Ranks sleep when idle. Yielding as well would cost a whole time slice on a busy node. */
    setenv("OMPI_MCA_mpi_yield_when_idle", "0", 1);
    int provided = MPI_THREAD_SINGLE;
    if (MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS ||
        MPI_Comm_rank(MPI_COMM_WORLD, &transport.rank) != MPI_SUCCESS ||
        MPI_Comm_size(MPI_COMM_WORLD, &transport.size) != MPI_SUCCESS ||
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN) != MPI_SUCCESS) {
        error_set(error, ERROR_RUNTIME, "the MPI library failed to start");
        return NULL;
    }
    if (provided < MPI_THREAD_FUNNELED) {
        MPI_Finalize();
        error_set(error, ERROR_RUNTIME,
                  "this MPI library allows no threads beside it (MPI_THREAD_FUNNELED); build "
                  "mmopt-mpi with one that does");
        return NULL;
    }
    struct mpi_transport *mpi = NEW(struct mpi_transport, 1);
    mpi->transport = transport;
    mpi->cut_off = NEW(bool, (size_t)transport.size);
    return &mpi->transport;
}
