/* An FMU for co-simulation. Each point gets a new instance, and so a clean state. */
#include "common/base/memory.h"
#include "common/display/text.h"
#include "common/text/number.h"
#include "worker/backends/fmu/compatibility.h"
#include "worker/backends/fmu/experiment.h"
#include "worker/backends/fmu/instance.h"
#include "worker/backends/fmu/package.h"
#include "worker/backends/system/folder.h"

#include <csv.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

struct fmu {
    struct experiment *experiment;
    const struct config *config;
    FILE *trace;
    char *run_folder;
    struct instance *instance;
    bool every_step;   /* some output needs more than the final values */
    size_t room, rows; /* of the record */
    double *times;
    double *record; /* n_probes x room */
};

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

static void *fmu_open(void *settings, const struct config *config,
                      const struct workplace *workplace, struct error *error) {
    struct experiment *experiment = settings;
    char *folder = memory_printf("%s/fmu", workplace->scratch);
    struct instance *instance =
        unpack(experiment->path, folder, error)
            ? instance_load(&experiment->description, folder, experiment->library, error)
            : NULL;
    free(folder);
    if (!instance)
        return NULL;

    struct fmu *fmu = NEW(struct fmu, 1);
    *fmu = (struct fmu){experiment, config, workplace->trace, .instance = instance};
    fmu->run_folder = memory_printf("%s/" BACKEND_RUN_FOLDER, workplace->scratch);
    fmu->every_step = fmu->trace != NULL;
    for (size_t i = 0; i < experiment->n_probes; i++) {
        const struct measure *measure = &experiment->probes[i].measure;
        fmu->every_step |=
            measure->kind != MEASURE_FINAL || !isnan(measure->from) || !isnan(measure->to);
    }
    fmu->room = fmu->every_step ? experiment->n_steps + 1 : 1;
    fmu->times = NEW(double, fmu->room);
    fmu->record = NEW(double, fmu->room * experiment->n_probes);
    return fmu;
}

static void fmu_close(void *state) {
    struct fmu *fmu = state;
    instance_unload(fmu->instance);
    free(fmu->run_folder);
    free(fmu->times);
    free(fmu->record);
    free(fmu);
}

static void take_values(const struct fmu *fmu, const double *values) {
    const struct space *space = &fmu->config->space;
    for (size_t i = 0; i < space->n_values; i++) {
        struct slot slot = fmu->experiment->parameters[i];
        struct port *port = &fmu->experiment->written.items[slot.port];
        port->text = parameter_label(&space->parameters[i], values[i]);
        port->values[slot.index] =
            port->text ? fmu_item_number(port->variable, port->text) : values[i];
    }
}

/* An input holds its value over a step. Between rows, only a continuous one is interpolated. */
static void take_inputs(const struct experiment *experiment, double time) {
    for (size_t i = 0; i < experiment->n_feeds; i++) {
        const struct feed *feed = &experiment->feeds[i];
        struct port *port = &experiment->written.items[feed->slot.port];
        /* Rounding must not make a jump one step late. */
        size_t row = signal_index(&feed->signal, time + 1e-9 * experiment->step);
        port->values[feed->slot.index] = port->variable->continuous && time > feed->signal.time[row]
                                             ? signal_at(&feed->signal, time)
                                             : feed->signal.value[row];
    }
}

/* The standard wants parameters set before initialization, and inputs from then on. */
enum moment { BEFORE_INITIALIZATION, IN_INITIALIZATION, BEFORE_STEP };

static bool write_ports(const struct fmu *fmu, enum moment moment, struct error *error) {
    const struct ports *ports = &fmu->experiment->written;
    bool ok = true;
    for (const struct port *port = ports->items; port < ports->items + ports->count && ok; port++) {
        if (moment == BEFORE_STEP ? !port->fed
                                  : port->variable->input != (moment == IN_INITIALIZATION))
            continue;
        ok = port->variable->type == FMU_STRING
                 ? instance_set_text(fmu->instance, port->variable, port->text, error)
                 : instance_set(fmu->instance, port->variable, port->count, port->values, error);
    }
    return ok;
}

static bool record(struct fmu *fmu, double time, struct error *error) {
    const struct experiment *experiment = fmu->experiment;
    const struct port *ports = experiment->read.items;
    for (size_t i = 0; i < experiment->read.count; i++)
        if (!instance_get(fmu->instance, ports[i].variable, ports[i].count, ports[i].values, error))
            return false;
    for (size_t i = 0; i < experiment->n_probes; i++) {
        struct slot slot = experiment->probes[i].slot;
        fmu->record[i * fmu->room + fmu->rows] = ports[slot.port].values[slot.index];
    }
    fmu->times[fmu->rows++] = time;
    return true;
}

