#include "worker/backends/model.h"

#include "common/base/clock.h"

#include <math.h>
#include <string.h>

bool model_open(struct model *model, const struct config *config, const struct workplace *workplace,
                struct error *error) {
    const struct backend_settings *settings = backend_settings(config);
    const struct backend *backend = settings->backend;
    *model = (struct model){config, backend, settings->own};
    if (backend->open)
        model->state = backend->open(settings->own, config, workplace, error);
    return model->state != NULL;
}

void model_close(struct model *model) {
    if (model->state && model->backend->close)
        model->backend->close(model->state);
}

static void clear_outputs(size_t count, double *outputs) {
    for (size_t i = 0; i < count; i++)
        outputs[i] = NAN;
}

void simulation_fail(struct simulation *result, enum sample_status status, const char *message,
                     size_t n_outputs, double *outputs) {
    size_t length = strnlen(message, sizeof result->message - 1);
    while (length > 0 && (message[length] & 0xC0) == 0x80) /* not within a UTF-8 character */
        length--;
    memcpy(result->message, message, length);
    result->message[length] = '\0';
    result->status = status;
    clear_outputs(n_outputs, outputs);
}

static bool has_all_values(const struct space *space, struct evaluation *evaluation) {
    for (size_t k = 0; k < space->n_derivations; k++) {
        size_t i = space->derivations[k].value;
        if (!isfinite(evaluation->values[i]))
            return error_set(&evaluation->error, ERROR_RUNTIME,
                             "the formula of %s gives no finite number", space->parameters[i].name);
    }
    return true;
}

static void choose_variant(const struct model *model, struct evaluation *evaluation) {
    evaluation->variant =
        backend_settings(model->config)->variants.of_scenario[evaluation->scenario];
}

void model_evaluate(struct model *model, struct evaluation *evaluation, struct simulation *result) {
    const struct simulator_config *simulator = &model->config->simulator;
    double *outputs = evaluation->outputs;
    clear_outputs(simulator_width(simulator), outputs);
    choose_variant(model, evaluation);
    evaluation->signal = 0;
    evaluation->restart = evaluation->quoted = false;

    result->started = clock_unix();
    double began = clock_now();
    enum sample_status status = has_all_values(&model->config->space, evaluation)
                                    ? model->backend->evaluate(model->state, evaluation)
                                    : SAMPLE_INVALID;
    result->seconds = clock_now() - began;
    result->status = SAMPLE_OK;
    result->message[0] = '\0';

    for (size_t i = 0; i < simulator->n_outputs && status == SAMPLE_OK; i++)
        if (!isfinite(outputs[i])) {
            status = SAMPLE_INVALID;
            error_set(&evaluation->error, ERROR_RUNTIME, "output \"%s\" is %s",
                      simulator->outputs[i], isnan(outputs[i]) ? "NaN or unset" : "infinite");
        }
    if (status != SAMPLE_OK)
        simulation_fail(result, status, evaluation->error.message, simulator_width(simulator),
                        outputs);
}

void model_try_values(struct model *model, struct evaluation *evaluation,
                      struct simulation *result) {
    *result = (struct simulation){.status = SAMPLE_OK};
    choose_variant(model, evaluation);
    if (!model->backend->keeps_values(model->state, evaluation))
        simulation_fail(result, SAMPLE_INVALID, evaluation->error.message, 0, NULL);
}
