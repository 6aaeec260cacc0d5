/* A file of signals: text with tables, a Modelica result, or MATLAB's variables. */
#pragma once

#include "worker/backends/signal/trace.h"

struct recording;

/* `path` names it in messages, and is opened again if the bytes are a MAT-file's. Both must outlive
 * the result. Returns NULL on error. */
struct recording *recording_open(const char *path, const char *bytes, size_t size,
                                 struct error *error);
void recording_close(struct recording *recording);

enum recording_kind { RECORDING_TEXT, RECORDING_MODELICA, RECORDING_MATLAB };
enum recording_kind recording_kind(const struct recording *recording);

/* Call trace_free even if this fails. */
bool recording_read(struct recording *recording, const struct selection *selection,
                    struct trace *trace, struct error *error);
