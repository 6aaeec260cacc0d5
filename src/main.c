/* mmopt-mpi: rank 0 becomes the master and the others workers. A single process is both. */
#include "common/base/blas_startup.h"
#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/transport/launcher.h"
#include "common/transport/watch.h"
#include "master/master.h"
#include "worker/backends/simulator.h"
#include "worker/worker.h"

#include <getopt.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static const char usage[] =
    "Usage: [mpirun -np N] mmopt-mpi CONFIG [OPTION]...\n\n"
    "Searches for several distinct good settings of a simulator. If the config's archive\n"
    "exists, the run resumes. Rank 0 is the master, and the other ranks simulate.\n\n"
    "Options:\n"
    "  --set KEY=VALUE   override one config key, as in run.seed=3; repeatable\n"
    "  --accept-changes  resume although the parameters, objective or simulator have changed\n"
    "  --stop-file FILE  stop, as for `mmopt stop`, once this file exists\n"
    "  --help            show this text\n"
    "  --version         name the release\n\n"
    "Exit codes: 0 finished; 1 failed; 2 bad usage or config; 75 stopped early, and the same\n"
    "command goes on. `mmopt init` writes a config to start from.\n";

struct request {
    const char *answer; /* to --help or --version */
    const char *config_path;
    size_t n_overrides;
    char **overrides;
    struct master_options options;
};

static bool parse_arguments(int argc, char **argv, struct request *request, struct error *error) {
    static const struct option options[] = {
        {"set", required_argument, NULL, 's'},       {"accept-changes", no_argument, NULL, 'a'},
        {"stop-file", required_argument, NULL, 'f'}, {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},         {0},
    };
    request->overrides = NEW(char *, (size_t)argc);
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;)
        if (option == 's')
            request->overrides[request->n_overrides++] = optarg;
        else if (option == 'a')
            request->options.accept_changes = true;
        else if (option == 'f')
            request->options.stop_file = optarg;
        else if (option == 'h' || option == 'v')
            request->answer = option == 'h' ? usage : "mmopt-mpi " MMOPT_VERSION "\n";
        else if (option == ':')
            return error_set(error, ERROR_USAGE, "%s",
                             optopt == 's' ? "--set needs KEY=VALUE, as in run.seed=3"
                                           : "--stop-file needs a file's name");
        else
            return error_set(error, ERROR_USAGE,
                             "unknown option \"%.*s\"; `mmopt-mpi --help` lists them",
                             optopt ? 2 : (int)strcspn(argv[optind - 1], "="),
                             optopt ? (char[]){'-', (char)optopt, '\0'} : argv[optind - 1]);
    request->config_path = argv[optind];
    return request->answer || optind + 1 == argc ||
           error_set(error, ERROR_USAGE, "give one config file\n%.*s", (int)strcspn(usage, "\n"),
                     usage);
}

/* A single process, in which the master works whenever the worker has time. */
struct lone_process {
    struct transport_pair ends;
    struct master *master;
};

static void step_master(void *process) {
    master_step(((struct lone_process *)process)->master);
}

static void run_worker(void *process) {
    worker_run(((struct lone_process *)process)->ends.worker);
}

static struct master_outcome run_alone(const struct config *config, struct master_options options) {
    struct lone_process *process = NEW(struct lone_process, 1);
    process->ends = transport_open_local(step_master, process);
    process->master = master_open(process->ends.master, config, options);
    master_run_alone(process->master, run_worker, process);
    struct master_outcome outcome = master_close(process->master);
    if (outcome.abandoned)
        return outcome;
    process->ends.master->close(process->ends.master, true, outcome.exit_code);
    free(process);
    return outcome;
}

static struct master_outcome run_with_ranks(struct transport *mpi, const struct config *config,
                                            struct master_options options) {
    struct master *master = master_open(mpi, config, options);
    master_run(master);
    return master_close(master);
}

/* `mpi` may be NULL. */
static struct master_outcome lead(struct transport *mpi, int argc, char **argv, double launched) {
    struct transport *ranks = mpi && mpi->size > 1 ? mpi : NULL;
    struct request request = {.options.launched = launched};
    struct error error = {0};
    struct config *config = NULL;
    if (parse_arguments(argc, argv, &request, &error) && !request.answer &&
        (ranks || launcher_check_alone(&error)))
        config = config_open(request.config_path, request.n_overrides, request.overrides,
                             &simulator_schema, &error);
    free(request.overrides);
    if (request.answer && !error.kind)
        fputs(request.answer, stdout);
    if (!config)
        return master_refuse(ranks, &error);
    struct master_outcome outcome =
        ranks ? run_with_ranks(ranks, config, request.options) : run_alone(config, request.options);
    if (!outcome.abandoned)
        config_free(config);
    return outcome;
}

int main(int argc, char **argv) {
    simulator_serve_if_child(argc, argv);
    double launched = clock_now();
    blas_use_one_thread();
    /* By default the kernel adds 50 microseconds to each of the short sleeps between polls. */
    prctl(PR_SET_TIMERSLACK, 1000UL);
    watch_signals();
    /* On its own, MPI_Init is slow and may need ssh, so a single process does without it. */
    struct error error = {0};
    struct transport *mpi = launcher_offers_mpi() ? transport_open_mpi(&argc, &argv, &error) : NULL;
    if (error.kind)
        return master_refuse(NULL, &error).exit_code;
    struct master_outcome outcome = {0};
    if (mpi && mpi->rank != MASTER_RANK) {
        outcome.transport_intact = worker_run(mpi);
        outcome.exit_code = outcome.transport_intact ? EXIT_SUCCESS : EXIT_FAILURE;
    } else {
        outcome = lead(mpi, argc, argv, launched);
    }
    if (mpi)
        mpi->close(mpi, outcome.transport_intact, outcome.exit_code);
    if (outcome.abandoned) {
        fflush(NULL);
        _exit(outcome.exit_code);
    }
    return outcome.exit_code;
}
