#include "common/text/file.h"

#include "common/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *file_read(const char *path, size_t limit, size_t *size, struct error *error) {
    char *bytes = NULL;
    size_t length = 0;
    size_t capacity = 0;
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool failed = file < 0 || fstat(file, &status) != 0;
    size_t expected = failed ? 0 : (size_t)status.st_size; /* 0 for a pipe */
    ssize_t got = 1;
    while (!failed && got != 0 && length <= limit && expected <= limit) {
        RESERVE(bytes, capacity, (length > expected ? length : expected) + 2);
        got = read(file, bytes + length, capacity - length - 1);
        failed = got < 0 && errno != EINTR;
        length += got > 0 ? (size_t)got : 0;
    }
    if (failed)
        error_set(error, ERROR_USAGE, "cannot read %s: %s", path, strerror(errno));
    else if (got != 0)
        error_set(error, ERROR_USAGE, "%s is larger than the limit of %zu bytes", path, limit);
    if (file >= 0)
        close(file);
    if (got != 0) {
        free(bytes);
        return NULL;
    }
    bytes[length] = '\0';
    if (size)
        *size = length;
    return bytes;
}

char *file_read_text(const char *path, size_t limit, struct error *error) {
    size_t size = 0;
    char *text = file_read(path, limit, &size, error);
    if (!text || strlen(text) == size)
        return text;
    free(text);
    error_set(error, ERROR_USAGE, "%s is not UTF-8 text; save it as UTF-8", path);
    return NULL;
}
