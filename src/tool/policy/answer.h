/* The parameters at the operating point that a user asks about. */
#pragma once

#include "tool/policy/stored.h"
#include "tool/writer.h"

/* Reads the operands after the first, --context and --extrapolate, and prints the answer. */
bool answer_query(const struct stored_policy *stored, const struct arguments *arguments,
                  enum format format, struct error *error);
