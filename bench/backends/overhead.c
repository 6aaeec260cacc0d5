/* Times a back end with a simulator that costs nothing, so that all of the time is overhead.
 *   overhead CONFIG [KEY=VALUE ...] */
#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/base/rng.h"
#include "worker/backends/simulator.h"

#include <math.h>

enum { MAX_BATCH = 1000 };

static void draw_values(const struct space *space, struct rng *rng, double *values) {
    double *point = NEW(double, space->dim);
    for (size_t i = 0; i < MAX_BATCH; i++) {
        for (size_t j = 0; j < space->dim; j++)
            point[j] = axis_from_unit(&space->axes[j], rng_uniform(rng));
        space_expand(space, 0, point, values + i * space->n_values);
    }
    free(point);
}

/* Runs batches for a second, and prints the wall time for each point. */
static bool time_batches(struct simulator *simulator, const struct simulator_batch *batch,
                         struct error *error) {
    size_t total = 0;
    double began = clock_now();
    for (; clock_now() < began + 1; total += batch->count) {
        if (simulator_run(simulator, batch) < batch->count)
            return simulator_usable(simulator, error);
        for (size_t i = 0; i < batch->count; i++)
            if (batch->results[i].status != SAMPLE_OK)
                return error_set(error, ERROR_RUNTIME, "%s", batch->results[i].message);
    }
    printf("  %9.2f us in batches of %zu", 1e6 * (clock_now() - began) / (double)total,
           batch->count);
    return true;
}

static bool time_config(const struct config *config, struct error *error) {
    struct simulator *simulator = simulator_open(config, NULL, error);
    if (!simulator)
        return false;
    struct rng rng = rng_make(1, 0);
    double *values = NEW(double, MAX_BATCH * config->space.n_values);
    draw_values(&config->space, &rng, values);
    struct simulator_batch batch = {.count = 1,
                                    .values = values,
                                    .outputs =
                                        NEW(double, MAX_BATCH *simulator_width(&config->simulator)),
                                    .results = NEW(struct simulation, MAX_BATCH),
                                    .timeout = INFINITY};
    printf("%-16s", config->source.path);
    bool ok = time_batches(simulator, &batch, error);
    batch.count = MAX_BATCH;
    ok = ok && time_batches(simulator, &batch, error);
    putchar('\n');
    free(values);
    free(batch.outputs);
    free(batch.results);
    simulator_close(simulator);
    return ok;
}

int main(int argc, char **argv) {
    simulator_serve_if_child(argc, argv);
    struct error error = {ERROR_USAGE, "usage: overhead CONFIG [KEY=VALUE ...]"};
    struct config_source source = {0};
    struct config *config = NULL;
    if (argc > 1 && config_source_read(&source, argv[1], (size_t)argc - 2, argv + 2, &error))
        config = config_load(&source, &simulator_schema, &error);
    bool ok = config && time_config(config, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    config_free(config);
    config_source_free(&source);
    return ok ? 0 : (int)error.kind;
}
