/* Any text as a template. One without double braces must come out as it went in. */
#include "../unit/backends/sample_space.h"
#include "common/base/memory.h"
#include "worker/backends/command/plain.h"
#include "worker/backends/command/template.h"

#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const double values[][4] = {{0.1, 3, 1, 0}, {-1.7e300, -1e9, 0, 5e-324}};
    char *text = memcpy(NEW(char, size + 1), data, size);
    struct error error;
    struct template *template = plain_make(text, &size, &error)
                                    ? template_parse("deck", text, sample_space(), &error)
                                    : NULL;
    for (size_t i = 0; template && i < LENGTH(values); i++) {
        char *rendered = template_render(template, values[i], &error);
        if (!strstr(text, "{{") && (!rendered || strcmp(rendered, text) != 0))
            abort();
        free(rendered);
    }
    template_free(template);
    free(text);
    return 0;
}
