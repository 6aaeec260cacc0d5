/* Any program: started for each point in a fresh folder, or kept running and asked by line. */
#include "common/base/memory.h"
#include "common/text/complaint.h"
#include "common/text/file.h"
#include "worker/backends/command/session.h"
#include "worker/backends/system/capture.h"
#include "worker/backends/system/folder.h"
#include "worker/backends/system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct command {
    struct results results;
    struct inputs inputs;
    struct program program;
    bool persistent;
    const char *standard_input; /* one of the inputs, or NULL */
    const char *request_text;   /* NULL for JSON */
    struct template *request;

    const struct space *space;
    const struct workplace *workplace;
    char *folder;
    struct session session;
};

static bool read_streams(struct command *command, struct config_node *table, struct error *error) {
    if (command->persistent)
        return node_text(table, "request", &command->request_text, error) &&
               (!command->request_text ||
                (command->request_text[0] && !strchr(command->request_text, '\n')) ||
                node_fail(node_find(table, "request"), error, "must be one line, and not empty"));
    return node_text(table, "stdin", &command->standard_input, error) &&
           (!command->standard_input ||
            inputs_covering(&command->inputs, command->standard_input) ||
            node_fail(
                node_find(table, "stdin"), error,
                "must be the name that one of the templates or files has in the run's folder"));
}

static bool command_read(void *settings, struct config_node *table, struct config *config,
                         struct error *error) {
    struct command *command = settings;
    if (!node_flag(table, "persistent", &command->persistent, error) ||
        !results_read(&command->results, table, config, error) ||
        !inputs_read(&command->inputs, table, config, error) ||
        !program_read(&command->program, table, &command->inputs, &command->results, config, error))
        return false;
    for (size_t i = 0; i < command->results.count; i++) {
        const char *file = command->results.sources[i].file;
        const struct input *input = inputs_covering(&command->inputs, file);
        if (input && input->kind == INPUT_LINK)
            return node_fail(input->node, error,
                             "all runs would share the result file %s; list this in files", file);
    }
    return read_streams(command, table, error);
}

static bool command_bind(void *settings, struct config_node *table, struct config *config,
                         struct error *error) {
    struct command *command = settings;
    command->space = &config->space;
    if (!inputs_bind(&command->inputs, command->space, error) ||
        !program_bind(&command->program, command->space, error))
        return false;
    for (size_t i = 0; i < command->program.count && command->persistent; i++)
        if (template_uses(command->program.templates[i], 0, command->space->n_values))
            return node_fail(command->program.node->items[i], error,
                             "a persistent program starts once, so it gets its parameters in "
                             "requests or templates, not in arguments");
    if (!command->request_text)
        return true;
    command->request = template_parse(NULL, command->request_text, command->space, error);
    return command->request || node_blame(node_find(table, "request"), error);
}

static void command_release(void *settings) {
    struct command *command = settings;
    results_free(&command->results);
    inputs_free(&command->inputs);
    program_free(&command->program);
    template_free(command->request);
}

static bool command_read_variant(void *variant, const void *settings, struct config_node *table,
                                 struct config *config, struct error *error) {
    (void)settings;
    return results_read(variant, table, config, error);
}

static void command_release_variant(void *variant) {
    results_free(variant);
}

static bool passes_on(const struct command *command, size_t value) {
    bool used = command->request && template_uses(command->request, value, value + 1);
    for (size_t i = 0; i < command->program.count && !used; i++)
        used = template_uses(command->program.templates[i], value, value + 1);
    for (size_t i = 0; i < command->inputs.count && !used; i++)
        used = command->inputs.items[i].template &&
               template_uses(command->inputs.items[i].template, value, value + 1);
    for (size_t k = 0; k < command->space->n_derivations && !used; k++) {
        const struct derivation *derivation = &command->space->derivations[k];
        used = formula_uses(derivation->formula, value, value + 1) &&
               passes_on(command, derivation->value);
    }
    return used;
}

static enum value_use command_uses(const void *settings, size_t value) {
    const struct command *command = settings;
    if (passes_on(command, value))
        return USE_CERTAIN;
    return command->persistent && !command->request ? USE_UNKNOWN : USE_NONE;
}

