/* `mmopt check`: finds what is wrong with a config before a job waits in a queue for it. */
#include "common/archive/archive.h"
#include "common/base/memory.h"
#include "common/config/description.h"
#include "common/display/text.h"
#include "common/import/known.h"
#include "common/policy/summary.h"
#include "master/planning/allowed.h"
#include "tool/single_run.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

static bool check_known_points(const struct config *config, const char *path, struct error *error) {
    if (known_is_archive(path)) {
        struct archive *archive = archive_read(path, ARCHIVE_SUMMARY, error);
        if (!archive)
            return false;
        text_print(stdout, "Starts from %s: %zu sample%s\n", path, archive->samples.count,
                   text_plural(archive->samples.count));
        archive_free(archive);
        return true;
    }
    struct known_points points;
    if (!known_read(config, path, &points, error))
        return false;
    size_t results = 0;
    for (size_t i = 0; i < points.count; i++)
        results += points.simulated[i];
    text_print(stdout, "Starts from %s: %zu with results, %zu to simulate, %zu left out\n", path,
               results, points.count - results, points.skipped);
    known_free(&points);
    return true;
}

static bool check_archive_folder(const char *archive, struct error *error) {
    char *folder = memory_printf("%s", archive);
    bool writable =
        access(dirname(folder), W_OK) == 0 ||
        error_set(error, ERROR_USAGE, "run.archive: cannot write %s: %s", archive, strerror(errno));
    free(folder);
    return writable;
}

/* Only a note, as the user may be about to delete or rename the archive. */
static void print_archive_state(const struct config *config) {
    if (access(config->run.archive, F_OK) != 0)
        return;
    struct error error;
    struct archive *archive = archive_read(config->run.archive, ARCHIVE_SUMMARY, &error);
    if (!archive) {
        text_print(stdout, "It exists but cannot be read: %s\n", error.message);
        return;
    }
    char *lines = NULL;
    size_t count = archive_evaluations(archive);
    bool changed = description_compare(archive->problem.description, config, &lines) != 0;
    text_print(stdout, "It already holds %zu evaluation%s%s\n%s", count, text_plural(count),
               changed ? " of a different config, so a run will not simply resume it:" : ".",
               lines);
    free(lines);
    archive_free(archive);
}

static bool print_plan(const struct config *config, struct error *error) {
    const struct space *space = &config->space;
    text_print(stdout, "%s: %zu parameter%s to search", config->source.path, space->dim,
               text_plural(space->dim));
    if (space->n_contexts > 1)
        printf(" in each of %zu contexts", space->n_contexts);
    if (space->n_cases)
        printf(", over %zu case%s", space->n_cases, text_plural(space->n_cases));
    text_print(stdout, ", %s back end, method %s, %s%zu evaluations\nArchive: %s\n",
               config->simulator.backend, search_method_names[config->search.method],
               config->run.stop_when ? "at most " : "", config->run.max_evaluations,
               config->run.archive);
    print_archive_state(config);
    char *roles = policy_roles_text(config);
    if (roles)
        text_print(stdout, "Context %s\n", roles);
    free(roles);
    for (size_t i = 0; i < config->run.n_start_from; i++)
        if (!check_known_points(config, config->run.start_from[i], error))
            return error_prefix(error, "run.start_from");
    putchar('\n');
    return true;
}

/* A run never simulates a point that breaks a constraint on parameters, so neither does a check. */
static bool choose_point(struct single_run *run, struct error *error) {
    const char *broken = allowed_broken(run->config, run->context, run->values);
    double *point = NEW(double, run->config->space.dim);
    if (broken && space_start(&run->config->space, point))
        text_print(stderr, "The start point breaks \"%s\", so a run will not simulate it.\n",
                   broken);
    free(point);
    return allowed_require(run->config, error) &&
           (!broken || allowed_find(run->config, run->context, run->values, error));
}

static bool run_check(const struct arguments *arguments, struct error *error) {
    struct single_run run;
    bool done = single_run_open(&run, arguments, error) &&
                check_archive_folder(run.config->run.archive, error) &&
                print_plan(run.config, error) && choose_point(&run, error) &&
                single_run_show(&run, true, error);
    single_run_close(&run);
    return done;
}

const struct command check_command = {
    .name = "check",
    .operands = "CONFIG",
    .summary = "Validate a config, simulate one point and show every step",
    .min_operands = 1,
    .max_operands = 1,
    .options =
        (const struct command_option[]){OPTION_SET, OPTION_CONTEXT, OPTION_CASE, OPTION_KEEP, {0}},
    .run = run_check,
};
