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
