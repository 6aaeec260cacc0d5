/* The binary interface of FMI 2.0 and 3.0, as far as co-simulation without events uses it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum fmi_status { FMI_OK, FMI_WARNING, FMI_DISCARD, FMI_ERROR, FMI_FATAL, FMI_PENDING };

/* Exit initialization mode, terminate, and in FMI 2 enter initialization mode. */
typedef enum fmi_status fmi_plain(void *model);
typedef void fmi_free(void *model);

/* In FMI 2 a boolean is an int. */
enum { FMI2_CO_SIMULATION = 1, FMI2_LAST_SUCCESSFUL_TIME = 2, FMI2_TERMINATED = 3 };

struct fmi2_callbacks {
    void (*log)(void *context, const char *instance, enum fmi_status status, const char *category,
                const char *format, ...);
    void *(*allocate)(size_t count, size_t size);
    void (*release)(void *block);
    void (*step_finished)(void *context, enum fmi_status status);
    void *context;
};

typedef void *fmi2_instantiate(const char *name, int kind, const char *guid,
                               const char *resources_uri, const struct fmi2_callbacks *callbacks,
                               int visible, int logging);
typedef enum fmi_status fmi2_setup(void *model, int has_tolerance, double tolerance, double start,
                                   int has_stop, double stop);
typedef enum fmi_status fmi2_step(void *model, double time, double size, int never_rewound);
typedef enum fmi_status fmi2_query(void *model, int kind, void *value);
typedef enum fmi_status fmi2_access(void *model, const uint32_t *references, size_t n_references,
                                    void *values);

typedef void fmi3_log(void *context, enum fmi_status status, const char *category,
                      const char *message);
typedef void *fmi3_instantiate(const char *name, const char *token, const char *resources_path,
                               bool visible, bool logging, bool event_mode, bool early_return,
                               const uint32_t *intermediate, size_t n_intermediate, void *context,
                               fmi3_log *log, void (*intermediate_update)(void));
typedef enum fmi_status fmi3_enter(void *model, bool has_tolerance, double tolerance, double start,
                                   bool has_stop, double stop);
typedef enum fmi_status fmi3_step(void *model, double time, double size, bool never_rewound,
                                  bool *event, bool *terminate, bool *early, double *reached);
typedef enum fmi_status fmi3_access(void *model, const uint32_t *references, size_t n_references,
                                    void *values, size_t n_values);
