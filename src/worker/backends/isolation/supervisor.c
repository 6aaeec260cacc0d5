#include "worker/backends/isolation/supervisor.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/display/text.h"
#include "worker/backends/isolation/file_watch.h"
#include "worker/backends/isolation/run_snapshot.h"
#include "worker/backends/isolation/wear.h"
#include "worker/backends/model.h"
#include "worker/backends/system/capture.h"
#include "worker/backends/system/process.h"

#include <math.h>
#include <signal.h>
#include <string.h>

static const double TICK = 0.04;
static const double CLOSE_TIMEOUT = 5;

struct supervisor {
    struct link link;
    const struct backend_settings *settings;
    struct simulator_options options;
    struct file_stamp *stamps;
    struct wear wear;
    size_t n_failed_folders;
    struct error fatal; /* its kind is 0 while all is well */
};

/* Where a batch stands. The channel holds its points from `first` on. */
struct progress {
    const struct simulator_batch *batch;
    size_t first, count, finished;
    unsigned job_signals; /* the channel's, when the host last set to work */
};

/* Why the host stopped working. */
struct halt {
    enum { HALT_IDLE, HALT_FAULT, HALT_ABANDONED } kind;
    enum sample_status status; /* the rest describes a fault; the host is gone then */
    int signal;
    double began; /* 0 if no point was running, or not the one at fault */
    struct error error;
    bool quoted; /* see struct evaluation */
};

static bool keep_going(const struct progress *progress) {
    const struct simulator_batch *batch = progress->batch;
    return !batch->keep_going || batch->keep_going(batch->context, progress->finished);
}

/* Copies out the points that went well. A failure is always the last, and waits for `settle`. */
static void collect(struct supervisor *supervisor, struct progress *progress) {
    const struct link *link = &supervisor->link;
    const struct channel_view *channel = &link->channel;
    size_t width = simulator_width(&link->config->simulator);
    size_t finished = channel->shared->finished;
    for (size_t i = progress->finished - progress->first;
         i < finished && i < progress->count && channel->results[i].status == SAMPLE_OK; i++) {
        memcpy(progress->batch->outputs + progress->finished * width, channel->outputs + i * width,
               width * sizeof(double));
        struct simulation *result = &progress->batch->results[progress->finished++];
        *result = (struct simulation){.started = channel->results[i].started,
                                      .seconds = channel->results[i].seconds};
        wear_note_result(&supervisor->wear);
    }
}

static bool prints_too_much(const struct link *link) {
    return capture_size(link->files[FILE_STDOUT]) + capture_size(link->files[FILE_STDERR]) >
           BACKEND_MAX_OUTPUT;
}

/* Kills a host that is overdue or prints too much; else gives the time that it has left. */
static bool within_limits(struct supervisor *supervisor, double timeout, double since, double *left,
                          struct halt *halt) {
    struct link *link = &supervisor->link;
    struct channel *shared = link->channel.shared;
    bool opening = shared->phase == PHASE_OPENING;
    bool starting = opening || shared->starting;
    double began = shared->began;
    double limit = starting ? supervisor->settings->start_timeout : timeout;
    *left = began > 0 || opening ? fmax(began, since) + limit - clock_now() : limit;
    bool flooding = prints_too_much(link);
    if (*left > 0 && !flooding)
        return true;

    link_kill_host(link);
    halt->began = shared->began == began ? began : 0; /* it may have moved on meanwhile */
    halt->signal = 0;
    halt->status = flooding ? SAMPLE_FAILED : SAMPLE_TIMEOUT;
    if (flooding)
        return backend_fail_flood(&halt->error);
    return error_set(&halt->error, ERROR_RUNTIME, "%s after %s",
                     starting ? "not ready (see simulator.start_timeout)" : "no result",
                     text_duration(limit).text);
}

