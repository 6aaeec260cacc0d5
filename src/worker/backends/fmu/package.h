/* An FMU's zip file. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

#define PACKAGE_MAX_BYTES (4ULL << 30) /* unpacked */
#define PACKAGE_MAX_ENTRIES 100000

struct package;

/* Refuses one that is past the limits, or has a name that leads out of its folder. */
struct package *package_open(const char *path, struct error *error);
void package_close(struct package *package);

/* Returns an entry's bytes for the caller to free, or NULL. */
char *package_read(struct package *package, const char *name, size_t limit, size_t *size,
                   struct error *error);
/* The name of the shared library for this machine, for the caller to free. If there is none, the
 * error says which platforms the FMU is for. */
char *package_find_library(struct package *package, int version, const char *identifier,
                           struct error *error);
/* Writes plain files and folders only, never a link. */
bool package_unpack(struct package *package, const char *folder, struct error *error);
