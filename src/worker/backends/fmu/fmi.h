/* The binary interface of FMI 2.0 and 3.0, as far as this importer uses it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum fmi_status { FMI_OK, FMI_WARNING, FMI_DISCARD, FMI_ERROR, FMI_FATAL, FMI_PENDING };

/* Most changes of mode. */
typedef enum fmi_status fmi_plain(void *model);
typedef void fmi_free(void *model);
typedef enum fmi_status fmi_set_time(void *model, double time);
/* Gets or sets all states, nominal values, derivatives or event indicators. */
typedef enum fmi_status fmi_vector(void *model, double *values, size_t count);

/* In FMI 2 a boolean is an int. */
enum { FMI2_MODEL_EXCHANGE = 0, FMI2_CO_SIMULATION = 1 };
enum { FMI2_LAST_SUCCESSFUL_TIME = 2, FMI2_TERMINATED = 3 };

struct fmi2_callbacks {
    void (*log)(void *context, const char *instance, enum fmi_status status, const char *category,
                const char *format, ...);
    void *(*allocate)(size_t count, size_t size);
    void (*release)(void *block);
    void (*step_finished)(void *context, enum fmi_status status);
    void *context;
};

struct fmi2_event_info {
    int needs_update, terminate, nominals_changed, states_changed, has_next_event;
    double next_event;
};

typedef void *fmi2_instantiate(const char *name, int kind, const char *guid,
                               const char *resources_uri, const struct fmi2_callbacks *callbacks,
                               int visible, int logging);
typedef enum fmi_status fmi2_setup(void *model, int has_tolerance, double tolerance, double start,
                                   int has_stop, double stop);
typedef enum fmi_status fmi2_step(void *model, double time, double size, int never_rewound);
typedef enum fmi_status fmi2_update(void *model, struct fmi2_event_info *info);
typedef enum fmi_status fmi2_complete_step(void *model, int never_rewound, int *event,
                                           int *terminate);
typedef enum fmi_status fmi2_query(void *model, int kind, void *value);
typedef enum fmi_status fmi2_access(void *model, const uint32_t *references, size_t n_references,
                                    void *values);

typedef void fmi3_log(void *context, enum fmi_status status, const char *category,
                      const char *message);
typedef void *fmi3_instantiate(const char *name, const char *token, const char *resources_path,
                               bool visible, bool logging, bool event_mode, bool early_return,
                               const uint32_t *intermediate, size_t n_intermediate, void *context,
                               fmi3_log *log, void (*intermediate_update)(void));
typedef void *fmi3_instantiate_exchange(const char *name, const char *token,
                                        const char *resources_path, bool visible, bool logging,
                                        void *context, fmi3_log *log);
typedef enum fmi_status fmi3_enter(void *model, bool has_tolerance, double tolerance, double start,
                                   bool has_stop, double stop);
typedef enum fmi_status fmi3_step(void *model, double time, double size, bool never_rewound,
                                  bool *event, bool *terminate, bool *early, double *reached);
typedef enum fmi_status fmi3_count(void *model, size_t *count);
typedef enum fmi_status fmi3_update(void *model, bool *needs_update, bool *terminate,
                                    bool *nominals_changed, bool *states_changed,
                                    bool *has_next_event, double *next_event);
typedef enum fmi_status fmi3_complete_step(void *model, bool never_rewound, bool *event,
                                           bool *terminate);
typedef enum fmi_status fmi3_access(void *model, const uint32_t *references, size_t n_references,
                                    void *values, size_t n_values);
