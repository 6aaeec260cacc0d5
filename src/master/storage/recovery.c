#include "master/storage/recovery.h"

#include "common/archive/layout.h"
#include "common/archive/trials.h"
#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/display/text.h"
#include "master/console.h"
#include "master/storage/added_contexts.h"
#include "master/storage/changes.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct recovery {
    struct remains *remains;
    const struct archive_files *files;
    struct change_consent *changes;
    struct archive_problem problem; /* the config's */
    enum journal_state journal_state;
    /* What is wrong with each file, if anything. Nothing is moved until the run is sure to go on.
     */
    char *archive_fault, *journal_fault;
    const char *journal_suffix;
};

static void blame(char **fault, char *text) {
    if (*fault)
        free(text);
    else
        *fault = text;
}

static bool set_aside(const char *path, const char *fault, const char *suffix,
                      struct error *error) {
    char *name = fault ? archive_files_keep(path, suffix, error) : NULL;
    if (name)
        console_note("%s; the file is kept as %s", fault, name);
    free(name);
    return !fault || name;
}

static void start_empty(struct recovery *recovery) {
    struct archive *archive = NEW(struct archive, 1);
    archive->problem = recovery->problem;
    archive_init_samples(archive);
    recovery->problem = (struct archive_problem){0};
    archive->run.created = clock_unix();
    archive->checkpoint.journal_id = (uint64_t)(archive->run.created * 1e6);
    recovery->remains->archive = archive;
}

static void drop_state(struct archive *archive) {
    free(archive->checkpoint.state.data);
    archive->checkpoint.state = (struct archive_bytes){0};
}

static bool is_sound(const struct archive *archive, size_t row) {
    return samples_intact(&archive->samples, row) &&
           samples_in_range(&archive->samples, row, archive->problem.space.n_contexts);
}

/* Keeps the sound rows before `end`. */
static void keep_sound_rows(struct archive *archive, size_t end) {
    struct sample_table sound;
    samples_init(&sound, archive->samples.n_values, archive->samples.n_outputs);
    samples_keep_trace_terms(&sound, archive->samples.n_trace_terms);
    trials_set_rule(&sound, archive->samples.cases.rule);
    for (size_t row = 0; row < end && row < archive->samples.count; row++)
        if (is_sound(archive, row)) {
            struct sample sample = samples_at(&archive->samples, row);
            samples_add(&sound, &sample);
        }
    samples_free(&archive->samples);
    archive->samples = sound;
}

static void blame_gaps(struct recovery *recovery) {
    uint64_t at = recovery->remains->journal.damaged_at;
    blame(&recovery->journal_fault,
          memory_printf("%s is damaged from byte %llu on, and its sound records were recovered",
                        recovery->files->journal, (unsigned long long)at));
}

/* Takes every row of the latest launch from its journal, which is open at its start. */
static void rebuild_from_journal(struct recovery *recovery) {
    struct remains *remains = recovery->remains;
    tail_free(&remains->tail);
    keep_sound_rows(remains->archive, remains->journal.header.first_row);
    remains->tail.next_row = remains->journal.header.first_row;
    tail_read(&remains->tail, &remains->journal, &remains->archive->samples);
    if (remains->journal.damaged_at)
        blame_gaps(recovery);
}

/* Whether the journal goes on from this archive. One whose header is damaged is taken on trust. */
static bool adopt_journal(struct recovery *recovery) {
    const struct archive *archive = recovery->remains->archive;
    struct journal_header *header = &recovery->remains->journal.header;
    const char *path = recovery->files->journal;
    uint64_t id = archive->checkpoint.journal_id;
    if (recovery->journal_state == JOURNAL_HEADLESS) {
        *header = tail_journal_header(archive);
        blame(&recovery->journal_fault, memory_printf("the header of %s is damaged", path));
        return archive->run.stop_reason == STOP_RUNNING;
    }
    /* A kill may leave the journal of the launch before, whose results the archive has. */
    if (recovery->journal_state == JOURNAL_ABSENT || header->id + 1 == id)
        return false;
    if (header->id == id && tail_fits(archive, header))
        return true;
    blame(&recovery->journal_fault, memory_printf("%s belongs to another archive", path));
    recovery->journal_suffix = "old";
    return false;
}

static size_t count_damaged_rows(const struct archive *archive) {
    size_t count = 0;
    for (size_t row = 0; row < archive->samples.count; row++)
        count += !is_sound(archive, row);
    return count;
}

