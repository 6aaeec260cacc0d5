/* Any bytes as a table, read whole or searched for. It is refused, or every cell can be read.
 */
#include "target.h"

#include "common/text/sheet.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"time", "speed"};
    for (size_t way = 0; way < 3; way++) {
        struct error error = {0};
        const char *text = (const char *)data;
        struct table_query query = {way == 1 ? names[1] : NULL, 2, (long)(size % 3) - 1};
        struct sheet *sheet = way == 0 ? sheet_parse("f", text, size, 2, names, &error)
                                       : sheet_search("f", text, size, &query, &error);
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
