#include "master/planning/checkpoint.h"

#include "common/base/memory.h"

#include <string.h>
#include <zlib.h>

/* Raise it whenever the bytes written here change. */
enum { LAYOUT = 1 };

static bool transfer_job(struct planner *planner, struct codec *codec, struct job *job) {
    const struct space *space = &planner->config->space;
    size_t context = (size_t)job->context, stage = job->proposal.stage, slot = job->slot;
    codec_index(codec, &slot, JOURNAL_MAX_SLOTS);
    codec_index(codec, &context, space->n_contexts);
    codec_index(codec, &stage, STAGE_COUNT);
    CODEC_VALUE(codec, job->proposal.ticket);
    CODEC_VALUE(codec, job->proposal.cluster);
    codec_doubles(codec, job->values, space->n_values);
    if (!codec->loading)
        return true;
    job->slot = (uint32_t)slot;
    job->context = (int32_t)context;
    job->proposal.stage = (enum stage)stage;
    return codec_require(codec, !planner_job(planner, job->slot) && stage != STAGE_IMPORTED &&
                                    space_reduce(space, job->values, planner->point));
}

static void transfer_jobs(struct planner *planner, struct codec *codec) {
    size_t count = planner->n_open, n_values = planner->config->space.n_values;
    codec_length(codec, &count, n_values * sizeof(double));
    for (struct job *job = planner->oldest; !codec->loading && job; job = job->newer)
        transfer_job(planner, codec, job);
    while (codec->loading && !codec->failed && count-- > 0) {
        struct job *job = job_create(n_values, planner->config->simulator.n_outputs);
        if (transfer_job(planner, codec, job))
            planner_open(planner, job);
        else
            free(job);
    }
}

/* A search's bytes go behind their length, as it expects a codec of its own. */
static void transfer_search(struct context_search *context, struct codec *codec) {
    size_t size = 0;
    codec_flag(codec, &context->paused);
    codec_length(codec, &size, 1);
    if (codec->loading && !codec->failed) {
        struct codec own = codec_loader(codec->input + codec->position, size);
        codec->position += size;
        codec_require(codec, search_transfer(context->search, &own) &&
                                 search_open_count(context->search) == context->n_open);
    } else if (!codec->loading) {
        size_t start = codec->size;
        search_transfer(context->search, codec);
        size = codec->size - start;
        memcpy(codec->output + start - sizeof size, &size, sizeof size);
    }
}

static bool transfer(struct planner *planner, struct codec *codec) {
    uint32_t layout = LAYOUT;
    CODEC_VALUE(codec, layout);
    if (codec_require(codec, layout == LAYOUT))
        transfer_jobs(planner, codec);
    for (size_t i = 0; i < planner->config->space.n_contexts && !codec->failed; i++)
        transfer_search(&planner->contexts[i], codec);
    return !codec->failed;
}

void checkpoint_save(struct planner *planner, struct archive_checkpoint *checkpoint) {
    struct codec waiting = codec_saver(), state = codec_saver();
    for (const struct job *job = planner->oldest; job; job = job->newer)
        if (job->answered)
            job_encode_result(job, &planner->journal, &waiting);
    transfer(planner, &state);
    uint32_t checksum = (uint32_t)crc32_z(0, state.output, state.size);
    CODEC_VALUE(&state, checksum);
    checkpoint->waiting = (struct archive_bytes){waiting.size, waiting.output};
    checkpoint->state = (struct archive_bytes){state.size, state.output};
}

bool checkpoint_intact(const struct archive_bytes *state) {
    uint32_t checksum = 0;
    if (state->size < sizeof checksum)
        return state->size == 0;
    memcpy(&checksum, state->data + state->size - sizeof checksum, sizeof checksum);
    return checksum == crc32_z(0, state->data, state->size - sizeof checksum);
}

/* Leaves the planner freed if the state does not load. */
static bool load(struct planner *planner, const struct config *config, struct archive *archive,
                 struct planner_settings settings, const struct archive_bytes *state, size_t rows) {
    if (state->size == 0)
        return false;
    planner_init(planner, config, archive, settings);
    for (size_t row = 0; row < rows; row++)
        planner_recall(planner, row);
    struct codec codec = codec_loader(state->data, state->size);
    if (transfer(planner, &codec))
        return true;
    planner_free(planner);
    return false;
}

static bool is_result_of(const struct planner *planner, const struct job *job,
                         const struct sample *sample) {
    return job && job->context == sample->context &&
           memcmp(job->values, sample->values, planner->journal.n_values * sizeof(double)) == 0;
}

static bool replay_ask(struct planner *planner, const struct journal_record *stored) {
    struct journal_record record;
    if (planner_job(planner, stored->slot))
        return false;
    planner_ask(planner, (size_t)stored->sample.context, stored->slot, &record);
    return record.answer == stored->answer && record.point_checksum == stored->point_checksum;
}

