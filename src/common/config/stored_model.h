/* What a back end told a config, kept as JSON so that the config loads without the back end. */
#pragma once

#include "common/config/config.h"

#include <jansson.h>

json_t *stored_model_make(const struct config *config);
/* Its settings are such JSON, which it releases. */
extern const struct simulator_schema stored_model_schema;
