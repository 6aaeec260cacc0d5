#include "worker/backends/fmu/instance.h"

#include "common/base/memory.h"
#include "worker/backends/fmu/fmi.h"
#include "worker/backends/system/shared_library.h"

#include <dlfcn.h>
#include <libxml/globals.h>
#include <libxml/uri.h>
#include <libxml/xmlmemory.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum call { INSTANTIATE, SETUP, ENTER, EXIT, STEP, TERMINATE, FREE, N_CALLS };

struct instance {
    const struct fmu_description *description;
    int version;
    char *resources;
    void *calls[N_CALLS];
    void *query_flag, *query_number; /* may be NULL, as may the next */
    void *getters[FMU_OTHER], *setters[FMU_OTHER];
    void *model;
    bool fatal;
    double *buffer; /* room for values of any type */
    size_t capacity;
};

static const char *call_name(enum call call, int version) {
    static const char *const names[N_CALLS] = {"Instantiate",
                                               "SetupExperiment",
                                               "EnterInitializationMode",
                                               "ExitInitializationMode",
                                               "DoStep",
                                               "Terminate",
                                               "FreeInstance"};
    return version == 3 && call == INSTANTIATE ? "InstantiateCoSimulation" : names[call];
}

static void *find(void *library, int version, const char *verb, const char *name) {
    char symbol[64];
    snprintf(symbol, sizeof symbol, "fmi%d%s%s", version, verb, name);
    return dlsym(library, symbol);
}

static bool find_calls(struct instance *instance, void *library, struct error *error) {
    int version = instance->version;
    for (enum call call = 0; call < N_CALLS; call++) {
        instance->calls[call] = find(library, version, "", call_name(call, version));
        if (!instance->calls[call] && !(call == SETUP && version == 3))
            return error_set(error, ERROR_USAGE, "the FMU's library lacks fmi%d%s", version,
                             call_name(call, version));
    }
    for (enum fmu_type type = 0; type < FMU_OTHER; type++) {
        const char *name = fmu_type_name(type, version);
        instance->getters[type] = name ? find(library, version, "Get", name) : NULL;
        instance->setters[type] = name ? find(library, version, "Set", name) : NULL;
    }
    instance->query_flag = find(library, version, "Get", "BooleanStatus");
    instance->query_number = find(library, version, "Get", "RealStatus");
    return true;
}

