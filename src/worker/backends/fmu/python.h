/* PythonFMU's exports expect the process that loads them to hold a Python interpreter. */
#pragma once

#include "common/base/error.h"

/* Whether the FMU that is unpacked in this folder is such an export. */
bool python_is_needed(const char *folder);

/* Makes Python's names global, as the FMU's library and Python's compiled modules need them: those
 * of the Python that the library links, or else of the `python3` on the PATH. */
bool python_load_for(const char *library, struct error *error);