/* Whether the journal is whole, and has just the rows that were added after the checkpoint. */
static bool journal_has_later_rows(struct recovery *recovery) {
    const struct archive *archive = recovery->remains->archive;
    struct journal_reader *journal = &recovery->remains->journal;
    if (recovery->journal_state != JOURNAL_SOUND ||
        journal->header.id != archive->checkpoint.journal_id ||
        !tail_fits(archive, &journal->header))
        return false;
    uint64_t start = journal->position;
    struct tail tail;
    tail_init(&tail, archive);
    tail.next_row = archive->checkpointed;
    journal_seek(journal, archive->checkpoint.journal_offset);
    tail_read(&tail, journal, NULL);
    size_t rows = tail.next_row;
    for (size_t slot = 0; slot < tail.n_slots; slot++)
        rows += tail.slots[slot] != NULL;
    bool whole = !tail.gaps && rows == archive->samples.count;
    tail_free(&tail);
    journal_seek(journal, start);
    return whole;
}

/* See rescue.h. The later rows are in both files: the journal's allow an exact replay. */
static void undo_rescue(struct recovery *recovery) {
    struct archive *archive = recovery->remains->archive;
    if (journal_has_later_rows(recovery)) {
        archive->samples.count = archive->checkpointed;
        trials_set_rule(&archive->samples, archive->samples.cases.rule);
    } else {
        archive->checkpoint.waiting.size = 0;
        recovery->journal_state = JOURNAL_ABSENT;
    }
    archive->checkpoint.later_rows = 0;
}

static void read_on(struct recovery *recovery) {
    struct remains *remains = recovery->remains;
    struct archive *archive = remains->archive;
    size_t damaged = count_damaged_rows(archive);
    bool follows = adopt_journal(recovery);
    tail_init(&remains->tail, archive);
    if (damaged)
        blame(&recovery->archive_fault,
              memory_printf("%s is damaged in %zu row%s of /samples", recovery->files->archive,
                            damaged, text_plural(damaged)));
    if (remains->tail.gaps || !checkpoint_intact(&archive->checkpoint.state))
        blame(&recovery->archive_fault,
              memory_printf("%s is damaged in /checkpoint", recovery->files->archive));
    if (recovery->archive_fault)
        drop_state(archive);
    if (recovery->archive_fault && follows && recovery->journal_state == JOURNAL_SOUND) {
        rebuild_from_journal(recovery);
        return;
    }
    if (damaged)
        keep_sound_rows(archive, SIZE_MAX);
    if (!follows)
        return;
    journal_seek(&remains->journal, archive->checkpoint.journal_offset);
    bool more = remains->journal.position < remains->journal.end;
    tail_read(&remains->tail, &remains->journal, &archive->samples);
    remains->replayable = more && !remains->tail.gaps;
    if (remains->journal.damaged_at)
        blame_gaps(recovery);
}

static void mask_secrets(struct remains *remains) {
    struct secrets secrets = archive_mask_secrets(remains->archive);
    for (size_t slot = 0; slot < remains->tail.n_slots; slot++)
        if (remains->tail.slots[slot])
            secrets_mask(&secrets, remains->tail.slots[slot]->message);
    secrets_free(&secrets);
}

/* The archive cannot be read whole. What is left are its sound rows and the journal. */
static bool salvage(struct recovery *recovery, struct error *error) {
    const struct journal_header *header = &recovery->remains->journal.header;
    recovery->archive_fault = memory_printf("%s", error->message);
    start_empty(recovery);
    struct archive *archive = recovery->remains->archive;
    layout_salvage(recovery->files->archive, archive);
    if (recovery->journal_state == JOURNAL_SOUND && tail_fits(archive, header) &&
        header->problem == problem_checksum(&archive->problem)) {
        archive->checkpoint.journal_id = header->id;
        rebuild_from_journal(recovery);
        return true;
    }
    keep_sound_rows(archive, SIZE_MAX);
    if (recovery->journal_state != JOURNAL_ABSENT)
        recovery->journal_fault =
            memory_printf("%s does not fit this config", recovery->files->journal);
    return archive->samples.count > 0 ||
           error_set(error, ERROR_RUNTIME,
                     "%s. No result for this config can be read from it, so it was left as it is: "
                     "restore it from a copy, or move it away to start anew",
                     recovery->archive_fault);
}

/* In its own case or in another of its trial. */
static bool has_failed(const struct sample_table *samples, size_t row) {
    size_t worst = trials_worst(samples, row);
    return worst != NO_SAMPLE && samples->status[worst] != SAMPLE_OK &&
           samples->status[worst] != SAMPLE_INVALID;
}

