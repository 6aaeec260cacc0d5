/* What a simulation needs from modelDescription.xml, in FMI 2.0 or 3.0. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>
#include <stdint.h>

#define FMU_MAX_XML_BYTES ((size_t)256 << 20)
#define FMU_MAX_ARRAY 1000000

/* By the functions that get and set it. An enumeration is FMU_INT32 in FMI 2, FMU_INT64 in 3. */
enum fmu_type {
    FMU_FLOAT64,
    FMU_FLOAT32,
    FMU_INT8,
    FMU_UINT8,
    FMU_INT16,
    FMU_UINT16,
    FMU_INT32,
    FMU_UINT32,
    FMU_INT64,
    FMU_UINT64,
    FMU_BOOLEAN,
    FMU_STRING,
    FMU_OTHER,
};

/* As an FMI version spells it in XML and in function names; NULL if it has no such type. */
const char *fmu_type_name(enum fmu_type type, int version);

/* An enumeration's item. */
struct fmu_item {
    char *name;
    double value;
};

/* A size, or the value reference of the variable that holds it. */
struct fmu_dimension {
    bool indirect;
    size_t value;
};

/* A variable, or a type definition, which has only the fields up to `items`. */
struct fmu_variable {
    char *name;
    char *unit;      /* NULL if none */
    double min, max; /* NaN if none */
    size_t n_items;
    struct fmu_item *items; /* a definition's own, which its variables share */

    enum fmu_type type;
    uint32_t reference;
    bool input, parameter, settable, continuous;
    bool guess;  /* its start value only begins an iteration that computes it */
    char *start; /* NULL if none */
    size_t rank;
    struct fmu_dimension *dimensions;
};

struct fmu_list {
    size_t count, capacity;
    struct fmu_variable *items;
};

enum fmu_interface { FMU_CO_SIMULATION, FMU_MODEL_EXCHANGE, FMU_N_INTERFACES };

/* As in a config; ends with NULL. */
extern const char *const fmu_interface_names[FMU_N_INTERFACES + 1];

struct fmu_description {
    int version; /* 2 or 3 */
    char *token;
    struct {
        char *identifier; /* NULL if the FMU lacks this interface */
        bool once_per_process;
    } interfaces[FMU_N_INTERFACES];

    bool variable_step;            /* these two are of co-simulation */
    double internal_step;          /* NaN if none */
    size_t n_states, n_indicators; /* these three are of model exchange; an array counts once */
    bool timed_clocks;             /* which the importer would have to tick */

    double start_time, stop_time, step_size, tolerance; /* NaN if none */
    struct fmu_list definitions, variables;
};

/* Fails unless it has one of the two interfaces. Call fmu_description_free even then. */
bool fmu_description_parse(struct fmu_description *description, const char *xml, size_t size,
                           struct error *error);
void fmu_description_free(struct fmu_description *description);

/* One number of a variable. */
struct fmu_element {
    const struct fmu_variable *variable;
    size_t index, count; /* row-major; 0 and 1 for a scalar */
};

/* Finds "body.v" or, in an FMI 3 array, "gain[2]" or "A[1,2]", counting from 1. */
bool fmu_description_find(const struct fmu_description *description, const char *name,
                          struct fmu_element *element, struct error *error);
/* Fills `count` start values, with NaN where there is none. */
void fmu_variable_starts(const struct fmu_variable *variable, size_t count, double *values);
