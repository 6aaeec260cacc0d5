#include "worker/worker.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/display/text.h"
#include "common/transport/message.h"
#include "common/transport/watch.h"
#include "worker/backends/simulator.h"

#include <math.h>
#include <stdint.h>

static const double attention_interval = 0.02; /* between looks at the transport while simulating */

struct work {
    size_t *scenarios;
    size_t count, capacity;
    double *values;
    size_t n_values, values_capacity;
};

/* Times are on the awake clock. */
struct worker {
    struct transport *transport;
    struct config *config;
    struct simulator *simulator;
    bool quit, orphaned, told_signal, told_wear;
    struct awake_clock clock;
    double heard, spoke, attended;

    struct work queued, running;
    double *outputs;
    struct simulation *results;
    size_t outputs_capacity, results_capacity;
    size_t reported;      /* results of the running batch that the master has */
    double point_started; /* when the running simulation was first seen */
    double time_limit;    /* the master's, for a config without a timeout */
    double startup;       /* how long the simulator took to start */
    bool overdue;
};

static void say(struct worker *worker, enum message_kind kind, struct codec *body) {
    transport_send(worker->transport, MASTER_RANK, kind, body);
    worker->spoke = worker->clock.seconds;
}

static void break_down(struct worker *worker, struct error *error) {
    simulator_close(worker->simulator);
    worker->simulator = NULL;
    struct codec body = codec_saver();
    message_error(&body, error);
    say(worker, MESSAGE_BROKEN, &body);
}

static void load_config(struct worker *worker, struct codec *body) {
    struct config_source source = {0};
    struct error error = {0};
    message_source(body, &source);
    worker->config = config_load(&source, &simulator_schema, &error);
    config_source_free(&source);
    if (!worker->config)
        break_down(worker, &error);
}

static void queue_work(struct worker *worker, struct codec *body) {
    struct work_heading heading;
    CODEC_VALUE(body, heading);
    worker->time_limit = heading.time_limit;
    struct work *queued = &worker->queued;
    RESERVE(queued->scenarios, queued->capacity, queued->count + heading.count);
    codec_bytes(body, queued->scenarios + queued->count, heading.count * sizeof(size_t));
    queued->count += heading.count;
    size_t n_values = (body->size - body->position) / sizeof(double);
    RESERVE(queued->values, queued->values_capacity, queued->n_values + n_values);
    codec_doubles(body, queued->values + queued->n_values, n_values);
    queued->n_values += n_values;
}

/* One rank tells for all. A master that lives reports the ranks that it cannot reach. */
static void lose_master(struct worker *worker, const char *how) {
    if (worker->transport->rank == 1)
        text_print(stderr, "mmopt: rank 1 ends, as its master %s\n", how);
    worker->quit = worker->orphaned = true;
}

static void handle(struct worker *worker, const struct packet *packet) {
    struct codec body = codec_loader(packet->bytes, packet->size);
    worker->heard = awake_now(&worker->clock);
    if (packet->kind == MESSAGE_SETUP)
        load_config(worker, &body);
    else if (packet->kind == MESSAGE_WORK)
        queue_work(worker, &body);
    else if (packet->kind == MESSAGE_QUIT)
        worker->quit = true;
    else if (packet->kind == MESSAGE_DIED)
        lose_master(worker, "has died");
}

/* Handles one message, if there is one, and keeps in touch with the master. */
static bool attend(struct worker *worker) {
    struct packet packet;
    bool received = worker->transport->receive(worker->transport, &packet);
    if (received) {
        if (packet.peer == MASTER_RANK)
            handle(worker, &packet);
        free(packet.bytes);
    }
    double now = worker->attended = awake_now(&worker->clock);
    if (worker->transport->size == 1 || worker->quit)
        return received;
    if (watch_signal() && !worker->told_signal) {
        worker->told_signal = true;
        say(worker, MESSAGE_SIGNAL, NULL);
    }
    double timeout = worker->config ? worker->config->run.worker_timeout : INFINITY;
    if (now - worker->spoke > timeout / PULSES_PER_TIMEOUT)
        say(worker, MESSAGE_RESULTS, NULL);
    if (now - worker->heard > timeout)
        lose_master(worker, "has gone silent");
    return received;
}

static void report(struct worker *worker, size_t finished) {
    if (finished <= worker->reported)
        return;
    size_t width = simulator_width(&worker->config->simulator);
    struct codec body = codec_saver();
    for (size_t i = worker->reported; i < finished; i++)
        message_result(&body, &worker->results[i], worker->outputs + i * width, width);
    worker->reported = finished;
    worker->point_started = awake_now(&worker->clock);
    say(worker, MESSAGE_RESULTS, &body);
}

static bool keep_starting(void *context, size_t finished) {
    struct worker *worker = context;
    (void)finished;
    while (!worker->quit && attend(worker))
        continue;
    return !worker->quit;
}

