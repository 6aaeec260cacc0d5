/* What decides a run's results, as canonical JSON that the archive keeps beside the config's text.
 * Comments, layout, units, start values, budgets, time limits, [search] and the values of the
 * simulator's environment variables make no difference between two. */
#pragma once

#include "common/config/config.h"

enum config_change {
    CHANGE_COLUMNS = 1,   /* the names or order of parameters, outputs, choices, contexts, cases */
    CHANGE_RANGES = 2,    /* bounds, steps, scales, numeric choices, or free against fixed */
    CHANGE_SIMULATOR = 4, /* [simulator] keys, fixed values or variables */
    CHANGE_OBJECTIVE = 8, /* the objective, targets or constraints */
};

/* The caller frees the text. */
char *description_make(const struct config *config);

/* Replaces a description that has the variables' values, as mmopt 0.1 wrote it. */
void description_mask_secrets(char **description);

/* Whether the simulator has such variables, so that equal descriptions may hide a change. */
bool description_has_secrets(const char *description);

/* Returns a set of config_change; a damaged description counts as every change. *lines gets one
 * indented line for each difference, such as "  parameters.gain.max was 10 and is now 20\n",
 * for the caller to free. The contents of simulator.files are not compared. */
unsigned description_compare(const char *before, const struct config *config, char **lines);

/* Loads an archive's config where the simulator's files may be gone: the description supplies the
 * outputs and whatever the model said of parameters. No file is opened, and the result cannot
 * simulate. Overrides appended to the source may give another objective or constraints. */
struct config *description_load(const struct config_source *source, const char *description,
                                struct error *error);
/* The same for a config other than the archive's own. Its CSV files of cases are read as they are
 * now. */
struct config *description_load_other(const struct config_source *source, const char *description,
                                      struct error *error);
