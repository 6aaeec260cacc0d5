/* What a run says of its maps and its table. */
#pragma once

#include "common/archive/archive.h"
#include "common/config/config.h"

#include <stdio.h>

/* Which variables are interpolated and which separate maps, for the caller to free. NULL if no
 * variable differs between contexts, or the method gives no branches. */
char *policy_roles_text(const struct config *config);
/* The checks of the branches that are the best somewhere in their map, and the gaps. */
void policy_print_summary(const struct config *config, const struct archive *archive, FILE *stream);
