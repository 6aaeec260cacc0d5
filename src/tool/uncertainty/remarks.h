/* What a reader of a fit's error bars has to know, in sentences. */
#pragma once

#include "tool/uncertainty/uncertainty.h"

/* Release with texts_free. */
struct texts uncertainty_remarks(const struct uncertainties *all, size_t optimum);
