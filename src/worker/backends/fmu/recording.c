#include "worker/backends/fmu/recording.h"

#include "common/base/memory.h"
#include "common/text/number.h"
#include "worker/backends/system/folder.h"

#include <csv.h>
#include <math.h>
#include <string.h>

static void make_room(struct recording *recording, size_t rows) {
    recording->capacity = rows;
    recording->times = memory_resize(recording->times, rows, sizeof(double));
    for (size_t i = 0; i < recording->experiment->n_probes; i++)
        recording->columns[i] = memory_resize(recording->columns[i], rows, sizeof(double));
}

void recording_init(struct recording *recording, const struct experiment *experiment, bool whole) {
    for (size_t i = 0; i < experiment->n_probes; i++) {
        const struct measure *measure = &experiment->probes[i].measure;
        whole |= measure->kind != MEASURE_FINAL || !isnan(measure->from) || !isnan(measure->to);
    }
    *recording =
        (struct recording){experiment, whole, .columns = NEW(double *, experiment->n_probes)};
    make_room(recording, whole ? experiment->n_steps + 1 : 1);
}

void recording_free(struct recording *recording) {
    for (size_t i = 0; i < recording->experiment->n_probes; i++)
        free(recording->columns[i]);
    free(recording->columns);
    free(recording->times);
}

/* Events add rows beyond those of the steps. */
static bool grow(struct recording *recording, struct error *error) {
    size_t most = FMU_MAX_RECORDED / (recording->experiment->n_probes + 1);
    if (recording->rows >= most)
        return error_set(error, ERROR_RUNTIME,
                         "with their events, the signals pass the limit of %g numbers",
                         (double)FMU_MAX_RECORDED);
    make_room(recording, 2 * recording->rows < most ? 2 * recording->rows : most);
    return true;
}

bool recording_add(struct recording *recording, struct instance *instance, double time,
                   struct error *error) {
    const struct experiment *experiment = recording->experiment;
    const struct port *ports = experiment->read.items;
    if (recording->rows == recording->capacity && !grow(recording, error))
        return false;
    for (size_t i = 0; i < experiment->read.count; i++)
        if (!instance_get(instance, ports[i].variable, ports[i].count, ports[i].values, error))
            return false;
    for (size_t i = 0; i < experiment->n_probes; i++) {
        struct slot slot = experiment->probes[i].slot;
        recording->columns[i][recording->rows] = ports[slot.port].values[slot.index];
    }
    recording->times[recording->rows++] = time;
    return true;
}

struct signal recording_signal(const struct recording *recording, size_t probe) {
    return (struct signal){
        .count = recording->rows, .time = recording->times, .value = recording->columns[probe]};
}

bool recording_save(const struct recording *recording, const char *path, struct error *error) {
    const struct probe *probes = recording->experiment->probes;
    size_t n_probes = recording->experiment->n_probes;
    bool *repeated = NEW(bool, n_probes);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = memory_require(open_memstream(&text, &size));
    fputs("time", stream);
    for (size_t i = 0; i < n_probes; i++) {
        for (size_t j = 0; j < i; j++)
            repeated[i] |= strcmp(probes[i].name, probes[j].name) == 0;
        if (!repeated[i] && fputc(',', stream) != EOF)
            csv_fwrite(stream, probes[i].name, strlen(probes[i].name));
    }
    for (size_t row = 0; row < recording->rows; row++) {
        fprintf(stream, "\n%s", number_format(recording->times[row]).text);
        for (size_t i = 0; i < n_probes; i++)
            if (!repeated[i])
                fprintf(stream, ",%s", number_format(recording->columns[i][row]).text);
    }
    fputc('\n', stream);
    fclose(stream);
    bool ok = folder_write(path, text, size, error);
    free(text);
    free(repeated);
    return ok;
}
