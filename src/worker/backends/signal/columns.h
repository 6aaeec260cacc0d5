/* Traces from the tables in a text. */
#pragma once

#include "worker/backends/signal/trace.h"

struct columns;

/* The name and the text must outlive the result. */
struct columns *columns_open(const char *name, const char *text, size_t size);
void columns_close(struct columns *columns);
bool columns_read(struct columns *columns, const struct selection *selection, struct trace *trace,
                  struct error *error);
