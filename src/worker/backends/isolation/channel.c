#include "worker/backends/isolation/channel.h"

#include "common/base/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

static size_t point_size(const struct config *config) {
    return (config->space.n_values + simulator_width(&config->simulator)) * sizeof(double) +
           sizeof(size_t) + sizeof(struct simulation);
}

static size_t capacity(const struct config *config) {
    return 1 + (512 << 10) / point_size(config);
}

size_t channel_size(const struct config *config) {
    return sizeof(struct channel) + capacity(config) * point_size(config);
}

struct channel_view channel_view(struct channel *shared, const struct config *config) {
    struct channel_view view = {.shared = shared, .capacity = capacity(config)};
    view.scenarios = (void *)shared->rows;
    view.values = (void *)(view.scenarios + view.capacity);
    view.outputs = view.values + view.capacity * config->space.n_values;
    view.results = (void *)(view.outputs + view.capacity * simulator_width(&config->simulator));
    return view;
}

static bool transfer(int socket, char *bytes, size_t size, bool sending) {
    while (size > 0) {
        ssize_t done =
            sending ? send(socket, bytes, size, MSG_NOSIGNAL) : recv(socket, bytes, size, 0);
        if (done == 0 || (done < 0 && errno != EINTR))
            return false;
        if (done > 0) {
            bytes += done;
            size -= (size_t)done;
        }
    }
    return true;
}

bool channel_send(int socket, int value) {
    return transfer(socket, (char *)&value, sizeof value, true);
}

bool channel_receive(int socket, int *value) {
    return transfer(socket, (char *)value, sizeof *value, false);
}

static bool send_text(int socket, char *text) {
    return channel_send(socket, (int)strlen(text)) && transfer(socket, text, strlen(text), true);
}

static bool receive_text(int socket, char **text) {
    int length = 0;
    if (!channel_receive(socket, &length))
        return false;
    *text = NEW(char, (size_t)length + 1);
    return transfer(socket, *text, (size_t)length, false);
}

bool channel_send_source(int socket, const struct config_source *source) {
    bool ok = send_text(socket, source->path) && send_text(socket, source->folder) &&
              send_text(socket, source->text) && channel_send(socket, (int)source->n_overrides);
    for (size_t i = 0; i < source->n_overrides && ok; i++)
        ok = send_text(socket, source->overrides[i]);
    return ok;
}

bool channel_receive_source(int socket, struct config_source *source) {
    int count = 0;
    bool ok = receive_text(socket, &source->path) && receive_text(socket, &source->folder) &&
              receive_text(socket, &source->text) && channel_receive(socket, &count);
    source->n_overrides = (size_t)count;
    source->overrides = NEW(char *, source->n_overrides);
    for (size_t i = 0; i < source->n_overrides && ok; i++)
        ok = receive_text(socket, &source->overrides[i]);
    return ok;
}
