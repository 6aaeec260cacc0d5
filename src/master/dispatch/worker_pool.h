/* The master's side of its talk with the workers: turns messages into the scheduler's events, and
 * its assignments into messages. */
#pragma once

#include "common/config/secrets.h"
#include "common/transport/transport.h"
#include "common/transport/watch.h"
#include "master/dispatch/scheduler.h"

struct worker_pool {
    struct transport *transport;
    const struct config *config;
    const struct secrets *secrets; /* masked in all that workers say */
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

size_t worker_pool_size(const struct transport *transport);
/* Sends every worker the config. */
void worker_pool_start(struct worker_pool *pool, struct transport *transport,
                       const struct config *config, const struct secrets *secrets);
/* Handles the messages that have arrived, and returns whether there were any. */
bool worker_pool_receive(struct worker_pool *pool);
/* Hands out what the scheduler assigns, and returns whether there was anything. */
bool worker_pool_dispatch(struct worker_pool *pool);
/* Sends pulses and gives up on silent workers. Call it several times a second. */
void worker_pool_send_pulses(struct worker_pool *pool);
/* Tells every worker to quit, whether or not a pool was started. */
void worker_pool_dismiss(struct transport *transport);
void worker_pool_free(struct worker_pool *pool);
