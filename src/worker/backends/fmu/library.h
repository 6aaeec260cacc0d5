/* An FMU's loaded shared library, and the functions found in it. */
#pragma once

#include "worker/backends/fmu/description.h"

enum fmi_call {
    CALL_INSTANTIATE,
    CALL_SET_UP,
    CALL_ENTER_INITIALIZATION,
    CALL_EXIT_INITIALIZATION,
    CALL_TERMINATE,
    CALL_FREE,
    /* Co-simulation. */
    CALL_DO_STEP,
    CALL_QUERY_FLAG,
    CALL_QUERY_NUMBER,
    /* Model exchange. */
    CALL_COUNT_STATES,
    CALL_COUNT_INDICATORS,
    CALL_SET_TIME,
    CALL_SET_STATES,
    CALL_GET_STATES,
    CALL_GET_NOMINALS,
    CALL_GET_DERIVATIVES,
    CALL_GET_INDICATORS,
    CALL_COMPLETE_STEP,
    CALL_ENTER_EVENT_MODE,
    CALL_UPDATE_DISCRETE_STATES,
    CALL_ENTER_CONTINUOUS_MODE,
    N_CALLS,
};

/* A function that the library lacks is NULL. */
struct fmu_library {
    int version;
    enum fmu_interface interface;
    void *calls[N_CALLS];
    void *getters[FMU_OTHER], *setters[FMU_OTHER];
};

/* `name` is a path within `folder`, where the FMU is unpacked. The library stays loaded: many do
 * not unload cleanly. Fails unless it has the functions that every run needs. */
bool fmu_library_load(struct fmu_library *library, int version, enum fmu_interface interface,
                      const char *folder, const char *name, struct error *error);

/* Without "fmi2" or "fmi3"; NULL if the library's version has no such function. */
const char *fmu_library_call_name(const struct fmu_library *library, enum fmi_call call);
/* Fails, naming the function, if the library lacks it. */
bool fmu_library_require(const struct fmu_library *library, enum fmi_call call,
                         struct error *error);
