#include "tool/probe_records.h"

#include "common/base/memory.h"
#include "common/leeway.h"
#include "tool/filter.h"
#include "tool/writer.h"

#include <math.h>
#include <stdio.h>

/* An optimum's sample with one value changed. */
struct move {
    size_t sample, column;
    double value;
};

struct plan {
    const struct archive *archive;
    const struct probe_purpose *purpose;
    struct move *moves;
    size_t count, capacity;
};

static void plan_optimum(struct plan *plan, size_t sample) {
    const struct space *space = &plan->archive->problem.space;
    const double *values = samples_at(&plan->archive->samples, sample).values;
    for (size_t column = 0; column < space->n_values; column++) {
        const struct parameter *parameter = &space->parameters[column];
        for (int side = 0; side < 2 && parameter->free && !parameter->n_choices; side++) {
            double planned[PROBES_A_SIDE];
            size_t count = plan->purpose->plan(&parameter->axis, values[column], side, planned);
            RESERVE(plan->moves, plan->capacity, plan->count + count);
            for (size_t i = 0; i < count; i++)
                plan->moves[plan->count++] = (struct move){sample, column, planned[i]};
        }
    }
}

static void write_move(struct writer *writer, const void *data, size_t index) {
    const struct plan *plan = data;
    const struct space *space = &plan->archive->problem.space;
    const struct move *move = index == HEADING ? NULL : &plan->moves[index];
    struct sample sample =
        move ? samples_at(&plan->archive->samples, move->sample) : (struct sample){0};
    if (context_name(plan->archive, 0))
        writer_text(writer, "context", context_name(plan->archive, (size_t)sample.context));
    writer_open(writer, "parameters", GROUP_BARE);
    for (size_t column = 0; column < space->n_values; column++) {
        double value = !move ? NAN : column == move->column ? move->value : sample.values[column];
        if (space->parameters[column].free) /* the run works out the others */
            writer_value(writer, space->parameters[column].name, &space->parameters[column], value);
    }
    writer_close(writer);
}

/* Contexts get equal shares of a budget, so the one that needs most sets it. */
static size_t budget_for(const struct plan *plan) {
    const struct sample_table *samples = &plan->archive->samples;
    size_t n_contexts = plan->archive->problem.space.n_contexts, most = 0;
    size_t runs = space_runs_per_point(&plan->archive->problem.space),
           *needs = NEW(size_t, n_contexts);
    for (size_t row = 0; row < samples->count; row++)
        needs[samples->context[row]] += samples->stage[row] != STAGE_IMPORTED;
    for (size_t i = 0; i < plan->count; i++)
        needs[samples->context[plan->moves[i].sample]] += runs;
    for (size_t context = 0; context < n_contexts; context++)
        most = needs[context] > most ? needs[context] : most;
    free(needs);
    return (most + runs - 1) / runs * runs * n_contexts;
}

void probes_write(const struct archive *archive, const bool *wanted,
                  const struct probe_purpose *purpose) {
    struct plan plan = {.archive = archive, .purpose = purpose};
    for (size_t i = 0; i < archive->findings.n_optima; i++)
        if (wanted[i])
            plan_optimum(&plan, archive->findings.optima[i].sample);
    writer_list(FORMAT_CSV, write_move, &plan, plan.count, 0);
    fflush(stdout);
    fprintf(
        stderr,
        "Save these %zu points as probes.csv beside the config, and repeat the run's command with\n"
        "  --set run.start_from=probes.csv --set run.max_evaluations=%zu\n"
        "Then %s.\n",
        plan.count, budget_for(&plan), purpose->outcome);
    free(plan.moves);
}