/* A URI in FMI 2. In FMI 3 a path that ends with a slash, or NULL without resources. */
static char *locate_resources(const char *folder, int version) {
    if (version == 2) {
        xmlChar *escaped = xmlURIEscapeStr((const xmlChar *)folder, (const xmlChar *)"/");
        char *uri = memory_printf("file://%s/resources", (char *)escaped);
        xmlFree(escaped);
        return uri;
    }
    char *path = memory_printf("%s/resources/", folder);
    if (access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

struct instance *instance_load(const struct fmu_description *description, const char *folder,
                               const char *library, struct error *error) {
    struct instance *instance = NEW(struct instance, 1);
    instance->description = description;
    instance->version = description->version;
    instance->resources = locate_resources(folder, instance->version);
    char *path = memory_printf("%s/%s", folder, library);
    void *handle = shared_library_open(path, RTLD_LAZY | RTLD_LOCAL);
    free(path);
    if (!handle)
        error_set(error, ERROR_USAGE, "cannot load the FMU's library: %s", dlerror());
    else if (find_calls(instance, handle, error))
        return instance;
    instance_unload(instance);
    return NULL;
}

/* The library stays loaded: the process is about to end, and many do not unload cleanly. */
void instance_unload(struct instance *instance) {
    free(instance->resources);
    free(instance->buffer);
    free(instance);
}

static bool check(struct instance *instance, enum fmi_status status, const char *verb,
                  const char *name, struct error *error) {
    static const char *const names[] = {"OK", "Warning", "Discard", "Error", "Fatal", "Pending"};
    if (status == FMI_OK || status == FMI_WARNING)
        return true;
    instance->fatal |= status != FMI_DISCARD && status != FMI_ERROR;
    return error_set(error, ERROR_RUNTIME, "fmi%d%s%s returned %s", instance->version, verb, name,
                     (unsigned)status < LENGTH(names) ? names[status] : "an unknown status");
}

static bool check_call(struct instance *instance, enum fmi_status status, enum call call,
                       struct error *error) {
    return check(instance, status, "", call_name(call, instance->version), error);
}

static bool call_plain(struct instance *instance, enum call call, struct error *error) {
    return check_call(instance, ((fmi_plain *)instance->calls[call])(instance->model), call, error);
}

/* The last words on standard error end up in a failure's message. */
static FILE *log_stream(enum fmi_status status) {
    return status == FMI_OK ? stdout : stderr;
}

__attribute__((format(printf, 5, 6))) static void log_formatted(void *context, const char *name,
                                                                enum fmi_status status,
                                                                const char *category,
                                                                const char *format, ...) {
    (void)context, (void)name, (void)category;
    va_list arguments;
    va_start(arguments, format);
    if (format)
        vfprintf(log_stream(status), format, arguments);
    va_end(arguments);
    fputc('\n', log_stream(status));
}

static void log_plain(void *context, enum fmi_status status, const char *category,
                      const char *message) {
    (void)context, (void)category;
    fprintf(log_stream(status), "%s\n", message ? message : "");
}

bool instance_create(struct instance *instance, struct error *error) {
    static const struct fmi2_callbacks callbacks = {log_formatted, calloc, free, NULL, NULL};
    const char *name = instance->description->identifier;
    const char *token = instance->description->token ? instance->description->token : "";
    void *call = instance->calls[INSTANTIATE];
    if (instance->version == 2)
        instance->model = ((fmi2_instantiate *)call)(name, FMI2_CO_SIMULATION, token,
                                                     instance->resources, &callbacks, 0, 0);
    else
        instance->model = ((fmi3_instantiate *)call)(name, token, instance->resources, false, false,
                                                     false, false, NULL, 0, NULL, log_plain, NULL);
    return instance->model || error_set(error, ERROR_RUNTIME, "the FMU could not be instantiated");
}

bool instance_enter_initialization(struct instance *instance, double start, double stop,
                                   double tolerance, struct error *error) {
    bool has_tolerance = !isnan(tolerance);
    tolerance = has_tolerance ? tolerance : 0;
    if (instance->version == 3) {
        fmi3_enter *enter = instance->calls[ENTER];
        return check_call(instance,
                          enter(instance->model, has_tolerance, tolerance, start, true, stop),
                          ENTER, error);
    }
    fmi2_setup *setup = instance->calls[SETUP];
    return check_call(instance, setup(instance->model, has_tolerance, tolerance, start, 1, stop),
                      SETUP, error) &&
           call_plain(instance, ENTER, error);
}

bool instance_exit_initialization(struct instance *instance, struct error *error) {
    return call_plain(instance, EXIT, error);
}

/* In FMI 2 a model ends the simulation by discarding a step and saying so when asked. */
static bool has_ended(const struct instance *instance, double *reached) {
    fmi2_query *flag = instance->query_flag;
    fmi2_query *number = instance->query_number;
    int ended = 0;
    return flag && number && flag(instance->model, FMI2_TERMINATED, &ended) <= FMI_WARNING &&
           ended && number(instance->model, FMI2_LAST_SUCCESSFUL_TIME, reached) <= FMI_WARNING;
}

bool instance_step(struct instance *instance, double time, double size, double *ended_at,
                   struct error *error) {
    enum fmi_status status;
    bool ended = false;
    double reached = time + size;
    if (instance->version == 2) {
        status = ((fmi2_step *)instance->calls[STEP])(instance->model, time, size, 1);
        ended = status == FMI_DISCARD && has_ended(instance, &reached);
    } else {
        bool event = false;
        bool early = false;
        status = ((fmi3_step *)instance->calls[STEP])(instance->model, time, size, true, &event,
                                                      &ended, &early, &reached);
    }
    if (ended)
        *ended_at = fmax(time, fmin(reached, time + size));
    return (ended && status == FMI_DISCARD) || check_call(instance, status, STEP, error);
}

bool instance_terminate(struct instance *instance, struct error *error) {
    return call_plain(instance, TERMINATE, error);
}

bool instance_destroy(struct instance *instance) {
    if (instance->model && !instance->fatal)
        ((fmi_free *)instance->calls[FREE])(instance->model);
    instance->model = NULL;
    return !instance->fatal && !instance->description->once_per_process;
}

static bool access_values(struct instance *instance, bool setting,
                          const struct fmu_variable *variable, size_t count, void *values,
                          struct error *error) {
    void *call = (setting ? instance->setters : instance->getters)[variable->type];
    enum fmi_status status = FMI_ERROR;
    if (call && instance->version == 2)
        status = ((fmi2_access *)call)(instance->model, &variable->reference, 1, values);
    else if (call)
        status = ((fmi3_access *)call)(instance->model, &variable->reference, 1, values, count);
    return status == FMI_OK ||
           check(instance, status, setting ? "Set" : "Get",
                 fmu_type_name(variable->type, instance->version), error) ||
           error_prefix(error, "%s", variable->name);
}

#define EACH_NUMBER_TYPE(DO)                                                                       \
    DO(FMU_FLOAT64, double)                                                                        \
    DO(FMU_FLOAT32, float)                                                                         \
    DO(FMU_INT8, int8_t)                                                                           \
    DO(FMU_UINT8, uint8_t)                                                                         \
    DO(FMU_INT16, int16_t)                                                                         \
    DO(FMU_UINT16, uint16_t)                                                                       \
    DO(FMU_INT32, int32_t)                                                                         \
    DO(FMU_UINT32, uint32_t)                                                                       \
    DO(FMU_INT64, int64_t)                                                                         \
    DO(FMU_UINT64, uint64_t)

static enum fmu_type stored_type(const struct instance *instance, enum fmu_type type) {
    if (type != FMU_BOOLEAN)
        return type;
    return instance->version == 2 ? FMU_INT32 : FMU_UINT8;
}

bool instance_get(struct instance *instance, const struct fmu_variable *variable, size_t count,
                  double *values, struct error *error) {
    void *stored = RESERVE(instance->buffer, instance->capacity, count);
    if (!access_values(instance, false, variable, count, stored, error))
        return false;
    enum fmu_type type = stored_type(instance, variable->type);
#define LOAD(tag, c_type)                                                                          \
    for (size_t i = 0; type == (tag) && i < count; i++)                                            \
        values[i] = (double)((c_type *)stored)[i];
    EACH_NUMBER_TYPE(LOAD)
    return true;
}

bool instance_set(struct instance *instance, const struct fmu_variable *variable, size_t count,
                  const double *values, struct error *error) {
    void *stored = RESERVE(instance->buffer, instance->capacity, count);
    enum fmu_type type = stored_type(instance, variable->type);
#define STORE(tag, c_type)                                                                         \
    for (size_t i = 0; type == (tag) && i < count; i++)                                            \
        ((c_type *)stored)[i] = (c_type)values[i];
    EACH_NUMBER_TYPE(STORE)
    return access_values(instance, true, variable, count, stored, error);
}

bool instance_set_text(struct instance *instance, const struct fmu_variable *variable,
                       const char *text, struct error *error) {
    return access_values(instance, true, variable, 1, &text, error);
}
