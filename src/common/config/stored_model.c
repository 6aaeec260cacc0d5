#include "common/config/stored_model.h"

#include "common/base/memory.h"

#include <math.h>

/* JSON holds only UTF-8, and a spreadsheet may write any bytes, so each is kept as a number. */
static json_t *pack_bytes(const char *text) {
    json_t *bytes = json_array();
    for (; *text; text++)
        json_array_append_new(bytes, json_integer((unsigned char)*text));
    return bytes;
}

static char *recall_sheet(const struct config *config, const char *name) {
    json_t *bytes = json_object_get(json_object_get(config->simulator.settings, "sheets"), name);
    char *text = bytes ? NEW(char, json_array_size(bytes) + 1) : NULL;
    for (size_t i = 0; text && i < json_array_size(bytes); i++)
        text[i] = (char)json_integer_value(json_array_get(bytes, i));
    return text;
}

static void add_sheets(json_t *model, const struct config *config) {
    json_t *sheets = json_object();
    for (size_t i = 0; i < config->n_sheets; i++)
        json_object_set_new(sheets, config->sheets[i].name, pack_bytes(config->sheets[i].text));
    json_object_set_new(model, "sheets", sheets);
}

/* A sigma of 0 stands for none. */
static json_t *describe_fits(const struct trace_fits *fits) {
    json_t *list = json_array(), *variants = json_array();
    for (size_t i = 0; i < fits->n_scenarios; i++)
        json_array_append_new(variants, json_integer((json_int_t)fits->variants[i]));
    for (const struct trace_fit *fit = fits->items; fit < fits->items + fits->count; fit++)
        json_array_append_new(list,
                              json_pack("[IIiIIf]", (json_int_t)fit->output,
                                        (json_int_t)fit->variant, fit->kind, (json_int_t)fit->count,
                                        (json_int_t)fit->n_points, fmax(fit->sigma, 0)));
    return json_pack("{soso}", "fits", list, "variants", variants);
}

static bool read_fits(json_t *traces, struct simulator_config *simulator) {
    json_t *list = json_object_get(traces, "fits"), *variants = json_object_get(traces, "variants");
    trace_fits_vary(&simulator->fits, json_array_size(variants));
    for (size_t i = 0; i < json_array_size(variants); i++)
        simulator->fits.variants[i] = (size_t)json_integer_value(json_array_get(variants, i));
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_int_t output = 0, variant = 0, count = 0, n_points = 0;
        int kind = 0;
        double sigma = 0;
        if (json_unpack(json_array_get(list, i), "[IIiIIF]", &output, &variant, &kind, &count,
                        &n_points, &sigma) != 0 ||
            (size_t)output >= simulator->n_outputs || count < 1 || count > CONFIG_MAX_TRACE_TERMS)
            return false;
        trace_fits_add(&simulator->fits,
                       (struct trace_fit){(size_t)output, (size_t)variant, kind,
                                          .count = (size_t)count, .n_points = (size_t)n_points,
                                          .sigma = sigma > 0 ? sigma : NAN});
    }
    return true;
}

json_t *stored_model_make(const struct config *config) {
    const struct simulator_config *simulator = &config->simulator;
    json_t *outputs = json_array(), *parameters = json_object();
    for (size_t j = 0; j < simulator->n_outputs; j++)
        json_array_append_new(outputs,
                              json_pack("[ss]", simulator->outputs[j], simulator->output_units[j]));
    for (size_t i = 0; i < config->space.n_values; i++) {
        const struct parameter *parameter = &config->space.parameters[i];
        const struct axis *axis = &parameter->axis;
        json_t *entry = json_pack("{ss}", "unit", parameter->unit);
        if (parameter->free && !parameter->n_choices)
            json_object_set_new(entry, "axis",
                                json_pack("[fff]", axis->min, axis->max, axis->step));
        if (parameter->free && !isnan(parameter->start))
            json_object_set_new(entry, "start", json_real(parameter->start));
        json_object_set_new(parameters, parameter->name, entry);
    }
    json_t *model = json_pack("{sssoso}", "backend", simulator->backend, "outputs", outputs,
                              "parameters", parameters);
    if (config->n_sheets)
        add_sheets(model, config);
    if (simulator->fits.count)
        json_object_set_new(model, "traces", describe_fits(&simulator->fits));
    return model;
}

static bool read_outputs(struct config_node *table, struct config *config, struct error *error) {
    (void)table;
    struct simulator_config *simulator = &config->simulator;
    const char *backend = "", *name = "", *unit = "";
    json_t *outputs = NULL;
    bool sound =
        json_unpack(simulator->settings, "{ssso}", "backend", &backend, "outputs", &outputs) == 0;
    simulator->backend = memory_printf("%s", backend);
    simulator->n_outputs = json_array_size(outputs);
    simulator->outputs = NEW(char *, simulator->n_outputs);
    simulator->output_units = NEW(char *, simulator->n_outputs);
    for (size_t j = 0; sound && j < simulator->n_outputs; j++) {
        sound = json_unpack(json_array_get(outputs, j), "[ss]", &name, &unit) == 0;
        simulator->outputs[j] = memory_printf("%s", name);
        simulator->output_units[j] = memory_printf("%s", unit);
    }
    return (sound && read_fits(json_object_get(simulator->settings, "traces"), simulator)) ||
           error_set(error, ERROR_RUNTIME, "the archive's description of its config is damaged");
}

static void describe(const struct config *config, const char *name, struct parameter *defaults) {
    json_t *entry =
        json_object_get(json_object_get(config->simulator.settings, "parameters"), name);
    struct axis *axis = &defaults->axis;
    json_unpack(entry, "{sss?[FFF]s?F}", "unit", &defaults->unit, "axis", &axis->min, &axis->max,
                &axis->step, "start", &defaults->start);
}

static bool bind_nothing(struct config_node *table, struct config *config, struct error *error) {
    (void)table, (void)config, (void)error;
    return true;
}

static void release(void *settings) {
    json_decref(settings);
}

const struct simulator_schema stored_model_schema = {
    .read = read_outputs,
    .describe = describe,
    .bind = bind_nothing,
    .release = release,
    .recall_sheet = recall_sheet,
};