/* Waits until the host is idle, dead, overdue or no longer wanted. */
static void watch(struct supervisor *supervisor, struct progress *progress, struct halt *halt) {
    struct link *link = &supervisor->link;
    struct channel *shared = link->channel.shared;
    double since = clock_now(); /* no earlier time counts against the host */
    double pause = fmin(TICK, progress->batch->timeout);
    for (halt->kind = HALT_FAULT;;) {
        int wait_status = 0;
        double before = clock_now();
        if (link_wait(link, pause, &wait_status)) {
            halt->status = process_judge(wait_status, &halt->signal, &halt->error);
            if (halt->status == SAMPLE_FAILED)
                error_prefix(&halt->error, "it ended its process instead of returning");
            halt->began = shared->began;
            return;
        }
        if (shared->phase == PHASE_IDLE) {
            halt->kind = HALT_IDLE;
            return;
        }
        double now = clock_now();
        if (now > before + 2) /* the job was suspended */
            since = now;

        double left = 0;
        if (!within_limits(supervisor, progress->batch->timeout, since, &left, halt))
            return;
        collect(supervisor, progress);
        if (!keep_going(progress)) {
            link_kill_host(link);
            halt->kind = HALT_ABANDONED;
            return;
        }
        pause = fmin(fmin(TICK, progress->batch->timeout), left);
    }
}

static void add_last_words(const struct link *link, struct error *error, bool stdout_too) {
    char *words = capture_last_words(link->files[FILE_STDERR]);
    if (!words[0] && stdout_too) {
        free(words);
        words = capture_last_words(link->files[FILE_STDOUT]);
    }
    secrets_mask(&link->secrets, words);
    backend_quote(error, words);
    free(words);
}

/* Lets the back end close, if it does so promptly. */
static void retire_host(struct link *link) {
    if (!link->host)
        return;
    link_order(link, PHASE_CLOSING);
    double deadline = clock_now() + CLOSE_TIMEOUT;
    int wait_status = 0;
    while (!link_wait(link, TICK, &wait_status) && clock_now() < deadline && !prints_too_much(link))
        continue;
    link_kill_host(link);
}

/* The halt is HALT_IDLE once the back end is open. */
static void start_host(struct supervisor *supervisor, struct progress *progress,
                       struct halt *halt) {
    struct link *link = &supervisor->link;
    struct error *open_error = &link->channel.shared->open_error;
    *halt = (struct halt){.kind = HALT_ABANDONED};
    if (!file_watch_check(supervisor->stamps, &link->config->simulator, &supervisor->fatal) ||
        !link_start_host(link, &supervisor->fatal))
        return;
    link->channel.shared->finished = 0;
    watch(supervisor, progress, halt);
    if (halt->kind == HALT_IDLE && open_error->kind) {
        *halt = (struct halt){.kind = HALT_FAULT, .status = SAMPLE_FAILED};
        error_set(&halt->error, open_error->kind == ERROR_USAGE ? ERROR_USAGE : ERROR_RUNTIME,
                  "%.2000s", open_error->message);
        link_kill_host(link);
    }
    if (halt->kind == HALT_FAULT)
        error_prefix(&halt->error, "the simulator could not start");
}

/* A batch system that ends a job signals each of its processes, the guardian among them. */
static bool job_was_signalled(const struct link *link, const struct progress *progress,
                              int signal) {
    if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGUSR1 ||
        signal == SIGUSR2)
        for (int i = 0; i < 10 && link->channel.shared->job_signals == progress->job_signals; i++)
            clock_sleep(0.01);
    return link->channel.shared->job_signals != progress->job_signals;
}

/* Charges a failure to the next point, unless a signal for the whole job or a worn process may
 * have caused it. The point then runs again. */
static void charge(struct supervisor *supervisor, struct progress *progress, struct halt *halt,
                   double started, double seconds) {
    struct link *link = &supervisor->link;
    const struct simulator_batch *batch = progress->batch;
    size_t width = simulator_width(&link->config->simulator);
    size_t point = progress->finished;
    bool fatal =
        !link->host || link->channel.shared->restart || link->channel.shared->program_ended;
    if (job_was_signalled(link, progress, halt->signal) ||
        wear_note_failure(&supervisor->wear, fatal))
        return;
    secrets_mask(&link->secrets, halt->error.message);
    if (!halt->quoted)
        add_last_words(link, &halt->error, halt->status != SAMPLE_INVALID);
    struct simulation *result = &batch->results[point];
    *result = (struct simulation){.started = started, .seconds = seconds};
    simulation_fail(result, halt->status, halt->error.message, width,
                    batch->outputs + point * width);
    if (!supervisor->options.trace && !supervisor->options.keep_folder)
        snapshot_save_failed(link, &supervisor->n_failed_folders,
                             batch->values + point * link->config->space.n_values, result);
    progress->finished++;
}

