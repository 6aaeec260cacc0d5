#include "catalogue.h"
#include "competition.h"

#include "common/base/memory.h"

#include <cblas.h>
#include <getopt.h>
#include <string.h>

static const char usage[] =
    "Usage: experiments [OPTION]... [EXPERIMENT]...\n"
    "Runs the source report's experiments and prints their tables.\n"
    "Experiments: modes camel prior peaks start stages pi gearshift competition; default: all.\n"
    "\n"
    "  --seeds N      default 20\n"
    "  --method NAME  only the rows of this method\n"
    "  --cec DIR      the CEC 2013 data files, without which `competition` is left out\n";

struct request {
    size_t seeds;
    const char *method, *cec_data;
    char **names; /* ends with NULL */
};

static bool wants(const struct request *request, const char *name) {
    for (char **wanted = request->names; *wanted; wanted++)
        if (strcmp(*wanted, name) == 0)
            return true;
    return !*request->names;
}

static bool wants_search(const struct request *request, const char *search) {
    size_t length = strcspn(search, " ");
    return !request->method ||
           (strlen(request->method) == length && !strncmp(search, request->method, length));
}

static void print_row(const struct experiment *experiment, const struct setting *problem,
                      const char *search, size_t seeds) {
    char *overrides;
    size_t size;
    FILE *stream = open_memstream(&overrides, &size);
    fprintf(stream, "%s; search.method=", problem->overrides);
    for (const char *letter = search; *letter; letter++)
        fprintf(stream, "%.*s", *letter == ' ' ? 9 : 1, *letter == ' ' ? "; search." : letter);
    fclose(stream);
    struct task task;
    task_open(&task, experiment->config, overrides);
    printf("| %s | `%s` |", problem->label, search);
    experiment->measure->print(&task, seeds);
    putchar('\n');
    fflush(stdout);
    task_close(&task);
    free(overrides);
}

static void print_table(const struct experiment *experiment, const struct request *request) {
    printf("\n%s\n\n| Problem | Search | %s |\n|---|---|---|", experiment->name,
           experiment->measure->columns);
    for (const char *letter = experiment->measure->columns; *letter; letter++)
        fputs(*letter == '|' ? "---|" : "", stdout);
    putchar('\n');
    for (const struct setting *problem = experiment->problems; problem->label; problem++)
        for (const char *const *search = experiment->searches; *search; search++)
            if (wants_search(request, *search))
                print_row(experiment, problem, *search, request->seeds);
}

static bool is_experiment(const char *name) {
    const struct experiment *experiment = experiments;
    while (experiment->name && strcmp(experiment->name, name) != 0)
        experiment++;
    return experiment->name || strcmp(name, "competition") == 0;
}

static bool read_request(int argc, char **argv, struct request *request) {
    static const struct option options[] = {{"seeds", required_argument, NULL, 's'},
                                            {"method", required_argument, NULL, 'm'},
                                            {"cec", required_argument, NULL, 'c'},
                                            {0}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 's')
            request->seeds = strtoul(optarg, NULL, 10);
        else if (option == 'm')
            request->method = optarg;
        else if (option == 'c')
            request->cec_data = optarg;
        else
            return false;
    }
    request->names = argv + optind;
    for (char **name = request->names; *name; name++)
        if (!is_experiment(*name))
            return false;
    return request->seeds >= 1 && request->seeds <= 1000;
}

int main(int argc, char **argv) {
    simulator_serve_if_child(argc, argv);
    openblas_set_num_threads(1);
    struct request request = {.seeds = 20};
    if (!read_request(argc, argv, &request)) {
        fputs(usage, stderr);
        return ERROR_USAGE;
    }
    for (const struct experiment *experiment = experiments; experiment->name; experiment++)
        if (wants(&request, experiment->name))
            print_table(experiment, &request);
    if (!wants(&request, "competition") || !wants_search(&request, "de-nrand"))
        return EXIT_SUCCESS;
    puts(request.cec_data ? "\ncompetition\n" : "\ncompetition: left out, as it needs --cec");
    struct error error;
    if (request.cec_data && !competition_print(request.cec_data, request.seeds, &error)) {
        fprintf(stderr, "experiments: %s\n", error.message);
        return (int)error.kind;
    }
    return EXIT_SUCCESS;
}
