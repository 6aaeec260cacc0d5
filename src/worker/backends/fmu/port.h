/* The variables that an experiment sets or watches, with room for their values. */
#pragma once

#include "worker/backends/fmu/instance.h"

/* A variable is set and read whole, so the elements in use share a port. */
struct port {
    const struct fmu_variable *variable;
    size_t count;
    double *starts;   /* NaN where there is none */
    double *values;   /* at first its start values */
    const char *text; /* of a string */
    bool fed;         /* an input signal changes it over time */
};

struct ports {
    size_t count, capacity;
    struct port *items;
};

struct slot {
    size_t port, index;
};

struct slot ports_add(struct ports *ports, struct fmu_element element);
void ports_free(struct ports *ports);

bool port_write(const struct port *port, struct instance *instance, struct error *error);
