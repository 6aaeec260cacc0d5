/* The default method. docs/method.md explains it. */
#pragma once

#include "master/search/core/method.h"

extern const struct method auto_method;
