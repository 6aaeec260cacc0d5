/* Text files from other systems. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

/* Drops a byte-order mark, makes each line end with LF alone and turns NUL bytes into blanks, in
 * place. Other bytes stay, whatever their encoding. text[*size] must exist. Fails on UTF-16. */
bool plain_make(char *text, size_t *size, struct error *error);
/* Drops a terminal's control sequences, such as those for colours, from a plain text. */
void plain_drop_colours(char *text, size_t *size);
/* The number of the line that holds `place`, from 1. */
size_t plain_line(const char *text, const char *place);
