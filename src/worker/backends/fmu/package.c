#include "worker/backends/fmu/package.h"

#include "common/base/memory.h"
#include "worker/backends/system/folder.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <zip.h>

struct entry {
    char *name;
    zip_uint64_t size;
};

struct package {
    zip_t *zip;
    size_t count;
    struct entry *entries;
};

static bool list_entries(struct package *package, struct error *error) {
    zip_int64_t count = zip_get_num_entries(package->zip, 0);
    if (count > PACKAGE_MAX_ENTRIES)
        return error_set(error, ERROR_USAGE, "it holds more than the limit of %d files",
                         PACKAGE_MAX_ENTRIES);
    package->entries = NEW(struct entry, (size_t)count);
    zip_uint64_t room = PACKAGE_MAX_BYTES;
    for (zip_int64_t i = 0; i < count; i++) {
        zip_stat_t status;
        if (zip_stat_index(package->zip, (zip_uint64_t)i, 0, &status) != 0)
            return error_set(error, ERROR_USAGE, "%s", zip_strerror(package->zip));
        char *name = memory_printf("%s", folder_plain_name(status.name));
        package->entries[package->count++] = (struct entry){name, status.size};
        for (char *slash = name; (slash = strchr(slash, '\\'));)
            *slash = '/'; /* as some Windows tools write it */
        if (name[0] && !folder_contains(name))
            return error_set(error, ERROR_USAGE, "its file \"%s\" would land outside its folder",
                             name);
        if (status.size > room)
            return error_set(error, ERROR_USAGE, "it unpacks to more than the limit of %llu GiB",
                             PACKAGE_MAX_BYTES >> 30);
        room -= status.size;
    }
    return true;
}

struct package *package_open(const char *path, struct error *error) {
    int code = 0;
    struct package *package = NEW(struct package, 1);
    package->zip = zip_open(path, ZIP_RDONLY, &code);
    if (!package->zip) {
        zip_error_t problem;
        zip_error_init_with_code(&problem, code);
        error_set(error, ERROR_USAGE, "it is not a readable FMU: %s", zip_error_strerror(&problem));
        zip_error_fini(&problem);
    } else if (list_entries(package, error)) {
        return package;
    }
    package_close(package);
    return NULL;
}

void package_close(struct package *package) {
    if (!package)
        return;
    if (package->zip)
        zip_discard(package->zip);
    for (size_t i = 0; i < package->count; i++)
        free(package->entries[i].name);
    free(package->entries);
    free(package);
}

static size_t find_entry(const struct package *package, const char *name) {
    size_t index = 0;
    while (index < package->count && strcmp(package->entries[index].name, name) != 0)
        index++;
    return index;
}

/* Stops at the size that the entry declares, which is what the limits were checked against. */
static bool extract(struct package *package, size_t index, FILE *stream, struct error *error) {
    const struct entry *entry = &package->entries[index];
    zip_file_t *file = zip_fopen_index(package->zip, index, 0);
    const char *problem = file ? NULL : zip_strerror(package->zip);
    char block[1 << 16];
    for (zip_uint64_t left = entry->size; !problem;) {
        zip_int64_t got = zip_fread(file, block, sizeof block);
        if (got == 0)
            break;
        if (got < 0)
            problem = zip_file_strerror(file);
        else if ((zip_uint64_t)got > left)
            problem = "it is larger than it claims";
        else if (fwrite(block, 1, (size_t)got, stream) != (size_t)got)
            problem = strerror(errno);
        left -= (zip_uint64_t)got;
    }
    if (problem)
        error_set(error, ERROR_USAGE, "cannot unpack %s: %s", entry->name, problem);
    if (file)
        zip_fclose(file);
    return !problem;
}

char *package_read(struct package *package, const char *name, size_t limit, size_t *size,
                   struct error *error) {
    size_t index = find_entry(package, name);
    if (index == package->count) {
        error_set(error, ERROR_USAGE, "it has no %s at its top level", name);
        return NULL;
    }
    if (package->entries[index].size > limit) {
        error_set(error, ERROR_USAGE, "its %s is larger than the limit of %zu MiB", name,
                  limit >> 20);
        return NULL;
    }
    char *bytes = NULL;
    FILE *stream = memory_require(open_memstream(&bytes, size));
    bool ok = extract(package, index, stream, error);
    fclose(stream);
    if (ok)
        return bytes;
    free(bytes);
    return NULL;
}

/* The folders under binaries/ that hold a file, as ", win64, darwin64". */
static void list_platforms(const struct package *package, char *list, size_t size) {
    static const char start[] = "binaries/";
    for (size_t i = 0; i < package->count; i++) {
        const char *name = package->entries[i].name;
        if (strncmp(name, start, strlen(start)) != 0)
            continue;
        name += strlen(start);
        int length = (int)strcspn(name, "/");
        char item[64];
        snprintf(item, sizeof item, ", %.*s", length, name);
        size_t used = strlen(list);
        if (name[length] && name[length + 1] && !strstr(list, item))
            snprintf(list + used, size - used, "%s", item);
    }
}

char *package_find_library(struct package *package, int version, const char *identifier,
                           struct error *error) {
    struct utsname system;
    uname(&system);
    char tuple[sizeof system.machine + 8];
    snprintf(tuple, sizeof tuple, "%s-linux", system.machine);
    const char *platforms[] = {version == 2 ? "linux64" : tuple, tuple};
    for (size_t i = LENGTH(platforms); i-- > 0;) {
        char *name = memory_printf("binaries/%s/%s.so", platforms[i], identifier);
        if (find_entry(package, name) < package->count)
            return name;
        free(name);
    }
    char list[256] = "";
    list_platforms(package, list, sizeof list);
    error_set(error, ERROR_USAGE,
              "it has %s%s%s binaries/%s/%s.so; export or compile it for this platform",
              list[0] ? "binaries for" : "no binaries", list[0] ? list + 1 : "",
              list[0] ? ", but not" : ", and needs", platforms[0], identifier);
    return NULL;
}

bool package_unpack(struct package *package, const char *folder, struct error *error) {
    bool ok = true;
    for (size_t i = 0; i < package->count && ok; i++) {
        char *path = memory_printf("%s/%s", folder, package->entries[i].name);
        folder_make_parents(path);
        if (path[strlen(path) - 1] != '/') {
            FILE *stream = fopen(path, "we");
            ok = !stream || extract(package, i, stream, error);
            if (!stream || (fclose(stream) != 0 && ok))
                ok = error_set(error, ERROR_RUNTIME, "cannot write %s: %s", path, strerror(errno));
            chmod(path, 0700); /* some FMUs run programs that they carry */
        }
        free(path);
    }
    return ok;
}
