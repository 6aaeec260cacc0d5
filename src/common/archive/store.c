#include "common/archive/store.h"

#include "common/base/memory.h"

#include <errno.h>
#include <string.h>

/* Leaves room for a file that h5repack has compressed. */
enum { MAX_ITEMS_PER_BYTE = 16 };
enum { METADATA_BYTES = 32 << 10 };

_Static_assert(sizeof(size_t) == sizeof(int64_t) && sizeof(bool) == 1, "needs a 64-bit system");

static bool check(struct store *store, bool done, const char *path) {
    if (!done && !store->failed) {
        store->failed = true;
        if (store->reading)
            snprintf(store->cause, sizeof store->cause, "%s is missing or unreadable", path);
        else
            snprintf(store->cause, sizeof store->cause, "%s", errno ? strerror(errno) : path);
    }
    return !store->failed;
}

bool store_require(struct store *store, bool valid, const char *path) {
    if (store->reading && !valid && !store->failed) {
        store->failed = true;
        snprintf(store->cause, sizeof store->cause, "%s fails its check", path);
    }
    return !store->failed;
}

static hid_t make_file_access(void) {
    /* After a failed close, as on a full disk, the library's exit handler would crash. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    /* The file never changes in place, and some cluster file systems have no flock. */
    H5Pset_file_locking(access, false, true);
    return access;
}

struct store store_create(const char *path) {
    hid_t access = make_file_access();
    /* The oldest format whose metadata carries checksums. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    /* With the metadata in front, a file that loses its end keeps its first rows readable. */
    H5Pset_meta_block_size(access, METADATA_BYTES);
    errno = 0;
    struct store store = {.file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access)};
    check(&store, store.file >= 0, path);
    H5Pclose(access);
    errno = 0;
    return store;
}

struct store store_open(const char *path, bool cut_short) {
    hid_t access = make_file_access();
    /* The switch that the library keeps for its own repair tool, h5clear. */
    if (cut_short)
        H5Pset(access, "skip_eof_check", &cut_short);
    struct store store = {.file = H5Fopen(path, H5F_ACC_RDONLY, access), .reading = true};
    H5Pclose(access);
    hsize_t size = 0;
    store.failed = store.file < 0 || H5Fget_filesize(store.file, &size) < 0;
    if (store.failed)
        snprintf(store.cause, sizeof store.cause, "it is cut short, or its start is unreadable");
    store.max_items = size * MAX_ITEMS_PER_BYTE;
    return store;
}

bool store_close(struct store *store) {
    return check(store, store->file >= 0 && H5Fclose(store->file) >= 0, "the file");
}

bool store_has(struct store *store, const char *path) {
    return !store->failed && H5Lexists(store->file, path, H5P_DEFAULT) > 0;
}

bool store_has_attribute(struct store *store, const char *path, const char *name) {
    return !store->failed && H5Aexists_by_name(store->file, path, name, H5P_DEFAULT) > 0;
}

