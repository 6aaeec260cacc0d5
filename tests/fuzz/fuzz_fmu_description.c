/* Any text as an FMU's modelDescription.xml. */
#include "common/base/memory.h"
#include "worker/backends/fmu/description.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"x", "A[2]", "A[1,2]"};
    struct fmu_description description;
    struct error error;
    bool parsed = fmu_description_parse(&description, (const char *)data, size, &error);
    for (size_t i = 0; parsed && i < LENGTH(names); i++) {
        struct fmu_element element;
        if (!fmu_description_find(&description, names[i], &element, &error))
            continue;
        if (element.index >= element.count || element.count > FMU_MAX_ARRAY)
            abort();
        double *starts = NEW(double, element.count);
        fmu_variable_starts(element.variable, element.count, starts);
        free(starts);
    }
    fmu_description_free(&description);
    return 0;
}
