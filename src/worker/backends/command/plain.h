/* Text files from other systems. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

/* Drops a byte-order mark, makes each line end with LF alone and turns NUL bytes into blanks, in
 * place. Other bytes stay, whatever their encoding. text[*size] must exist. Fails on UTF-16. */
bool plain_make(char *text, size_t *size, struct error *error);
/* The number of the line that holds `place`, from 1. */
size_t plain_line(const char *text, const char *place);
