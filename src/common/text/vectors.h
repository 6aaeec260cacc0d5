/* Numbers in brackets on a simulator's line: (1 2 3), [1, 2] or ((1 2) (3 4)). */
#pragma once

#include <stddef.h>

/* Stands before each of a vector's numbers but the first. */
#define VECTOR_MARK '\x1f'

/* Copies a line with each vector's numbers as cells of their own, and returns the copy's length,
 * which is at most twice the line's. */
size_t vectors_spread(const char *line, size_t length, char delimiter, char *copy);