void store_group(struct store *store, const char *path) {
    if (store->reading || store->failed)
        return;
    hid_t group = H5Gcreate2(store->file, path, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    check(store, group >= 0 && H5Gclose(group) >= 0, path);
}

static hid_t native_type(enum store_type type) {
    switch (type) {
    case STORE_DOUBLE:
        return H5T_NATIVE_DOUBLE;
    case STORE_INT32:
        return H5T_NATIVE_INT32;
    case STORE_UINT32:
        return H5T_NATIVE_UINT32;
    case STORE_UINT64:
        return H5T_NATIVE_UINT64;
    case STORE_INDEX:
        return H5T_NATIVE_INT64;
    default:
        return H5T_NATIVE_UINT8;
    }
}

/* A reader takes enums as plain numbers. */
static hid_t make_type(const struct store *store, enum store_type type) {
    const char *const *names = type == STORE_STATUS          ? sample_status_names
                               : type == STORE_STAGE         ? stage_names
                               : type == STORE_CLUSTER_STATE ? cluster_state_names
                                                             : NULL;
    if (!names || store->reading)
        return H5Tcopy(native_type(type));
    hid_t made = H5Tenum_create(H5T_NATIVE_UINT8);
    for (uint8_t value = 0; names[value]; value++)
        H5Tenum_insert(made, names[value], &value);
    return made;
}

static size_t count_items(struct store_shape shape) {
    size_t count = 1;
    for (int i = 0; i < shape.rank; i++)
        if (__builtin_mul_overflow(count, shape.sizes[i], &count))
            return SIZE_MAX;
    return count;
}

/* The rank is -1 if the shape cannot be read. */
static struct store_shape read_shape(struct store *store, const char *path, const char *name) {
    hid_t object = name ? H5Aopen_by_name(store->file, path, name, H5P_DEFAULT, H5P_DEFAULT)
                        : H5Dopen2(store->file, path, H5P_DEFAULT);
    hid_t space = name ? H5Aget_space(object) : H5Dget_space(object);
    hsize_t sizes[H5S_MAX_RANK] = {0};
    struct store_shape shape = {.rank = H5Sget_simple_extent_dims(space, sizes, NULL)};
    if (shape.rank > (int)LENGTH(shape.sizes))
        shape.rank = -1;
    for (int i = 0; i < shape.rank; i++)
        shape.sizes[i] = sizes[i];
    H5Sclose(space);
    (void)(name ? H5Aclose(object) : H5Dclose(object));
    return shape;
}

static bool has_shape(struct store *store, const char *path, const char *name,
                      struct store_shape shape) {
    struct store_shape found = read_shape(store, path, name);
    return check(store,
                 found.rank == shape.rank &&
                     memcmp(found.sizes, shape.sizes, sizeof shape.sizes) == 0,
                 name ? name : path);
}

static bool move_attribute(struct store *store, const char *path, const char *name, hid_t type,
                           hid_t space, void *data, bool empty) {
    hid_t attribute = store->reading
                          ? H5Aopen_by_name(store->file, path, name, H5P_DEFAULT, H5P_DEFAULT)
                          : H5Acreate_by_name(store->file, path, name, type, space, H5P_DEFAULT,
                                              H5P_DEFAULT, H5P_DEFAULT);
    bool done = empty || (store->reading ? H5Aread(attribute, type, data)
                                         : H5Awrite(attribute, type, data)) >= 0;
    return H5Aclose(attribute) >= 0 && done;
}

static bool move_dataset(struct store *store, const char *path, hid_t type, hid_t space, void *data,
                         bool empty) {
    hid_t dataset = store->reading ? H5Dopen2(store->file, path, H5P_DEFAULT)
                                   : H5Dcreate2(store->file, path, type, space, H5P_DEFAULT,
                                                H5P_DEFAULT, H5P_DEFAULT);
    bool done = empty || (store->reading
                              ? H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data)
                              : H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data)) >= 0;
    return H5Dclose(dataset) >= 0 && done;
}

/* Closes the type. */
static void move(struct store *store, const char *path, const char *name, hid_t type, void *data,
                 struct store_shape shape) {
    if (!store->failed && (!store->reading || has_shape(store, path, name, shape))) {
        hsize_t sizes[] = {shape.sizes[0], shape.sizes[1], shape.sizes[2]};
        hid_t space =
            shape.rank ? H5Screate_simple(shape.rank, sizes, NULL) : H5Screate(H5S_SCALAR);
        bool empty = count_items(shape) == 0;
        check(store,
              name ? move_attribute(store, path, name, type, space, data, empty)
                   : move_dataset(store, path, type, space, data, empty),
              name ? name : path);
        H5Sclose(space);
    }
    H5Tclose(type);
}

