#include "master/dispatch/worker_pool.h"

#include "common/base/memory.h"
#include "common/display/text.h"
#include "common/transport/message.h"
#include "master/console.h"

#include <math.h>

enum { MOST_MESSAGES_AT_ONCE = 64, MOST_LOSSES_TOLD = 5 };

size_t worker_pool_size(const struct transport *transport) {
    return transport->size > 1 ? (size_t)transport->size - 1 : 1;
}

static int rank_of(const struct transport *transport, size_t worker) {
    return transport->size > 1 ? (int)worker + 1 : 0;
}

void worker_pool_start(struct worker_pool *pool, struct transport *transport,
                       const struct config *config, const struct secrets *secrets) {
    *pool = (struct worker_pool){.transport = transport,
                                 .config = config,
                                 .secrets = secrets,
                                 .heard = NEW(double, worker_pool_size(transport))};
    scheduler_init(&pool->scheduler, worker_pool_size(transport), config->simulator.retries);
    for (size_t worker = 0; worker < worker_pool_size(transport); worker++) {
        struct config_source source = config->source;
        struct codec body = codec_saver();
        message_source(&body, &source);
        transport_send(transport, rank_of(transport, worker), MESSAGE_SETUP, &body);
    }
}

/* If no worker ever starts, the first one's error is the run's and is printed only as that. */
static void tell_losses(struct worker_pool *pool, const struct error *cause) {
    const struct scheduler *scheduler = &pool->scheduler;
    size_t left = scheduler->n_workers - scheduler->n_lost;
    if (pool->any_ready && left > 0 && pool->losses_told++ < MOST_LOSSES_TOLD)
        console_note("%s; going on with %zu worker%s", cause->message, left, text_plural(left));
}

static void lose(struct worker_pool *pool, size_t worker, bool blame, struct error *cause) {
    if (pool->scheduler.workers[worker].state == WORKER_LOST)
        return;
    scheduler_lose(&pool->scheduler, worker, blame);
    if (pool->transport->size > 1)
        error_prefix(cause, "rank %d", rank_of(pool->transport, worker));
    /* Otherwise it would wait for pulses, and then take its master for lost. */
    transport_send(pool->transport, rank_of(pool->transport, worker), MESSAGE_QUIT, NULL);
    if (pool->scheduler.n_lost == 1)
        pool->fault = *cause;
    tell_losses(pool, cause);
}

static void take_ready(struct worker_pool *pool, size_t worker) {
    bool first = !pool->any_ready;
    pool->any_ready = true;
    scheduler_ready(&pool->scheduler, worker, pool->heard[worker]);
    if (first && pool->scheduler.n_lost > 0)
        tell_losses(pool, &pool->fault);
}

static void tell_of_hang(struct worker_pool *pool, double seconds) {
    if (pool->hangs++ == 0)
        console_note("a simulation was ended as hung after %s; if good runs can take that long, "
                     "set simulator.timeout",
                     text_duration(seconds).text);
}

static void take_results(struct worker_pool *pool, size_t worker, struct codec *body) {
    struct scheduler *scheduler = &pool->scheduler;
    struct job *job;
    while (body->position < body->size && (job = scheduler_awaited(scheduler, worker))) {
        message_result(body, &job->result, job->outputs, simulator_width(&pool->config->simulator));
        if (body->failed)
            return;
        secrets_mask(pool->secrets, job->result.message);
        job->rank = rank_of(pool->transport, worker);
        if (job->result.status == SAMPLE_TIMEOUT && pool->config->simulator.timeout == 0)
            tell_of_hang(pool, job->result.seconds);
        size_t aside = scheduler_report(scheduler, worker, pool->heard[worker]);
        if (aside < scheduler->n_workers)
            console_note(
                "rank %d is set aside, as its runs fail and then succeed on other ranks: %s",
                rank_of(pool->transport, aside), scheduler->workers[aside].last_failure.message);
    }
}

