/* An FMU. Each point gets a new instance, and so a clean state. */
#include "common/base/memory.h"
#include "common/text/number.h"
#include "worker/backends/fmu/inputs.h"
#include "worker/backends/fmu/log.h"
#include "worker/backends/fmu/package.h"
#include "worker/backends/fmu/parameters.h"
#include "worker/backends/fmu/solver.h"
#include "worker/backends/system/folder.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct fmu {
    const struct experiment *experiment;
    const struct config *config;
    const struct workplace *workplace;
    struct instance instance;
    struct instance_setup setup;
    struct recording recording;
    bool sets_again; /* the FMU loads its defaults on entering initialization */
    bool unreadable; /* it does not tell its parameters */
};

/* Makes the libraries that lie beside the FMU's own those that the loader looks among. */
static bool offer_libraries(const char *scratch, const char *library, struct error *error) {
    char *link = memory_printf("%s/" BACKEND_LIBRARY_FOLDER, scratch);
    char *target = memory_printf("fmu/%.*s", (int)(strrchr(library, '/') - library), library);
    folder_remove(link);
    bool ok = symlink(target, link) == 0 ||
              error_set(error, ERROR_RUNTIME, "cannot create %s: %s", link, strerror(errno));
    free(link);
    free(target);
    return ok;
}

/* A mark spares a restarted process the work, and is absent if it was cut short. */
static bool unpack(const char *path, const char *folder, struct error *error) {
    char *mark = memory_printf("%s.complete", folder);
    bool ok = access(mark, F_OK) == 0;
    if (!ok) {
        struct package *package = package_open(path, error);
        ok = package && package_unpack(package, folder, error) && folder_write(mark, "", 0, error);
        package_close(package);
    }
    free(mark);
    return ok;
}

static void fmu_close(void *state) {
    struct fmu *fmu = state;
    instance_unload(&fmu->instance);
    recording_free(&fmu->recording);
    free(fmu);
}

static void take_up(struct fmu *fmu, const struct experiment *experiment) {
    fmu->experiment = experiment;
    fmu->setup =
        (struct instance_setup){experiment->start, experiment->stop, experiment->tolerance};
    if (experiment->interface == FMU_CO_SIMULATION)
        fmu->setup.stop = co_simulation_stop_time(experiment);
    recording_init(&fmu->recording, experiment, fmu->workplace->trace != NULL);
}

static void take_values(struct fmu *fmu, const struct evaluation *evaluation) {
    const struct experiment *experiment =
        evaluation->variant ? evaluation->variant : backend_settings(fmu->config)->own;
    if (experiment != fmu->experiment) {
        recording_free(&fmu->recording);
        take_up(fmu, experiment);
    }
    parameters_take(experiment, &fmu->config->space, evaluation->values);
}

static void *fmu_open(void *settings, const struct config *config,
                      const struct workplace *workplace, struct error *error) {
    const struct experiment *experiment = settings;
    struct fmu *fmu = NEW(struct fmu, 1);
    *fmu = (struct fmu){.config = config, .workplace = workplace};
    take_up(fmu, experiment);

    char *folder = memory_printf("%s/fmu", workplace->scratch);
    bool ok = unpack(experiment->path, folder, error) &&
              offer_libraries(workplace->scratch, experiment->library, error) &&
              instance_load(&fmu->instance, &experiment->description, experiment->interface, folder,
                            experiment->library, error);
    free(folder);
    if (ok)
        return fmu;
    fmu_close(fmu);
    return NULL;
}

/* Replaces any model that there is. */
static bool initialize(struct fmu *fmu, struct error *error) {
    const struct experiment *experiment = fmu->experiment;
    struct instance *instance = &fmu->instance;
    instance_destroy(instance);
    fmu_log_reset(&experiment->description, fmu->workplace->trace != NULL);
    return instance_create(instance, fmu->setup, error) &&
           parameters_set(experiment, instance, error) &&
           instance_enter_initialization(instance, fmu->setup, error) &&
           (!fmu->sets_again || parameters_set(experiment, instance, error)) &&
           inputs_set(experiment, instance, INPUTS_ALL,
                      inputs_stretch_at(experiment, experiment->start), experiment->start, error) &&
           instance_exit_initialization(instance, error);
}

static enum read_back read_back(struct fmu *fmu, struct error *error) {
    return parameters_read_back(fmu->experiment, &fmu->config->space, &fmu->instance,
                                fmu->workplace->trace, error);
}

/* Reads back an initialized model's parameters. If some are at their defaults, tries a model that
 * is given them once more during initialization, which the standard allows but few FMUs need. */
static enum read_back confirm_parameters(struct fmu *fmu, struct error *error) {
    enum read_back found = read_back(fmu, error);
    if (found != READ_BACK_DEFAULT || fmu->sets_again || !instance_is_reusable(&fmu->instance))
        return found;
    if (fmu->workplace->trace)
        fputs("Setting the parameters during initialization too\n", fmu->workplace->trace);
    struct error second;
    fmu->sets_again = true;
    fmu->sets_again = initialize(fmu, &second) && read_back(fmu, &second) == READ_BACK_SAME;
    if (!fmu->sets_again) /* what it said of the second try explains nothing */
        fmu_log_reset(&fmu->experiment->description, false);
    return fmu->sets_again ? READ_BACK_SAME : found;
}

