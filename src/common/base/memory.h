/* Allocation that never returns NULL. Running out of memory ends the process with a message:
 * every result is already in the journal by then. Release with free(). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

/* For what a library has allocated. */
void *memory_require(void *block) __attribute__((returns_nonnull));
/* Zero-filled. */
void *memory_new(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_clone(const void *block, size_t count, size_t size) __attribute__((returns_nonnull));
/* Makes room for `needed` items, growing *capacity geometrically. */
void *memory_reserve(void *block, size_t *capacity, size_t needed, size_t size)
    __attribute__((returns_nonnull));
char *memory_printf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

#define NEW(type, count) ((type *)memory_new(count, sizeof(type)))
#define RESERVE(array, capacity, needed)                                                           \
    ((array) = memory_reserve(array, &(capacity), needed, sizeof *(array)))
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
