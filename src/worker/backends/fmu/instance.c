#include "worker/backends/fmu/instance.h"

#include "common/base/memory.h"
#include "worker/backends/fmu/log.h"

#include <libxml/globals.h>
#include <libxml/uri.h>
#include <libxml/xmlmemory.h>
#include <math.h>
#include <unistd.h>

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

bool instance_load(struct instance *instance, const struct fmu_description *description,
                   enum fmu_interface interface, const char *folder, const char *library,
                   struct error *error) {
    *instance = (struct instance){.description = description,
                                  .resources = locate_resources(folder, description->version)};
    return fmu_library_load(&instance->library, description->version, interface, folder, library,
                            error);
}

void instance_unload(struct instance *instance) {
    free(instance->resources);
    free(instance->buffer);
}

static bool check(struct instance *instance, enum fmi_status status, const char *verb,
                  const char *name, struct error *error) {
    static const char *const names[] = {"OK", "Warning", "Discard", "Error", "Fatal", "Pending"};
    if (status == FMI_OK || status == FMI_WARNING) {
        fmu_log_note_success();
        return true;
    }
    instance->fatal |= status != FMI_DISCARD && status != FMI_ERROR;
    return error_set(error, ERROR_RUNTIME, "fmi%d%s%s returned %s", instance->library.version, verb,
                     name, (unsigned)status < LENGTH(names) ? names[status] : "an unknown status");
}

bool instance_check(struct instance *instance, enum fmi_call call, enum fmi_status status,
                    struct error *error) {
    return check(instance, status, "", fmu_library_call_name(&instance->library, call), error);
}

bool instance_call(struct instance *instance, enum fmi_call call, struct error *error) {
    fmi_plain *function = instance->library.calls[call];
    return instance_check(instance, call, function(instance->model), error);
}

/* Logging is on, since without it an FMU need not say why it fails. */
static void *instantiate(const struct instance *instance) {
    static const struct fmi2_callbacks callbacks = {fmu_log_formatted, calloc, free, NULL, NULL};
    const struct fmu_description *description = instance->description;
    const char *name = description->interfaces[instance->library.interface].identifier;
    const char *token = description->token ? description->token : "";
    bool exchange = instance->library.interface == FMU_MODEL_EXCHANGE;
    void *call = instance->library.calls[CALL_INSTANTIATE];
    if (description->version == 2)
        return ((fmi2_instantiate *)call)(name, exchange ? FMI2_MODEL_EXCHANGE : FMI2_CO_SIMULATION,
                                          token, instance->resources, &callbacks, 0, 1);
    if (exchange)
        return ((fmi3_instantiate_exchange *)call)(name, token, instance->resources, false, true,
                                                   NULL, fmu_log_plain);
    return ((fmi3_instantiate *)call)(name, token, instance->resources, false, true, false, false,
                                      NULL, 0, NULL, fmu_log_plain, NULL);
}

bool instance_create(struct instance *instance, struct instance_setup setup, struct error *error) {
    instance->model = instantiate(instance);
    if (!instance->model)
        return error_set(error, ERROR_RUNTIME, "the FMU could not be instantiated");
    if (instance->library.version == 3)
        return true;
    fmi2_setup *set_up = instance->library.calls[CALL_SET_UP];
    enum fmi_status status = set_up(instance->model, !isnan(setup.tolerance),
                                    fmax(setup.tolerance, 0), setup.start, 1, setup.stop);
    return instance_check(instance, CALL_SET_UP, status, error);
}

bool instance_enter_initialization(struct instance *instance, struct instance_setup setup,
                                   struct error *error) {
    if (instance->library.version == 2)
        return instance_call(instance, CALL_ENTER_INITIALIZATION, error);
    fmi3_enter *enter = instance->library.calls[CALL_ENTER_INITIALIZATION];
    enum fmi_status status = enter(instance->model, !isnan(setup.tolerance),
                                   fmax(setup.tolerance, 0), setup.start, true, setup.stop);
    return instance_check(instance, CALL_ENTER_INITIALIZATION, status, error);
}

bool instance_exit_initialization(struct instance *instance, struct error *error) {
    return instance_call(instance, CALL_EXIT_INITIALIZATION, error);
}

bool instance_terminate(struct instance *instance, struct error *error) {
    return instance_call(instance, CALL_TERMINATE, error);
}

void instance_destroy(struct instance *instance) {
    if (instance->model && !instance->fatal)
        ((fmi_free *)instance->library.calls[CALL_FREE])(instance->model);
    instance->model = NULL;
}

bool instance_is_reusable(const struct instance *instance) {
    return !instance->fatal &&
           !instance->description->interfaces[instance->library.interface].once_per_process;
}

static bool access_values(struct instance *instance, bool setting,
                          const struct fmu_variable *variable, size_t count, void *values,
                          struct error *error) {
    void *call = (setting ? instance->library.setters : instance->library.getters)[variable->type];
    enum fmi_status status = FMI_ERROR;
    if (call && instance->library.version == 2)
        status = ((fmi2_access *)call)(instance->model, &variable->reference, 1, values);
    else if (call)
        status = ((fmi3_access *)call)(instance->model, &variable->reference, 1, values, count);
    return check(instance, status, setting ? "Set" : "Get",
                 fmu_type_name(variable->type, instance->library.version), error) ||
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
    return instance->library.version == 2 ? FMU_INT32 : FMU_UINT8;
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
