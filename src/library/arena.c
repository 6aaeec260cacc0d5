#include "library/arena.h"

#include <search.h>
#include <stdint.h>

enum { FIRST_CAPACITY = 256 };

void *system_reallocarray(void *block, size_t count, size_t size) __asm__("__real_reallocarray");
void system_free(void *block) __asm__("__real_free");
typedef int comparison(const void *, const void *);
void *system_tsearch(const void *key, void **root, comparison *compare) __asm__("__real_tsearch");
void *system_tdelete(const void *key, void **root, comparison *compare) __asm__("__real_tdelete");

#pragma GCC visibility push(hidden)
void *arena_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *arena_reallocarray(void *block, size_t count, size_t size) __asm__("__wrap_reallocarray");
void arena_free(void *block) __asm__("__wrap_free");
void *arena_tsearch(const void *key, void **root, comparison *compare) __asm__("__wrap_tsearch");
void *arena_tdelete(const void *key, void **root, comparison *compare) __asm__("__wrap_tdelete");
#pragma GCC visibility pop

static _Thread_local struct arena *current;

/* Fibonacci hashing: the multiplier is 2^64 over the golden ratio. */
static size_t home_slot(const struct arena *arena, const void *block) {
    return (size_t)((uintptr_t)block * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (arena->capacity - 1);
}

/* The slot that holds the block, or the empty one where it belongs. */
static size_t find_slot(const struct arena *arena, const void *block) {
    size_t slot = home_slot(arena, block);
    while (arena->slots[slot] && arena->slots[slot] != block)
        slot = (slot + 1) & (arena->capacity - 1);
    return slot;
}

/* Comes before an allocation, so that no block is ever without a slot. */
static void make_room(struct arena *arena) {
    if (2 * arena->count < arena->capacity)
        return;
    void **old = arena->slots;
    size_t n_old = arena->capacity, capacity = n_old ? 2 * n_old : FIRST_CAPACITY;
    void **slots = (void **)system_calloc(capacity, sizeof *slots);
    if (!slots)
        arena_give_up();
    arena->slots = slots;
    arena->capacity = capacity;
    for (size_t i = 0; i < n_old; i++)
        if (old[i])
            slots[find_slot(arena, old[i])] = old[i];
    system_free((void *)old);
}

static void *keep(struct arena *arena, void *block) {
    if (!block)
        arena_give_up();
    arena->slots[find_slot(arena, block)] = block;
    arena->count++;
    return block;
}

/* Later blocks move up into the gap, so that probing still finds them (Knuth's Algorithm 6.4R). */
static void forget(struct arena *arena, const void *block) {
    if (!block || !arena->count)
        return;
    size_t gap = find_slot(arena, block), mask = arena->capacity - 1;
    if (!arena->slots[gap])
        return;
    for (size_t next = (gap + 1) & mask; arena->slots[next]; next = (next + 1) & mask)
        if (((next - home_slot(arena, arena->slots[next])) & mask) >= ((next - gap) & mask)) {
            arena->slots[gap] = arena->slots[next];
            gap = next;
        }
    arena->slots[gap] = NULL;
    arena->count--;
}

void *arena_calloc(size_t count, size_t size) {
    if (!current)
        return system_calloc(count, size);
    make_room(current);
    return keep(current, system_calloc(count, size));
}

void *arena_reallocarray(void *block, size_t count, size_t size) {
    if (!current)
        return system_reallocarray(block, count, size);
    make_room(current);
    void *moved = system_reallocarray(block, count, size);
    if (moved)
        forget(current, block);
    return keep(current, moved);
}

void arena_free(void *block) {
    if (current)
        forget(current, block);
    system_free(block);
}

/* NULL if the arena has no such entry. With a NULL root, it finds a free one. */
static void ***find_tree(struct arena *arena, void **root) {
    for (size_t i = 0; i < ARENA_MOST_TREES; i++)
        if (arena->trees[i] == root)
            return &arena->trees[i];
    return NULL;
}

void *arena_tsearch(const void *key, void **root, comparison *compare) {
    void ***entry = current && !*root ? find_tree(current, NULL) : NULL;
    if (entry)
        *entry = root;
    void *node = system_tsearch(key, root, compare);
    if (!node && current)
        arena_give_up();
    return node;
}

void *arena_tdelete(const void *key, void **root, comparison *compare) {
    void *parent = system_tdelete(key, root, compare);
    void ***entry = current && !*root ? find_tree(current, root) : NULL;
    if (entry)
        *entry = NULL;
    return parent;
}

bool arena_run(struct arena *arena, void (*work)(void *data), void *data) {
    struct arena *outer = current;
    if (setjmp(arena->escape)) {
        current = outer;
        return false;
    }
    current = arena;
    work(data);
    current = outer;
    return true;
}

void arena_give_up(void) {
    longjmp(current->escape, 1);
}

static void leave_key(void *key) {
    (void)key;
}

void arena_release(struct arena *arena) {
    for (size_t i = 0; i < ARENA_MOST_TREES; i++)
        if (arena->trees[i])
            tdestroy(*arena->trees[i], leave_key);
    for (size_t i = 0; i < arena->capacity; i++)
        system_free(arena->slots[i]);
    system_free((void *)arena->slots);
    *arena = (struct arena){0};
}
