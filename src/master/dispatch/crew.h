/* The master's side of its talk with the workers: turns messages into the scheduler's events, and
 * its assignments into messages. */
#pragma once

#include "common/config/config.h"
#include "common/transport/transport.h"
#include "common/transport/watch.h"
#include "master/dispatch/scheduler.h"

struct crew {
    struct transport *transport;
    const struct config *config;
    struct scheduler scheduler;
    struct awake_clock clock;
    double *heard; /* when each worker last was */
    double pulsed, pulsed_limit;
    bool any_ready, any_silent;
    bool signalled;     /* a worker was told to stop */
    struct error fault; /* why the first worker was lost */
    size_t losses_told;
    size_t hangs; /* simulations that the default time limit ended */
};

size_t crew_size(const struct transport *transport);
/* Sends every worker the config. */
void crew_start(struct crew *crew, struct transport *transport, const struct config *config);
/* Handles the messages that have arrived, and returns whether there were any. */
bool crew_listen(struct crew *crew);
/* Hands out what the scheduler assigns, and returns whether there was anything. */
bool crew_dispatch(struct crew *crew);
/* Sends pulses and gives up on silent workers. Call it several times a second. */
void crew_keep_in_touch(struct crew *crew);
/* Tells every worker to quit, whether or not a crew was started. */
void crew_dismiss(struct transport *transport);
void crew_free(struct crew *crew);
