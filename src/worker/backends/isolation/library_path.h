/* Puts BACKEND_LIBRARY_FOLDER on the search path of the host's loader. The loader reads that path
 * once, when the guardian starts, and drops the folders that are not there then. */
#pragma once

#include "common/config/config.h"

/* Creates the folder, and returns the guardian's environment with it. `scratch` may be NULL. */
char **library_path_extend(char **environment, const struct config *config, const char *scratch);
/* In the host: takes it out again, so that the programs which a model starts are not affected. */
void library_path_restore(const struct config *config, const char *scratch);
