/* Files that are not text. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

/* Goes by the first and last bytes. Text with a few stray NULs, as Fortran prints, is still text.
 */
bool binary_is_likely(const char *bytes, size_t size);
/* A usage error that says what kind of file this is. Returns false. */
bool binary_refuse(const char *name, const char *bytes, size_t size, struct error *error);