/* The master's limit changes while a simulation runs, so it is enforced here. A simulator that is
 * slow to start may have to start again within it. */
static bool keep_going(void *context, size_t finished) {
    struct worker *worker = context;
    double now = awake_now(&worker->clock);
    if (now - worker->attended < attention_interval)
        return true;
    report(worker, finished);
    bool going = keep_starting(worker, finished);
    worker->overdue = going && worker->config->simulator.timeout == 0 &&
                      now - worker->point_started > worker->time_limit + 3 * worker->startup;
    return going && !worker->overdue;
}

static void record_overdue(struct worker *worker, size_t index) {
    double seconds = worker->clock.seconds - worker->point_started;
    struct simulation *result = &worker->results[index];
    *result = (struct simulation){SAMPLE_TIMEOUT, clock_unix() - seconds, seconds,
                                  "ended as hung, for it ran far longer than any successful run; "
                                  "set simulator.timeout to allow more time"};
    size_t width = simulator_width(&worker->config->simulator);
    for (size_t i = 0; i < width; i++)
        worker->outputs[index * width + i] = NAN;
}

/* Every worker finds this out for itself, and the first tells for all. */
static void tell_of_wear(struct worker *worker) {
    size_t lifetime = simulator_process_lifetime(worker->simulator);
    if (lifetime == SIZE_MAX || worker->told_wear || worker->transport->rank > 1)
        return;
    worker->told_wear = true;
    text_print(stderr,
               "mmopt: the simulator fails after %zu point%s in one process, so it now gets a new "
               "one that often%s\n",
               lifetime, text_plural(lifetime),
               lifetime == 1 ? ", as with simulator.fresh_process = true" : "");
}

/* Runs the work from `first` on, and returns how many of its points got a result. */
static size_t simulate(struct worker *worker, const struct work *work, size_t first) {
    size_t count = work->count - first;
    const struct simulator_config *simulator = &worker->config->simulator;
    RESERVE(worker->outputs, worker->outputs_capacity, count * simulator_width(simulator));
    RESERVE(worker->results, worker->results_capacity, count);
    worker->reported = 0;
    worker->overdue = false;
    worker->point_started = awake_now(&worker->clock);
    struct simulator_batch batch = {
        .count = count,
        .scenarios = work->scenarios + first,
        .values = work->values + first * worker->config->space.n_values,
        .outputs = worker->outputs,
        .results = worker->results,
        .timeout = simulator->timeout > 0 ? simulator->timeout : INFINITY,
        .keep_going = keep_going,
        .context = worker,
    };
    size_t finished = simulator_run(worker->simulator, &batch);
    if (worker->overdue && finished == worker->reported && finished < count &&
        !simulator_excuses_hang(worker->simulator))
        record_overdue(worker, finished++);
    tell_of_wear(worker);
    if (!worker->quit)
        report(worker, finished);
    struct error error = {0};
    if (finished < count && !worker->quit && !simulator_usable(worker->simulator, &error))
        break_down(worker, &error);
    return finished;
}

static void simulate_queued(struct worker *worker) {
    struct work batch = worker->queued;
    worker->queued = worker->running;
    worker->queued.count = worker->queued.n_values = 0;
    worker->running = batch;
    for (size_t done = 0; done < batch.count && worker->simulator && !worker->quit;)
        done += simulate(worker, &batch, done);
}

static void start_simulator(struct worker *worker) {
    struct simulator_options options = {.keep_going = keep_starting, .context = worker};
    struct error error = {0};
    double start = clock_now();
    worker->simulator = simulator_open(worker->config, &options, &error);
    worker->startup = clock_now() - start;
    if (worker->simulator)
        say(worker, MESSAGE_READY, NULL);
    else if (!worker->quit)
        break_down(worker, &error);
}

static bool has_config(const struct worker *worker) {
    return worker->config != NULL;
}

/* Results that are still on their way need this process to keep calling the transport. */
static bool has_work(const struct worker *worker) {
    return worker->simulator && worker->queued.count > 0 &&
           !worker->transport->busy(worker->transport);
}

/* False if told to quit first. */
static bool wait_until(struct worker *worker, bool (*condition)(const struct worker *)) {
    double start = worker->clock.seconds;
    for (;;) {
        bool received = attend(worker);
        if (worker->quit || condition(worker))
            return !worker->quit;
        if (!received)
            clock_sleep(transport_pause(worker->clock.seconds - start));
    }
}

bool worker_run(struct transport *transport) {
    struct worker worker = {.transport = transport, .time_limit = INFINITY};
    if (wait_until(&worker, has_config))
        start_simulator(&worker);
    while (!worker.quit && wait_until(&worker, has_work))
        simulate_queued(&worker);
    simulator_close(worker.simulator);
    config_free(worker.config);
    free(worker.queued.scenarios);
    free(worker.queued.values);
    free(worker.running.scenarios);
    free(worker.running.values);
    free(worker.outputs);
    free(worker.results);
    return !worker.orphaned;
}
