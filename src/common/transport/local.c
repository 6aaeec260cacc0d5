#include "common/base/memory.h"
#include "common/transport/transport.h"

struct local_end {
    struct transport transport;
    struct local_end *other;
    struct packet *inbox;
    size_t next, count, capacity;
    void (*serve)(void *context);
    void *context;
};

static void local_send(struct transport *transport, struct packet packet) {
    struct local_end *other = ((struct local_end *)transport)->other;
    RESERVE(other->inbox, other->capacity, other->count + 1);
    other->inbox[other->count++] = packet;
}

static bool local_receive(struct transport *transport, struct packet *packet) {
    struct local_end *end = (struct local_end *)transport;
    if (end->count == 0 && end->serve)
        end->serve(end->context);
    if (end->count == 0)
        return false;
    *packet = end->inbox[end->next++];
    if (end->next == end->count)
        end->next = end->count = 0;
    return true;
}

static bool local_busy(struct transport *transport) {
    (void)transport;
    return false;
}

static void local_close(struct transport *transport, bool intact, int exit_code) {
    (void)intact, (void)exit_code;
    struct local_end *ends = (struct local_end *)transport;
    for (struct local_end *end = ends; end < ends + 2; end++) {
        for (size_t i = end->next; i < end->count; i++)
            free(end->inbox[i].bytes);
        free(end->inbox);
    }
    free(ends);
}

struct transport_pair transport_open_local(void (*serve)(void *context), void *context) {
    struct transport transport = {MASTER_RANK,   1,          local_send,
                                  local_receive, local_busy, local_close};
    struct local_end *ends = NEW(struct local_end, 2);
    ends[0] = (struct local_end){.transport = transport, .other = &ends[1]};
    ends[1] = (struct local_end){
        .transport = transport, .other = &ends[0], .serve = serve, .context = context};
    return (struct transport_pair){&ends[0].transport, &ends[1].transport};
}
