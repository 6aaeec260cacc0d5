#include "worker/backends/fmu/port.h"

#include "common/base/memory.h"

#include <math.h>

struct slot ports_add(struct ports *ports, struct fmu_element element) {
    const struct fmu_variable *variable = element.variable;
    for (size_t i = 0; i < ports->count; i++) /* aliases share a reference */
        if (ports->items[i].variable->reference == variable->reference &&
            ports->items[i].variable->type == variable->type &&
            ports->items[i].count == element.count)
            return (struct slot){i, element.index};
    RESERVE(ports->items, ports->capacity, ports->count + 1);
    struct port *port = &ports->items[ports->count];
    *port = (struct port){variable, element.count, .starts = NEW(double, element.count),
                          .values = NEW(double, element.count)};
    fmu_variable_starts(variable, element.count, port->starts);
    for (size_t i = 0; i < element.count; i++)
        port->values[i] = isnan(port->starts[i]) ? 0 : port->starts[i];
    return (struct slot){ports->count++, element.index};
}

void ports_free(struct ports *ports) {
    for (size_t i = 0; i < ports->count; i++) {
        free(ports->items[i].starts);
        free(ports->items[i].values);
    }
    free(ports->items);
}

bool port_write(const struct port *port, struct instance *instance, struct error *error) {
    return port->variable->type == FMU_STRING
               ? instance_set_text(instance, port->variable, port->text, error)
               : instance_set(instance, port->variable, port->count, port->values, error);
}
