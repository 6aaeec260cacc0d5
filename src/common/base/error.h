/* A function that can fail returns false and fills an error that its caller owns. */
#pragma once

#include <stdbool.h>

/* The values are the programs' exit codes. */
enum error_kind { ERROR_RUNTIME = 1, ERROR_USAGE = 2 };

struct error {
    enum error_kind kind;
    char message[2048];
};

/* Both return false, so that `return error_set(...)` ends a failing function. */
bool error_set(struct error *error, enum error_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Puts "<text>: " before the message. */
bool error_prefix(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
