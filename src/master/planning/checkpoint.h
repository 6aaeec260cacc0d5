/* Saves a planner, and brings one back to where an earlier launch left off. */
#pragma once

#include "common/archive/tail.h"
#include "master/planning/planner.h"

/* Fills `waiting` and `state`, for the caller to free. */
void checkpoint_save(struct planner *planner, struct archive_checkpoint *checkpoint);
/* Whether the bytes are as they were saved. None at all count as intact. */
bool checkpoint_intact(const struct archive_bytes *state);

enum restore_outcome {
    RESTORE_EXACT,     /* as if never interrupted */
    RESTORE_DIVERGED,  /* the replay left the journal's path, and was told the remaining results */
    RESTORE_RESTARTED, /* the saved state was of no use, so new searches were told every result */
};

/* What an earlier launch left. The archive's rows past `checkpointed` came from its journal. */
struct remains {
    struct archive *archive;
    struct tail tail;
    struct journal_reader journal;
    bool replayable; /* the journal has records past the checkpoint, and none is missing */
    struct planner_settings settings;
};

/* Initialises the planner. No result is lost, whatever the outcome. */
enum restore_outcome checkpoint_restore(struct planner *planner, const struct config *config,
                                        struct planner_settings settings, struct remains *remains);
