#include "worker/backends/command/program.h"

#include "common/base/memory.h"
#include "worker/backends/backend.h"
#include "worker/backends/system/folder.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static char *beside_config(const struct config *config, const char *path) {
    return path[0] == '/' ? memory_printf("%s", path)
                          : memory_printf("%s/%s", config->source.folder, folder_plain_name(path));
}

static char *search_path(const struct config *config, const char *name) {
    const struct config_node *own = node_find(backend_settings(config)->environment, "PATH");
    const char *folders = own ? own->text : getenv("PATH");
    while (folders && *folders) {
        size_t length = strcspn(folders, ":");
        char *path = memory_printf("%.*s/%s", (int)length, folders, name);
        if (folders[0] == '/' && is_file(path) && access(path, X_OK) == 0)
            return path;
        free(path);
        folders += length + (folders[length] != '\0');
    }
    return NULL;
}

static bool find_program(char **word, const struct config_node *node, const struct inputs *inputs,
                         struct config *config, struct error *error) {
    const char *name = node->text;
    bool bare = !strchr(name, '/');
    if (!bare && inputs_covering(inputs, name)) {
        *word = memory_printf("%s", name);
        return true;
    }
    *word = bare ? search_path(config, name) : NULL;
    bool on_path = *word != NULL;
    if (!on_path)
        *word = beside_config(config, name);
    if (!is_file(*word) && strchr(name, ' '))
        return node_fail(node, error,
                         "no program is called \"%s\"; no shell reads the command, so give each "
                         "argument as an item of its own",
                         name);
    if (!is_file(*word))
        return node_fail(node, error, bare ? "\"%s\" is not on the PATH" : "%s is not a file",
                         bare ? name : *word);
    if (bare && !on_path)
        return node_fail(node, error, "\"%s\" is not on the PATH; write \"./%s\"", name, name);
    if (access(*word, X_OK) != 0)
        return node_fail(node, error, "%s is not executable; run chmod +x on it", *word);
    backend_add_file(config, *word);
    return true;
}

/* On a Windows share every file is marked executable, so its first bytes must agree. */
static bool is_program(const char *path) {
    char start[5] = "";
    FILE *file = access(path, X_OK) == 0 ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    bool read = fgets(start, sizeof start, file) != NULL;
    fclose(file);
    return read && (strncmp(start, "#!", 2) == 0 || strcmp(start, "\177ELF") == 0);
}

/* Scripts run where they are, so that they find the modules beside them. */
static bool is_script(const char *path) {
    static const char *const suffixes[] = {".py", ".sh",  ".bash", ".m",   ".jl",  ".R", ".pl",
                                           ".js", ".jar", ".tcl",  ".lua", ".awk", ".rb"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < LENGTH(suffixes); i++)
        if (strcmp(dot, suffixes[i]) == 0)
            return true;
    return is_program(path);
}

static bool is_result(const struct results *results, const char *name) {
    for (size_t i = 0; i < results->count; i++)
        if (strcmp(results->sources[i].file, name) == 0)
            return true;
    return false;
}

/* Makes a file that the argument names, as in "deck.txt" or "--deck=deck.txt", reach the run. */
static char *place_argument(const struct config_node *node, struct inputs *inputs,
                            const struct results *results, struct config *config) {
    const char *equals = node->text[0] == '-' ? strchr(node->text, '=') : NULL;
    int prefix = equals ? (int)(equals + 1 - node->text) : 0;
    const char *name = folder_plain_name(node->text + prefix);
    char *path = beside_config(config, name);
    bool wanted = is_file(path) && !inputs_covering(inputs, name) && !is_result(results, name);
    bool script = wanted && is_script(path);
    bool copied = wanted && !script && folder_contains(name);
    if (script || copied)
        backend_add_file(config, path);
    if (copied)
        inputs_add(inputs, INPUT_COPY, name, memory_printf("%s", path), node);
    char *word =
        memory_printf("%.*s%s", prefix, node->text, wanted && !copied ? path : node->text + prefix);
    free(path);
    return word;
}

bool program_read(struct program *program, struct config_node *table, struct inputs *inputs,
                  const struct results *results, struct config *config, struct error *error) {
    static const char example[] = "[\"./sim\", \"--gain\", \"{{gain}}\"]";
    if (!node_require(table, "command", example, error))
        return false;
    program->node = node_find(table, "command");
    if (program->node->kind != NODE_ARRAY || program->node->count == 0)
        return node_fail(program->node, error,
                         "must be a list of the program and its arguments, such as %s; no shell "
                         "reads it",
                         example);
    program->count = program->node->count;
    program->words = NEW(char *, program->count);
    program->templates = NEW(struct template *, program->count);
    for (size_t i = 0; i < program->count; i++) {
        struct config_node *item = program->node->items[i];
        const char *text = NULL;
        if (!node_text(item, NULL, &text, error))
            return false;
        if (i > 0)
            program->words[i] = place_argument(item, inputs, results, config);
        else if (!find_program(&program->words[0], item, inputs, config, error))
            return false;
    }
    return true;
}

bool program_bind(struct program *program, const struct space *space, struct error *error) {
    for (size_t i = 0; i < program->count; i++) {
        program->templates[i] = template_parse(NULL, program->words[i], space, error);
        if (!program->templates[i])
            return node_blame(program->node->items[i], error);
    }
    return true;
}

void program_free(struct program *program) {
    for (size_t i = 0; i < program->count; i++) {
        free(program->words[i]);
        template_free(program->templates[i]);
    }
    free(program->words);
    free(program->templates);
}

/* Quoted, so that it can be pasted into a shell. */
static void show_command(char *const *arguments, FILE *trace) {
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                               "_-+=.,:/@%";
    fputs("Command:", trace);
    for (; *arguments; arguments++) {
        const char *word = *arguments;
        const char *quote = word[0] && !word[strspn(word, safe)] ? "" : "'";
        fprintf(trace, " %s", quote);
        for (; *word; word++)
            fprintf(trace, *word == '\'' ? "'\\%c'" : "%c", *word);
        fputs(quote, trace);
    }
    fputc('\n', trace);
}

static pid_t spawn(char *const *arguments, int input, int output, struct error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input >= 0)
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (output >= 0)
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t pid = 0;
    int code = posix_spawn(&pid, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (code == 0)
        return pid;
    const char *hint = "";
    if (code == ENOEXEC)
        hint = "; a script's first line must be like #!/bin/sh";
    else if (code == ENOENT && is_file(arguments[0]))
        hint = "; its #! line names no interpreter, or ends with a Windows line break";
    error_set(error, ERROR_RUNTIME, "cannot run %s: %s%s", arguments[0], strerror(code), hint);
    return 0;
}

pid_t program_start(const struct program *program, const double *values, int input, int output,
                    FILE *trace, struct error *error) {
    char **arguments = NEW(char *, program->count + 1);
    bool ok = true;
    for (size_t i = 0; i < program->count && ok; i++) {
        arguments[i] = template_render(program->templates[i], values, error);
        ok = arguments[i] != NULL;
    }
    if (ok && trace)
        show_command(arguments, trace);
    pid_t pid = ok && arguments[0] ? spawn(arguments, input, output, error) : 0;
    for (size_t i = 0; i < program->count; i++)
        free(arguments[i]);
    free(arguments);
    return pid;
}
