/* The `mmopt` command: everything but the run itself, which is `mmopt-mpi`. */
#include "common/base/blas_startup.h"
#include "common/display/text.h"
#include "tool/command.h"
#include "worker/backends/simulator.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Each is defined in the file of its name. */
extern const struct command init_command, check_command, eval_command, status_command,
    optima_command, policy_command, targets_command, export_command, merge_command, stop_command;

/* In the order of the help text. */
static const struct command *const commands[] = {
    &init_command,
    &check_command,
    &eval_command,
    &status_command,
    &optima_command,
    &policy_command,
    &targets_command,
    &export_command,
    &merge_command,
    &stop_command,
    NULL,
};

static void print_overview(FILE *stream) {
    fprintf(stream, "Usage: mmopt COMMAND [ARGUMENT]...\n\n"
                    "Finds several distinct good settings of a simulator.\n\nCommands:\n");
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-8s %s\n", (*command)->name, (*command)->summary);
    fprintf(stream, "\n`mmopt COMMAND --help` describes one; `mmopt --version` names the release.\n"
                    "To search:  mpirun -np 32 mmopt-mpi CONFIG\n"
                    "To report:  mmopt-report ARCHIVE -o report.html\n");
}

static const struct command *find_command(const char *name) {
    for (const struct command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    return NULL;
}

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static bool run_command(const struct command *command, int argc, char **argv, struct error *error) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (is_help(argv[i])) {
            command_print_help(command);
            return true;
        }
    struct arguments arguments;
    bool done =
        arguments_parse(&arguments, command, argc, argv, error) && command->run(&arguments, error);
    arguments_free(&arguments);
    return done;
}

static bool dispatch(int argc, char **argv, struct error *error) {
    const struct command *command = find_command(argv[0]);
    if (command)
        return run_command(command, argc, argv, error);
    if (strcmp(argv[0], "--version") == 0) {
        puts("mmopt " MMOPT_VERSION);
        return true;
    }
    if (!is_help(argv[0]) && strcmp(argv[0], "help") != 0)
        return error_set(error, ERROR_USAGE, "unknown command \"%s\"; `mmopt --help` lists them",
                         argv[0]);
    command = argc > 1 ? find_command(argv[1]) : NULL;
    if (command)
        command_print_help(command);
    else
        print_overview(stdout);
    return true;
}

static bool finish_output(struct error *error) {
    if (fflush(stdout) != 0 || ferror(stdout))
        return error_set(error, ERROR_RUNTIME, "cannot write the output: %s", strerror(errno));
    return true;
}

int main(int argc, char **argv) {
    simulator_serve_if_child(argc, argv);
    if (argc < 2) {
        print_overview(stderr);
        return ERROR_USAGE;
    }
    blas_use_one_thread();
    struct error error = {0};
    if (dispatch(argc - 1, argv + 1, &error) && finish_output(&error))
        return 0;
    fflush(stdout);
    text_print(stderr, "mmopt: %s\n", error.message);
    return (int)error.kind;
}
