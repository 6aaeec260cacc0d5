/* Moves values between memory and an HDF5 file. The same call writes or reads, so the layout is
 * described once. After the first failure, calls do nothing but allocate what a reader expects. */
#pragma once

#include "common/archive/archive.h"

#include <hdf5.h>

struct store {
    hid_t file;
    bool reading, failed;
    int32_t version;  /* of the archive's format */
    size_t max_items; /* that a file of this size can hold */
    char cause[256];
};

enum store_type {
    STORE_DOUBLE,
    STORE_INT32,
    STORE_UINT32,
    STORE_UINT64,
    STORE_INDEX, /* a size_t; SIZE_MAX is stored as -1 */
    STORE_BYTE,
    STORE_FLAG,   /* a bool */
    STORE_STATUS, /* this and the next two: a uint8_t, stored as an enum */
    STORE_STAGE,
    STORE_CLUSTER_STATE,
};

struct store_shape {
    int rank;
    size_t sizes[3];
};
#define STORE_LIST(n) ((struct store_shape){1, {n}})
#define STORE_MATRIX(n, m) ((struct store_shape){2, {n, m}})

struct store store_create(const char *path);
/* With `cut_short`, a file may have lost its end, which then reads as zeros. */
struct store store_open(const char *path, bool cut_short);
/* Returns whether every call succeeded. */
bool store_close(struct store *store);
/* Fails a read unless `valid`. Returns whether all is well so far. */
bool store_require(struct store *store, bool valid, const char *path);
bool store_has(struct store *store, const char *path);
void store_group(struct store *store, const char *path);

/* A reader gets the number of rows of a dataset; a writer keeps its own. */
void store_count(struct store *store, const char *path, size_t *count);
/* The caller provides the room. A reader checks the shape. */
void store_array(struct store *store, const char *path, enum store_type type, void *data,
                 struct store_shape shape);
/* Like store_array, but a reader allocates. */
void store_new_array(struct store *store, const char *path, enum store_type type, void *pointer,
                     struct store_shape shape);
/* One member of each struct in an array. */
void store_members(struct store *store, const char *path, enum store_type type, void *first,
                   size_t stride, size_t count);
#define STORE_MEMBERS(store, path, type, items, count, member)                                     \
    store_members(store, path, type, (count) ? &(items)->member : NULL, sizeof *(items), count)
/* Reads one row of a matrix of doubles into its place in `matrix`. */
void store_read_row(struct store *store, const char *path, double *matrix, size_t width,
                    size_t row);

/* `name` is an attribute of the object at `path`. For texts, NULL means the dataset itself. */
void store_scalar(struct store *store, const char *path, const char *name, enum store_type type,
                  void *value);
void store_text(struct store *store, const char *path, const char *name, char **text);
void store_texts(struct store *store, const char *path, const char *name, size_t *count,
                 char ***items);
bool store_has_attribute(struct store *store, const char *path, const char *name);
