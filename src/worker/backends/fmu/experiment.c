#include "worker/backends/fmu/experiment.h"

#include "common/base/memory.h"
#include "worker/backends/fmu/compatibility.h"
#include "worker/backends/fmu/package.h"

#include <math.h>
#include <string.h>

/* Of model exchange. A search compares close points, so the solver's error should be small. */
static const double DEFAULT_TOLERANCE = 1e-6;
enum { DEFAULT_STEPS = 500 };

static bool read_description(struct fmu_description *description, struct package *package,
                             struct error *error) {
    size_t size = 0;
    char *xml = package_read(package, "modelDescription.xml", FMU_MAX_XML_BYTES, &size, error);
    bool ok = xml && fmu_description_parse(description, xml, size, error);
    free(xml);
    return ok;
}

/* `wanted` is an interface, or -1 to prefer the solver that the FMU's makers chose. */
static bool find_library(struct experiment *experiment, struct package *package, int wanted,
                         struct error *error) {
    const struct fmu_description *description = &experiment->description;
    enum fmu_interface own = description->interfaces[FMU_CO_SIMULATION].identifier
                                 ? FMU_CO_SIMULATION
                                 : FMU_MODEL_EXCHANGE;
    experiment->interface = wanted < 0 ? own : (enum fmu_interface)wanted;
    const char *identifier = description->interfaces[experiment->interface].identifier;
    if (!identifier)
        return error_set(error, ERROR_USAGE, "its only interface is \"%s\", not \"%s\"",
                         fmu_interface_names[own], fmu_interface_names[experiment->interface]);
    if (experiment->interface == FMU_MODEL_EXCHANGE && description->timed_clocks)
        return error_set(error, ERROR_USAGE,
                         "it has clocks for the importer to tick, which mmopt does not do in model "
                         "exchange; use it for co-simulation");
    experiment->library = package_find_library(package, description->version, identifier, error);
    return experiment->library != NULL;
}

static bool load_model(struct experiment *experiment, int interface, struct error *error) {
    struct package *package = package_open(experiment->path, error);
    bool ok = package && read_description(&experiment->description, package, error) &&
              find_library(experiment, package, interface, error);
    package_close(package);
    return ok || error_prefix(error, "%s", experiment->path);
}

static double default_step(const struct experiment *experiment) {
    const struct fmu_description *description = &experiment->description;
    if (description->step_size > 0)
        return description->step_size;
    if (description->internal_step > 0 && experiment->interface == FMU_CO_SIMULATION)
        return description->internal_step;
    return (experiment->stop - experiment->start) / DEFAULT_STEPS;
}

static bool read_times(struct experiment *experiment, struct config_node *table,
                       struct error *error) {
    const struct fmu_description *description = &experiment->description;
    experiment->start = isfinite(description->start_time) ? description->start_time : 0;
    experiment->stop = description->stop_time;
    bool exchange = experiment->interface == FMU_MODEL_EXCHANGE;
    experiment->tolerance =
        exchange && !(description->tolerance > 0) ? DEFAULT_TOLERANCE : description->tolerance;
    if ((!isfinite(experiment->stop) && !node_require(table, "stop_time", "10", error)) ||
        !node_number(table, "start_time", NODE_ANY, &experiment->start, error) ||
        !node_number(table, "stop_time", NODE_ANY, &experiment->stop, error) ||
        !node_number(table, "tolerance", 1e-16, 1, &experiment->tolerance, error))
        return false;
    double span = experiment->stop - experiment->start;
    if (span < 0)
        return node_fail(table, error, "stop_time %g is before start_time %g", experiment->stop,
                         experiment->start);
    experiment->step = default_step(experiment);
    if (!node_number(table, "step_size", 1e-300, 1e300, &experiment->step, error))
        return false;

    double steps = span > 0 ? span / experiment->step : 0;
    bool whole = fabs(steps - round(steps)) <= FMU_STEP_SLACK * steps;
    if (!(steps * (double)(experiment->n_probes + 1) <= FMU_MAX_RECORDED))
        return node_fail(table, error,
                         "%g steps of %zu outputs pass the limit of %g numbers; "
                         "raise step_size",
                         steps, experiment->n_probes, (double)FMU_MAX_RECORDED);
    if (!whole && !exchange && !description->variable_step)
        return node_fail(table, error,
                         "this FMU takes only equal steps, so step_size %g must divide %g",
                         experiment->step, span);
    experiment->n_steps = (size_t)(whole ? round(steps) : ceil(steps));
    return true;
}

double experiment_time(const struct experiment *experiment, size_t steps) {
    return steps >= experiment->n_steps ? experiment->stop
                                        : experiment->start + (double)steps * experiment->step;
}

