#include "task.h"

#include "common/base/memory.h"

#include <math.h>
#include <string.h>

enum { MOST_OVERRIDES = 16 };

static void require(bool succeeded, const struct error *error) {
    if (!succeeded) {
        fprintf(stderr, "experiments: %s\n", error->message);
        exit((int)error->kind);
    }
}

void task_open(struct task *task, const char *path, const char *overrides) {
    char *text = memory_printf("%s", overrides), *rest = text, *list[MOST_OVERRIDES];
    size_t count = 0;
    while (rest && count < MOST_OVERRIDES) {
        rest += strspn(rest, " ");
        list[count++] = strsep(&rest, ";");
    }
    struct error error;
    *task = (struct task){.config = config_open(path, count, list, &simulator_schema, &error)};
    free(text);
    require(task->config, &error);
    const struct config *config = task->config;
    task->simulator = simulator_open(config, NULL, &error);
    require(task->simulator, &error);
    task->shape = objective_shape(config->objective, 0);
    task->values = NEW(double, config->space.n_values);
    task->outputs = NEW(double, config->simulator.n_outputs);
    task->score.residuals = NEW(double, task->shape.n_residuals);
    task->score.constraints = NEW(double, task->shape.n_constraints);
    task->points = memory_new(config->run.max_evaluations, config->space.dim * sizeof(double));
}

void task_close(struct task *task) {
    if (task->search)
        search_destroy(task->search);
    simulator_close(task->simulator);
    config_free(task->config);
    free(task->values);
    free(task->outputs);
    free(task->score.residuals);
    free(task->score.constraints);
    free(task->points);
}

double task_reward(struct task *task, const double *point) {
    struct simulation result;
    struct error error;
    space_expand(&task->config->space, 0, point, task->values);
    struct simulator_batch batch = {1, task->values, task->outputs, &result, .timeout = INFINITY};
    if (simulator_run(task->simulator, &batch) == 0) {
        require(simulator_usable(task->simulator, &error), &error);
        return NAN;
    }
    bool scored =
        result.status == SAMPLE_OK &&
        objective_score(task->config->objective, 0, task->values, task->outputs, &task->score);
    return scored ? task->score.reward : NAN;
}

void task_run(struct task *task, uint64_t seed) {
    const struct config *config = task->config;
    size_t dim = config->space.dim;
    if (task->search)
        search_destroy(task->search);
    task->search =
        search_create(&(struct search_problem){.dim = dim,
                                               .axes = config->space.axes,
                                               .n_residuals = task->shape.n_residuals,
                                               .n_one_sided = task->shape.n_one_sided,
                                               .groups = task->shape.groups,
                                               .n_constraints = task->shape.n_constraints,
                                               .seed = seed,
                                               .budget = config->run.max_evaluations,
                                               .in_flight = 1,
                                               .options = config->search});
    double *point = NEW(double, dim);
    if (space_start(&config->space, point))
        search_suggest(task->search, point);
    struct proposal proposal;
    for (task->evaluations = 0; search_ask(task->search, &proposal, point) == ASK_POINT;) {
        memcpy(task->points + task->evaluations++ * dim, point, dim * sizeof *point);
        search_tell(task->search,
                    &(struct search_result){proposal.ticket, proposal.stage, point,
                                            task_reward(task, point), task->score.residuals,
                                            task->score.constraints});
    }
    free(point);
}
