/* Lets a search run out of memory without ending its host.
 *
 * The search takes for granted that allocation succeeds. So the library is linked with calloc,
 * reallocarray and free wrapped (see meson.build), and an arena keeps the set of one search's live
 * blocks. A failed allocation jumps out of the search, which may then be in any state, and the set
 * says what there is to free. A search must allocate in no way that is not wrapped. */
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>

enum { ARENA_MOST_TREES = 8 };

/* All zero is empty. */
struct arena {
    void **slots;           /* a hash set with linear probing */
    size_t count, capacity; /* the capacity is 0 or a power of two */
    /* The roots of the trees of tsearch that have nodes, which the C library allocates itself. */
    void **trees[ARENA_MOST_TREES];
    jmp_buf escape;
};

#pragma GCC visibility push(hidden)
/* Calls work(data), and owns what that allocates. False if memory ran out, and the work was cut
 * short. Runs of different arenas may nest. */
bool arena_run(struct arena *arena, void (*work)(void *data), void *data);
/* Cuts the current work short, as a failed allocation does. */
_Noreturn void arena_give_up(void);
/* Frees every block, and leaves the arena empty. */
void arena_release(struct arena *arena);
#pragma GCC visibility pop

/* The C library's own calloc, for a block that belongs to no arena. */
void *system_calloc(size_t count, size_t size) __asm__("__real_calloc");
