/* `mmopt eval`: simulates a point that the user gives, or a listed optimum. */
#include "common/archive/archive.h"
#include "common/base/memory.h"
#include "common/config/description.h"
#include "common/display/text.h"
#include "common/summary/findings.h"
#include "common/text/number.h"
#include "tool/analysis/distinct.h"
#include "tool/assignment.h"
#include "tool/single_run.h"

#include <math.h>
#include <string.h>

static bool assign(struct single_run *run, struct assignment assignment, struct error *error) {
    const struct space *space = &run->config->space;
    size_t i = assignment.value;
    const char *name = space->parameters[i].name, *text = assignment.text;
    if (space->parameters[i].derived)
        return error_set(error, ERROR_USAGE,
                         "%s is derived; to fix it, use --set parameters.%s.value=%s", name, name,
                         text);
    return (parameter_parse(&space->parameters[i], text, &run->values[i], error) &&
            parameter_admit(&space->parameters[i], &run->values[i], error)) ||
           error_prefix(error, "%s", name);
}

/* Without `complete`, it notes each parameter that has neither a value here nor a start. */
static bool read_assignments(struct single_run *run, const struct arguments *arguments,
                             bool complete, struct error *error) {
    const struct space *space = &run->config->space;
    bool done = true;
    struct assignment assignment;
    for (size_t k = 1; done && k < arguments->n_operands; k++)
        done = assignment_read(space, arguments->operands[k], "parameter", run->given, &assignment,
                               error) &&
               assign(run, assignment, error);
    for (size_t i = 0; done && !complete && i < space->n_values; i++)
        if (!run->given[i] && space->parameters[i].free && isnan(space->parameters[i].start))
            text_print(stderr, "%s has no start value, so it takes the middle of its range.\n",
                       space->parameters[i].name);
    return done;
}

static bool check_same_problem(const struct config *config, const struct archive *archive,
                               struct error *error) {
    char *lines = NULL;
    unsigned changes = description_compare(archive->problem.description, config, &lines);
    bool usable =
        !(changes & CHANGE_COLUMNS) && archive->problem.space.n_values == config->space.n_values;
    if (!usable)
        error_set(error, ERROR_USAGE,
                  "%s was made with other parameters, outputs, contexts or cases:\n%s",
                  config->run.archive, lines);
    else if (changes)
        text_print(stderr, "The config has changed since the run:\n%s", lines);
    free(lines);
    return usable;
}

static bool copy_optimum(struct single_run *run, const struct archive *archive, size_t rank,
                         struct error *error) {
    const struct space *space = &run->config->space;
    struct optima_span listed = optima_of_context(&archive->findings, run->context);
    if (rank > listed.count)
        return error_set(error, ERROR_USAGE, "there is no optimum %zu: %s lists %zu", rank,
                         run->config->run.archive, listed.count);
    const struct archive_optimum *optimum = &archive->findings.optima[listed.first + rank - 1];
    const double *values = samples_at(&archive->samples, optimum->sample).values;
    for (size_t i = 0; i < space->n_values; i++)
        if (space->parameters[i].free)
            run->values[i] = values[i];
    text_print(stdout, "Optimum %zu of %s, listed with %s\n\n", rank, run->config->run.archive,
               number_format(optimum->objective).text);
    return true;
}

static bool read_optimum(struct single_run *run, size_t rank, struct error *error) {
    const struct config *config = run->config;
    struct archive *archive = archive_read(config->run.archive, ARCHIVE_SUMMARY, error);
    if (archive && distinct_needed(archive)) {
        archive_free(archive);
        archive = archive_read(config->run.archive, ARCHIVE_FULL, error);
        if (archive)
            distinct_fill(archive, &config->search);
    }
    if (!archive)
        return false;
    bool done =
        check_same_problem(config, archive, error) && copy_optimum(run, archive, rank, error);
    archive_free(archive);
    return done;
}

static bool run_eval(const struct arguments *arguments, struct error *error) {
    struct single_run run;
    size_t rank = 0;
    bool done = single_run_open(&run, arguments, error) &&
                arguments_count(arguments, "optimum", &rank, error);
    if (done && run.config->space.n_contexts > 1 && !arguments_text(arguments, "context"))
        done = error_set(error, ERROR_USAGE, "choose a context, as in --context \"%s\"",
                         run.config->space.context_names[0]);
    done = done && (rank == 0 || read_optimum(&run, rank, error)) &&
           read_assignments(&run, arguments, rank > 0, error) &&
           single_run_show(&run, arguments_flag(arguments, "trace"), error);
    single_run_close(&run);
    return done;
}

const struct command eval_command = {
    .name = "eval",
    .operands = "CONFIG [NAME=VALUE]...",
    .summary = "Simulate one point; parameters left out take their start values",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options =
        (const struct command_option[]){
            {"optimum", "N", "start from the optimum of this rank in the config's archive", false},
            OPTION_CONTEXT,
            OPTION_CASE,
            OPTION_KEEP,
            {"trace", NULL, "show the simulator's input and output, as `check` does", false},
            OPTION_SET,
            {0},
        },
    .run = run_eval,
};