/* Gives the output its variable's unit, as the measure changes it, unless it has its own. */
static bool set_unit(char **unit, const struct fmu_variable *variable, enum measure_kind kind,
                     struct error *error) {
    const char *own = variable->unit ? variable->unit : "";
    const char *suffix = kind == MEASURE_INTEGRAL ? ".s" : kind == MEASURE_PEAK_RATE ? "/s" : "";
    if (kind == MEASURE_OVERSHOOT || kind == MEASURE_RISE_TIME || kind == MEASURE_SETTLING_TIME)
        own = kind == MEASURE_OVERSHOOT ? "%" : "s";
    own = kind > MEASURE_ERROR ? "" : own;
    if ((*unit)[0])
        return suffix[0] || fmu_check_unit(*unit, own, error);
    free(*unit);
    *unit = memory_printf("%s%s", own, own[0] ? suffix : "");
    return true;
}

static bool read_probes(struct experiment *experiment, struct config_node *table,
                        struct config *config, struct error *error) {
    if (!backend_read_outputs(table, config, error))
        return false;
    experiment->n_probes = config->simulator.n_outputs;
    experiment->probes = NEW(struct probe, experiment->n_probes);
    for (size_t i = 0; i < experiment->n_probes; i++) {
        struct probe *probe = &experiment->probes[i];
        struct config_node *keys = backend_output_table(table, i);
        struct config_node *node = backend_output_node(table, i);
        struct fmu_element element;
        probe->name = config->simulator.outputs[i];
        if (!node_text(keys, "signal", &probe->name, error) ||
            !measure_read(&probe->measure, keys, probe->name, config, error) ||
            (keys && !node_check_keys(keys, error)))
            return false;
        if (!fmu_description_find(&experiment->description, probe->name, &element, error) ||
            !set_unit(&config->simulator.output_units[i], element.variable, probe->measure.kind,
                      error))
            return node_blame(node, error);
        if (element.variable->type > FMU_BOOLEAN)
            return node_fail(node, error, "%s is not a number", probe->name);
        probe->slot = ports_add(&experiment->read, element);
    }
    return true;
}

/* A heading is a variable's name, which " [unit]" may follow. */
static bool find_heading(const struct fmu_description *description, const char *heading,
                         struct fmu_element *element, struct error *error) {
    char *name = memory_printf("%s", heading);
    char *unit = strstr(name, " [");
    if (unit) {
        *unit = '\0';
        unit[2 + strcspn(unit + 2, "]")] = '\0';
    }
    bool ok = fmu_description_find(description, name, element, error) &&
              (!unit || fmu_check_unit(unit + 2, element->variable->unit, error) ||
               error_prefix(error, "%s", name));
    free(name);
    return ok;
}

static bool add_feed(struct experiment *experiment, const struct sheet *sheet, size_t column,
                     struct error *error) {
    const char *heading = sheet_heading(sheet, column);
    struct fmu_element element;
    if (!find_heading(&experiment->description, heading, &element, error))
        return false;
    if (!element.variable->input || element.variable->type > FMU_BOOLEAN)
        return error_set(error, ERROR_USAGE, "%s is not a numeric input of the FMU", heading);
    struct feed *feed = &experiment->feeds[experiment->n_feeds++];
    feed->slot = ports_add(&experiment->written, element);
    feed->signal = (struct signal){sheet_rows(sheet), experiment->feed_times,
                                   signal_read_values(sheet, column, error)};
    experiment->written.items[feed->slot.port].fed = true;
    for (size_t i = 0; feed->signal.value && i < feed->signal.count; i++)
        if (!fmu_check_value(element.variable, feed->signal.value[i], error))
            return error_prefix(error, "line %zu", sheet_line(sheet, i));
    return feed->signal.value != NULL;
}

static struct sheet *read_inputs(const struct fmu_list *variables, const char *path,
                                 struct error *error) {
    const char **names = NEW(const char *, variables->count + 2);
    size_t count = 0;
    names[count++] = "time";
    names[count++] = "t";
    for (size_t i = 0; i < variables->count; i++)
        if (variables->items[i].input)
            names[count++] = variables->items[i].name;
    struct sheet *sheet = sheet_read(path, BACKEND_MAX_OUTPUT, count, names, error);
    free(names);
    return sheet;
}

