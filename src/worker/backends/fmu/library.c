#include "worker/backends/fmu/library.h"

#include "common/base/memory.h"
#include "worker/backends/fmu/python.h"
#include "worker/backends/system/shared_library.h"

#include <dlfcn.h>
#include <stdio.h>

#define BOTH(name) name, name
enum { CS = 1 << FMU_CO_SIMULATION, ME = 1 << FMU_MODEL_EXCHANGE };

static const struct {
    const char *in_fmi2, *in_fmi3;
    unsigned needed_by; /* every run of these interfaces */
} functions[N_CALLS] = {
    [CALL_INSTANTIATE] = {"Instantiate", "InstantiateCoSimulation", CS | ME},
    [CALL_SET_UP] = {"SetupExperiment", NULL, CS | ME},
    [CALL_ENTER_INITIALIZATION] = {BOTH("EnterInitializationMode"), CS | ME},
    [CALL_EXIT_INITIALIZATION] = {BOTH("ExitInitializationMode"), CS | ME},
    [CALL_TERMINATE] = {BOTH("Terminate"), CS | ME},
    [CALL_FREE] = {BOTH("FreeInstance"), CS | ME},
    [CALL_DO_STEP] = {BOTH("DoStep"), CS},
    [CALL_QUERY_FLAG] = {"GetBooleanStatus", NULL, 0},
    [CALL_QUERY_NUMBER] = {"GetRealStatus", NULL, 0},
    [CALL_COUNT_STATES] = {NULL, "GetNumberOfContinuousStates", 0},
    [CALL_COUNT_INDICATORS] = {NULL, "GetNumberOfEventIndicators", 0},
    [CALL_SET_TIME] = {BOTH("SetTime"), ME},
    [CALL_SET_STATES] = {BOTH("SetContinuousStates"), 0},
    [CALL_GET_STATES] = {BOTH("GetContinuousStates"), 0},
    [CALL_GET_NOMINALS] = {BOTH("GetNominalsOfContinuousStates"), 0},
    [CALL_GET_DERIVATIVES] = {"GetDerivatives", "GetContinuousStateDerivatives", 0},
    [CALL_GET_INDICATORS] = {BOTH("GetEventIndicators"), 0},
    [CALL_COMPLETE_STEP] = {BOTH("CompletedIntegratorStep"), 0},
    [CALL_ENTER_EVENT_MODE] = {BOTH("EnterEventMode"), ME},
    [CALL_UPDATE_DISCRETE_STATES] = {"NewDiscreteStates", "UpdateDiscreteStates", ME},
    [CALL_ENTER_CONTINUOUS_MODE] = {BOTH("EnterContinuousTimeMode"), ME},
};

const char *fmu_library_call_name(const struct fmu_library *library, enum fmi_call call) {
    if (library->version == 2)
        return functions[call].in_fmi2;
    if (call == CALL_INSTANTIATE && library->interface == FMU_MODEL_EXCHANGE)
        return "InstantiateModelExchange";
    return functions[call].in_fmi3;
}

bool fmu_library_require(const struct fmu_library *library, enum fmi_call call,
                         struct error *error) {
    return library->calls[call] ||
           error_set(error, ERROR_USAGE, "the FMU's library lacks fmi%d%s", library->version,
                     fmu_library_call_name(library, call));
}

static void *find(void *handle, int version, const char *verb, const char *name) {
    if (!name)
        return NULL;
    char symbol[64];
    snprintf(symbol, sizeof symbol, "fmi%d%s%s", version, verb, name);
    return dlsym(handle, symbol);
}

static bool find_calls(struct fmu_library *library, void *handle, struct error *error) {
    int version = library->version;
    for (enum fmi_call call = 0; call < N_CALLS; call++) {
        const char *name = fmu_library_call_name(library, call);
        library->calls[call] = find(handle, version, "", name);
        bool needed = name && (functions[call].needed_by & 1U << library->interface);
        if (needed && !fmu_library_require(library, call, error))
            return false;
    }
    for (enum fmu_type type = 0; type < FMU_OTHER; type++) {
        library->getters[type] = find(handle, version, "Get", fmu_type_name(type, version));
        library->setters[type] = find(handle, version, "Set", fmu_type_name(type, version));
    }
    return true;
}

static void *open_library(const char *folder, const char *path, struct error *error) {
    if (python_is_needed(folder) && !python_load_for(path, error))
        return NULL;
    void *handle = shared_library_open(path, RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        error_set(error, ERROR_USAGE, "cannot load the FMU's library: %s", dlerror());
    return handle;
}

bool fmu_library_load(struct fmu_library *library, int version, enum fmu_interface interface,
                      const char *folder, const char *name, struct error *error) {
    *library = (struct fmu_library){.version = version, .interface = interface};
    char *path = memory_printf("%s/%s", folder, name);
    void *handle = open_library(folder, path, error);
    free(path);
    return handle && find_calls(library, handle, error);
}
