#include "common/archive/problem.h"

#include "common/base/memory.h"
#include "common/config/description.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

static char **clone_texts(char *const *texts, size_t count) {
    char **clone = NEW(char *, count);
    for (size_t i = 0; i < count; i++)
        clone[i] = memory_printf("%s", texts[i]);
    return clone;
}

static struct space clone_space(const struct space *space) {
    struct space clone = *space;
    clone.n_derivations = 0;
    clone.derivations = NULL;
    clone.parameters = memory_clone(space->parameters, space->n_values, sizeof *space->parameters);
    clone.axes = memory_clone(space->axes, space->dim, sizeof *space->axes);
    clone.fixed =
        memory_clone(space->fixed, space_scenarios(space) * space->n_values, sizeof(double));
    clone.context_names = clone_texts(space->context_names, space->n_contexts);
    clone.case_names = clone_texts(space->case_names, space->n_cases);
    for (size_t i = 0; i < space->n_values; i++) {
        struct parameter *parameter = &clone.parameters[i];
        parameter->name = memory_printf("%s", parameter->name);
        parameter->unit = memory_printf("%s", parameter->unit);
        if (parameter->choices)
            parameter->choices =
                memory_clone(parameter->choices, parameter->n_choices, sizeof(double));
        if (parameter->labels)
            parameter->labels = clone_texts(parameter->labels, parameter->n_choices);
    }
    return clone;
}

static void add_once(struct texts *texts, const char *text) {
    if (texts_find(texts, text) == texts->count)
        texts_add(texts, text);
}

static void describe_targets(struct archive_problem *problem, const struct objective *objective) {
    size_t n_contexts = space_scenarios(&problem->space);
    for (size_t context = 0; context < n_contexts; context++)
        for (size_t i = 0, count = objective_shape(objective, context).n_targets; i < count; i++)
            add_once(&problem->target_names, objective_target(objective, context, i)->name);
    size_t width = problem->target_names.count;
    problem->targets = NEW(double, n_contexts *width);
    problem->weights = NEW(double, n_contexts *width);
    for (size_t i = 0; i < n_contexts * width; i++)
        problem->targets[i] = problem->weights[i] = NAN;
    for (size_t context = 0; context < n_contexts; context++)
        for (size_t i = 0, count = objective_shape(objective, context).n_targets; i < count; i++) {
            const struct target *target = objective_target(objective, context, i);
            size_t cell = context * width + texts_find(&problem->target_names, target->name);
            problem->targets[cell] = target->value;
            problem->weights[cell] = target->weight;
        }
}

/* Those of [objective]. */
static void describe_constraints(struct archive_problem *problem,
                                 const struct objective *objective) {
    const struct constraint *each;
    for (size_t i = 0; (each = objective_constraint(objective, OBJECTIVE_EVERY_CONTEXT, i)); i++)
        if (!each->implied)
            add_once(&problem->constraints, each->text);
}

void problem_describe(struct archive_problem *problem, const struct config *config) {
    const struct simulator_config *simulator = &config->simulator;
    struct objective_shape shape = objective_shape(config->objective, 0);
    const char *formula = objective_formula(config->objective);
    *problem = (struct archive_problem){
        .space = clone_space(&config->space),
        .output_names = {simulator->n_outputs,
                         clone_texts(simulator->outputs, simulator->n_outputs)},
        .output_units = {simulator->n_outputs,
                         clone_texts(simulator->output_units, simulator->n_outputs)},
        .fits = trace_fits_clone(&simulator->fits),
        .maximize = shape.maximize,
        .over_cases = config->over_cases,
        .objective = memory_printf("%s", formula ? formula : ""),
        .description = description_make(config),
    };
    describe_constraints(problem, config->objective);
    describe_targets(problem, config->objective);
}

static bool add_checksum(struct texts *checksums, const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    unsigned char block[1 << 16];
    uLong sum = 0;
    size_t total = 0;
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0; total += size)
        sum = crc32_z(sum, block, size);
    bool done = !ferror(file);
    fclose(file);
    char text[64];
    snprintf(text, sizeof text, "%zu bytes, CRC-32 %08lx", total, sum);
    texts_add(checksums, text);
    return done;
}

bool problem_add_files(struct archive_problem *problem, const struct config *config,
                       struct error *error) {
    for (size_t i = 0; i < config->simulator.n_files; i++) {
        const char *path = config->simulator.files[i];
        texts_add(&problem->files, path);
        if (!add_checksum(&problem->file_checksums, path))
            return error_set(error, ERROR_USAGE, "cannot read %s: %s", path, strerror(errno));
    }
    return true;
}

static uLong add_text(uLong sum, const char *text) {
    return crc32_z(sum, (const Bytef *)text, strlen(text) + 1);
}

uint32_t problem_checksum(const struct archive_problem *problem) {
    uLong sum = add_text(0, problem->description);
    for (size_t i = 0; i < problem->file_checksums.count; i++)
        sum = add_text(sum, problem->file_checksums.items[i]);
    return (uint32_t)sum;
}

struct scorer scorer_make(const struct config *config) {
    struct objective_shape shape = objective_shape(config->objective, 0);
    for (size_t context = 1; context < space_scenarios(&config->space); context++) {
        struct objective_shape other = objective_shape(config->objective, context);
        shape.n_residuals = MAX(shape.n_residuals, other.n_residuals);
        shape.n_constraints = MAX(shape.n_constraints, other.n_constraints);
        shape.n_screens = MAX(shape.n_screens, other.n_screens);
    }
    return (struct scorer){
        .config = config,
        .score = {.residuals = NEW(double, shape.n_residuals),
                  .constraints = NEW(double, shape.n_constraints)},
        .screens = NEW(double, shape.n_screens),
    };
}

static bool has_outputs(const struct sample *sample, size_t n_outputs) {
    bool finite = sample->status == SAMPLE_OK || sample->status == SAMPLE_INVALID;
    for (size_t i = 0; finite && i < n_outputs; i++)
        finite = isfinite(sample->outputs[i]);
    return finite;
}

void scorer_score(struct scorer *scorer, struct sample *sample) {
    struct objective *objective = scorer->config->objective;
    size_t context =
        space_scenario(&scorer->config->space, (size_t)sample->context, (size_t)sample->case_index);
    scorer->score.traces = sample->traces;
    if (!has_outputs(sample, scorer->config->simulator.n_outputs) ||
        !objective_score(objective, context, sample->values, sample->outputs, &scorer->score)) {
        sample->objective = sample->violation = scorer->score.reward = NAN;
        if (sample->status == SAMPLE_OK)
            sample->status = SAMPLE_INVALID;
        return;
    }
    sample->status = SAMPLE_OK;
    sample->objective = scorer->score.objective;
    sample->violation = scorer->score.violation;
}

void scorer_score_row(struct scorer *scorer, struct sample_table *samples, size_t row) {
    struct sample old = samples_at(samples, row), sample = old;
    scorer_score(scorer, &sample);
    if (sample.status != old.status ||
        (sample.status == SAMPLE_OK &&
         (sample.objective != old.objective || sample.violation != old.violation)))
        samples_set_score(samples, row, sample.status, sample.objective, sample.violation);
}

void scorer_free(struct scorer *scorer) {
    free(scorer->score.residuals);
    free(scorer->score.constraints);
    free(scorer->screens);
}