static bool load_feeds(struct experiment *experiment, const char *path, struct error *error) {
    struct sheet *sheet = read_inputs(&experiment->description.variables, path, error);
    if (!sheet)
        return false;
    size_t time = signal_time_column(sheet);
    experiment->feeds = NEW(struct feed, sheet_columns(sheet));
    experiment->feed_times = signal_read_times(sheet, time, error);
    bool ok = experiment->feed_times != NULL;
    if (ok && sheet_columns(sheet) < 2)
        ok = error_set(error, ERROR_USAGE, "needs a column of times and one for each input");
    double unit = signal_time_unit(sheet, time);
    if (ok && unit != 0 && unit != 1)
        ok = error_set(error, ERROR_USAGE,
                       "its time is in %s, but an FMU's is in seconds; no unit is converted",
                       signal_unit_text(sheet, time));
    for (size_t i = 0; i < sheet_columns(sheet) && ok; i++)
        ok = i == time || add_feed(experiment, sheet, i, error);
    sheet_free(sheet);
    return ok;
}

/* All that may differ between variants. */
static bool read_course(struct experiment *experiment, struct config_node *table,
                        struct config *config, struct error *error) {
    char *inputs = NULL;
    bool ok = read_probes(experiment, table, config, error) &&
              read_times(experiment, table, error) &&
              node_existing_path(table, "inputs", &inputs, error) &&
              (!inputs || load_feeds(experiment, inputs, error) ||
               node_blame(node_find(table, "inputs"), error));
    if (ok && inputs)
        backend_add_file(config, inputs);
    free(inputs);
    return ok;
}

bool experiment_read(void *settings, struct config_node *table, struct config *config,
                     struct error *error) {
    struct experiment *experiment = settings;
    int interface = -1;
    if (!node_require(table, "model", "\"gearbox.fmu\"", error) ||
        !node_choice(table, "interface", fmu_interface_names, &interface, error) ||
        !node_existing_path(table, "model", &experiment->path, error))
        return false;
    if (!load_model(experiment, interface, error))
        return node_blame(node_find(table, "model"), error);
    backend_add_file(config, experiment->path);
    return read_course(experiment, table, config, error);
}

void experiment_describe(const void *settings, const char *name, struct parameter *defaults) {
    const struct experiment *experiment = settings;
    struct fmu_element element;
    struct error reported_later;
    if (fmu_description_find(&experiment->description, name, &element, &reported_later))
        fmu_parameter_defaults(element, defaults);
}

static bool is_taken(const struct experiment *experiment, size_t n_parameters, struct slot slot) {
    for (size_t i = 0; i < n_parameters + experiment->n_feeds; i++) {
        struct slot other =
            i < n_parameters ? experiment->parameters[i] : experiment->feeds[i - n_parameters].slot;
        if (other.port == slot.port && other.index == slot.index)
            return true;
    }
    return false;
}

bool experiment_bind(void *settings, struct config_node *table, struct config *config,
                     struct error *error) {
    struct experiment *experiment = settings;
    const struct space *space = &config->space;
    experiment->parameters = NEW(struct slot, space->n_values);
    for (size_t i = 0; i < space->n_values; i++) {
        const char *name = space->parameters[i].name;
        const struct config_node *node = node_find(node_find(table->parent, "parameters"), name);
        node = node ? node : space->parameters[i].place;
        struct fmu_element element;
        bool exists = fmu_description_find(&experiment->description, name, &element, error);
        experiment->parameters[i].port = NO_PORT;
        if (!exists && variants_use(&backend_settings(config)->variants, name))
            continue;
        if (!exists || !fmu_check_parameter(element, space, i, error))
            return node_blame(node, error);
        experiment->parameters[i] = ports_add(&experiment->written, element);
        if (is_taken(experiment, i, experiment->parameters[i]))
            return node_fail(node, error, "an input signal or another parameter sets %s too", name);
    }
    return true;
}

bool experiment_read_variant(void *variant, const void *settings, struct config_node *table,
                             struct config *config, struct error *error) {
    const struct experiment *first = settings;
    *(struct experiment *)variant = (struct experiment){.path = first->path,
                                                        .library = first->library,
                                                        .description = first->description,
                                                        .interface = first->interface};
    return read_course(variant, table, config, error) &&
           experiment_bind(variant, table, config, error);
}

void experiment_release_variant(void *variant) {
    struct experiment *experiment = variant;
    for (size_t i = 0; i < experiment->n_feeds; i++)
        free(experiment->feeds[i].signal.value);
    for (size_t i = 0; i < experiment->n_probes; i++)
        measure_free(&experiment->probes[i].measure);
    ports_free(&experiment->written);
    ports_free(&experiment->read);
    free(experiment->parameters);
    free(experiment->feeds);
    free(experiment->feed_times);
    free(experiment->probes);
}

void experiment_release(void *settings) {
    struct experiment *experiment = settings;
    experiment_release_variant(experiment);
    fmu_description_free(&experiment->description);
    free(experiment->path);
    free(experiment->library);
}
