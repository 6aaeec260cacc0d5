#include "master/planning/planner.h"

#include "common/archive/tail.h"
#include "common/archive/trials.h"
#include "common/base/memory.h"
#include "master/planning/imports.h"
#include "master/planning/map/map.h"
#include "master/planning/stop_rule.h"

#include <math.h>
#include <zlib.h>

static size_t runs_per_point(const struct planner *planner) {
    return space_runs_per_point(&planner->config->space);
}

static void screen_point(void *opaque, const double *point, double *excesses) {
    struct context_search *context = opaque;
    struct planner *planner = context->planner;
    trial_scorer_screen(&planner->scorer, (size_t)(context - planner->contexts), point, excesses);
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

/* How many more whole trials fit into a context's share of the budget. */
static size_t affordable_trials(const struct planner *planner, size_t context, size_t used) {
    size_t count = planner->config->space.n_contexts, runs = runs_per_point(planner);
    size_t trials = planner->settings.budget / runs;
    size_t share = runs * (trials / count + (context < trials % count)) +
                   (context == 0 ? planner->settings.budget % runs : 0);
    return share > used ? (share - used) / runs : 0;
}

static size_t simulations_used(const struct planner *planner, size_t context) {
    return planner->contexts[context].spent + planner->agenda.booked[context];
}

static struct search *create_search(struct planner *planner, size_t context, size_t outside) {
    const struct config *config = planner->config;
    struct trial_shape shape = trial_scorer_shape(&planner->scorer, context);
    size_t scenarios = space_scenarios(&config->space);
    return search_create(&(struct search_problem){
        .dim = config->space.dim,
        .axes = config->space.axes,
        .n_residuals = shape.n_terms,
        .n_one_sided = shape.n_one_sided,
        .rooted = shape.rooted,
        .groups = shape.groups,
        .n_constraints = shape.n_constraints,
        .n_screens = shape.n_screens,
        .screen = screen_point,
        .screen_context = &planner->contexts[context],
        .seed = config->run.seed,
        .stream = context,
        .budget = map_applies(config) ? planner->settings.budget / runs_per_point(planner)
                                      : affordable_trials(planner, context, outside),
        .in_flight = (planner->settings.in_flight + scenarios - 1) / scenarios,
        .follows = map_applies(config),
        .options = config->search,
        .stop = config->run.stop_when ? stop_rule_holds : NULL,
        .stop_context = &planner->contexts[context],
        .surveyed = config->space.n_contexts > 1 ? 1 : LEEWAY_OPTIMA,
    });
}

static void create_map(struct planner *planner) {
    size_t count = planner->config->space.n_contexts;
    struct search **searches = (struct search **)NEW(void *, count);
    for (size_t context = 0; context < count; context++)
        searches[context] = planner->contexts[context].search;
    planner->map = map_create(planner->config, planner->archive, searches,
                              planner->settings.budget / runs_per_point(planner));
    planner->agenda.between = planner->map->checks.places;
    free((void *)searches);
}

void planner_init(struct planner *planner, const struct config *config, struct archive *archive,
                  struct planner_settings settings) {
    const struct space *space = &config->space;
    if (!samples_have_trace_terms(&archive->samples, config->simulator.fits.n_terms) ||
        !imports_have_trace_terms(config))
        objective_ignore_traces(config->objective);
    *planner = (struct planner){
        .config = config,
        .archive = archive,
        .settings = settings,
        .ordered = config->run.reproducible,
        .contexts = NEW(struct context_search, space->n_contexts),
        .scorer = trial_scorer_make(config),
        .point = NEW(double, space->dim),
        .agenda = agenda_make(config),
        .case_failures = NEW(size_t, space_runs_per_point(space)),
        .journal = tail_journal_header(archive),
    };
    size_t *outside = count_outside(planner);
    for (size_t context = 0; context < space->n_contexts; context++) {
        planner->contexts[context].planner = planner;
        planner->contexts[context].search = create_search(planner, context, outside[context]);
    }
    free(outside);
    if (map_applies(config))
        create_map(planner);
}

void planner_free(struct planner *planner) {
    if (!planner->contexts)
        return;
    agenda_free(&planner->agenda);
    map_destroy(planner->map);
    for (size_t context = 0; context < planner->config->space.n_contexts; context++) {
        search_destroy(planner->contexts[context].search);
        free(planner->contexts[context].rows);
    }
    trial_scorer_free(&planner->scorer);
    void *blocks[] = {planner->contexts, planner->point, planner->case_failures,
                      planner->log.output};
    for (size_t i = 0; i < LENGTH(blocks); i++)
        free(blocks[i]);
    *planner = (struct planner){0};
}

/* The case that has failed most often goes first, as a failure spares the others. */
struct job *planner_continue(struct planner *planner, uint32_t slot) {
    struct trial *trial = agenda_due_trial(&planner->agenda);
    if (!trial)
        return NULL;
    const size_t *failures = planner->case_failures;
    size_t chosen = SIZE_MAX;
    for (size_t k = 0; k < runs_per_point(planner); k++)
        if (trial->due[k] && (chosen == SIZE_MAX || failures[k] > failures[chosen]))
            chosen = k;
    return agenda_open_job(&planner->agenda, trial, chosen, slot);
}

uint32_t planner_number_trial(struct planner *planner) {
    return planner->config->space.n_cases ? ++planner->last_trial : 0;
}

static enum ask_status ask_search(struct planner *planner, size_t context,
                                  struct proposal *proposal) {
    struct search *search = planner->contexts[context].search;
    if (planner->config->space.n_cases) /* skipped cases pay for further trials */
        search_set_budget_left(
            search, affordable_trials(planner, context, simulations_used(planner, context)));
    enum ask_status answer = search_ask(search, proposal, planner->point);
    planner->contexts[context].paused = answer != ASK_POINT;
    return answer;
}

static enum ask_status ask_map(struct planner *planner, size_t *context,
                               struct proposal *proposal) {
    struct map_request request = {0};
    size_t left = (size_t)fmax(planner_budget_left(planner), 0) / runs_per_point(planner);
    planner->map_paused =
        stop_rule_holds_everywhere(planner) ||
        !map_ask(planner->map, left, planner->agenda.n_checks, &request, planner->point);
    *context = planner->map_paused ? 0 : request.context;
    *proposal = request.proposal;
    return planner->map_paused ? ASK_WAIT : ASK_POINT;
}

struct job *planner_ask(struct planner *planner, size_t context, uint32_t slot,
                        struct journal_record *record) {
    const struct space *space = &planner->config->space;
    struct proposal proposal;
    enum ask_status answer = planner->map ? ask_map(planner, &context, &proposal)
                                          : ask_search(planner, context, &proposal);
    *record = (struct journal_record){.kind = JOURNAL_ASK,
                                      .slot = slot,
                                      .answer = (uint8_t)answer,
                                      .sample.context = (int32_t)context};
    if (answer != ASK_POINT)
        return NULL;
    record->point_checksum =
        (uint32_t)crc32_z(0, (const Bytef *)planner->point, space->dim * sizeof(double));
    agenda_add_trial(&planner->agenda, context, planner_number_trial(planner), proposal,
                     planner->point);
    return planner_continue(planner, slot);
}

/* The one that has had the least, so that a run stopped early has served all alike. A map makes
 * its own choice. */
static size_t choose_context(const struct planner *planner) {
    size_t count = planner->config->space.n_contexts, chosen = count, least = SIZE_MAX;
    if (planner->map)
        return planner->map_paused ? count : 0;
    for (size_t i = 0; i < count; i++)
        if (!planner->contexts[i].paused && simulations_used(planner, i) < least) {
            least = simulations_used(planner, i);
            chosen = i;
        }
    return chosen;
}

double planner_budget_left(const struct planner *planner) {
    const struct agenda *agenda = &planner->agenda;
    return (double)planner->settings.budget -
           (double)(planner->evaluations + agenda->n_jobs + agenda->n_due);
}

static bool affords_trial(const struct planner *planner) {
    return planner_budget_left(planner) >= (double)runs_per_point(planner);
}

/* The contexts may each be left with less than a trial takes. */
bool planner_is_spent(const struct planner *planner) {
    size_t affordable = planner->map != NULL;
    for (size_t context = 0; !affordable && context < planner->config->space.n_contexts; context++)
        affordable += affordable_trials(planner, context, simulations_used(planner, context));
    return !planner->agenda.oldest_trial && (!affords_trial(planner) || affordable == 0);
}

bool planner_map_is_settled(const struct planner *planner) {
    return !planner->map || (map_is_settled(planner->map) && !planner->agenda.n_checks);
}

static struct job *start_trial(struct planner *planner) {
    /* Quick failures must not use up the budget while one slow job keeps the verdict open. */
    if (streak_is_too_long(&planner->streak, planner->streak.recent_failures,
                           planner->settings.in_flight) ||
        !affords_trial(planner) || planner->last_trial + 1 >= SAMPLES_MAX_TRIALS)
        return NULL;
    struct job *job = NULL;
    size_t context;
    while (!job && (context = choose_context(planner)) < planner->config->space.n_contexts) {
        struct journal_record record;
        job = planner_ask(planner, context, agenda_free_slot(&planner->agenda), &record);
        journal_encode(&planner->log, &planner->journal, &record);
    }
    return job;
}

struct job *planner_propose(struct planner *planner, size_t window) {
    struct agenda *agenda = &planner->agenda;
    if (agenda->n_jobs >= window || agenda->n_jobs >= JOURNAL_MAX_SLOTS || planner->given_up)
        return NULL;
    if (agenda->n_due == 0)
        return start_trial(planner);
    struct journal_record record = {.kind = JOURNAL_CASE, .slot = agenda_free_slot(agenda)};
    journal_encode(&planner->log, &planner->journal, &record);
    return planner_continue(planner, record.slot);
}

void planner_receive(struct planner *planner, struct job *job) {
    job->answered = true;
    if (!planner->ordered)
        queue_push(&planner->answered, job);
}

typedef void search_teller(struct search *search, const struct search_result *result);

static void show_trial(struct planner *planner, size_t row, uint64_t ticket, search_teller *tell) {
    const struct sample_table *samples = &planner->archive->samples;
    struct sample sample = samples_at(samples, row);
    struct context_search *context = &planner->contexts[sample.context];
    planner->map_paused = false;
    if (sample.stage == STAGE_CHECK && planner->map)
        checks_take(&planner->map->checks, trials_worst(samples, row));
    if (sample.stage == STAGE_CHECK ||
        !space_reduce(&planner->config->space, sample.values, planner->point))
        return;
    RESERVE(context->rows, context->rows_capacity, context->n_rows + 1);
    context->rows[context->n_rows++] = trials_worst(samples, row);
    context->paused = false;
    double reward = trial_scorer_stack(&planner->scorer, samples, row) +
                    trial_scorer_least_cost(&planner->scorer, (size_t)samples->context[row]);
    tell(context->search,
         &(struct search_result){ticket, (enum stage)sample.stage, planner->point, reward,
                                 planner->scorer.terms, planner->scorer.constraints});
    if (planner->map)
        map_count_result(planner->map, (size_t)sample.context, (enum stage)sample.stage);
    if (planner->map && tell == search_tell)
        map_review(planner->map, (size_t)sample.context);
}

/* The row has been scored. */
static void take_row(struct planner *planner, size_t row, struct job *job, search_teller *tell) {
    struct sample sample = samples_at(&planner->archive->samples, row);
    bool failed = sample.status != SAMPLE_OK;
    bool settles = trials_settled_by(&planner->archive->samples, row);
    if (sample.trial > planner->last_trial)
        planner->last_trial = sample.trial;
    if (sample.stage != STAGE_IMPORTED) {
        planner->contexts[sample.context].spent++;
        planner->evaluations++;
        planner->failures += failed;
        planner->case_failures[sample.case_index] += failed;
        planner->streak.trials += settles;
        planner->streak.failures += settles && failed;
    }
    if (settles)
        show_trial(planner, row, job ? job->trial->proposal.ticket : NO_TICKET, tell);
    if (settles && job)
        agenda_settle(&planner->agenda, job->trial);
    if (job)
        agenda_close_job(&planner->agenda, job);
}

void planner_tell(struct planner *planner, size_t row, struct job *job) {
    scorer_score_row(&planner->scorer.simulation, &planner->archive->samples, row);
    take_row(planner, row, job, search_tell);
}

void planner_recall(struct planner *planner, size_t row) {
    scorer_score_row(&planner->scorer.simulation, &planner->archive->samples, row);
    take_row(planner, row, NULL, search_recall);
}

/* Failures come back sooner than successes, so they count only once all older trials are in. */
static bool has_failed_too_long(const struct planner *planner) {
    const struct agenda *agenda = &planner->agenda;
    const struct streak *streak = &planner->streak;
    uint64_t done = agenda->oldest_trial ? agenda->oldest_trial->serial : agenda->next_serial;
    return done > streak->after_success &&
           streak_is_too_long(streak, done - streak->after_success, planner->settings.in_flight);
}

bool planner_use(struct planner *planner) {
    struct sample_table *samples = &planner->archive->samples;
    struct job *job = planner->ordered ? planner->agenda.oldest : queue_pop(&planner->answered);
    if (!job || !job->answered)
        return false;
    struct journal_record record = {
        .kind = JOURNAL_USE, .slot = job->slot, .sample = job_sample(job)};
    scorer_score(&planner->scorer.simulation, &record.sample);
    record.row = samples_add(samples, &record.sample);
    journal_encode(&planner->log, &planner->journal, &record);
    if (trials_settled_by(samples, record.row))
        streak_note(&planner->streak, job->trial->serial, record.sample.status != SAMPLE_OK);
    take_row(planner, record.row, job, search_tell);
    planner->given_up |= has_failed_too_long(planner);
    return true;
}

static bool passes_screens(struct planner *planner, size_t context) {
    size_t count = trial_scorer_shape(&planner->scorer, context).n_screens;
    double *excesses = NEW(double, count);
    trial_scorer_screen(&planner->scorer, context, planner->point, excesses);
    bool passes = true;
    for (size_t i = 0; i < count; i++)
        passes &= excesses[i] <= 0;
    free(excesses);
    return passes;
}

static bool is_under_way(const struct agenda *agenda, uint32_t number) {
    const struct trial *trial = agenda->newest_trial;
    while (trial && trial->number != number)
        trial = trial->older;
    return trial != NULL;
}

/* Its search has no ticket for it, and hears of it as of any point that it did not ask for. */
static void resume_trial(struct planner *planner, size_t row) {
    const struct sample_table *samples = &planner->archive->samples;
    struct sample sample = samples_at(samples, row);
    if (sample.stage == STAGE_CHECK || is_under_way(&planner->agenda, sample.trial) ||
        !space_reduce(&planner->config->space, sample.values, planner->point) ||
        !passes_screens(planner, (size_t)sample.context))
        return;
    struct proposal proposal = {NO_TICKET, (enum stage)sample.stage, sample.cluster};
    struct trial *trial = agenda_add_trial(&planner->agenda, (size_t)sample.context, sample.trial,
                                           proposal, planner->point);
    size_t *rows = trials_rows(samples, row);
    for (size_t k = 0; k < runs_per_point(planner); k++)
        if (rows[k] != NO_SAMPLE)
            agenda_drop_case(&planner->agenda, trial, k);
    free(rows);
    if (planner_budget_left(planner) < 0)
        agenda_cancel(&planner->agenda, trial);
}

void planner_resume_trials(struct planner *planner) {
    const struct sample_table *samples = &planner->archive->samples;
    for (size_t row = 0; row < samples->count; row++)
        if (trials_worst(samples, row) == NO_SAMPLE && samples->stage[row] != STAGE_IMPORTED)
            resume_trial(planner, row);
}

enum stop_reason planner_stop_reason(const struct planner *planner) {
    const struct streak *streak = &planner->streak;
    if (planner->given_up || (streak->failures > 0 && streak->failures == streak->trials &&
                              planner->archive->samples.count == planner->evaluations))
        return STOP_ERROR;
    if (planner_is_spent(planner))
        return STOP_MAX_EVALUATIONS;
    for (size_t context = 0; context < planner->config->space.n_contexts; context++)
        if (search_exhausted(planner->contexts[context].search))
            return STOP_EXHAUSTED;
    return STOP_CONVERGED;
}
