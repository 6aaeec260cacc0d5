/* Stands in for libFuzzer in ordinary builds: runs a target on each seed file in a folder, and on a
 * fixed series of mutations of it. Usage: fuzz_NAME FOLDER RUNS */
#include "target.h"

#include "common/base/memory.h"
#include "common/base/rng.h"
#include "common/text/file.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

enum { MOST_EDITS = 4, LONGEST_RUN = 16 };

static size_t edit(struct rng *rng, uint8_t *data, size_t size) {
    size_t at = rng_below(rng, size), from = rng_below(rng, size);
    size_t length = 1 + rng_below(rng, LONGEST_RUN), room = size - (at > from ? at : from);
    length = length < room ? length : room;
    switch (rng_below(rng, 4)) {
    case 0:
        memmove(data + at, data + at + length, size - at - length);
        return size - length;
    case 1:
        memmove(data + at, data + from, length);
        return size;
    default:
        data[at] = (uint8_t)rng_bits(rng);
        return size;
    }
}

static bool run_seed(const char *path, size_t runs) {
    struct error error;
    size_t size = 0;
    char *seed = file_read(path, 1 << 20, &size, &error);
    for (size_t run = 0; seed && run < runs; run++) {
        struct rng rng = rng_make(1, run);
        uint8_t *data = memory_clone(seed, size, 1);
        size_t length = size;
        for (size_t edits = run ? 1 + rng_below(&rng, MOST_EDITS) : 0; edits > 0 && length > 0;
             edits--)
            length = edit(&rng, data, length);
        LLVMFuzzerTestOneInput(data, length);
        free(data);
    }
    if (!seed)
        fprintf(stderr, "%s\n", error.message);
    bool read = seed != NULL;
    free(seed);
    return read;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    char *pattern = memory_printf("%s/*", argv[1]);
    glob_t seeds = {0};
    bool done = glob(pattern, 0, NULL, &seeds) == 0;
    for (size_t i = 0; done && i < seeds.gl_pathc; i++)
        done = run_seed(seeds.gl_pathv[i], strtoul(argv[2], NULL, 10) / seeds.gl_pathc);
    globfree(&seeds);
    free(pattern);
    return !done;
}
