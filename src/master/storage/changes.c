#include "master/storage/changes.h"

#include "common/base/memory.h"
#include "common/config/description.h"
#include "master/console.h"

#include <string.h>

/* Leaves room in the error for the ways on. */
enum { MOST_LISTED = 1100 };

static void add_line(struct changes *changes, char *line) {
    char *lines = memory_printf("%s  %s\n", changes->lines, line);
    free(changes->lines);
    free(line);
    changes->lines = lines;
    changes->kinds |= CHANGE_SIMULATOR;
}

/* Files are matched by their place in the list, so that a project's folder can be moved. */
struct changes changes_find(const struct archive *archive, const struct archive_problem *problem,
                            const struct config *config) {
    const struct archive_problem *old = &archive->problem;
    struct changes changes = {0};
    changes.kinds = description_compare(old->description, config, &changes.lines);
    if (!changes.lines)
        changes.lines = NEW(char, 1);
    if (old->space.n_values != problem->space.n_values ||
        old->output_names.count != problem->output_names.count ||
        old->space.n_contexts != problem->space.n_contexts)
        changes.kinds |= CHANGE_COLUMNS;
    if (old->files.count != problem->files.count)
        add_line(&changes, memory_printf("the simulator had %zu files and now has %zu",
                                         old->files.count, problem->files.count));
    for (size_t i = 0; old->files.count == problem->files.count && i < old->files.count; i++)
        if (strcmp(old->file_checksums.items[i], problem->file_checksums.items[i]) != 0)
            add_line(&changes, memory_printf("the file %s has changed (it had %s, and now has %s)",
                                             problem->files.items[i], old->file_checksums.items[i],
                                             problem->file_checksums.items[i]));
    return changes;
}

static const char *acceptance(unsigned kinds) {
    if (kinds & CHANGE_COLUMNS)
        return "--accept-changes cannot help, as the archive's columns or contexts would differ";
    if (kinds & CHANGE_SIMULATOR)
        return "add --accept-changes to go on in this archive, if the old results still hold";
    return "add --accept-changes to go on in this archive, with the stored results scored again";
}

bool changes_allow(const struct changes *changes, const char *path, bool accepted,
                   struct error *error) {
    if (!changes->kinds)
        return true;
    size_t length = strlen(changes->lines);
    int listed = length > MOST_LISTED ? MOST_LISTED : (int)length;
    const char *rest = length > MOST_LISTED ? " ...\n" : "";
    if (accepted && !(changes->kinds & CHANGE_COLUMNS)) {
        console_note(
            "accepting these changes:\n%.*s%sThe search starts again from the stored results.",
            listed, changes->lines, rest);
        return true;
    }
    const char *slash = strrchr(path, '/');
    return error_set(
        error, ERROR_USAGE,
        "the inputs have changed since %s was written:\n%.*s%s"
        "Its results are untouched. The ways on:\n"
        "  - set run.archive to a new file, to start anew\n"
        "  - do that and set run.start_from = [\"%s\"], to import the results that still hold\n"
        "  - %s",
        path, listed, changes->lines, rest, slash ? slash + 1 : path, acceptance(changes->kinds));
}
