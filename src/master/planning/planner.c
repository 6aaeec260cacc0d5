#include "master/planning/planner.h"

#include "common/archive/tail.h"
#include "common/base/memory.h"

#include <math.h>
#include <zlib.h>

enum { FIRST_FAILURES = 20, LATER_FAILURES = 100 };
/* A run of failures this many times the usual distance between successes is no accident. */
static const double unlikely_run = 25;

static void screen_point(void *opaque, const double *point, double *excesses) {
    struct context_search *context = opaque;
    struct planner *planner = context->planner;
    space_expand(&planner->config->space, (size_t)(context - planner->contexts), point,
                 planner->values);
    objective_screen(planner->config->objective, planner->values, excesses);
}

/* Evaluations that a search will not hear of, since the ranges have been narrowed. */
static size_t *count_outside(struct planner *planner) {
    const struct sample_table *samples = &planner->archive->samples;
    const struct space *space = &planner->config->space;
    size_t *counts = NEW(size_t, space->n_contexts);
    for (size_t row = 0; row < samples->count; row++)
        if (samples->stage[row] != STAGE_IMPORTED &&
            !space_reduce(space, samples->values + row * space->n_values, planner->point))
            counts[samples->context[row]]++;
    return counts;
}

static struct search *create_search(struct planner *planner, size_t context, size_t outside) {
    const struct config *config = planner->config;
    struct objective_shape shape = objective_shape(config->objective, context);
    size_t count = config->space.n_contexts, budget = planner->settings.budget;
    size_t share = budget / count + (context < budget % count);
    return search_create(&(struct search_problem){
        .dim = config->space.dim,
        .axes = config->space.axes,
        .n_residuals = shape.n_residuals,
        .n_constraints = shape.n_constraints,
        .n_screens = shape.n_screens,
        .screen = screen_point,
        .screen_context = &planner->contexts[context],
        .seed = config->run.seed,
        .stream = context,
        .budget = share > outside ? share - outside : 0,
        .in_flight = (planner->settings.in_flight + count - 1) / count,
        .options = config->search,
    });
}

void planner_init(struct planner *planner, const struct config *config, struct archive *archive,
                  struct planner_settings settings) {
    const struct space *space = &config->space;
    *planner = (struct planner){
        .config = config,
        .archive = archive,
        .settings = settings,
        .ordered = config->run.reproducible,
        .contexts = NEW(struct context_search, space->n_contexts),
        .scorer = scorer_make(config),
        .point = NEW(double, space->dim),
        .values = NEW(double, space->n_values),
        .journal = tail_journal_header(archive),
    };
    size_t *outside = count_outside(planner);
    for (size_t context = 0; context < space->n_contexts; context++) {
        planner->contexts[context].planner = planner;
        planner->contexts[context].search = create_search(planner, context, outside[context]);
    }
    free(outside);
}

void planner_free(struct planner *planner) {
    if (!planner->contexts)
        return;
    while (planner->oldest)
        planner_close(planner, planner->oldest);
    for (size_t context = 0; context < planner->config->space.n_contexts; context++) {
        search_destroy(planner->contexts[context].search);
        free(planner->contexts[context].rows);
    }
    scorer_free(&planner->scorer);
    void *blocks[] = {planner->contexts, planner->point,      planner->values,
                      planner->slots,    planner->free_slots, planner->log.output};
    for (size_t i = 0; i < LENGTH(blocks); i++)
        free(blocks[i]);
    *planner = (struct planner){0};
}

struct job *planner_job(const struct planner *planner, uint32_t slot) {
    return slot < planner->n_slots ? planner->slots[slot] : NULL;
}

static void release_slot(struct planner *planner, uint32_t slot) {
    planner->slots[slot] = NULL;
    RESERVE(planner->free_slots, planner->free_slots_capacity, planner->n_free_slots + 1);
    planner->free_slots[planner->n_free_slots++] = slot;
}

/* A slot stays on the stack while it is taken, until it comes to the top. */
static uint32_t find_free_slot(struct planner *planner) {
    for (; planner->n_free_slots > 0; planner->n_free_slots--)
        if (!planner->slots[planner->free_slots[planner->n_free_slots - 1]])
            return planner->free_slots[planner->n_free_slots - 1];
    return (uint32_t)planner->n_slots;
}

void planner_open(struct planner *planner, struct job *job) {
    RESERVE(planner->slots, planner->slots_capacity, (size_t)job->slot + 1);
    while (planner->n_slots <= job->slot)
        release_slot(planner, (uint32_t)planner->n_slots++);
    planner->slots[job->slot] = job;
    find_free_slot(planner);
    job->serial = planner->next_serial++;
    job->older = planner->newest;
    *(job->older ? &job->older->newer : &planner->oldest) = job;
    planner->newest = job;
    planner->n_open++;
    planner->contexts[job->context].n_open++;
}

void planner_close(struct planner *planner, struct job *job) {
    *(job->older ? &job->older->newer : &planner->oldest) = job->newer;
    *(job->newer ? &job->newer->older : &planner->newest) = job->older;
    planner->n_open--;
    planner->contexts[job->context].n_open--;
    release_slot(planner, job->slot);
    free(job);
}

