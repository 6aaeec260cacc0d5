/* How a parameter's value is written into a simulator's input. */
#pragma once

#include "common/base/error.h"
#include "common/problem/space.h"

#include <stdio.h>

/* Zeros mean every digit and no padding. */
struct field {
    bool left, sign, zeros;
    int width;
    int precision;   /* negative if not given */
    char conversion; /* one of "deEDfgGs"; 0 for as many digits as fit */
};

/* Reads a format such as "12.5e", "-8s" or "10", and checks that it suits the parameter. */
bool field_parse(struct field *field, const char *format, const struct parameter *parameter,
                 struct error *error);
/* Fails if the value is wider than the field, since that would shift the columns after it. */
bool field_write(const struct field *field, const struct parameter *parameter, double value,
                 FILE *stream, struct error *error);
