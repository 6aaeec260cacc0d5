/* What an FMU logs, and which of its messages explains a failure. There is one log in a process,
 * as there is one FMU: not every FMU passes on the pointer that it was given for its logger. */
#pragma once

#include "worker/backends/fmu/description.h"
#include "worker/backends/fmu/fmi.h"

/* Forgets all messages. Only a verbose log prints the messages that report no problem. */
void fmu_log_reset(const struct fmu_description *description, bool verbose);

/* The loggers of FMI 2 and FMI 3. */
void fmu_log_formatted(void *context, const char *instance, enum fmi_status status,
                       const char *category, const char *format, ...)
    __attribute__((format(printf, 5, 6)));
void fmu_log_plain(void *context, enum fmi_status status, const char *category,
                   const char *message);

/* Says that a call has succeeded, so that the warnings so far explain no failure. */
void fmu_log_note_success(void);
/* The run's first error, else the first warning since a call succeeded, on one line; or "". */
const char *fmu_log_cause(void);
