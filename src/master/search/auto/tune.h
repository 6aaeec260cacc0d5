#pragma once
#include <stdio.h>
#include <stdlib.h>
#define TUNE(name, value)                                                                          \
    __extension__({                                                                                \
        static double v_;                                                                          \
        static int s_;                                                                             \
        if (!s_) {                                                                                 \
            const char *e_ = getenv("T_" #name);                                                   \
            v_ = e_ ? atof(e_) : (value);                                                          \
            s_ = 1;                                                                                \
        }                                                                                          \
        v_;                                                                                        \
    })
#define TRACE(...)                                                                                 \
    do {                                                                                           \
        if (TUNE(trace, 0))                                                                        \
            fprintf(stderr, __VA_ARGS__);                                                          \
    } while (0)
#define CONSTANT(name, value)                                                                      \
    static double name = value;                                                                    \
    __attribute__((constructor)) static void init_##name(void) {                                   \
        const char *e_ = getenv("T_" #name);                                                       \
        if (e_)                                                                                    \
            name = atof(e_);                                                                       \
    }                                                                                              \
    struct unused_
