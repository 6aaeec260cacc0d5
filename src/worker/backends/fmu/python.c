#include "worker/backends/fmu/python.h"

#include "common/base/memory.h"
#include "worker/backends/system/shared_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

bool python_is_needed(const char *folder) {
    char *mark = memory_printf("%s/resources/slavemodule.txt", folder);
    bool found = access(mark, F_OK) == 0;
    free(mark);
    return found;
}

/* An embedded Python finds its modules by the `python3` on the PATH, so the two must match. */
static bool locate_python(char path[PATH_MAX]) {
    static const char command[] =
        "python3 -c 'from sysconfig import get_config_var as v; "
        "print(v(\"LIBDIR\"), \"/libpython\", v(\"LDVERSION\"), \".so.1.0\", sep=\"\", end=\"\")'";
    FILE *answer = popen(command, "re"); // NOLINT(cert-env33-c): the command is a constant
    if (!answer)
        return false;
    bool answered = fgets(path, PATH_MAX, answer) != NULL;
    return pclose(answer) == 0 && answered;
}

bool python_load_for(const char *library, struct error *error) {
    if (shared_library_open(library, RTLD_NOW | RTLD_GLOBAL))
        return true;
    char path[PATH_MAX];
    if (!locate_python(path))
        return error_set(error, ERROR_USAGE,
                         "the FMU needs Python, but no python3 on the PATH runs");
    return shared_library_open(path, RTLD_NOW | RTLD_GLOBAL) ||
           error_set(error, ERROR_USAGE,
                     "the FMU needs the shared library of the python3 on the PATH: %s", dlerror());
}
