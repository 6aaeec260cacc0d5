#include "worker/backends/fmu/parameters.h"

#include "common/base/memory.h"
#include "common/text/number.h"
#include "worker/backends/fmu/compatibility.h"

#include <float.h>
#include <math.h>

void parameters_take(const struct experiment *experiment, const struct space *space,
                     const double *values) {
    for (size_t i = 0; i < space->n_values; i++) {
        struct slot slot = experiment->parameters[i];
        if (slot.port == NO_PORT)
            continue;
        struct port *port = &experiment->written.items[slot.port];
        port->text = parameter_label(&space->parameters[i], values[i]);
        port->values[slot.index] =
            port->text ? fmu_item_number(port->variable, port->text) : values[i];
    }
}

bool parameters_set(const struct experiment *experiment, struct instance *instance,
                    struct error *error) {
    const struct ports *ports = &experiment->written;
    for (size_t i = 0; i < ports->count; i++)
        if (!ports->items[i].variable->input && !port_write(&ports->items[i], instance, error))
            return false;
    return true;
}

/* Some FMUs keep their reals in single precision. */
static bool agree(const struct fmu_variable *variable, double a, double b) {
    double slack = variable->type <= FMU_FLOAT32 ? FLT_EPSILON * fabs(b) + FLT_MIN : 0;
    return fabs(a - b) <= slack;
}

static enum read_back judge(const struct port *port, size_t index, double held) {
    const struct fmu_variable *variable = port->variable;
    if (agree(variable, held, port->values[index]))
        return READ_BACK_SAME;
    if (agree(variable, held, port->starts[index]))
        return READ_BACK_DEFAULT;
    /* An event at the start may rightly move a state from its start value. */
    return variable->parameter || variable->input ? READ_BACK_CHANGED : READ_BACK_SAME;
}

/* Returns all the port's values for the caller to free, or NULL. */
static double *read_port(const struct port *port, struct instance *instance, struct error *error) {
    double *held = NEW(double, port->count);
    if (instance_get(instance, port->variable, port->count, held, error))
        return held;
    free(held);
    return NULL;
}

enum read_back parameters_read_back(const struct experiment *experiment, const struct space *space,
                                    struct instance *instance, FILE *trace, struct error *error) {
    enum read_back worst = READ_BACK_SAME;
    for (size_t i = 0; i < space->n_values; i++) {
        struct slot slot = experiment->parameters[i];
        if (slot.port == NO_PORT)
            continue;
        const struct port *port = &experiment->written.items[slot.port];
        if (port->variable->type == FMU_STRING)
            continue;
        struct error refusal;
        double *all = read_port(port, instance, &refusal);
        if (!all && trace)
            fprintf(trace, "The FMU does not tell its parameters: %s\n", refusal.message);
        if (!all)
            return worst > READ_BACK_REFUSED ? worst : READ_BACK_REFUSED;
        double set = port->values[slot.index], held = all[slot.index];
        free(all);

        const char *name = space->parameters[i].name;
        if (trace)
            fprintf(trace, "Set %s to %s, and read back %s\n", name, number_format(set).text,
                    number_format(held).text);
        enum read_back found = judge(port, slot.index, held);
        if (found > worst)
            error_set(error, ERROR_RUNTIME,
                      "the FMU %s %s: set to %g, it reads %g after initialization; export it as a "
                      "parameter that can be changed",
                      found == READ_BACK_DEFAULT ? "ignores" : "overwrites", name, set, held);
        worst = found > worst ? found : worst;
    }
    return worst;
}
