#include "worker/backends/signal/matrix.h"

#include "common/base/memory.h"

#include <stdint.h>
#include <string.h>

enum { MAX_ELEMENTS = 1 << 27 };

/* matio would print to standard error; its callers here say what went wrong. */
static void ignore_message(int level, char *message) {
    (void)level;
    (void)message;
}

/* Level 4 has no signature. It starts with five integers: a type, two sizes, whether the matrix is
 * complex, and the length of its name. */
bool matrix_file_is_likely(const char *bytes, size_t size) {
    uint32_t header[5];
    if (size < sizeof header)
        return false;
    memcpy(header, bytes, sizeof header);
    for (int order = 0; order < 2; order++) {
        if (header[0] < 5000 && header[3] <= 1 && header[4] > 0 && header[4] < 1000)
            return true;
        for (size_t i = 0; i < LENGTH(header); i++)
            header[i] = __builtin_bswap32(header[i]);
    }
    /* The later levels have a version and a mark of byte order after 124 bytes of text. */
    return size >= 128 && memchr(bytes + 124, '\0', 2) &&
           (memcmp(bytes + 126, "IM", 2) == 0 || memcmp(bytes + 126, "MI", 2) == 0);
}

/* After its header, a file of level 5 is a row of elements: a type, a size, and that many bytes. */
bool matrix_file_is_cut_short(const char *bytes, size_t size) {
    enum { HEADER_BYTES = 128, TAG_BYTES = 8, VERSION = 0x0100 };
    uint16_t version = 0;
    if (size < HEADER_BYTES || memchr(bytes, '\0', 4)) /* level 4 */
        return false;
    memcpy(&version, bytes + 124, sizeof version);
    if (version != VERSION && __builtin_bswap16(version) != VERSION)
        return false;
    size_t end = HEADER_BYTES;
    while (end + TAG_BYTES <= size) {
        uint32_t length = 0;
        memcpy(&length, bytes + end + 4, sizeof length);
        end += TAG_BYTES + (size_t)(version == VERSION ? length : __builtin_bswap32(length));
    }
    return end > size;
}

mat_t *matrix_open_file(const char *path, const char *bytes, size_t size) {
    if (!matrix_file_is_likely(bytes, size))
        return NULL;
    Mat_LogInitFunc("mmopt", ignore_message);
    return Mat_Open(path, MAT_ACC_RDONLY);
}

/* With those of its fields and cells. Compression can hide any number in a small file. */
static double count_elements(const matvar_t *variable) {
    double count = 1;
    for (int d = 0; variable->dims && d < variable->rank; d++)
        count *= (double)variable->dims[d];
    bool nested = variable->class_type == MAT_C_STRUCT || variable->class_type == MAT_C_CELL;
    matvar_t *const *parts = nested ? variable->data : NULL;
    for (size_t i = 0; parts && i < variable->nbytes / sizeof *parts; i++)
        count += parts[i] ? count_elements(parts[i]) : 0;
    return count;
}

bool matrix_load(mat_t *file, const char *name, matvar_t **variable, struct error *error) {
    *variable = Mat_VarReadInfo(file, name);
    if (!*variable)
        return true;
    bool small = count_elements(*variable) <= MAX_ELEMENTS;
    Mat_VarFree(*variable);
    *variable = small ? Mat_VarRead(file, name) : NULL;
    if (*variable)
        return true;
    if (!small)
        return error_set(error, ERROR_USAGE, "%s has more than the limit of %d numbers", name,
                         MAX_ELEMENTS);
    return error_set(error, ERROR_USAGE, "%s is damaged or cut short", name);
}

bool matrix_is_plain(const matvar_t *matrix) {
    bool numeric =
        matrix && matrix->class_type >= MAT_C_DOUBLE && matrix->class_type <= MAT_C_UINT64;
    return (numeric || (matrix && matrix->class_type == MAT_C_CHAR)) && matrix->rank == 2 &&
           !matrix->isComplex && matrix->data && Mat_SizeOf(matrix->data_type) > 0 &&
           matrix->nbytes >= matrix->dims[0] * matrix->dims[1] * Mat_SizeOf(matrix->data_type);
}

double matrix_at(const matvar_t *matrix, size_t row, size_t column) {
    size_t i = column * matrix->dims[0] + row;
    const void *data = matrix->data;
    switch (matrix->data_type) {
    case MAT_T_DOUBLE:
        return ((const double *)data)[i];
    case MAT_T_SINGLE:
        return ((const float *)data)[i];
    case MAT_T_INT64:
        return (double)((const int64_t *)data)[i];
    case MAT_T_UINT64:
        return (double)((const uint64_t *)data)[i];
    case MAT_T_INT32:
        return ((const int32_t *)data)[i];
    case MAT_T_UINT32:
    case MAT_T_UTF32:
        return ((const uint32_t *)data)[i];
    case MAT_T_INT16:
        return ((const int16_t *)data)[i];
    case MAT_T_UINT16:
    case MAT_T_UTF16:
        return ((const uint16_t *)data)[i];
    case MAT_T_INT8:
        return ((const int8_t *)data)[i];
    default:
        return ((const uint8_t *)data)[i];
    }
}
