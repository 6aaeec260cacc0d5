/* Any bytes as a journal, and a damaged journal on a resume. */
#include "patched_run.h"
#include "target.h"

#include "common/base/memory.h"

static void read_as_journal(const uint8_t *data, size_t size) {
    void *copy = memory_clone(data, size, 1);
    struct journal_reader reader;
    struct journal_record record;
    if (journal_open(&reader, size ? fmemopen(copy, size, "rb") : NULL) == JOURNAL_SOUND)
        while (journal_next(&reader, &record))
            if (reader.position > size)
                abort();
    journal_close(&reader);
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_as_journal(data, size);
    struct rig rig;
    rig_init(&rig, "sample", size % 2, size % 3 == 0, patched_settings);
    run_steps(&rig, 5);
    rig_checkpoint(&rig);
    run_steps(&rig, 30);
    size_t rows = rig.archive->samples.count;
    apply_patches(rig.journal.output, rig.journal.size, data, size);
    rig_restart(&rig, patched_settings);
    /* A patch hits one record, so it costs one result at most. */
    if (rig.archive->samples.count + size / 3 < rows)
        abort();
    run_steps(&rig, 200);
    if (rig.planner.evaluations > patched_settings.budget)
        abort();
    rig_free(&rig);
    return 0;
}
