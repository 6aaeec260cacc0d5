/* Back ends that run only this project's code stay in the calling process; the rest are isolated.
 */
#include "worker/backends/simulator.h"

#include "common/base/memory.h"
#include "worker/backends/isolation/supervisor.h"
#include "worker/backends/model.h"

#include <stdint.h>

struct simulator {
    struct supervisor *supervisor; /* NULL if the model is here */
    bool reads_back;
    struct workplace workplace;
    struct model model;
};

struct simulator *simulator_open(const struct config *config,
                                 const struct simulator_options *options, struct error *error) {
    static const struct simulator_options none;
    options = options ? options : &none;
    struct simulator *simulator = NEW(struct simulator, 1);
    if (backend_settings(config)->backend->isolated) {
        simulator->reads_back = backend_settings(config)->backend->keeps_values != NULL;
        simulator->supervisor = supervisor_open(config, options, error);
        if (simulator->supervisor)
            return simulator;
    } else if (options->keep_folder) {
        error_set(error, ERROR_USAGE, "the %s back end makes no files to keep",
                  config->simulator.backend);
    } else if (model_open(&simulator->model, config, &simulator->workplace, error)) {
        return simulator;
    }
    free(simulator);
    return NULL;
}

void simulator_close(struct simulator *simulator) {
    if (!simulator)
        return;
    supervisor_close(simulator->supervisor);
    model_close(&simulator->model);
    free(simulator);
}

size_t simulator_run(struct simulator *simulator, const struct simulator_batch *batch) {
    if (simulator->supervisor)
        return supervisor_run(simulator->supervisor, batch);
    const struct config *config = simulator->model.config;
    struct evaluation evaluation;
    double busy = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (busy > 0.02 && batch->keep_going) {
            if (!batch->keep_going(batch->context, i))
                return i;
            busy = 0;
        }
        evaluation.values = batch->values + i * config->space.n_values;
        evaluation.scenario = batch->scenarios ? batch->scenarios[i] : 0;
        evaluation.outputs = batch->outputs + i * simulator_width(&config->simulator);
        model_evaluate(&simulator->model, &evaluation, &batch->results[i]);
        busy += batch->results[i].seconds;
    }
    return batch->count;
}

bool simulator_reads_back(const struct simulator *simulator) {
    return simulator->reads_back;
}

bool simulator_keeps_values(struct simulator *simulator, size_t scenario, const double *values,
                            struct error *error) {
    return supervisor_keeps_values(simulator->supervisor, scenario, values, error);
}

bool simulator_excuses_hang(struct simulator *simulator) {
    return simulator->supervisor && supervisor_excuses_hang(simulator->supervisor);
}

size_t simulator_process_lifetime(const struct simulator *simulator) {
    return simulator->supervisor ? supervisor_process_lifetime(simulator->supervisor) : SIZE_MAX;
}

bool simulator_usable(const struct simulator *simulator, struct error *error) {
    return !simulator->supervisor || supervisor_usable(simulator->supervisor, error);
}