static void handle(struct worker_pool *pool, const struct packet *packet) {
    size_t worker = (size_t)(packet->peer - rank_of(pool->transport, 0));
    if (worker >= pool->scheduler.n_workers)
        return;
    struct codec body = codec_loader(packet->bytes, packet->size);
    pool->heard[worker] = awake_now(&pool->clock);
    if (packet->kind == MESSAGE_RESULTS) {
        take_results(pool, worker, &body);
    } else if (packet->kind == MESSAGE_READY) {
        take_ready(pool, worker);
    } else if (packet->kind == MESSAGE_SIGNAL) {
        pool->signalled = true;
    } else {
        struct error cause = {ERROR_RUNTIME, "its process has died or cannot be reached"};
        if (packet->kind == MESSAGE_BROKEN)
            message_error(&body, &cause);
        secrets_mask(pool->secrets, cause.message);
        lose(pool, worker, packet->kind == MESSAGE_DIED, &cause);
    }
}

bool worker_pool_receive(struct worker_pool *pool) {
    struct packet packet;
    size_t count = 0;
    for (; count < MOST_MESSAGES_AT_ONCE && pool->transport->receive(pool->transport, &packet);
         count++) {
        handle(pool, &packet);
        free(packet.bytes);
    }
    return count > 0;
}

static void send_work(struct worker_pool *pool, struct assignment assignment) {
    struct work_heading heading = {pace_time_limit(&pool->scheduler.pace), assignment.count};
    struct codec body = codec_saver();
    CODEC_VALUE(&body, heading);
    const struct job *job = assignment.first;
    for (size_t i = 0; i < assignment.count; i++, job = job->next)
        codec_bytes(&body, &(size_t){job->scenario}, sizeof job->scenario);
    job = assignment.first;
    for (size_t i = 0; i < assignment.count; i++, job = job->next)
        codec_doubles(&body, job->values, pool->config->space.n_values);
    transport_send(pool->transport, rank_of(pool->transport, assignment.worker), MESSAGE_WORK,
                   &body);
}

bool worker_pool_dispatch(struct worker_pool *pool) {
    double now = awake_now(&pool->clock);
    struct assignment assignment;
    bool any = false;
    for (; scheduler_assign(&pool->scheduler, now, &assignment); any = true)
        send_work(pool, assignment);
    return any;
}

static void lose_silent(struct worker_pool *pool, size_t worker) {
    struct error cause;
    error_set(&cause, ERROR_RUNTIME, "it has been silent for %s (run.worker_timeout)",
              text_duration(pool->config->run.worker_timeout).text);
    lose(pool, worker, true, &cause);
    pool->any_silent = true;
}

void worker_pool_send_pulses(struct worker_pool *pool) {
    double now = awake_now(&pool->clock), timeout = pool->config->run.worker_timeout;
    double limit = pace_time_limit(&pool->scheduler.pace);
    bool pulse = now - pool->pulsed > timeout / PULSES_PER_TIMEOUT ||
                 fabs(limit - pool->pulsed_limit) > 0.1 * limit;
    if (pulse) {
        pool->pulsed = now;
        pool->pulsed_limit = limit;
    }
    for (size_t worker = 0; worker < pool->scheduler.n_workers; worker++) {
        if (pool->scheduler.workers[worker].state == WORKER_LOST)
            continue;
        if (pool->transport->size > 1 && now - pool->heard[worker] > timeout)
            lose_silent(pool, worker);
        else if (pulse)
            send_work(pool, (struct assignment){.worker = worker});
    }
}

void worker_pool_dismiss(struct transport *transport) {
    for (size_t worker = 0; worker < worker_pool_size(transport); worker++)
        transport_send(transport, rank_of(transport, worker), MESSAGE_QUIT, NULL);
}

void worker_pool_free(struct worker_pool *pool) {
    scheduler_free(&pool->scheduler);
    free(pool->heard);
}
