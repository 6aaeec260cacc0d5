#include "worker/backends/system/folder.h"

#include "common/base/memory.h"
#include "worker/backends/backend.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct dirent *next_entry(DIR *folder) {
    const struct dirent *entry = folder ? readdir(folder) : NULL;
    while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0))
        entry = readdir(folder);
    return entry;
}

static bool remove_at(int parent, const char *name);

static bool empty_at(int parent, const char *name) {
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode) &&
        (status.st_mode & S_IRWXU) != S_IRWXU)
        fchmodat(parent, name, S_IRWXU, 0); /* or it could not be emptied */
    int file = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = file >= 0 ? fdopendir(file) : NULL;
    if (!folder)
        return false;
    bool emptied = true;
    for (const struct dirent *entry; (entry = next_entry(folder));)
        emptied &= remove_at(file, entry->d_name);
    closedir(folder);
    return emptied;
}

static bool remove_at(int parent, const char *name) {
    return unlinkat(parent, name, 0) == 0 || errno == ENOENT ||
           (empty_at(parent, name) && unlinkat(parent, name, AT_REMOVEDIR) == 0);
}

void folder_remove(const char *path) {
    remove_at(AT_FDCWD, path);
}

bool folder_is_empty(const char *path) {
    DIR *folder = opendir(path);
    bool empty = folder && !next_entry(folder);
    if (folder)
        closedir(folder);
    return empty;
}

void folder_make_parents(const char *path) {
    char *copy = memory_printf("%s", path);
    for (char *slash = strchr(copy, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(copy, 0777);
        *slash = '/';
    }
    free(copy);
}

const char *folder_plain_name(const char *path) {
    while (strncmp(path, "./", 2) == 0)
        path += 1 + strspn(path + 1, "/");
    return path;
}

bool folder_contains(const char *path) {
    char *framed = memory_printf("/%s/", path);
    bool inside = path[0] && path[0] != '/' && !strstr(framed, "/../");
    free(framed);
    return inside;
}

static bool fail(const char *action, const char *path, struct error *error) {
    return error_set(error, ERROR_RUNTIME, "cannot %s %s: %s", action, path, strerror(errno));
}

bool folder_renew(const char *path, struct error *error) {
    if (empty_at(AT_FDCWD, path)) /* on a disk, much faster than making a new one */
        return true;
    folder_remove(path);
    return mkdir(path, 0700) == 0 || fail("renew", path, error);
}

static bool copy_file(const char *from, const char *to, mode_t mode, struct error *error) {
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return fail("read", from, error);
    int target = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, (mode & 0777) | 0600);
    ssize_t sent = target < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(target, source, NULL, 1 << 30);
    bool ok = (target >= 0 && close(target) == 0 && sent == 0) || fail("write", to, error);
    close(source);
    return ok;
}

static bool copy_link(const char *from, const char *to, struct error *error) {
    char target[PATH_MAX] = {0};
    return (readlink(from, target, sizeof target - 1) >= 0 && symlink(target, to) == 0) ||
           fail("copy", from, error);
}

bool folder_copy(const char *from, const char *to, enum folder_copy_mode mode,
                 struct error *error) {
    struct stat status;
    if ((mode == COPY_ALL ? stat(from, &status) : lstat(from, &status)) != 0)
        return fail("read", from, error);
    if (S_ISLNK(status.st_mode))
        return copy_link(from, to, error);
    if (S_ISREG(status.st_mode))
        return (mode == COPY_REMAINS && (size_t)status.st_size > BACKEND_MAX_OUTPUT) ||
               copy_file(from, to, status.st_mode, error);
    if (!S_ISDIR(status.st_mode))
        return true;

    if (mkdir(to, 0777) != 0 && errno != EEXIST)
        return fail("create", to, error);
    DIR *folder = opendir(from);
    if (!folder)
        return fail("read", from, error);
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = next_entry(folder));) {
        char *inner_from = memory_printf("%s/%s", from, entry->d_name);
        char *inner_to = memory_printf("%s/%s", to, entry->d_name);
        ok = folder_copy(inner_from, inner_to, mode, error);
        free(inner_from);
        free(inner_to);
    }
    closedir(folder);
    return ok;
}

bool folder_write(const char *path, const char *bytes, size_t size, struct error *error) {
    FILE *file = fopen(path, "we");
    if (!file)
        return fail("write", path, error);
    bool written = fwrite(bytes, 1, size, file) == size;
    return (fclose(file) == 0 && written) || fail("write", path, error);
}
