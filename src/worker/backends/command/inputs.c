#include "worker/backends/command/inputs.h"

#include "common/base/memory.h"
#include "common/text/file.h"
#include "worker/backends/backend.h"
#include "worker/backends/command/plain.h"
#include "worker/backends/system/folder.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const keys[] = {"files", "links", "templates"}; /* by enum input_kind */

void inputs_add(struct inputs *inputs, enum input_kind kind, const char *name, char *source,
                const struct config_node *node) {
    RESERVE(inputs->items, inputs->capacity, inputs->count + 1);
    inputs->items[inputs->count++] =
        (struct input){kind, memory_printf("%s", name), source, .node = node};
}

const struct input *inputs_covering(const struct inputs *inputs, const char *path) {
    path = folder_plain_name(path);
    for (size_t i = inputs->count; i-- > 0;) {
        size_t length = strlen(inputs->items[i].name);
        if (strncmp(path, inputs->items[i].name, length) == 0 && strchr("/", path[length]))
            return &inputs->items[i];
    }
    return NULL;
}

/* A listed file keeps its path if that is below the config's folder, else only its own name. */
static char *name_in_run(const struct config_node *node, bool listed, enum input_kind kind) {
    static const char *const suffixes[] = {".template", ".tmpl", ".tpl"};
    char *name = memory_printf("%s", folder_plain_name(listed ? node->text : node->key));
    for (size_t length = strlen(name); length > 0 && name[length - 1] == '/';)
        name[--length] = '\0';
    const char *slash = strrchr(name, '/');
    if (listed && slash && !folder_contains(name))
        memmove(name, slash + 1, strlen(slash));
    char *dot = strrchr(name, '.');
    for (size_t i = 0; i < LENGTH(suffixes) && listed && kind == INPUT_TEMPLATE && dot; i++)
        if (strcmp(dot, suffixes[i]) == 0)
            *dot = '\0';
    return name;
}

static bool read_one(struct inputs *inputs, enum input_kind kind, struct config_node *node,
                     bool listed, struct config *config, struct error *error) {
    char *source = NULL;
    if (!node_existing_path(node, NULL, &source, error)) {
        free(source);
        return false;
    }
    char *name = name_in_run(node, listed, kind);
    const struct input *other = inputs_covering(inputs, name);
    bool ok = true;
    if (!folder_contains(name) || strcmp(name, ".") == 0)
        ok = node_fail(node, error, "\"%s\" is not a name inside the run's folder", name);
    else if (other && (other->kind != INPUT_COPY || strcmp(other->name, name) == 0))
        ok = node_fail(node, error, "\"%s\" clashes with \"%s\" in %s", name, other->name,
                       keys[other->kind]);
    else if (!backend_add_file(config, source))
        ok = node_fail(node, error,
                       "holds more than the limit of %d files; let the program find it from "
                       "$MMOPT_CONFIG_FOLDER",
                       BACKEND_MAX_FILES);
    if (ok)
        inputs_add(inputs, kind, name, source, node);
    else
        free(source);
    free(name);
    return ok;
}

bool inputs_read(struct inputs *inputs, struct config_node *table, struct config *config,
                 struct error *error) {
    for (size_t kind = 0; kind < LENGTH(keys); kind++) {
        struct config_node *list = node_find(table, keys[kind]);
        bool listed = !list || list->kind != NODE_TABLE;
        for (size_t i = 0; i < (listed ? node_list_count(list) : list->count); i++)
            if (!read_one(inputs, (enum input_kind)kind,
                          listed ? node_list_item(list, i) : list->items[i], listed, config, error))
                return false;
    }
    return true;
}

bool inputs_bind(struct inputs *inputs, const struct space *space, struct error *error) {
    for (size_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->items[i];
        if (input->kind != INPUT_TEMPLATE)
            continue;
        size_t size = 0;
        input->executable = access(input->source, X_OK) == 0;
        input->text = file_read(input->source, TEMPLATE_MAX_BYTES, &size, error);
        if (input->text && memchr(input->text, '\0', size))
            return node_fail(input->node, error, "%s is binary or UTF-16; save it as UTF-8 text",
                             input->source);
        if (input->text && plain_make(input->text, &size, error))
            input->template = template_parse(input->source, input->text, space, error);
        if (!input->template)
            return node_blame(input->node, error);
    }
    return true;
}

void inputs_free(struct inputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++) {
        free(inputs->items[i].name);
        free(inputs->items[i].source);
        free(inputs->items[i].text);
        template_free(inputs->items[i].template);
    }
    free(inputs->items);
}

bool inputs_place_files(const struct inputs *inputs, FILE *trace, struct error *error) {
    for (size_t i = 0; i < inputs->count; i++) {
        const struct input *input = &inputs->items[i];
        folder_make_parents(input->name);
        if (input->kind == INPUT_COPY && !folder_copy(input->source, input->name, COPY_ALL, error))
            return false;
        if (input->kind == INPUT_LINK && symlink(input->source, input->name) != 0)
            return error_set(error, ERROR_RUNTIME, "cannot link %s: %s", input->name,
                             strerror(errno));
        if (trace && input->kind != INPUT_TEMPLATE)
            fprintf(trace, "Input %s: %s %s\n", input->name,
                    input->kind == INPUT_COPY ? "a copy of" : "a link to", input->source);
    }
    return true;
}

bool inputs_render(const struct inputs *inputs, const double *values, FILE *trace,
                   struct error *error) {
    bool ok = true;
    for (size_t i = 0; i < inputs->count && ok; i++) {
        const struct input *input = &inputs->items[i];
        if (!input->template)
            continue;
        char *text = template_render(input->template, values, error);
        ok = text ? folder_write(input->name, text, strlen(text), error)
                  : error_prefix(error, "%s", input->name);
        if (ok && input->executable)
            chmod(input->name, 0700);
        if (ok && trace) {
            fprintf(trace, "Input %s, from %s:\n", input->name, input->source);
            template_show(input->template, text, trace);
        }
        free(text);
    }
    return ok;
}
