/* Loads the user's shared library. */
#pragma once

/* As dlopen, but the library's own names come before those that this process already has, as they
 * would in a program of its own. Otherwise its `gamma`, `step` or `y1` would be the C library's. */
void *shared_library_open(const char *path, int flags);
