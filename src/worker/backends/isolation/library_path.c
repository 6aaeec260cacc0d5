#include "worker/backends/isolation/library_path.h"

#include "common/base/memory.h"
#include "worker/backends/backend.h"

#include <string.h>
#include <sys/stat.h>

#define VARIABLE "LD_LIBRARY_PATH"

/* NULL if the back end has none. */
static char *library_folder(const struct config *config, const char *scratch) {
    bool wanted = scratch && !backend_settings(config)->backend->runs_programs;
    return wanted ? memory_printf("%s/" BACKEND_LIBRARY_FOLDER, scratch) : NULL;
}

char **library_path_extend(char **environment, const struct config *config, const char *scratch) {
    static const char start[] = VARIABLE "=";
    char *folder = library_folder(config, scratch);
    if (!folder)
        return environment;
    mkdir(folder, 0700);
    size_t i = 0;
    while (environment[i] && strncmp(environment[i], start, strlen(start)) != 0)
        i++;
    char *old = environment[i];
    if (!old) {
        environment = memory_resize(environment, i + 2, sizeof *environment);
        environment[i + 1] = NULL;
    }
    const char *rest = old ? old + strlen(start) : "";
    environment[i] = memory_printf("%s%s%s%s", start, folder, rest[0] ? ":" : "", rest);
    free(old);
    free(folder);
    return environment;
}

void library_path_restore(const struct config *config, const char *scratch) {
    char *folder = library_folder(config, scratch);
    const char *path = folder ? getenv(VARIABLE) : NULL;
    const char *rest = path ? path + strnlen(path, strlen(folder)) : NULL;
    if (rest && rest[0] == ':')
        setenv(VARIABLE, rest + 1, 1);
    else if (rest)
        unsetenv(VARIABLE);
    free(folder);
}
