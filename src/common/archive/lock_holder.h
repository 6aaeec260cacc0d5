/* The process that a lock file names. The file is one line of text, of these fields in order. */
#pragma once

#include <stdbool.h>

struct lock_holder {
    unsigned long long renewals;
    char host[65];
    char boot[40];                /* the kernel's id for this boot of the machine */
    unsigned long long pid_space; /* a container numbers its processes itself */
    unsigned long long pid;
    unsigned long long started; /* in ticks since the boot, as process ids are used again */

    bool named; /* false if the file has no such line */
    double age; /* seconds since the file was written */
};

struct lock_holder holder_self(void);
struct lock_holder holder_read(int descriptor);
/* Overwrites the line in place. Sets errno on failure. */
bool holder_write(int descriptor, const struct lock_holder *holder);

bool holder_is_same(const struct lock_holder *holder, const struct lock_holder *other);
/* Whether its process would be visible from this one. */
bool holder_is_local(const struct lock_holder *holder);
/* For a local holder. */
bool holder_exists(const struct lock_holder *holder);