struct job *planner_ask(struct planner *planner, size_t context, uint32_t slot,
                        struct journal_record *record) {
    const struct space *space = &planner->config->space;
    struct proposal proposal;
    enum ask_status answer =
        search_ask(planner->contexts[context].search, &proposal, planner->point);
    *record = (struct journal_record){.kind = JOURNAL_ASK,
                                      .slot = slot,
                                      .answer = (uint8_t)answer,
                                      .sample.context = (int32_t)context};
    planner->contexts[context].paused = answer != ASK_POINT;
    if (answer != ASK_POINT)
        return NULL;
    record->point_checksum =
        (uint32_t)crc32_z(0, (const Bytef *)planner->point, space->dim * sizeof(double));
    struct job *job = job_create(space->n_values, planner->config->simulator.n_outputs);
    job->slot = slot;
    job->context = (int32_t)context;
    job->proposal = proposal;
    space_expand(space, context, planner->point, job->values);
    planner_open(planner, job);
    return job;
}

/* The one that has had the least, so that a run stopped early has served all alike. */
static size_t choose_context(const struct planner *planner) {
    size_t count = planner->config->space.n_contexts, chosen = count, least = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        const struct context_search *context = &planner->contexts[i];
        if (!context->paused && context->spent + context->n_open < least) {
            least = context->spent + context->n_open;
            chosen = i;
        }
    }
    return chosen;
}

static bool are_too_many_failures(const struct planner *planner, size_t in_a_row) {
    size_t successes = planner->evaluations - planner->failures;
    if (successes == 0)
        return in_a_row >= FIRST_FAILURES;
    double usual = ((double)planner->evaluations - (double)in_a_row) / (double)successes;
    return in_a_row >= LATER_FAILURES + planner->settings.in_flight &&
           (double)in_a_row >= unlikely_run * usual;
}

struct job *planner_propose(struct planner *planner, size_t window) {
    /* Quick failures must not use up the budget while one slow job keeps the verdict open. */
    if (are_too_many_failures(planner, planner->recent_failures))
        return NULL;
    if (planner->n_open >= window || planner->n_open >= JOURNAL_MAX_SLOTS || planner->given_up ||
        planner->evaluations + planner->n_open >= planner->settings.budget)
        return NULL;
    struct job *job = NULL;
    size_t context;
    while (!job && (context = choose_context(planner)) < planner->config->space.n_contexts) {
        struct journal_record record;
        job = planner_ask(planner, context, find_free_slot(planner), &record);
        journal_encode(&planner->log, &planner->journal, &record);
    }
    return job;
}

void planner_receive(struct planner *planner, struct job *job) {
    job->answered = true;
    if (!planner->ordered)
        queue_push(&planner->answered, job);
}

/* The scorer holds the row's score. */
static void show_row(struct planner *planner, size_t row, uint64_t ticket,
                     void (*show)(struct search *, const struct search_result *)) {
    struct sample sample = samples_at(&planner->archive->samples, row);
    struct context_search *context = &planner->contexts[sample.context];
    if (sample.stage != STAGE_IMPORTED) {
        context->spent++;
        planner->evaluations++;
        planner->failures += sample.status != SAMPLE_OK;
    }
    if (!space_reduce(&planner->config->space, sample.values, planner->point))
        return;
    RESERVE(context->rows, context->rows_capacity, context->n_rows + 1);
    context->rows[context->n_rows++] = row;
    context->paused = false;
    const struct score *score = &planner->scorer.score;
    show(context->search,
         &(struct search_result){ticket, (enum stage)sample.stage, planner->point, score->reward,
                                 score->residuals, score->constraints});
}

void planner_tell(struct planner *planner, size_t row, struct job *job) {
    scorer_score_row(&planner->scorer, &planner->archive->samples, row);
    show_row(planner, row, job ? job->proposal.ticket : NO_TICKET, search_tell);
    if (job)
        planner_close(planner, job);
}

void planner_recall(struct planner *planner, size_t row) {
    scorer_score_row(&planner->scorer, &planner->archive->samples, row);
    show_row(planner, row, NO_TICKET, search_recall);
}

/* Failures come back sooner than successes, so they count only once all older jobs are in. */
static bool has_failed_too_long(const struct planner *planner) {
    uint64_t settled = planner->oldest ? planner->oldest->serial : planner->next_serial;
    return settled > planner->after_success &&
           are_too_many_failures(planner, settled - planner->after_success);
}

static void count_failures(struct planner *planner, const struct job *job, bool failed) {
    if (job->serial < planner->after_success)
        return;
    planner->recent_failures = failed ? planner->recent_failures + 1 : 0;
    if (!failed)
        planner->after_success = job->serial + 1;
}

bool planner_use(struct planner *planner) {
    struct job *job = planner->ordered ? planner->oldest : queue_pop(&planner->answered);
    if (!job || !job->answered)
        return false;
    struct journal_record record = {
        .kind = JOURNAL_USE, .slot = job->slot, .sample = job_sample(job)};
    scorer_score(&planner->scorer, &record.sample);
    record.row = samples_add(&planner->archive->samples, &record.sample);
    journal_encode(&planner->log, &planner->journal, &record);
    count_failures(planner, job, record.sample.status != SAMPLE_OK);
    show_row(planner, record.row, job->proposal.ticket, search_tell);
    planner_close(planner, job);
    planner->given_up |= has_failed_too_long(planner);
    return true;
}

enum stop_reason planner_stop_reason(const struct planner *planner) {
    if (planner->given_up || (planner->failures > 0 && planner->failures == planner->evaluations &&
                              planner->archive->samples.count == planner->evaluations))
        return STOP_ERROR;
    if (planner->evaluations >= planner->settings.budget)
        return STOP_MAX_EVALUATIONS;
    for (size_t context = 0; context < planner->config->space.n_contexts; context++)
        if (search_exhausted(planner->contexts[context].search))
            return STOP_EXHAUSTED;
    return STOP_CONVERGED;
}