/* Records what the host did before it halted. */
static void settle(struct supervisor *supervisor, struct progress *progress, struct halt *halt) {
    const struct channel_view *channel = &supervisor->link.channel;
    collect(supervisor, progress);
    size_t next = progress->finished - progress->first;
    if (next == progress->count)
        return;
    if (channel->shared->finished > next) {
        const struct simulation *result = &channel->results[next];
        halt->status = result->status < SAMPLE_STATUS_COUNT ? result->status : SAMPLE_CRASHED;
        halt->signal = channel->shared->signal;
        halt->quoted = channel->shared->quoted;
        error_set(&halt->error, ERROR_RUNTIME, "%.255s", result->message);
        charge(supervisor, progress, halt, result->started, result->seconds);
    } else if (halt->kind == HALT_FAULT && halt->began > 0) {
        double seconds = fmax(clock_now() - halt->began, 0);
        charge(supervisor, progress, halt, clock_unix() - seconds, seconds);
    }
}

static void load_points(struct link *link, struct progress *progress, size_t most) {
    size_t n_values = link->config->space.n_values;
    size_t left = progress->batch->count - progress->finished;
    progress->first = progress->finished;
    progress->count = left < most ? left : most;
    memcpy(link->channel.values, progress->batch->values + progress->first * n_values,
           progress->count * n_values * sizeof(double));
    const size_t *scenarios = progress->batch->scenarios;
    for (size_t i = 0; i < progress->count; i++)
        link->channel.scenarios[i] = scenarios ? scenarios[progress->first + i] : 0;
    link->channel.shared->count = progress->count;
    link->channel.shared->finished = 0;
}

/* Retires a host that should run no more points. Returns how many may run next. */
static size_t retire_if_due(struct supervisor *supervisor) {
    struct link *link = &supervisor->link;
    struct wear *wear = &supervisor->wear;
    size_t lifetime = wear_lifetime(wear);
    if (link->channel.shared->restart || wear->on_trial || wear->age >= lifetime)
        retire_host(link);
    if (!link->host || link->channel.shared->program_ended)
        wear_note_new_process(wear);
    return wear->on_trial ? 1 : lifetime - wear->age;
}

/* Sets the host to work once. False if the batch should end. */
static bool advance(struct supervisor *supervisor, struct progress *progress) {
    struct link *link = &supervisor->link;
    struct channel *shared = link->channel.shared;
    struct halt halt = {0};
    size_t life_left = retire_if_due(supervisor);
    progress->job_signals = shared->job_signals;
    bool fresh = !link->host;
    if (fresh) {
        start_host(supervisor, progress, &halt);
        if (halt.kind == HALT_FAULT)
            charge(supervisor, progress, &halt, clock_unix(), 0);
        if (halt.kind != HALT_IDLE)
            return halt.kind == HALT_FAULT;
    }

    /* Where each run reads the simulator's files, it counts only if they were the same after it. */
    bool rereads = supervisor->settings->backend->runs_programs;
    size_t room = rereads ? 1 : link->channel.capacity;
    load_points(link, progress, room < life_left ? room : life_left);
    link_order(link, PHASE_WORKING);
    watch(supervisor, progress, &halt);
    if (rereads &&
        !file_watch_check(supervisor->stamps, &link->config->simulator, &supervisor->fatal))
        return false;
    /* A host that dies between points is no point's fault, but new ones must not do so for ever. */
    if (fresh && halt.kind == HALT_FAULT && halt.began == 0 && shared->finished == 0)
        halt.began = clock_now();
    settle(supervisor, progress, &halt);
    return halt.kind != HALT_ABANDONED;
}

