/* A planner whose archive and journal stay in memory, so that it can be killed at any step. */
#pragma once

#include "master/planning/checkpoint.h"

struct rig {
    struct config *config;
    struct planner_settings settings;
    struct archive *archive;
    struct planner planner;
    /* What would be on disk, with the archive's first `checkpointed` rows. */
    struct archive_checkpoint checkpoint;
    struct codec journal;
};

/* Two contexts of a formula in two parameters. */
void rig_init(struct rig *rig, const char *method, bool reproducible, bool cases,
              struct planner_settings settings);
/* Any config of the formula back end. Its outputs are noise, by the job's place in the run. */
void rig_load(struct rig *rig, const char *text, struct planner_settings settings);
void rig_free(struct rig *rig);

/* Proposes and uses all that it can. */
void rig_advance(struct rig *rig);
size_t rig_running(const struct rig *rig);
/* Simulates and journals the running job with this index. */
struct job *rig_answer(struct rig *rig, size_t index);
void rig_checkpoint(struct rig *rig);
/* Drops the planner, and restores one with these settings from the checkpoint and journal. */
enum restore_outcome rig_restart(struct rig *rig, struct planner_settings settings);
