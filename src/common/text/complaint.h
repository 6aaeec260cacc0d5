/* What a program's last lines say of why it failed. */
#pragma once

#include <stdbool.h>

/* Stands before one in a failure's message. */
#define COMPLAINT_INTRODUCTION "; it reported: "

/* The first line that reports an error, for the caller to free; NULL if there is none. A heading
 * such as "Fatal error:" comes with the line after it. */
char *complaint_find(const char *text);
/* Whether the line speaks of trouble at all, as opposed to progress or statistics. */
bool complaint_is_likely(const char *line);
