#include "common/archive/archive.h"

#include "common/archive/trials.h"
#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/config/description.h"

#include <math.h>
#include <string.h>

const char *const stop_reason_names[] = {
    "running",   "max_evaluations", "exhausted", "converged", "max_time",  "signal",
    "requested", "error",           "merged",    "settled",   "stop_when", NULL,
};
_Static_assert(LENGTH(stop_reason_names) == STOP_REASON_COUNT + 1, "a stop reason has no name");

void texts_add(struct texts *texts, const char *text) {
    texts->items = memory_resize(texts->items, texts->count + 1, sizeof *texts->items);
    texts->items[texts->count++] = memory_printf("%s", text);
}

size_t texts_find(const struct texts *texts, const char *text) {
    size_t index = 0;
    while (index < texts->count && strcmp(texts->items[index], text) != 0)
        index++;
    return index;
}

char *texts_join(const struct texts *texts, const char *separator) {
    size_t size = 1;
    for (size_t i = 0; i < texts->count; i++)
        size += strlen(separator) + strlen(texts->items[i]);
    char *joined = NEW(char, size), *end = joined;
    for (size_t i = 0; i < texts->count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), texts->items[i]);
    return joined;
}

void texts_free(struct texts *texts) {
    for (size_t i = 0; texts->items && i < texts->count; i++)
        free(texts->items[i]);
    free(texts->items);
    *texts = (struct texts){0};
}

void archive_problem_free(struct archive_problem *problem) {
    space_free(&problem->space);
    struct texts *lists[] = {&problem->output_names, &problem->output_units,
                             &problem->constraints,  &problem->target_names,
                             &problem->files,        &problem->file_checksums};
    for (size_t i = 0; i < LENGTH(lists); i++)
        texts_free(lists[i]);
    trace_fits_free(&problem->fits);
    free(problem->objective);
    free(problem->targets);
    free(problem->weights);
    free(problem->description);
    *problem = (struct archive_problem){0};
}

void archive_findings_free(struct archive_findings *findings) {
    free(findings->optima);
    free(findings->clusters);
    free(findings->means);
    free(findings->covariances);
    free(findings->events);
    free(findings->checks);
    free(findings->outlooks);
    free(findings->idle);
    *findings = (struct archive_findings){0};
}

void archive_checkpoint_free(struct archive_checkpoint *checkpoint) {
    free(checkpoint->waiting.data);
    free(checkpoint->state.data);
    checkpoint->waiting = checkpoint->state = (struct archive_bytes){0};
}

struct secrets archive_mask_secrets(struct archive *archive) {
    struct secrets secrets = secrets_extract(&archive->run.source);
    description_mask_secrets(&archive->problem.description);
    secrets_mask(&secrets, archive->run.stop_message);
    for (size_t i = 0; i < archive->samples.n_messages; i++)
        secrets_mask(&secrets, archive->samples.messages[i]);
    return secrets;
}

void archive_free(struct archive *archive) {
    if (!archive)
        return;
    archive_problem_free(&archive->problem);
    config_source_free(&archive->run.source);
    free(archive->run.version);
    free(archive->run.method);
    free(archive->run.stop_message);
    samples_free(&archive->samples);
    archive_findings_free(&archive->findings);
    archive_checkpoint_free(&archive->checkpoint);
    free(archive->stored_starts);
    free(archive);
}

void archive_run_update(struct archive_run *run) {
    double now = clock_unix();
    run->elapsed += fmax(now - run->updated, 0);
    run->updated = now;
}

void archive_run_stop(struct archive_run *run, enum stop_reason reason, const char *message) {
    run->stop_reason = reason;
    free(run->stop_message);
    run->stop_message = memory_printf("%s", message);
}

static struct case_rule rule_of(const struct archive_problem *problem) {
    return (struct case_rule){problem->space.n_cases, problem->over_cases, problem->maximize};
}

void archive_init_samples(struct archive *archive) {
    const struct archive_problem *problem = &archive->problem;
    samples_init(&archive->samples, problem->space.n_values, problem->output_names.count);
    samples_keep_trace_terms(&archive->samples, problem->fits.n_terms);
    trials_set_rule(&archive->samples, rule_of(problem));
}

/* The samples' trace terms stay as they are, so their description is replaced only by a whole one
 * of the same size. */
static void keep_stored_fits(struct trace_fits *stored, struct trace_fits *next) {
    if (next->count && next->n_terms == stored->n_terms && next->items[0].length)
        return;
    trace_fits_free(next);
    *next = *stored;
    *stored = (struct trace_fits){0};
}

void archive_set_problem(struct archive *archive, struct archive_problem *problem) {
    keep_stored_fits(&archive->problem.fits, &problem->fits);
    archive_problem_free(&archive->problem);
    archive->problem = *problem;
    *problem = (struct archive_problem){0};
    trials_set_rule(&archive->samples, rule_of(&archive->problem));
}

size_t archive_scenario(const struct archive *archive, size_t row) {
    return space_scenario(&archive->problem.space, (size_t)archive->samples.context[row],
                          samples_case(&archive->samples, row));
}

size_t archive_evaluations(const struct archive *archive) {
    size_t count = 0;
    for (size_t row = 0; row < archive->samples.count; row++)
        count += archive->samples.stage[row] != STAGE_IMPORTED;
    return count;
}

/* With cases, the fixed values differ from row to row. A derived value is NaN in `others`. */
static bool equal_values(const struct space *space, const double *values, const double *others) {
    for (size_t i = 0; i < space->n_values; i++)
        if (values[i] != others[i] &&
            (space->parameters[i].free || (!space->n_cases && !isnan(others[i]))))
            return false;
    return true;
}

size_t archive_start_sample(const struct archive *archive, size_t context) {
    if (archive->stored_starts && archive->stored_starts[context] != NO_SAMPLE)
        return archive->stored_starts[context];
    const struct space *space = &archive->problem.space;
    const struct sample_table *samples = &archive->samples;
    double *point = NEW(double, space->dim), *values = NEW(double, space->n_values);
    size_t found = NO_SAMPLE;
    if (space_start(space, point)) {
        space_expand(space, context, point, values);
        size_t row = archive->stored_starts ? archive->checkpointed : 0;
        for (; row < samples->count && found == NO_SAMPLE; row++)
            if ((size_t)samples->context[row] == context &&
                equal_values(space, samples->values + row * space->n_values, values))
                found = trials_worst(samples, row);
    }
    free(point);
    free(values);
    return found;
}

size_t archive_best_sample(const struct archive *archive, size_t context) {
    size_t best = NO_SAMPLE;
    for (size_t row = 0; row < archive->samples.count; row++)
        if ((size_t)archive->samples.context[row] == context &&
            samples_is_better(&archive->samples, row, best, archive->problem.maximize))
            best = row;
    return best;
}