static void show_trace(const struct supervisor *supervisor, bool with_printed) {
    FILE *trace = supervisor->options.trace;
    const int *files = supervisor->link.files;
    const struct secrets *secrets = &supervisor->link.secrets;
    char *text = capture_masked_tail(files[FILE_TRACE], BACKEND_MAX_OUTPUT, secrets);
    text_print(trace, "%s", text);
    free(text);
    capture_clear(files[FILE_TRACE]);
    if (!with_printed)
        return;
    capture_show(files[FILE_STDOUT], "Standard output", secrets, trace);
    capture_show(files[FILE_STDERR], "Standard error", secrets, trace);
}

static size_t run_batch(struct supervisor *supervisor, const struct simulator_batch *batch) {
    struct progress progress = {.batch = batch};
    bool going = !supervisor->fatal.kind;
    while (going && progress.finished < batch->count)
        going = advance(supervisor, &progress) &&
                (progress.finished == batch->count || keep_going(&progress));
    return progress.finished;
}

size_t supervisor_run(struct supervisor *supervisor, const struct simulator_batch *batch) {
    size_t finished = run_batch(supervisor, batch);
    if (supervisor->options.trace)
        show_trace(supervisor, true);
    const char *folder = supervisor->options.keep_folder;
    if (folder && finished == 1 &&
        !snapshot_save(&supervisor->link, folder, batch->values, batch->results,
                       &supervisor->fatal))
        return 0;
    return finished;
}

bool supervisor_keeps_values(struct supervisor *supervisor, size_t scenario, const double *values,
                             struct error *error) {
    struct link *link = &supervisor->link;
    struct simulation result = {0};
    struct simulator_batch batch = {.count = 1,
                                    .values = values,
                                    .scenarios = &scenario,
                                    .outputs =
                                        NEW(double, simulator_width(&link->config->simulator)),
                                    .results = &result,
                                    .timeout = supervisor->settings->start_timeout};
    retire_host(link); /* some models get only one instance in a process */
    link->channel.shared->values_only = true;
    run_batch(supervisor, &batch);
    link->channel.shared->values_only = false;
    free(batch.outputs);
    if (supervisor->options.trace)
        show_trace(supervisor, false);
    return result.status != SAMPLE_INVALID || error_set(error, ERROR_RUNTIME, "%s", result.message);
}

struct supervisor *supervisor_open(const struct config *config,
                                   const struct simulator_options *options, struct error *error) {
    struct supervisor *supervisor = NEW(struct supervisor, 1);
    supervisor->settings = backend_settings(config);
    supervisor->options = *options;
    supervisor->wear.retries = config->simulator.retries;
    supervisor->stamps = file_watch_start(&config->simulator);
    if (link_open(&supervisor->link, config, options->trace || options->keep_folder, error) &&
        (!options->keep_folder || snapshot_prepare(options->keep_folder, error))) {
        struct simulator_batch none = {
            .timeout = INFINITY, .keep_going = options->keep_going, .context = options->context};
        struct halt halt;
        start_host(supervisor, &(struct progress){.batch = &none}, &halt);
        if (options->trace && halt.kind != HALT_ABANDONED)
            show_trace(supervisor, true);
        if (halt.kind == HALT_IDLE)
            return supervisor;
        if (halt.kind == HALT_FAULT) {
            *error = halt.error;
            secrets_mask(&supervisor->link.secrets, error->message);
            add_last_words(&supervisor->link, error, true);
        } else if (supervisor_usable(supervisor, error)) {
            error_set(error, ERROR_RUNTIME, "stopped while the simulator was starting");
        }
    }
    supervisor_close(supervisor);
    return NULL;
}

void supervisor_close(struct supervisor *supervisor) {
    if (!supervisor)
        return;
    retire_host(&supervisor->link);
    link_close(&supervisor->link);
    free(supervisor->stamps);
    free(supervisor);
}

bool supervisor_excuses_hang(struct supervisor *supervisor) {
    return wear_note_failure(&supervisor->wear, true);
}

size_t supervisor_process_lifetime(const struct supervisor *supervisor) {
    return wear_lifetime(&supervisor->wear);
}

bool supervisor_usable(const struct supervisor *supervisor, struct error *error) {
    if (supervisor->fatal.kind)
        *error = supervisor->fatal;
    return !supervisor->fatal.kind;
}
