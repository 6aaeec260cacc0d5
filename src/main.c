/* mmopt-mpi: rank 0 becomes the master and the others workers. A single process is both. */
#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/transport/watch.h"
#include "master/master.h"
#include "worker/backends/simulator.h"
#include "worker/worker.h"

#include <cblas.h>
#include <getopt.h>
#include <string.h>
#include <sys/prctl.h>

static const char usage[] =
    "Usage: [mpirun -np N] mmopt-mpi CONFIG [OPTION]...\n\n"
    "Searches for several distinct good settings of a simulator. If the config's archive\n"
    "exists, the run resumes. Rank 0 is the master, and the other ranks simulate.\n\n"
    "Options:\n"
    "  --set KEY=VALUE   override one config key, as in run.seed=3; repeatable\n"
    "  --accept-changes  resume although the parameters, objective or simulator have changed\n"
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
        {"set", required_argument, NULL, 's'},
        {"accept-changes", no_argument, NULL, 'a'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    request->overrides = NEW(char *, (size_t)argc);
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;)
        if (option == 's')
            request->overrides[request->n_overrides++] = optarg;
        else if (option == 'a')
            request->options.accept_changes = true;
        else if (option == 'h' || option == 'v')
            request->answer = option == 'h' ? usage : "mmopt-mpi " MMOPT_VERSION "\n";
        else if (option == ':')
            return error_set(error, ERROR_USAGE, "--set needs KEY=VALUE, as in run.seed=3");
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

static void serve_local_worker(void *master) {
    master_step(*(struct master **)master);
}

/* `mpi` may be NULL. */
static struct master_outcome lead(struct transport *mpi, int argc, char **argv, double launched) {
    struct master *master = NULL;
    bool alone = !mpi || mpi->size == 1;
    struct transport_pair ends = alone ? transport_open_local(serve_local_worker, &master)
                                       : (struct transport_pair){mpi, NULL};
    struct request request = {.options.launched = launched};
    struct error error = {0};
    struct config *config = NULL;
    if (parse_arguments(argc, argv, &request, &error) && !request.answer)
        config = config_open(request.config_path, request.n_overrides, request.overrides,
                             &simulator_schema, &error);
    if (config)
        master = master_open(ends.master, config, request.options, &error);
    if (master && alone)
        worker_run(ends.worker);
    if (master)
        master_run(master);
    else if (request.answer && !error.kind)
        fputs(request.answer, stdout);
    struct master_outcome outcome =
        master ? master_close(master) : master_refuse(ends.master, &error);
    if (alone)
        ends.master->close(ends.master, true, outcome.exit_code);
    config_free(config);
    free(request.overrides);
    return outcome;
}

int main(int argc, char **argv) {
    simulator_serve_if_child(argc, argv);
    double launched = clock_now();
    /* Results would depend on the number of threads, and the other cores belong to the workers. */
    openblas_set_num_threads(1);
    /* By default the kernel adds 50 microseconds to each of the short sleeps between polls. */
    prctl(PR_SET_TIMERSLACK, 1000UL);
    watch_signals();
    struct transport *mpi = transport_open_mpi(&argc, &argv);
    struct master_outcome outcome;
    if (mpi && mpi->rank != MASTER_RANK) {
        outcome.transport_intact = worker_run(mpi);
        outcome.exit_code = outcome.transport_intact ? EXIT_SUCCESS : EXIT_FAILURE;
    } else {
        outcome = lead(mpi, argc, argv, launched);
    }
    if (mpi)
        mpi->close(mpi, outcome.transport_intact, outcome.exit_code);
    return outcome.exit_code;
}