static bool replay_use(struct planner *planner, const struct journal_record *stored, size_t *rows) {
    const struct sample_table *samples = &planner->archive->samples;
    if (stored->row != *rows || *rows >= samples->count)
        return false;
    struct sample sample = samples_at(samples, *rows);
    struct job *job = planner_job(planner, stored->slot);
    if (!is_result_of(planner, job, &sample))
        return false;
    planner_tell(planner, (*rows)++, job);
    return true;
}

/* Repeats the asks and tells in their order, for as long as the same points come out. */
static bool replay(struct planner *planner, struct remains *remains, size_t *rows) {
    struct journal_record record;
    bool same = true;
    journal_seek(&remains->journal, remains->archive->checkpoint.journal_offset);
    while (same && journal_next(&remains->journal, &record))
        if (record.kind == JOURNAL_ASK)
            same = replay_ask(planner, &record);
        else if (record.kind == JOURNAL_USE)
            same = replay_use(planner, &record, rows);
    return same;
}

/* Tells the remaining results, closing the open jobs that they answer. */
static void catch_up(struct planner *planner, struct tail *tail, size_t row) {
    struct sample_table *samples = &planner->archive->samples;
    tail_flush(tail, samples);
    for (; row < samples->count; row++) {
        struct sample sample = samples_at(samples, row);
        struct job *job = planner->oldest;
        while (job && !is_result_of(planner, job, &sample))
            job = job->newer;
        planner_tell(planner, row, job);
    }
}

static bool all_waiting_fit(const struct planner *planner, const struct tail *tail) {
    for (uint32_t slot = 0; slot < tail->n_slots; slot++)
        if (tail->slots[slot] &&
            !is_result_of(planner, planner_job(planner, slot), &tail->slots[slot]->sample))
            return false;
    return true;
}

static void receive_waiting(struct planner *planner, const struct tail *tail) {
    for (struct job *job = planner->oldest; job; job = job->newer) {
        const struct waiting_result *waiting =
            job->slot < tail->n_slots ? tail->slots[job->slot] : NULL;
        if (!waiting)
            continue;
        const struct sample *sample = &waiting->sample;
        job->result = (struct simulation){sample->status, sample->started, sample->seconds, ""};
        memcpy(job->result.message, sample->message, strlen(sample->message) + 1);
        memcpy(job->outputs, sample->outputs, planner->journal.n_outputs * sizeof(double));
        job->rank = sample->worker;
        planner_receive(planner, job);
    }
}

/* A search takes a new budget or width only as it is created. */
static bool change_settings(struct planner *planner, struct planner_settings settings) {
    if (planner->settings.budget == settings.budget &&
        planner->settings.in_flight == settings.in_flight)
        return true;
    const struct config *config = planner->config;
    struct archive *archive = planner->archive;
    struct archive_checkpoint saved = {0};
    checkpoint_save(planner, &saved);
    planner_free(planner);
    bool loaded = load(planner, config, archive, settings, &saved.state, archive->samples.count);
    archive_checkpoint_free(&saved);
    return loaded;
}

/* A budget that was lowered may not cover every open job. */
static void keep_to_budget(struct planner *planner, struct tail *tail) {
    catch_up(planner, tail, planner->archive->samples.count);
    while (planner->newest && planner->evaluations + planner->n_open > planner->settings.budget)
        planner_close(planner, planner->newest);
}

enum restore_outcome checkpoint_restore(struct planner *planner, const struct config *config,
                                        struct planner_settings settings, struct remains *remains) {
    struct archive *archive = remains->archive;
    size_t rows = archive->checkpointed;
    bool loaded = load(planner, config, archive, remains->replayable ? remains->settings : settings,
                       &archive->checkpoint.state, rows);
    bool exact = loaded && (!remains->replayable || replay(planner, remains, &rows)) &&
                 rows == archive->samples.count && all_waiting_fit(planner, &remains->tail);
    if (loaded && !exact)
        catch_up(planner, &remains->tail, rows);
    if (!loaded || !change_settings(planner, settings)) {
        planner_init(planner, config, archive, settings);
        catch_up(planner, &remains->tail, 0);
        return RESTORE_RESTARTED;
    }
    if (planner->evaluations + planner->n_open > settings.budget)
        keep_to_budget(planner, &remains->tail);
    receive_waiting(planner, &remains->tail);
    planner->after_success = planner->oldest ? planner->oldest->serial : planner->next_serial;
    for (size_t i = 0; i < config->space.n_contexts; i++)
        planner->contexts[i].paused &= planner->contexts[i].n_open > 0;
    return exact ? RESTORE_EXACT : RESTORE_DIVERGED;
}