static void note_unused(const struct command *command, FILE *trace) {
    for (size_t i = 0; i < command->space->n_values; i++)
        if (command->space->parameters[i].free && command_uses(command, i) == USE_NONE)
            fprintf(trace, "Note: {{%s}} appears nowhere, so the program never gets its value.\n",
                    command->space->parameters[i].name);
}

static void *command_open(void *settings, const struct config *config,
                          const struct workplace *workplace, struct error *error) {
    (void)error;
    struct command *command = settings;
    command->workplace = workplace;
    command->folder = memory_printf("%s/" BACKEND_RUN_FOLDER, workplace->scratch);
    setenv("PWD", command->folder, true);
    const struct config_node *variables = backend_settings(config)->environment;
    for (size_t i = 0; variables && i < variables->count; i++)
        setenv(variables->items[i]->key, variables->items[i]->text, true);
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* so that what a run leaves behind can be found */
    if (workplace->trace)
        note_unused(command, workplace->trace);
    return command;
}

static void command_close(void *state) {
    struct command *command = state;
    session_end(&command->session);
    free(command->folder);
}

/* The last run's files stay until now, in case they are to be kept. */
static bool enter_fresh_folder(const struct command *command, struct error *error) {
    if (!folder_renew(command->folder, error))
        return false;
    if (chdir(command->folder) != 0)
        return error_set(error, ERROR_RUNTIME, "cannot enter %s: %s", command->folder,
                         strerror(errno));
    return inputs_place_files(&command->inputs, command->workplace->trace, error);
}

/* Renders the templates, and backdates any result file that is there already. A result older than
 * *oldest is stale; that time is the file system's, whose clock may not be this machine's. */
static bool prepare_run(const struct command *command, const double *values, time_t *oldest,
                        struct error *error) {
    if (!inputs_render(&command->inputs, values, command->workplace->trace, error))
        return false;
    const struct results *results = &command->results;
    for (size_t i = 0; i < results->count; i = results_next_file(results, i)) {
        struct stat folder;
        if (!results->sources[i].file[0])
            continue;
        utimensat(AT_FDCWD, results->sources[i].file, (struct timespec[2]){0}, AT_SYMLINK_NOFOLLOW);
        *oldest = stat(".", &folder) == 0 ? folder.st_mtime - 2 : 1;
    }
    return true;
}

static char *read_result(const char *file, time_t oldest, size_t *size, struct error *error) {
    struct stat status;
    if (stat(file, &status) != 0)
        error_set(error, ERROR_RUNTIME, "the program wrote no %s", file);
    else if (status.st_mtime < oldest)
        error_set(error, ERROR_RUNTIME, "%s is stale: this run did not write it", file);
    else if (!S_ISREG(status.st_mode))
        error_set(error, ERROR_RUNTIME, "%s is not a plain file", file);
    else
        return file_read(file, BACKEND_MAX_OUTPUT, size, error);
    return NULL;
}

static char *read_printed(size_t *size, struct error *error) {
    *size = capture_size(STDOUT_FILENO);
    if (*size <= BACKEND_MAX_OUTPUT)
        return capture_tail(STDOUT_FILENO, *size);
    backend_fail_flood(error);
    return NULL;
}

/* A persistent program's reply stands for its standard output. */
static bool read_outputs(const struct command *command, const char *reply, time_t oldest,
                         struct evaluation *evaluation) {
    const struct results *results = evaluation->variant ? evaluation->variant : &command->results;
    struct error *error = &evaluation->error;
    bool ok = true;
    for (size_t i = 0; i < results->count && ok; i = results_next_file(results, i)) {
        const char *file = results->sources[i].file;
        const char *origin = file[0] ? file : reply ? "the reply" : "standard output";
        size_t size = reply ? strlen(reply) : 0;
        char *text = file[0] ? read_result(file, oldest, &size, error)
                     : reply ? memory_clone(reply, size + 1, 1)
                             : read_printed(&size, error);
        ok = text && results_extract(results, i, origin, text, size, evaluation->outputs,
                                     command->workplace->trace, error);
        free(text);
    }
    return ok;
}

