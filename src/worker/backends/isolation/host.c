#include "worker/backends/isolation/host.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "worker/backends/isolation/library_path.h"
#include "worker/backends/model.h"
#include "worker/backends/system/capture.h"
#include "worker/backends/system/folder.h"
#include "worker/backends/system/leak_watch.h"
#include "worker/backends/system/process.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <unistd.h>

static struct channel_view channel;

static void set_starting(bool starting) {
    channel.shared->began = clock_now();
    channel.shared->starting = starting;
}

static void prepare_process(void) {
    prctl(PR_SET_NAME, "sim-host");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    /* Batch systems warn every process of a job with these, and the simulation should go on. */
    signal(SIGUSR1, SIG_IGN);
    signal(SIGUSR2, SIG_IGN);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    /* When memory runs out, the kernel should kill a simulation and not the master. */
    struct error ignored;
    folder_write("/proc/self/oom_score_adj", "1000", 4, &ignored);
}

static void go_idle(void) {
    channel.shared->phase = PHASE_IDLE;
    eventfd_write(FILE_WAKE_SUPERVISOR, 1);
}

static enum phase await_order(void) {
    for (eventfd_t count; channel.shared->phase == PHASE_IDLE;)
        if (eventfd_read(FILE_WAKE_HOST, &count) != 0 && errno != EINTR)
            _exit(1); /* the simulator closed descriptors that were not its own */
    return channel.shared->phase;
}

static void work(struct model *model, struct leak_watch *leaks, double *values, double *outputs) {
    struct channel *shared = channel.shared;
    size_t n_values = model->config->space.n_values;
    size_t width = simulator_width(&model->config->simulator);
    struct evaluation evaluation = {.values = values, .outputs = outputs};
    for (size_t i = shared->finished; i < shared->count; i++) {
        capture_clear(FILE_STDOUT);
        capture_clear(FILE_STDERR);
        memcpy(values, channel.values + i * n_values, n_values * sizeof *values);
        evaluation.scenario = channel.scenarios[i];
        shared->began = clock_now();
        struct simulation result;
        if (shared->values_only)
            model_try_values(model, &evaluation, &result);
        else
            model_evaluate(model, &evaluation, &result);
        if (getpid() != leaks->pid)
            _exit(0); /* the simulator forked, and its child returned too */
        fflush(stdout);

        memcpy(channel.outputs + i * width, outputs, width * sizeof *outputs);
        channel.results[i] = result;
        shared->signal = evaluation.signal;
        shared->quoted = evaluation.quoted;
        shared->restart = evaluation.restart || backend_settings(model->config)->fresh_process ||
                          leak_watch_tripped(leaks);
        shared->program_ended = model->backend->runs_programs && !process_has_children();
        shared->began = 0;
        shared->finished = i + 1;
        if (result.status != SAMPLE_OK || shared->restart)
            return;
    }
}

void host_serve(struct channel *shared, const struct config *config, const char *scratch,
                bool trace) {
    prepare_process();
    library_path_restore(config, scratch);
    channel = channel_view(shared, config);
    struct workplace workplace = {scratch, trace ? fdopen(FILE_TRACE, "a") : NULL, set_starting};
    if (workplace.trace)
        setvbuf(workplace.trace, NULL, _IONBF, 0);
    struct model model;
    struct error error;
    if (!model_open(&model, config, &workplace, &error))
        shared->open_error = error;
    fflush(stdout);

    /* The simulator gets copies, so that running off their ends harms no other point. */
    double *values = NEW(double, config->space.n_values);
    double *outputs = NEW(double, simulator_width(&config->simulator));
    struct leak_watch leaks = {.pid = getpid()};
    for (go_idle(); await_order() == PHASE_WORKING; go_idle())
        work(&model, &leaks, values, outputs);
    model_close(&model);
    free(values);
    free(outputs);
    exit(0);
}
