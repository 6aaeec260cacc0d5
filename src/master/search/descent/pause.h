/* When a descent should make way for others. A start may resume it later. */
#pragma once

#include "master/search/descent/state.h"

bool pause_is_due(const struct descent *descent, const struct descents *descents);
