/* /traces: the measured traces, and what /samples/trace_terms means. */
#pragma once

#include "common/archive/store.h"

/* A run without traces has no such group. */
void traces_transfer(struct store *store, struct trace_fits *fits);
