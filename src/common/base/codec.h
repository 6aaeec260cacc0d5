/* Saves or loads state with one description: the same `*_transfer` function runs both ways.
 * A load that meets bad data sets `failed` and yields zeros from then on, so callers check once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct codec {
    bool loading, failed;
    const unsigned char *input; /* borrowed */
    unsigned char *output;      /* the caller frees it */
    size_t size, capacity, position;
};

struct codec codec_saver(void);
struct codec codec_loader(const void *bytes, size_t size);

/* For numbers and for structs that hold no pointer, index or bool. */
void codec_bytes(struct codec *codec, void *bytes, size_t size);
#define CODEC_VALUE(codec, value) codec_bytes(codec, &(value), sizeof(value))
void codec_doubles(struct codec *codec, double *values, size_t count);
void codec_flag(struct codec *codec, bool *flag);
/* A loaded index must be below `limit`. */
void codec_index(struct codec *codec, size_t *index, size_t limit);
/* The same, but SIZE_MAX is allowed too, for "none". */
void codec_optional_index(struct codec *codec, size_t *index, size_t limit);
/* The length of a list whose items each save at least `item_size` bytes; loading checks that
 * they can be there, so the length is safe to allocate. */
void codec_length(struct codec *codec, size_t *length, size_t item_size);
/* A growable array of plain items. Returns the array, which loading reallocates. */
void *codec_array(struct codec *codec, void *items, size_t *count, size_t *capacity, size_t size);
#define CODEC_ARRAY(codec, items, count, capacity)                                                 \
    ((items) = codec_array(codec, items, &(count), &(capacity), sizeof *(items)))
/* Saves a value that a load must find again. */
void codec_expect(struct codec *codec, double value);
/* An array that may be NULL. Loading allocates it. */
void codec_optional_doubles(struct codec *codec, double **values, size_t count);
/* Fails a load unless `valid`. Returns whether all is well so far. */
bool codec_require(struct codec *codec, bool valid);
