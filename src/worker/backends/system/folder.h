/* Work on files and on folders with all that they hold. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

/* Removes whatever it can, and follows no link. */
void folder_remove(const char *path);
/* Leaves an empty folder at `path`, whatever was there. */
bool folder_renew(const char *path, struct error *error);
bool folder_is_empty(const char *path);
/* Creates the folders that lead to `path`. A failure shows when the file is opened. */
void folder_make_parents(const char *path);
/* The path without any "./" at its start. */
const char *folder_plain_name(const char *path);
/* Whether a relative path names something inside the folder where it starts. */
bool folder_contains(const char *path);

enum folder_copy_mode {
    COPY_ALL,    /* what links point to is copied too */
    COPY_REMAINS /* links stay links; special and very large files are left out */
};
/* Copies a file or a folder, with permissions. */
bool folder_copy(const char *from, const char *to, enum folder_copy_mode mode, struct error *error);

bool folder_write(const char *path, const char *bytes, size_t size, struct error *error);
