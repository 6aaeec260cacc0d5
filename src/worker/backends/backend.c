#include "worker/backends/backend.h"

#include "common/base/memory.h"

#include <dirent.h>
#include <math.h>
#include <string.h>

static void append(char ***list, size_t count, const char *text) {
    *list = memory_resize(*list, count + 1, sizeof **list);
    (*list)[count] = memory_printf("%s", text);
}

bool backend_add_output(struct config *config, const char *name, const char *unit,
                        const struct config_node *place, struct error *error) {
    struct simulator_config *simulator = &config->simulator;
    if (!*name || strlen(name) > CONFIG_MAX_NAME)
        return node_fail(place, error, "a name must have 1 to %d bytes", CONFIG_MAX_NAME);
    for (size_t i = 0; i < simulator->n_outputs && !place->key; i++) /* TOML keeps keys apart */
        if (strcmp(simulator->outputs[i], name) == 0)
            return node_fail(place, error, "\"%s\" is listed twice", name);
    append(&simulator->outputs, simulator->n_outputs, name);
    append(&simulator->output_units, simulator->n_outputs++, unit);
    return true;
}

/* Hidden files and Python's caches change without changing any result. */
static int decides_results(const struct dirent *entry) {
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "__pycache__") != 0;
}

/* Counts folders too, since links can make a loop of them. */
static void add_tree(struct simulator_config *simulator, const char *path, size_t *room) {
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, decides_results, alphasort);
    --*room;
    if (count < 0)
        append(&simulator->files, simulator->n_files++, path);
    for (int i = 0; i < count; i++) {
        char *inner = memory_printf("%s/%s", path, entries[i]->d_name);
        if (*room > 0)
            add_tree(simulator, inner, room);
        free(inner);
        free(entries[i]);
    }
    free(entries);
}

bool backend_add_file(struct config *config, const char *path) {
    struct simulator_config *simulator = &config->simulator;
    for (size_t i = 0; i < simulator->n_files; i++)
        if (strcmp(simulator->files[i], path) == 0)
            return true;
    size_t room = BACKEND_MAX_FILES + 1;
    add_tree(simulator, path, &room);
    return room > 0;
}

struct config_node *backend_output_node(struct config_node *table, size_t output) {
    struct config_node *outputs = node_find(table, "outputs");
    return outputs->kind == NODE_TABLE ? outputs->items[output] : node_list_item(outputs, output);
}

struct config_node *backend_output_table(struct config_node *table, size_t output) {
    struct config_node *node = backend_output_node(table, output);
    return node->kind == NODE_TABLE ? node : NULL;
}

bool backend_read_outputs(struct config_node *table, struct config *config, struct error *error) {
    if (config->simulator.n_outputs > 0)
        return true;
    if (!node_require(table, "outputs", "[\"jerk\", \"shift_time\"]", error))
        return false;
    struct config_node *outputs = node_find(table, "outputs");
    bool described = outputs->kind == NODE_TABLE;
    size_t count = described ? outputs->count : node_list_count(outputs);
    if (count == 0 || count > CONFIG_MAX_OUTPUTS)
        return node_fail(outputs, error, "has %zu names; give 1 to %d", count, CONFIG_MAX_OUTPUTS);
    for (size_t i = 0; i < count; i++) {
        struct config_node *node = backend_output_node(table, i);
        const char *name = node->key;
        const char *unit = "";
        if (described ? !node_text(node, node->kind == NODE_TABLE ? "unit" : NULL, &unit, error)
                      : !node_text(node, NULL, &name, error))
            return false;
        if (!backend_add_output(config, name, unit, node, error))
            return false;
    }
    return true;
}

void backend_quote(struct error *error, const char *words) {
    size_t length = strlen(error->message);
    if (words[0] && !strstr(error->message, words))
        snprintf(error->message + length, sizeof error->message - length, "; it said: %s", words);
}

bool backend_fail_flood(struct error *error) {
    return error_set(error, ERROR_RUNTIME, "printed more than the limit of %zu MiB",
                     BACKEND_MAX_OUTPUT >> 20);
}
