/* Any bytes as a table, with and without expected names. It is refused, or every cell can be read.
 */
#include "target.h"

#include "common/text/sheet.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"time", "speed"};
    for (size_t n_names = 0; n_names <= 2; n_names += 2) {
        struct error error = {0};
        struct sheet *sheet = sheet_parse("f", (const char *)data, size, n_names, names, &error);
        size_t column = 0;
        if (sheet && !sheet_find(sheet, "speed", false, &column, &error))
            column = sheet_columns(sheet) - 1;
        if (sheet && column >= sheet_columns(sheet))
            abort();
        for (size_t row = 0; sheet && row < sheet_rows(sheet); row++) {
            double value = 0;
            if (!sheet_number(sheet, row, column, &value, &error) && !error.message[0])
                abort();
        }
        if (!sheet && !error.message[0])
            abort();
        sheet_free(sheet);
    }
    return 0;
}
