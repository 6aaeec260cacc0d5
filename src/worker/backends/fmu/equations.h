/* The calls of model exchange, alike in FMI 2.0 and 3.0. */
#pragma once

#include "worker/backends/fmu/instance.h"

bool equations_count(struct instance *instance, size_t *n_states, size_t *n_indicators,
                     struct error *error);

/* The next two return the status, since after a Discard the solver may try a shorter step. They set
 * the error for that too. */
enum fmi_status equations_set_time(struct instance *instance, double time, struct error *error);
/* Sets the states, or gets them or their nominal values, derivatives or the event indicators. */
enum fmi_status equations_transfer(struct instance *instance, enum fmi_call call, size_t count,
                                   double *values, struct error *error);

/* Tells the model that its present state is accepted. It may ask for an event or for the end. */
bool equations_complete_step(struct instance *instance, bool *event, bool *ended,
                             struct error *error);
/* In event mode, updates the discrete states until they settle or the model asks for the end.
 * *next_event is the time of the next time event, or infinity. */
bool equations_settle(struct instance *instance, double *next_event, bool *ended,
                      struct error *error);
