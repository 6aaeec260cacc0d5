#include "common/base/memory.h"
#include "common/link/link.h"

struct local_end {
    struct link link;
    struct local_end *other;
    struct packet *inbox;
    size_t next, count, capacity;
    void (*serve)(void *context);
    void *context;
};

static void local_send(struct link *link, struct packet packet) {
    struct local_end *other = ((struct local_end *)link)->other;
    RESERVE(other->inbox, other->capacity, other->count + 1);
    other->inbox[other->count++] = packet;
}

static bool local_receive(struct link *link, struct packet *packet) {
    struct local_end *end = (struct local_end *)link;
    if (end->count == 0 && end->serve)
        end->serve(end->context);
    if (end->count == 0)
        return false;
    *packet = end->inbox[end->next++];
    if (end->next == end->count)
        end->next = end->count = 0;
    return true;
}

static bool local_busy(struct link *link) {
    (void)link;
    return false;
}

static void local_close(struct link *link, bool intact, int exit_code) {
    (void)intact, (void)exit_code;
    struct local_end *ends = (struct local_end *)link;
    for (struct local_end *end = ends; end < ends + 2; end++) {
        for (size_t i = end->next; i < end->count; i++)
            free(end->inbox[i].bytes);
        free(end->inbox);
    }
    free(ends);
}

struct link_pair link_open_local(void (*serve)(void *context), void *context) {
    struct link link = {MASTER_RANK, 1, local_send, local_receive, local_busy, local_close};
    struct local_end *ends = NEW(struct local_end, 2);
    ends[0] = (struct local_end){.link = link, .other = &ends[1]};
    ends[1] =
        (struct local_end){.link = link, .other = &ends[0], .serve = serve, .context = context};
    return (struct link_pair){&ends[0].link, &ends[1].link};
}
