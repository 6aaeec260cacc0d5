/* Reads a whole file. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

/* Returns the bytes with a NUL after them, for the caller to free; `size` may be NULL. A file of
 * more than `limit` bytes is refused. The error is a usage error that names the path. */
char *file_read(const char *path, size_t limit, size_t *size, struct error *error);
/* The same for text, which holds no NUL. */
char *file_read_text(const char *path, size_t limit, struct error *error);
