/* Damage to the saved state of each search method, as if its checksum had not caught it. */
#include "patched_run.h"
#include "target.h"

#include "master/planning/findings.h"

static void check_findings(const struct rig *rig) {
    struct archive_findings findings = findings_gather(&rig->planner);
    for (size_t i = 0; i < findings.n_optima; i++)
        if (findings.optima[i].sample >= rig->archive->samples.count)
            abort();
    archive_findings_free(&findings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    struct rig rig;
    rig_init(&rig, search_method_names[data[0] % METHOD_COUNT], true, size % 3 == 0,
             patched_settings);
    run_steps(&rig, 80);
    rig_checkpoint(&rig);
    size_t rows = rig.archive->samples.count;
    apply_patches(rig.checkpoint.state.data, rig.checkpoint.state.size, data + 1, size - 1);
    rig_restart(&rig, patched_settings);
    if (rig.archive->samples.count < rows)
        abort();
    check_findings(&rig);
    rig_free(&rig);
    return 0;
}
