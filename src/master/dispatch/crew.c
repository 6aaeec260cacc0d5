#include "master/dispatch/crew.h"

#include "common/base/memory.h"
#include "common/display/text.h"
#include "common/transport/message.h"
#include "master/progress.h"

#include <math.h>

enum { MOST_MESSAGES_AT_ONCE = 64, MOST_LOSSES_TOLD = 5 };

size_t crew_size(const struct transport *transport) {
    return transport->size > 1 ? (size_t)transport->size - 1 : 1;
}

static int rank_of(const struct transport *transport, size_t worker) {
    return transport->size > 1 ? (int)worker + 1 : 0;
}

void crew_start(struct crew *crew, struct transport *transport, const struct config *config) {
    *crew = (struct crew){
        .transport = transport, .config = config, .heard = NEW(double, crew_size(transport))};
    scheduler_init(&crew->scheduler, crew_size(transport), config->simulator.retries);
    for (size_t worker = 0; worker < crew_size(transport); worker++) {
        struct config_source source = config->source;
        struct codec body = codec_saver();
        message_source(&body, &source);
        transport_send(transport, rank_of(transport, worker), MESSAGE_SETUP, &body);
    }
}

/* If no worker ever starts, the first one's error is the run's and is printed only as that. */
static void tell_losses(struct crew *crew, const struct error *cause) {
    const struct scheduler *scheduler = &crew->scheduler;
    size_t left = scheduler->n_workers - scheduler->n_lost;
    if (crew->any_ready && left > 0 && crew->losses_told++ < MOST_LOSSES_TOLD)
        progress_note("%s; going on with %zu worker%s", cause->message, left, text_plural(left));
}

static void lose(struct crew *crew, size_t worker, bool blame, struct error *cause) {
    if (crew->scheduler.workers[worker].state == WORKER_LOST)
        return;
    scheduler_lose(&crew->scheduler, worker, blame);
    if (crew->transport->size > 1)
        error_prefix(cause, "rank %d", rank_of(crew->transport, worker));
    /* Otherwise it would wait for pulses, and then take its master for lost. */
    transport_send(crew->transport, rank_of(crew->transport, worker), MESSAGE_QUIT, NULL);
    if (crew->scheduler.n_lost == 1)
        crew->fault = *cause;
    tell_losses(crew, cause);
}

static void take_ready(struct crew *crew, size_t worker) {
    bool first = !crew->any_ready;
    crew->any_ready = true;
    scheduler_ready(&crew->scheduler, worker, crew->heard[worker]);
    if (first && crew->scheduler.n_lost > 0)
        tell_losses(crew, &crew->fault);
}

static void tell_of_hang(struct crew *crew, double seconds) {
    if (crew->hangs++ == 0)
        progress_note("a simulation was ended as hung after %s; if good runs can take that long, "
                      "set simulator.timeout",
                      text_duration(seconds).text);
}

static void take_results(struct crew *crew, size_t worker, struct codec *body) {
    struct scheduler *scheduler = &crew->scheduler;
    struct job *job;
    while (body->position < body->size && (job = scheduler_awaited(scheduler, worker))) {
        message_result(body, &job->result, job->outputs, crew->config->simulator.n_outputs);
        if (body->failed)
            return;
        job->rank = rank_of(crew->transport, worker);
        if (job->result.status == SAMPLE_TIMEOUT && crew->config->simulator.timeout == 0)
            tell_of_hang(crew, job->result.seconds);
        size_t aside = scheduler_report(scheduler, worker, crew->heard[worker]);
        if (aside < scheduler->n_workers)
            progress_note(
                "rank %d is set aside, as its runs fail and then succeed on other ranks: %s",
                rank_of(crew->transport, aside), scheduler->workers[aside].last_failure.message);
    }
}

static void handle(struct crew *crew, const struct packet *packet) {
    size_t worker = (size_t)(packet->peer - rank_of(crew->transport, 0));
    if (worker >= crew->scheduler.n_workers)
        return;
    struct codec body = codec_loader(packet->bytes, packet->size);
    crew->heard[worker] = awake_now(&crew->clock);
    if (packet->kind == MESSAGE_RESULTS) {
        take_results(crew, worker, &body);
    } else if (packet->kind == MESSAGE_READY) {
        take_ready(crew, worker);
    } else if (packet->kind == MESSAGE_SIGNAL) {
        crew->signalled = true;
    } else {
        struct error cause = {ERROR_RUNTIME, "its process has died"};
        if (packet->kind == MESSAGE_BROKEN)
            message_error(&body, &cause);
        lose(crew, worker, packet->kind == MESSAGE_DIED, &cause);
    }
}

bool crew_listen(struct crew *crew) {
    struct packet packet;
    size_t count = 0;
    for (; count < MOST_MESSAGES_AT_ONCE && crew->transport->receive(crew->transport, &packet);
         count++) {
        handle(crew, &packet);
        free(packet.bytes);
    }
    return count > 0;
}

static void send_work(struct crew *crew, struct assignment assignment) {
    struct work_heading heading = {pace_time_limit(&crew->scheduler.pace)};
    struct codec body = codec_saver();
    CODEC_VALUE(&body, heading);
    const struct job *job = assignment.first;
    for (size_t i = 0; i < assignment.count; i++, job = job->next)
        codec_doubles(&body, job->values, crew->config->space.n_values);
    transport_send(crew->transport, rank_of(crew->transport, assignment.worker), MESSAGE_WORK,
                   &body);
}

bool crew_dispatch(struct crew *crew) {
    double now = awake_now(&crew->clock);
    struct assignment assignment;
    bool any = false;
    for (; scheduler_assign(&crew->scheduler, now, &assignment); any = true)
        send_work(crew, assignment);
    return any;
}

static void lose_silent(struct crew *crew, size_t worker) {
    struct error cause;
    error_set(&cause, ERROR_RUNTIME, "it has been silent for %s (run.worker_timeout)",
              text_duration(crew->config->run.worker_timeout).text);
    lose(crew, worker, true, &cause);
    crew->any_silent = true;
}

void crew_keep_in_touch(struct crew *crew) {
    double now = awake_now(&crew->clock), timeout = crew->config->run.worker_timeout;
    double limit = pace_time_limit(&crew->scheduler.pace);
    bool pulse = now - crew->pulsed > timeout / PULSES_PER_TIMEOUT ||
                 fabs(limit - crew->pulsed_limit) > 0.1 * limit;
    if (pulse) {
        crew->pulsed = now;
        crew->pulsed_limit = limit;
    }
    for (size_t worker = 0; worker < crew->scheduler.n_workers; worker++) {
        if (crew->scheduler.workers[worker].state == WORKER_LOST)
            continue;
        if (crew->transport->size > 1 && now - crew->heard[worker] > timeout)
            lose_silent(crew, worker);
        else if (pulse)
            send_work(crew, (struct assignment){.worker = worker});
    }
}

void crew_dismiss(struct transport *transport) {
    for (size_t worker = 0; worker < crew_size(transport); worker++)
        transport_send(transport, rank_of(transport, worker), MESSAGE_QUIT, NULL);
}

void crew_free(struct crew *crew) {
    scheduler_free(&crew->scheduler);
    free(crew->heard);
}
