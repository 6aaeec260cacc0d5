/* Any text as a config. It is refused with a message, or it loads and equals its own description.
 */
#include "target.h"

#include "common/base/memory.h"
#include "common/config/description.h"
#include "worker/backends/simulator.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = memcpy(NEW(char, size + 1), data, size);
    struct error error = {0};
    struct config_source source = {"fuzz.toml", "/nonexistent", text, 0, NULL};
    struct config *config = config_load(&source, &simulator_schema, &error);
    if (!config && (error.kind != ERROR_USAGE || !error.message[0]))
        abort();
    if (config) {
        char *description = description_make(config), *lines = NULL;
        if (description_compare(description, config, &lines) != 0)
            abort();
        free(description);
        free(lines);
    }
    config_free(config);
    free(text);
    return 0;
}