static void move_numbers(struct store *store, const char *path, const char *name,
                         enum store_type type, void *data, struct store_shape shape) {
    move(store, path, name, make_type(store, type), data, shape);
    unsigned char *bytes = data;
    if (store->reading && type == STORE_FLAG)
        for (size_t i = 0, count = count_items(shape); i < count; i++)
            bytes[i] = bytes[i] != 0;
}

static size_t read_count(struct store *store, const char *path, const char *name) {
    struct store_shape shape = read_shape(store, path, name);
    bool sound = shape.rank > 0 && shape.sizes[0] <= store->max_items &&
                 count_items(shape) <= store->max_items;
    return check(store, sound, name ? name : path) ? shape.sizes[0] : 0;
}

void store_count(struct store *store, const char *path, size_t *count) {
    if (store->reading)
        *count = read_count(store, path, NULL);
}

void store_array(struct store *store, const char *path, enum store_type type, void *data,
                 struct store_shape shape) {
    move_numbers(store, path, NULL, type, data, shape);
}

void store_new_array(struct store *store, const char *path, enum store_type type, void *pointer,
                     struct store_shape shape) {
    void *data = NULL;
    if (store->reading) {
        if (!store_require(store, count_items(shape) <= store->max_items, path))
            shape = STORE_LIST(0);
        data = memory_new(count_items(shape), H5Tget_size(native_type(type)));
        memcpy(pointer, &data, sizeof data);
    }
    memcpy(&data, pointer, sizeof data);
    store_array(store, path, type, data, shape);
}

void store_members(struct store *store, const char *path, enum store_type type, void *first,
                   size_t stride, size_t count) {
    size_t size = H5Tget_size(native_type(type));
    char *members = first, *column = memory_new(count, size);
    for (size_t i = 0; !store->reading && i < count; i++)
        memcpy(column + i * size, members + i * stride, size);
    store_array(store, path, type, column, STORE_LIST(count));
    for (size_t i = 0; store->reading && i < count; i++)
        memcpy(members + i * stride, column + i * size, size);
    free(column);
}

void store_read_row(struct store *store, const char *path, double *matrix, size_t width,
                    size_t row) {
    if (store->failed || width == 0)
        return;
    hsize_t start[H5S_MAX_RANK] = {row, 0}, sizes[H5S_MAX_RANK] = {1, width};
    hid_t dataset = H5Dopen2(store->file, path, H5P_DEFAULT);
    hid_t from = H5Dget_space(dataset), to = H5Screate_simple(2, sizes, NULL);
    check(store,
          H5Sselect_hyperslab(from, H5S_SELECT_SET, start, NULL, sizes, NULL) >= 0 &&
              H5Dread(dataset, H5T_NATIVE_DOUBLE, to, from, H5P_DEFAULT, matrix + row * width) >= 0,
          path);
    H5Sclose(to);
    H5Sclose(from);
    H5Dclose(dataset);
}

void store_scalar(struct store *store, const char *path, const char *name, enum store_type type,
                  void *value) {
    move_numbers(store, path, name, type, value, (struct store_shape){0});
}

static void move_texts(struct store *store, const char *path, const char *name, char **items,
                       struct store_shape shape) {
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    move(store, path, name, type, items, shape);
    for (size_t i = 0; store->reading && i < count_items(shape); i++) {
        /* After a failed read, the pointers may be anything. */
        char *theirs = store->failed ? NULL : items[i];
        items[i] = memory_printf("%s", theirs ? theirs : "");
        H5free_memory(theirs);
    }
}

void store_text(struct store *store, const char *path, const char *name, char **text) {
    char *empty = "";
    move_texts(store, path, name, store->reading || *text ? text : &empty, (struct store_shape){0});
}

void store_texts(struct store *store, const char *path, const char *name, size_t *count,
                 char ***items) {
    if (store->reading) {
        *count = read_count(store, path, name);
        *items = NEW(char *, *count);
    }
    move_texts(store, path, name, *items, STORE_LIST(*count));
}
