#include "worker/backends/system/shared_library.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <stdbool.h>

/* A sanitizer or a preloaded allocator must serve the library too, or the two would mix heaps. */
static bool allocator_is_replaced(void) {
    void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    return dlsym(libc, "malloc") != dlsym(RTLD_DEFAULT, "malloc");
}

void *shared_library_open(const char *path, int flags) {
    return dlopen(path, allocator_is_replaced() ? flags : flags | RTLD_DEEPBIND);
}
