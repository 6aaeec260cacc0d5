/* Whether what a config gives suits an FMU's variable. */
#pragma once

#include "common/problem/space.h"
#include "worker/backends/fmu/description.h"

/* See `describe` in struct simulator_schema. */
void fmu_parameter_defaults(struct fmu_element element, struct parameter *defaults);

/* No unit is converted, so the two must agree unless one is absent. */
bool fmu_check_unit(const char *given, const char *own, struct error *error);
bool fmu_check_value(const struct fmu_variable *variable, double value, struct error *error);
/* Checks every value that the space can give this parameter. */
bool fmu_check_parameter(struct fmu_element element, const struct space *space, size_t index,
                         struct error *error);

/* The number of an enumeration's item, or NaN. */
double fmu_item_number(const struct fmu_variable *variable, const char *name);
