#include "common/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void *memory_require(void *block) {
    if (!block) {
        fputs("mmopt: out of memory\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return block;
}

void *memory_new(size_t count, size_t size) {
    return memory_require(calloc(count ? count : 1, size ? size : 1));
}

void *memory_resize(void *block, size_t count, size_t size) {
    return memory_require(reallocarray(block, count ? count : 1, size ? size : 1));
}

void *memory_clone(const void *block, size_t count, size_t size) {
    void *clone = memory_resize(NULL, count, size);
    return count && size ? memcpy(clone, block, count * size) : clone;
}

void *memory_reserve(void *block, size_t *capacity, size_t needed, size_t size) {
    if (block && needed <= *capacity)
        return block;
    size_t grown = *capacity + *capacity / 2 + 4;
    *capacity = needed > grown ? needed : grown;
    return memory_resize(block, *capacity, size);
}

char *memory_printf(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return memory_require(length < 0 ? NULL : text);
}
