/* Any text as a simulator's results, read in each way and with each measure. */
#include "common/base/memory.h"
#include "worker/backends/command/results.h"
#include "worker/backends/signal/misfit.h"

#include <stdint.h>
#include <string.h>

static void extract(struct source source, const uint8_t *data, size_t size) {
    static FILE *trace;
    trace = trace ? trace : fopen("/dev/null", "w");
    source.name = "v";
    source.unit = "s";
    source.file = "";
    struct results results = {size % 2 ? '.' : ',', 1, &source, (const struct source *[]){&source}};
    char *text = memcpy(NEW(char, size + 1), data, size);
    double outputs[1 + KGE_TERMS] = {0};
    struct error error = {0};
    if (!results_extract(&results, 0, "out", text, size, outputs, trace, &error) &&
        !error.message[0])
        abort();
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static pcre2_code *pattern;
    struct error error;
    pattern = pattern ? pattern : reading_pattern_compile("v: *([\\d.]*)", &error);
    extract((struct source){.kind = SOURCE_PAIR, .key = "v"}, data, size);
    extract((struct source){.kind = SOURCE_JSON, .key = "v[-1].v"}, data, size);
    extract((struct source){.kind = SOURCE_PATTERN, .key = "", .pattern = pattern}, data, size);

    struct source table = {.kind = SOURCE_SIGNAL, .key = "", .measure = measure_default()};
    table.selection.signal =
        size % 3 ? (struct column_choice){"v", 0} : (struct column_choice){NULL, 2};
    table.measure.kind = size % MEASURE_COUNT;
    table.measure.at = 1;
    table.measure.measured.signal = (struct signal){1, (double[]){1}, (double[]){2}};
    if (size % 5 == 0) {
        table.measure.from = 1;
        table.measure.to = 2;
    }
    extract(table, data, size);
    return 0;
}
