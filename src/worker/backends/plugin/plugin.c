/* A shared library with the functions of mmopt/simulator.h. */
#include "common/base/memory.h"
#include "mmopt/simulator.h"
#include "worker/backends/backend.h"
#include "worker/backends/system/shared_library.h"

#include <dlfcn.h>

struct plugin {
    char *path;
    const char *options;

    size_t n_values, n_outputs;
    __typeof__(mmopt_sim_evaluate) *evaluate;
    __typeof__(mmopt_sim_close) *close;
    void *state;
};

static bool plugin_read(void *settings, struct config_node *table, struct config *config,
                        struct error *error) {
    struct plugin *plugin = settings;
    plugin->options = "";
    if (!node_require(table, "library", "\"./libmodel.so\"", error) ||
        !node_existing_path(table, "library", &plugin->path, error) ||
        !node_text(table, "options", &plugin->options, error))
        return false;
    backend_add_file(config, plugin->path);
    return backend_read_outputs(table, config, error);
}

static void plugin_release(void *settings) {
    free(((struct plugin *)settings)->path);
}

static void *plugin_open(void *settings, const struct config *config,
                         const struct workplace *workplace, struct error *error) {
    struct plugin *plugin = settings;
    /* Global, so that a plugin which embeds an interpreter can load that interpreter's modules. */
    void *library = shared_library_open(plugin->path, RTLD_NOW | RTLD_GLOBAL);
    if (!library) {
        error_set(error, ERROR_USAGE, "cannot load the plugin: %s", dlerror());
        return NULL;
    }
    plugin->n_values = config->space.n_values;
    plugin->n_outputs = config->simulator.n_outputs;
    plugin->evaluate = dlsym(library, "mmopt_sim_evaluate");
    plugin->close = dlsym(library, "mmopt_sim_close");
    if (!plugin->evaluate) {
        error_set(error, ERROR_USAGE,
                  "%s exports no mmopt_sim_evaluate; include <mmopt/simulator.h> in C and C++, "
                  "and use bind(c) in Fortran",
                  plugin->path);
        return NULL;
    }
    if (workplace->trace)
        fprintf(workplace->trace, "Plugin: %s\nOptions: \"%s\"\n", plugin->path, plugin->options);
    __typeof__(mmopt_sim_open) *open = dlsym(library, "mmopt_sim_open");
    int code = open ? open(plugin->options, &plugin->state) : 0;
    if (code != 0) {
        error_set(error, ERROR_RUNTIME, "mmopt_sim_open returned %d", code);
        return NULL;
    }
    return plugin;
}

static enum sample_status plugin_evaluate(void *state, struct evaluation *evaluation) {
    struct plugin *plugin = state;
    int code = plugin->evaluate(plugin->state, plugin->n_values, evaluation->values,
                                plugin->n_outputs, evaluation->outputs);
    if (code == 0)
        return SAMPLE_OK;
    error_set(&evaluation->error, ERROR_RUNTIME, "mmopt_sim_evaluate returned %d", code);
    return SAMPLE_FAILED;
}

static void plugin_close(void *state) {
    struct plugin *plugin = state;
    if (plugin->close)
        plugin->close(plugin->state);
}

const struct backend plugin_backend = {
    .name = "plugin",
    .isolated = true,
    .settings_size = sizeof(struct plugin),
    .read = plugin_read,
    .release = plugin_release,
    .open = plugin_open,
    .evaluate = plugin_evaluate,
    .close = plugin_close,
};
