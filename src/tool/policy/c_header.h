/* A policy as a C header that needs nothing but the standard library. */
#pragma once

#include "tool/policy/stored.h"

/* Prints it. Every global name begins with the prefix, which must be fit for that. */
bool c_header_print(const struct stored_policy *stored, const char *prefix, struct error *error);