static enum sample_status run_once(const struct command *command, struct evaluation *evaluation) {
    struct error *error = &evaluation->error;
    time_t oldest = 0;
    if (!enter_fresh_folder(command, error) ||
        !prepare_run(command, evaluation->values, &oldest, error))
        return SAMPLE_FAILED;
    int input = command->standard_input ? open(command->standard_input, O_RDONLY | O_CLOEXEC) : -1;
    if (command->standard_input && input < 0) {
        error_set(error, ERROR_RUNTIME, "cannot read %s: %s", command->standard_input,
                  strerror(errno));
        return SAMPLE_FAILED;
    }
    pid_t pid = program_start(&command->program, evaluation->values, input, -1,
                              command->workplace->trace, error);
    if (input >= 0)
        close(input);
    if (!pid)
        return SAMPLE_FAILED;
    int wait_status = 0;
    while (waitpid(pid, &wait_status, 0) < 0 && errno == EINTR)
        continue;
    process_kill_descendants();
    if (wait_status != 0)
        return process_judge(wait_status, &evaluation->signal, error);
    return read_outputs(command, NULL, oldest, evaluation) ? SAMPLE_OK : SAMPLE_FAILED;
}

static enum sample_status ask(struct command *command, struct evaluation *evaluation) {
    struct session *session = &command->session;
    struct error *error = &evaluation->error;
    FILE *trace = command->workplace->trace;
    bool running = session_running(session);
    time_t oldest = 0;
    if ((!running && !enter_fresh_folder(command, error)) ||
        !prepare_run(command, evaluation->values, &oldest, error) ||
        (!running && !session_start(session, &command->program, trace, error)))
        return SAMPLE_FAILED;
    char *request = command->request ? template_render(command->request, evaluation->values, error)
                                     : session_request(command->space, evaluation->values);
    if (!request)
        return SAMPLE_FAILED;
    if (trace)
        fprintf(trace, "Request: %s\n", request);
    char *reply = NULL;
    enum sample_status status =
        session_ask(session, request, command->workplace, &reply, evaluation);
    free(request);
    if (running && status != SAMPLE_OK && !session->pid && session->missed)
        return ask(command,
                   evaluation); /* it ended after the last point, which is not this one's fault */
    if (status == SAMPLE_OK && !read_outputs(command, reply, oldest, evaluation)) {
        status = SAMPLE_FAILED;
        evaluation->restart = true; /* the true reply may be yet to come */
    }
    evaluation->restart |= session->pid && leak_watch_tripped(&session->leaks);
    return status;
}

/* A failure's message ends with the last line printed, but many programs report an error and then
 * print advice, timings or a farewell. */
static void add_complaint(struct error *error) {
    enum { TAIL_BYTES = 8192 };
    char *complaint = NULL, *last = NULL;
    for (int file = STDERR_FILENO; file >= STDOUT_FILENO && !complaint; file--) {
        char *tail = capture_tail(file, TAIL_BYTES);
        complaint = complaint_find(tail);
        free(tail);
        if (!last || !last[0]) {
            free(last);
            last = capture_last_words(file);
        }
    }
    size_t length = strlen(error->message);
    if (complaint && strcmp(complaint, last) != 0 && !strstr(error->message, complaint))
        snprintf(error->message + length, sizeof error->message - length,
                 COMPLAINT_INTRODUCTION "%s", complaint);
    free(complaint);
    free(last);
}

static enum sample_status command_evaluate(void *state, struct evaluation *evaluation) {
    struct command *command = state;
    enum sample_status status =
        command->persistent ? ask(command, evaluation) : run_once(command, evaluation);
    if (status != SAMPLE_OK)
        add_complaint(&evaluation->error);
    return status;
}

const struct backend command_backend = {
    .name = "command",
    .isolated = true,
    .needs_scratch = true,
    .runs_programs = true,
    .takes_text = true,
    .settings_size = sizeof(struct command),
    .read = command_read,
    .bind = command_bind,
    .release = command_release,
    .uses = command_uses,
    .variant_size = sizeof(struct results),
    .read_variant = command_read_variant,
    .release_variant = command_release_variant,
    .open = command_open,
    .evaluate = command_evaluate,
    .close = command_close,
};
