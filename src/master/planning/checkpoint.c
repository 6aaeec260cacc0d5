#include "master/planning/checkpoint.h"

#include "common/base/memory.h"
#include "master/planning/map/listing.h"

#include <string.h>
#include <zlib.h>

/* Raise it whenever the bytes written here change. */
enum { LAYOUT = 2 };

/* A trial's own facts. Its point goes as values, which loading can check against the space. */
struct trial_head {
    size_t context, stage, n_jobs;
    uint32_t number;
    struct proposal proposal;
    bool settled;
};

static bool transfer_head(struct planner *planner, struct codec *codec, struct trial_head *head) {
    const struct space *space = &planner->config->space;
    double *values = NEW(double, space->n_values);
    if (!codec->loading)
        space_expand(space, head->context, planner->point, values);
    codec_index(codec, &head->context, space->n_contexts);
    codec_index(codec, &head->stage, STAGE_COUNT);
    codec_index(codec, &head->n_jobs, space_runs_per_point(space) + 1);
    CODEC_VALUE(codec, head->number);
    CODEC_VALUE(codec, head->proposal.ticket);
    CODEC_VALUE(codec, head->proposal.cluster);
    codec_flag(codec, &head->settled);
    codec_doubles(codec, values, space->n_values);
    head->proposal.stage = (enum stage)head->stage;
    bool sound = codec_require(codec, head->stage != STAGE_IMPORTED &&
                                          space_reduce(space, values, planner->point) &&
                                          samples_fits(&planner->archive->samples,
                                                       &(struct sample){.trial = head->number}));
    free(values);
    return sound;
}

static bool transfer_job(struct planner *planner, struct codec *codec, size_t *slot,
                         size_t *case_index) {
    codec_index(codec, slot, JOURNAL_MAX_SLOTS);
    codec_index(codec, case_index, space_runs_per_point(&planner->config->space));
    return !codec->failed;
}

/* The jobs are in the order of their trials. Returns the next trial's first. */
static const struct job *save_trial(struct planner *planner, struct codec *codec,
                                    struct trial *trial, const struct job *job) {
    const struct space *space = &planner->config->space;
    memcpy(planner->point, trial->point, space->dim * sizeof(double));
    transfer_head(planner, codec,
                  &(struct trial_head){(size_t)trial->context, trial->proposal.stage, trial->n_jobs,
                                       trial->number, trial->proposal, trial->settled});
    for (size_t k = 0; k < space_runs_per_point(space); k++)
        codec_flag(codec, &trial->due[k]);
    for (; job && job->trial == trial; job = job->newer)
        transfer_job(planner, codec, &(size_t){job->slot}, &(size_t){(size_t)job->case_index});
    return job;
}

static void load_trial(struct planner *planner, struct codec *codec) {
    struct agenda *agenda = &planner->agenda;
    struct trial_head head = {0};
    if (!transfer_head(planner, codec, &head))
        return;
    struct trial *trial =
        agenda_add_trial(agenda, head.context, head.number, head.proposal, planner->point);
    for (size_t k = 0; k < space_runs_per_point(&planner->config->space); k++) {
        bool due = false;
        codec_flag(codec, &due);
        if (!due)
            agenda_drop_case(agenda, trial, k);
    }
    for (size_t i = 0, slot = 0, k = 0; i < head.n_jobs; i++)
        if (transfer_job(planner, codec, &slot, &k) &&
            codec_require(codec, !agenda_job(agenda, (uint32_t)slot)))
            agenda_open_job(agenda, trial, k, (uint32_t)slot);
    codec_require(codec, trial->n_jobs + trial->n_due > 0);
    if (head.settled)
        agenda_settle(agenda, trial);
}

static void transfer_agenda(struct planner *planner, struct codec *codec) {
    size_t count = 0;
    for (const struct trial *trial = planner->agenda.oldest_trial; trial; trial = trial->newer)
        count++;
    CODEC_VALUE(codec, planner->last_trial);
    codec_require(codec, planner->config->space.n_cases ? planner->last_trial < SAMPLES_MAX_TRIALS
                                                        : planner->last_trial == 0);
    codec_length(codec, &count, planner->config->space.n_values * sizeof(double));
    const struct job *job = planner->agenda.oldest;
    for (struct trial *trial = planner->agenda.oldest_trial; trial; trial = trial->newer)
        job = save_trial(planner, codec, trial, job);
    while (codec->loading && !codec->failed && count-- > 0)
        load_trial(planner, codec);
}

/* The proposals that a context's search still waits for. */
static size_t count_tickets(const struct context_search *context) {
    const struct planner *planner = context->planner;
    size_t count = 0;
    for (const struct trial *trial = planner->agenda.oldest_trial; trial; trial = trial->newer)
        count += &planner->contexts[trial->context] == context && !trial->settled &&
                 trial->proposal.ticket != NO_TICKET;
    return count;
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
                                 search_open_count(context->search) == count_tickets(context));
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
        transfer_agenda(planner, codec);
    for (size_t i = 0; i < planner->config->space.n_contexts && !codec->failed; i++)
        transfer_search(&planner->contexts[i], codec);
    if (planner->map && !codec->failed) {
        codec_flag(codec, &planner->map_paused);
        map_transfer(planner->map, codec);
    }
    return !codec->failed;
}

