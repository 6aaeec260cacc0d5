#include "common/text/binary.h"

#include <ctype.h>
#include <magic.h>
#include <stdint.h>
#include <string.h>

enum { SAMPLE_BYTES = 4096 };

static bool looks_binary(const char *bytes, size_t size) {
    size_t nuls = 0, controls = 0, high = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned char c = (unsigned char)bytes[i];
        nuls += c == 0;
        controls += c != 0 && iscntrl(c) && !isspace(c) && !strchr("\a\b\x1a\x1b", c);
        high += !isascii(c);
    }
    return (nuls > 0 && 50 * (controls + high) > size - nuls) || 20 * controls > size;
}

bool binary_is_likely(const char *bytes, size_t size) {
    size_t sample = size < SAMPLE_BYTES ? size : SAMPLE_BYTES;
    bool utf16 =
        size >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0);
    return utf16 || looks_binary(bytes, sample) || looks_binary(bytes + size - sample, sample);
}

/* The simulators' formats that libmagic does not know. */
static const char *simulator_format(const char *bytes, size_t size) {
    if (size > 6 && memcmp(bytes, "Title:", 6) == 0 && memmem(bytes, size, "\nBinary:", 8))
        return "a binary SPICE raw file";
    /* Each record stands between two copies of its length. */
    uint32_t length = 0;
    if (size > 8)
        memcpy(&length, bytes, sizeof length);
    return length > 0 && length <= size - 8 && memcmp(bytes, bytes + 4 + length, 4) == 0
               ? "unformatted Fortran output"
               : NULL;
}

bool binary_refuse(const char *name, const char *bytes, size_t size, struct error *error) {
    magic_t magic = magic_open(MAGIC_NONE);
    const char *kind = simulator_format(bytes, size);
    if (!kind && magic && magic_load(magic, NULL) == 0)
        kind = magic_buffer(magic, bytes, size);
    if (!kind || strcmp(kind, "data") == 0)
        kind = "binary data of no known format";
    error_set(error, ERROR_USAGE,
              "%s is not UTF-8 text, but %.100s; save it as CSV or other text in UTF-8", name,
              kind);
    if (magic)
        magic_close(magic);
    return false;
}
