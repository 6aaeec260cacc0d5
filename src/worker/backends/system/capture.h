/* What a simulator prints goes to files in memory, which outlive its crash. */
#pragma once

#include "common/config/secrets.h"

#include <stddef.h>
#include <stdio.h>

/* Returns a descriptor, or -1. */
int capture_create(void);
void capture_clear(int file);
size_t capture_size(int file);
/* The last bytes, `limit` at most, with NUL bytes made blanks. The caller frees them. */
char *capture_tail(int file, size_t limit);
/* The same for showing or keeping. */
char *capture_masked_tail(int file, size_t limit, const struct secrets *secrets);
/* The last line that says something, which is not a part of a backtrace; "" if there is none.
 * The caller frees it. */
char *capture_last_words(int file);
/* Shows the last lines under a heading, if anything was printed. */
void capture_show(int file, const char *heading, const struct secrets *secrets, FILE *stream);
