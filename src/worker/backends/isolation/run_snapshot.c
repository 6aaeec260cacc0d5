#include "worker/backends/isolation/run_snapshot.h"

#include "common/base/memory.h"
#include "common/display/text.h"
#include "common/text/number.h"
#include "worker/backends/backend.h"
#include "worker/backends/system/capture.h"
#include "worker/backends/system/folder.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

bool snapshot_prepare(const char *folder, struct error *error) {
    folder_make_parents(folder);
    if (mkdir(folder, 0777) == 0 || (errno == EEXIST && folder_is_empty(folder)))
        return true;
    return error_set(error, ERROR_USAGE, "cannot keep the files in %s: %s", folder,
                     errno == EEXIST ? "it exists and is not an empty folder" : strerror(errno));
}

/* Takes the text. */
static bool write_text(const char *folder, const char *name, char *text, struct error *error) {
    char *path = memory_printf("%s/%s", folder, name);
    bool ok = folder_write(path, text, strlen(text), error);
    free(path);
    free(text);
    return ok;
}

static char *describe_run(const struct space *space, const double *values,
                          const struct simulation *result) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = memory_require(open_memstream(&text, &size));
    time_t started = (time_t)result->started;
    fprintf(stream, "# %s", ctime(&started));
    if (result->status != SAMPLE_OK)
        fprintf(stream, "# %s\n", result->message);
    for (size_t i = 0; i < space->n_values; i++) {
        const char *label = parameter_label(&space->parameters[i], values[i]);
        fprintf(stream, "%s=%s\n", space->parameters[i].name,
                label ? label : number_format(values[i]).text);
    }
    fclose(stream);
    return text;
}

bool snapshot_save(const struct link *link, const char *folder, const double *values,
                   const struct simulation *result, struct error *error) {
    enum { KEPT_BYTES = 1 << 20 };
    const int *files = link->files;
    char *run = link->scratch ? memory_printf("%s/" BACKEND_RUN_FOLDER, link->scratch) : NULL;
    bool ok =
        write_text(folder, "run.txt", describe_run(&link->config->space, values, result), error) &&
        write_text(folder, "stdout.txt",
                   capture_masked_tail(files[FILE_STDOUT], KEPT_BYTES, &link->secrets), error) &&
        write_text(folder, "stderr.txt",
                   capture_masked_tail(files[FILE_STDERR], KEPT_BYTES, &link->secrets), error) &&
        (!run || access(run, F_OK) != 0 || folder_copy(run, folder, COPY_REMAINS, error));
    free(run);
    return ok;
}

void snapshot_save_failed(const struct link *link, size_t *n_tried, const double *values,
                          const struct simulation *result) {
    const char *archive = link->config->run.archive;
    const char *dot = strrchr(strrchr(archive, '/'), '.');
    int stem = (int)(dot ? (size_t)(dot - archive) : strlen(archive));
    for (bool kept = false; !kept && *n_tried < backend_settings(link->config)->keep_failed;) {
        char *folder = memory_printf("%.*s.failed/%zu", stem, archive, ++*n_tried);
        folder_make_parents(folder);
        kept = mkdir(folder, 0777) == 0;
        struct error ignored; /* the failure is recorded anyway */
        if (kept)
            snapshot_save(link, folder, values, result, &ignored);
        free(folder);
    }
}