static bool initialize(const struct fmu *fmu, struct error *error) {
    const struct experiment *experiment = fmu->experiment;
    take_inputs(experiment, experiment->start);
    return instance_create(fmu->instance, error) &&
           write_ports(fmu, BEFORE_INITIALIZATION, error) &&
           instance_enter_initialization(fmu->instance, experiment->start, experiment->stop,
                                         experiment->tolerance, error) &&
           write_ports(fmu, IN_INITIALIZATION, error) &&
           instance_exit_initialization(fmu->instance, error);
}

static bool simulate(struct fmu *fmu, struct error *error) {
    const struct experiment *experiment = fmu->experiment;
    double time = experiment->start;
    double ended_at = NAN;
    for (size_t step = 1; step <= experiment->n_steps && isnan(ended_at); step++) {
        if (fmu->every_step && !record(fmu, time, error))
            return false;
        take_inputs(experiment, time);
        double next = step == experiment->n_steps
                          ? experiment->stop
                          : experiment->start + (double)step * experiment->step;
        double size = experiment->description.variable_step ? next - time : experiment->step;
        if ((experiment->n_feeds > 0 && !write_ports(fmu, BEFORE_STEP, error)) ||
            !instance_step(fmu->instance, time, size, &ended_at, error)) {
            if (fmu->trace)
                fprintf(fmu->trace, "The step from time %g failed.\n", time);
            return false;
        }
        time = isnan(ended_at) ? next : ended_at;
    }
    return record(fmu, time, error) && instance_terminate(fmu->instance, error);
}

static bool measure_outputs(const struct fmu *fmu, double *outputs, struct error *error) {
    for (size_t i = 0; i < fmu->experiment->n_probes; i++) {
        const struct probe *probe = &fmu->experiment->probes[i];
        const char *output = fmu->config->simulator.outputs[i];
        struct signal signal = {fmu->rows, fmu->times, fmu->record + i * fmu->room};
        if (!measure_take(&probe->measure, &signal, &outputs[i], error))
            return error_prefix(error, "output \"%s\"", output);
        if (fmu->trace) {
            fprintf(fmu->trace, "Read %s = %s from the FMU, ", output,
                    number_format(outputs[i]).text);
            measure_explain(&probe->measure, probe->name, &signal, fmu->trace);
            fputc('\n', fmu->trace);
        }
    }
    return true;
}

static void explain(const struct fmu *fmu) {
    const struct experiment *experiment = fmu->experiment;
    fprintf(fmu->trace, "FMU: %s, FMI %d.0, %s\nTime: %g to %g in %zu steps of %g\n",
            experiment->path, experiment->description.version, experiment->library,
            experiment->start, experiment->stop, experiment->n_steps, experiment->step);
    for (size_t i = 0; i < experiment->n_feeds; i++)
        fprintf(fmu->trace, "Input %s: %zu rows\n",
                experiment->written.items[experiment->feeds[i].slot.port].variable->name,
                experiment->feeds[i].signal.count);
}

/* For the user who keeps this run's files. Each signal has one column, however often it is used. */
static bool save_record(const struct fmu *fmu, struct error *error) {
    const struct probe *probes = fmu->experiment->probes;
    size_t n_probes = fmu->experiment->n_probes;
    bool *repeated = NEW(bool, n_probes);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    fputs("time", stream);
    for (size_t i = 0; i < n_probes; i++) {
        for (size_t j = 0; j < i; j++)
            repeated[i] |= strcmp(probes[i].name, probes[j].name) == 0;
        if (!repeated[i] && fputc(',', stream) != EOF)
            csv_fwrite(stream, probes[i].name, strlen(probes[i].name));
    }
    for (size_t row = 0; row < fmu->rows; row++) {
        fprintf(stream, "\n%s", number_format(fmu->times[row]).text);
        for (size_t i = 0; i < n_probes; i++)
            if (!repeated[i])
                fprintf(stream, ",%s", number_format(fmu->record[i * fmu->room + row]).text);
    }
    fputc('\n', stream);
    fclose(stream);
    char *path = memory_printf("%s/signals.csv", fmu->run_folder);
    bool ok = folder_renew(fmu->run_folder, error) && folder_write(path, text, size, error);
    free(path);
    free(text);
    free(repeated);
    return ok;
}

static enum sample_status fmu_evaluate(void *state, struct evaluation *evaluation) {
    struct fmu *fmu = state;
    struct error *error = &evaluation->error;
    if (fmu->trace)
        explain(fmu);
    take_values(fmu, evaluation->values);
    fmu->rows = 0;
    bool ok = initialize(fmu, error) && simulate(fmu, error);
    evaluation->restart = !instance_destroy(fmu->instance);
    if (fmu->trace && !save_record(fmu, error))
        return SAMPLE_FAILED;
    return ok && measure_outputs(fmu, evaluation->outputs, error) ? SAMPLE_OK : SAMPLE_FAILED;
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
    .release = experiment_release,
    .open = fmu_open,
    .evaluate = fmu_evaluate,
    .close = fmu_close,
};