void checkpoint_save(struct planner *planner, struct archive_checkpoint *checkpoint) {
    struct codec waiting = codec_saver(), state = codec_saver();
    for (const struct job *job = planner->agenda.oldest; job; job = job->newer)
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
    return job && job->trial->context == sample->context && job->trial->number == sample->trial &&
           job->case_index == sample->case_index &&
           memcmp(job->values, sample->values, planner->journal.n_values * sizeof(double)) == 0;
}

static bool replay_ask(struct planner *planner, const struct journal_record *stored) {
    struct journal_record record;
    if (agenda_job(&planner->agenda, stored->slot))
        return false;
    if (stored->kind == JOURNAL_CASE)
        return planner_continue(planner, stored->slot) != NULL;
    if (planner->agenda.n_due > 0)
        return false;
    planner_ask(planner, (size_t)stored->sample.context, stored->slot, &record);
    return record.answer == stored->answer && record.sample.context == stored->sample.context &&
           record.point_checksum == stored->point_checksum;
}

static bool replay_use(struct planner *planner, const struct journal_record *stored, size_t *rows) {
    const struct sample_table *samples = &planner->archive->samples;
    if (stored->row != *rows || *rows >= samples->count)
        return false;
    struct sample sample = samples_at(samples, *rows);
    struct job *job = agenda_job(&planner->agenda, stored->slot);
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
        if (record.kind == JOURNAL_ASK || record.kind == JOURNAL_CASE)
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
        struct job *job = planner->agenda.oldest;
        while (job && !is_result_of(planner, job, &sample))
            job = job->newer;
        planner_tell(planner, row, job);
    }
}

static bool all_waiting_fit(const struct planner *planner, const struct tail *tail) {
    for (uint32_t slot = 0; slot < tail->n_slots; slot++)
        if (tail->slots[slot] &&
            !is_result_of(planner, agenda_job(&planner->agenda, slot), &tail->slots[slot]->sample))
            return false;
    return true;
}

static void receive_waiting(struct planner *planner, const struct tail *tail) {
    for (struct job *job = planner->agenda.oldest; job; job = job->newer) {
        const struct waiting_result *waiting =
            job->slot < tail->n_slots ? tail->slots[job->slot] : NULL;
        if (!waiting)
            continue;
        const struct sample *sample = &waiting->sample;
        job->result = (struct simulation){sample->status, sample->started, sample->seconds, ""};
        memcpy(job->result.message, sample->message, strlen(sample->message) + 1);
        job_restore_outputs(job, sample);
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
    while (planner->agenda.newest_trial && planner_budget_left(planner) < 0)
        agenda_cancel(&planner->agenda, planner->agenda.newest_trial);
}

/* Its table may be in use. One that was cut short goes on as if it had not been. */
static bool has_finished(const struct archive_run *run) {
    enum stop_reason reason = run->stop_reason;
    return reason == STOP_MAX_EVALUATIONS || reason == STOP_SETTLED || reason == STOP_RULE ||
           reason == STOP_CONVERGED || reason == STOP_EXHAUSTED;
}

enum restore_outcome checkpoint_restore(struct planner *planner, const struct config *config,
                                        struct planner_settings settings, struct remains *remains) {
    struct archive *archive = remains->archive;
    size_t rows = archive->checkpointed;
    bool loaded = load(planner, config, archive, remains->replayable ? remains->settings : settings,
                       &archive->checkpoint.state, rows);
    bool exact = loaded && (!remains->replayable || replay(planner, remains, &rows)) &&
                 rows == archive->samples.count && all_waiting_fit(planner, &remains->tail);
    /* Off the journal's path, a trial's number may stand for another point than in the rows. */
    if (loaded && !exact && config->space.n_cases) {
        planner_free(planner);
        loaded = false;
    }
    if (loaded && !exact)
        catch_up(planner, &remains->tail, rows);
    if (!loaded || !change_settings(planner, settings)) {
        planner_init(planner, config, archive, settings);
        catch_up(planner, &remains->tail, 0);
        planner_resume_trials(planner);
        return RESTORE_RESTARTED;
    }
    if (planner_budget_left(planner) < 0)
        keep_to_budget(planner, &remains->tail);
    receive_waiting(planner, &remains->tail);
    planner_resume_trials(planner);
    const struct agenda *agenda = &planner->agenda;
    planner->streak.after_success =
        agenda->oldest_trial ? agenda->oldest_trial->serial : agenda->next_serial;
    for (size_t i = 0; i < config->space.n_contexts; i++)
        planner->contexts[i].paused &= agenda->booked[i] > 0;
    planner->map_paused &= agenda->n_jobs > 0;
    if (planner->map)
        map_reopen(planner->map);
    if (planner->map && has_finished(&archive->run))
        map_keep_numbers(planner->map);
    return exact ? RESTORE_EXACT : RESTORE_DIVERGED;
}
