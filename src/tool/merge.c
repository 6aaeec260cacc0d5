/* mmopt merge: several runs of one problem as one archive. */
#include "common/archive/agreement.h"
#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/config/description.h"
#include "common/display/text.h"
#include "tool/analysis/combine.h"
#include "tool/analysis/distinct.h"
#include "tool/analysis/rescore.h"
#include "tool/command.h"

#include <sys/stat.h>

/* The first of the simulator's files whose contents differ, or NULL. Names may differ. */
static const char *changed_file(const struct archive_problem *first,
                                const struct archive_problem *other) {
    for (size_t i = 0; i < other->files.count; i++)
        if (texts_find(&first->file_checksums, other->file_checksums.items[i]) ==
            first->files.count)
            return other->files.items[i];
    return NULL;
}

static bool check_same_problem(const struct archive *first, const struct archive *other,
                               bool accept_changes, struct error *error) {
    struct config *config = rescore_config(other, &(struct goal_change){0}, error);
    if (!config)
        return false;
    char *lines;
    unsigned changes = description_compare(first->problem.description, config, &lines);
    const char *file = changed_file(&first->problem, &other->problem);
    bool same = false;
    if (changes & ~(unsigned)CHANGE_SIMULATOR)
        error_set(error, ERROR_USAGE,
                  "not the problem of the first archive:\n%s"
                  "To use both in one search, list them in a new config's run.start_from.",
                  lines);
    else if ((changes || file) && !accept_changes)
        error_set(error, ERROR_USAGE,
                  "not the simulator of the first archive:\n%s%s%s%s"
                  "If its results are the same, merge with --accept-changes.",
                  lines, file ? "  " : "", file ? file : "", file ? " has other contents\n" : "");
    else
        same = true;
    free(lines);
    config_free(config);
    return same;
}

/* The configs say nothing of a changed module, data file or environment variable. */
static bool check_same_results(const struct archive *first, const struct archive *other,
                               struct error *error) {
    struct difference difference;
    return !agreement_find_conflict(&first->samples, &other->samples,
                                    description_has_secrets(first->problem.description),
                                    &difference) ||
           error_set(error, ERROR_USAGE,
                     "not the simulator of the first archive:\n"
                     "  at a point that both have simulated, %s is %.9g there and %.9g here\n"
                     "If that is noise or does not matter, merge with --accept-changes.",
                     first->problem.output_names.items[difference.output], difference.stored,
                     difference.fresh);
}

static bool read_all(const struct arguments *arguments, struct archive **archives,
                     struct error *error) {
    for (size_t i = 0; i < arguments->n_operands; i++) {
        archives[i] = archive_read(arguments->operands[i], ARCHIVE_FULL, error);
        if (!archives[i])
            return false;
        bool accept = arguments_flag(arguments, "accept-changes");
        if (i && !(check_same_problem(archives[0], archives[i], accept, error) &&
                   (accept || check_same_results(archives[0], archives[i], error))))
            return error_prefix(error, "%s", arguments->operands[i]);
    }
    return true;
}

static bool write_merged(size_t count, struct archive **archives, const char *path,
                         struct error *error) {
    struct config *config = rescore_config(archives[0], &(struct goal_change){0}, error);
    if (!config)
        return false;
    for (size_t i = 0; i < count; i++)
        distinct_fill(archives[i], &config->search);
    size_t repeated = combine_archives(count, archives, &config->search);
    config_free(config);

    /* A copy that borrows from the first archive. With no checkpoint, a run restarts its search. */
    struct archive merged = *archives[0];
    merged.checkpoint = (struct archive_checkpoint){0};
    merged.checkpointed = merged.samples.count;
    merged.run.stop_reason = STOP_MERGED;
    merged.run.stop_message = "";
    merged.run.version = MMOPT_VERSION;
    merged.run.updated = clock_unix();
    if (!archive_write(&merged, path, error))
        return false;
    size_t n_optima = merged.findings.n_optima;
    text_print(stderr, "Wrote %s with %zu sample%s and %zu optim%s.\n", path, merged.samples.count,
               text_plural(merged.samples.count), n_optima, n_optima == 1 ? "um" : "a");
    if (repeated)
        fprintf(stderr, "Samples that were in more than one archive are kept once: %zu.\n",
                repeated);
    return true;
}

static bool run_merge(const struct arguments *arguments, struct error *error) {
    const char *path = arguments_text(arguments, "output");
    if (!path)
        return error_set(error, ERROR_USAGE, "name the new archive with -o FILE");
    if (lstat(path, &(struct stat){0}) == 0)
        return error_set(error, ERROR_USAGE, "%s exists; merge writes a new archive", path);
    size_t count = arguments->n_operands;
    struct archive **archives = NEW(struct archive *, count);
    bool done = read_all(arguments, archives, error) && write_merged(count, archives, path, error);
    for (size_t i = 0; i < count && archives[i]; i++)
        archive_free(archives[i]);
    free(archives);
    return done;
}

static const struct command_option options[] = {
    {"output", "FILE", "the new archive; also -o FILE", false},
    {"accept-changes", NULL, "merge although the simulator's settings, files or results differ",
     false},
    {0},
};

const struct command merge_command = {"merge",
                                      "ARCHIVE... -o FILE",
                                      "Join archives of one problem into a new one",
                                      1,
                                      SIZE_MAX,
                                      options,
                                      run_merge};