static bool has_success(const struct remains *remains) {
    const struct sample_table *samples = &remains->archive->samples;
    for (size_t slot = 0; slot < remains->tail.n_slots; slot++)
        if (remains->tail.slots[slot] && remains->tail.slots[slot]->sample.status == SAMPLE_OK)
            return true;
    for (size_t row = 0; row < samples->count; row++)
        if (!has_failed(samples, row))
            return true;
    return false;
}

/* After mending a simulator that never worked, the user wants a fresh start and no question. */
static bool start_over(struct recovery *recovery, struct error *error) {
    struct remains *remains = recovery->remains;
    char *fault =
        memory_printf("the inputs have changed and %s holds only failures, so the run starts anew",
                      recovery->files->archive);
    bool kept = remains->archive->samples.count == 0 ||
                set_aside(recovery->files->archive, fault, "old", error);
    free(fault);
    uint64_t id = remains->archive->checkpoint.journal_id;
    archive_free(remains->archive);
    tail_free(&remains->tail);
    remains->replayable = false;
    start_empty(recovery);
    remains->archive->checkpoint.journal_id = id;
    return kept;
}

static bool adopt_problem(struct recovery *recovery, const struct config *config,
                          struct error *error) {
    struct remains *remains = recovery->remains;
    struct archive *archive = remains->archive;
    struct added_contexts added;
    bool grown = added_contexts_find(&added, archive, config);
    struct changes changes = grown ? changes_find(archive, &added.problem, added.config)
                                   : changes_find(archive, &recovery->problem, config);
    bool only_failures =
        (changes.kinds || grown) && !has_success(remains) && !recovery->archive_fault;
    bool allowed = only_failures || (changes_allow(&changes, recovery->files->archive,
                                                   recovery->changes->given, error) &&
                                     (!grown || added_contexts_keep_maps(&added, config, error)));
    free(changes.lines);
    if (grown && allowed && !only_failures) {
        recovery->changes->added = config->space.n_contexts - archive->problem.space.n_contexts;
        added_contexts_apply(&added, config, archive, &remains->tail);
    }
    added_contexts_free(&added);
    if (only_failures || !allowed)
        return allowed && start_over(recovery, error);
    recovery->changes->found = changes.kinds;
    if (changes.kinds || grown)
        drop_state(archive);
    archive_set_problem(archive, &recovery->problem);
    return true;
}

static bool open_files(struct recovery *recovery, const struct config *config,
                       struct error *error) {
    struct remains *remains = recovery->remains;
    const struct archive_files *files = recovery->files;
    FILE *journal = fopen(files->journal, "rbe");
    if (!journal && errno != ENOENT)
        return error_set(error, ERROR_RUNTIME, "cannot read %s: %s", files->journal,
                         strerror(errno));
    recovery->journal_state = journal_open(&remains->journal, journal);
    if (recovery->journal_state == JOURNAL_NEWER)
        return journal_refuse_newer(files->journal, error);
    if (access(files->archive, F_OK) != 0 && errno == ENOENT) {
        recovery->journal_suffix = "old";
        if (recovery->journal_state != JOURNAL_ABSENT)
            recovery->journal_fault =
                memory_printf("%s has lost its archive, so the run starts anew", files->journal);
        start_empty(recovery);
        return true;
    }
    enum layout_fault fault;
    remains->archive = layout_read(
        files->archive, (struct layout_request){ARCHIVE_FULL, true, true}, &fault, error);
    if (!remains->archive)
        return fault == LAYOUT_DAMAGED && salvage(recovery, error);
    remains->settings = (struct planner_settings){remains->archive->run.max_evaluations,
                                                  remains->archive->run.in_flight};
    if (remains->archive->checkpoint.later_rows)
        undo_rescue(recovery);
    read_on(recovery);
    mask_secrets(remains);
    return adopt_problem(recovery, config, error);
}

bool recovery_open(struct remains *remains, const struct archive_files *files,
                   const struct config *config, struct change_consent *changes,
                   struct error *error) {
    *remains = (struct remains){0};
    struct recovery recovery = {
        .remains = remains, .files = files, .changes = changes, .journal_suffix = "damaged"};
    problem_describe(&recovery.problem, config);
    bool done = problem_add_files(&recovery.problem, config, error) &&
                open_files(&recovery, config, error) &&
                set_aside(files->archive, recovery.archive_fault, "damaged", error) &&
                set_aside(files->journal, recovery.journal_fault, recovery.journal_suffix, error);
    if (done && recovery.archive_fault)
        console_note("recovered %zu sound results", remains->archive->samples.count);
    archive_problem_free(&recovery.problem);
    free(recovery.archive_fault);
    free(recovery.journal_fault);
    return done;
}

void recovery_finish(struct remains *remains) {
    tail_free(&remains->tail);
    journal_close(&remains->journal);
}
