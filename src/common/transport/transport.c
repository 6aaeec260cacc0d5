#include "common/transport/transport.h"

#include <math.h>

void transport_send(struct transport *transport, int peer, enum message_kind kind,
                    struct codec *body) {
    transport->send(transport,
                    (struct packet){peer, kind, body ? body->size : 0, body ? body->output : NULL});
}

double transport_pause(double waited) {
    return fmin(fmax(waited / 8, 20e-6), 10e-3);
}
