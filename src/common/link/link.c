#include "common/link/link.h"

#include <math.h>

void link_send(struct link *link, int peer, enum message_kind kind, struct codec *body) {
    link->send(link,
               (struct packet){peer, kind, body ? body->size : 0, body ? body->output : NULL});
}

double link_pause(double waited) {
    return fmin(fmax(waited / 8, 20e-6), 10e-3);
}