/* A model that ignores a parameter would give another point's result. */
static bool start(struct fmu *fmu, struct error *error) {
    if (!initialize(fmu, error))
        return false;
    enum read_back found = fmu->unreadable ? READ_BACK_SAME : confirm_parameters(fmu, error);
    if (found != READ_BACK_REFUSED)
        return found != READ_BACK_DEFAULT;
    fmu->unreadable = true;
    /* After an error, a model need not go on. */
    return instance_is_reusable(&fmu->instance) ? initialize(fmu, error) : !fmu->instance.fatal;
}

static bool simulate(struct fmu *fmu, struct error *error) {
    const struct experiment *experiment = fmu->experiment;
    struct instance *instance = &fmu->instance;
    double time = experiment->start;
    bool ok = experiment->interface == FMU_CO_SIMULATION
                  ? co_simulation_run(experiment, instance, &fmu->recording, &time, error)
                  : model_exchange_run(experiment, instance, &fmu->recording, &time, error);
    if (!ok && fmu->workplace->trace)
        fprintf(fmu->workplace->trace, "The step from time %g failed.\n", time);
    return ok && recording_add(&fmu->recording, instance, time, error) &&
           instance_terminate(instance, error);
}

static bool measure_outputs(const struct fmu *fmu, double *outputs, struct error *error) {
    FILE *trace = fmu->workplace->trace;
    for (size_t i = 0; i < fmu->experiment->n_probes; i++) {
        const struct probe *probe = &fmu->experiment->probes[i];
        const char *output = fmu->config->simulator.outputs[i];
        struct signal signal = recording_signal(&fmu->recording, i);
        if (!measure_take(&probe->measure, &signal, &outputs[i],
                          outputs + fmu->experiment->n_probes, error))
            return error_prefix(error, "output \"%s\"", output);
        if (trace) {
            fprintf(trace, "Read %s = %s from the FMU, ", output, number_format(outputs[i]).text);
            measure_explain(&probe->measure, probe->name, &signal, trace);
            fputc('\n', trace);
        }
    }
    return true;
}

static void explain(const struct experiment *experiment, FILE *trace) {
    fprintf(trace, "FMU: %s, FMI %d.0 %s, %s\nTime: %g to %g in %zu steps of %g\n",
            experiment->path, experiment->description.version,
            fmu_interface_names[experiment->interface], experiment->library, experiment->start,
            experiment->stop, experiment->n_steps, experiment->step);
    if (experiment->interface == FMU_MODEL_EXCHANGE)
        fprintf(trace, "Solver: CVODE, with a tolerance of %g\n", experiment->tolerance);
    for (size_t i = 0; i < experiment->n_feeds; i++)
        fprintf(trace, "Input %s: %zu rows\n",
                experiment->written.items[experiment->feeds[i].slot.port].variable->name,
                experiment->feeds[i].signal.count);
}

/* For the user who keeps this run's files. */
static bool save_signals(const struct fmu *fmu, struct error *error) {
    char *folder = memory_printf("%s/" BACKEND_RUN_FOLDER, fmu->workplace->scratch);
    char *path = memory_printf("%s/signals.csv", folder);
    bool ok = folder_renew(folder, error) && recording_save(&fmu->recording, path, error);
    free(folder);
    free(path);
    return ok;
}

static void finish(struct fmu *fmu, struct evaluation *evaluation) {
    fmu_log_reset(&fmu->experiment->description, false); /* its farewell explains nothing */
    instance_destroy(&fmu->instance);
    evaluation->restart = !instance_is_reusable(&fmu->instance);
}

static enum sample_status fmu_evaluate(void *state, struct evaluation *evaluation) {
    struct fmu *fmu = state;
    struct error *error = &evaluation->error;
    FILE *trace = fmu->workplace->trace;
    take_values(fmu, evaluation);
    if (trace)
        explain(fmu->experiment, trace);
    fmu->recording.rows = 0;
    bool ok = start(fmu, error) && simulate(fmu, error);
    if (!ok) {
        backend_quote(error, fmu_log_cause());
        evaluation->quoted = fmu_log_cause()[0] != '\0';
    }
    finish(fmu, evaluation);
    if (trace && !save_signals(fmu, error))
        return SAMPLE_FAILED;
    return ok && measure_outputs(fmu, evaluation->outputs, error) ? SAMPLE_OK : SAMPLE_FAILED;
}

static bool fmu_keeps_values(void *state, struct evaluation *evaluation) {
    struct fmu *fmu = state;
    struct error *error = &evaluation->error;
    take_values(fmu, evaluation);
    bool started = initialize(fmu, error);
    if (!started && fmu->workplace->trace)
        fprintf(fmu->workplace->trace, "Nothing can be read back there: %s\n", error->message);
    bool kept = !started || confirm_parameters(fmu, error) <= READ_BACK_REFUSED;
    evaluation->quoted = true;
    finish(fmu, evaluation);
    return kept;
}

static enum value_use fmu_uses(const void *settings, size_t value) {
    const struct experiment *experiment = settings;
    return experiment->parameters[value].port == NO_PORT ? USE_NONE : USE_CERTAIN;
}

const struct backend fmu_backend = {
    .name = "fmu",
    .isolated = true,
    .needs_scratch = true,
    .takes_text = true,
    .settings_size = sizeof(struct experiment),
    .read = experiment_read,
    .describe = experiment_describe,
    .bind = experiment_bind,
    .uses = fmu_uses,
    .release = experiment_release,
    .variant_size = sizeof(struct experiment),
    .read_variant = experiment_read_variant,
    .release_variant = experiment_release_variant,
    .open = fmu_open,
    .evaluate = fmu_evaluate,
    .keeps_values = fmu_keeps_values,
    .close = fmu_close,
};
