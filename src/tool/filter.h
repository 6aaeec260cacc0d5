/* Which samples or optima a command is about: --context, --case, --status, --stage and --where. */
#pragma once

#include "common/archive/archive.h"
#include "tool/command.h"
#include "tool/condition.h"

#define CONTEXT_OPTION                                                                             \
    { "context", "NAME", "only this context", true }
#define CASE_OPTION                                                                                \
    { "case", "NAME", "only this case", true }
#define WHERE_OPTION                                                                               \
    { "where", "CONDITION", "only where this holds, as in \"jerk < 8\"", true }
#define STATUS_OPTION                                                                              \
    { "status", "STATUS", "only ok, failed, crashed, timeout or invalid", true }
#define STAGE_OPTION                                                                               \
    { "stage", "STAGE", "only points from this stage of the search", true }

struct filter {
    const struct archive *archive;
    bool *contexts, *cases, *statuses, *stages; /* whether each passes */
    size_t n_conditions;
    struct condition **conditions;
};

/* Reads whichever of the options the command has. Free the filter even on failure. */
bool filter_read(struct filter *filter, const struct archive *archive,
                 const struct arguments *arguments, struct error *error);
void filter_free(struct filter *filter);

/* Conditions see its means, if it is noisy, and must hold in every case. */
bool filter_admits_optimum(const struct filter *filter, const struct archive_optimum *optimum);
/* The rows that pass, for the caller to free. */
size_t *filter_rows(const struct filter *filter, size_t *count);

/* NULL in a run without contexts. */
const char *context_name(const struct archive *archive, size_t context);
