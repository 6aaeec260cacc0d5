#include "master/search/search.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/basins/peaks.h"
#include "master/search/basins/shortlist.h"
#include "master/search/core/domain.h"
#include "master/search/core/open_set.h"
#include "master/search/stopping/stopping.h"
#include "master/search/tracks.h"

enum {
    /* Raise it when any `transfer` changes. Older checkpoints then restart from their results. */
    LAYOUT = 39,
    /* Candidates in a row that may need no simulation before an untried point is forced in. */
    PATIENCE = 2000,
    PATIENCE_AFTER_STALL = 50,
    RANDOM_TRIES = 2000,
};
static const double most_enumerated = 1e7;

struct search {
    struct search_core core;
    struct multistart *method;
    struct stopping stopping;
    struct open_set open;
    uint64_t next_ticket;
    uint64_t swept; /* a finite domain has no untried point below this index */
    bool stalled, exhausted;
    double *suggestions;
    size_t n_suggested, suggestions_capacity, next_suggested; /* in coordinates */
    double *unit, *point, *scratch;                           /* the first two are adjacent */
};

bool search_finds_allowed(const struct search_problem *problem, size_t draws) {
    struct rng rng = rng_make(problem->seed, problem->stream);
    double *unit = NEW(double, problem->dim);
    bool found = false;
    while (!found && draws-- > 0)
        found = domain_draw(problem, &rng, unit);
    free(unit);
    return found;
}

struct search *search_create(const struct search_problem *problem) {
    struct search *search = NEW(struct search, 1);
    core_init(&search->core, problem);
    search->open.dim = problem->dim;
    search->unit = NEW(double, 3 * problem->dim + problem->n_screens);
    search->point = search->unit + problem->dim;
    search->scratch = search->point + problem->dim;
    search->method = multistart_create(&search->core);
    search->stopping = (struct stopping){.core = &search->core,
                                         .method = search->method,
                                         .registry = multistart_registry(search->method),
                                         .evidence = multistart_evidence(search->method)};
    return search;
}

void search_destroy(struct search *search) {
    if (!search)
        return;
    stopping_free(&search->stopping);
    multistart_destroy(search->method);
    open_set_free(&search->open);
    core_free(&search->core);
    free(search->suggestions);
    free(search->unit);
    free(search);
}

struct tracks *search_tracks(struct search *search) {
    return multistart_tracks(search->method);
}

void search_suggest(struct search *search, const double *point) {
    size_t dim = search->core.problem.dim;
    RESERVE(search->suggestions, search->suggestions_capacity, search->n_suggested + dim);
    vector_copy(dim, search->suggestions + search->n_suggested, point);
    search->n_suggested += dim;
}

static void tell_row(struct search *search, uint64_t tag, size_t row, bool fresh) {
    stopping_tell(&search->stopping, &(struct outcome){tag, row, fresh});
}

static bool is_untried(const struct search *search) {
    return history_find(&search->core.history, search->unit) == NO_ROW &&
           !open_set_find(&search->open, search->unit) &&
           domain_screen(&search->core.problem, search->point, search->scratch) == 0;
}

/* Moves `next` past the first untried suggestion, which it leaves in search->point. */
static bool find_suggestion(const struct search *search, size_t *next) {
    const struct search_problem *problem = &search->core.problem;
    while (*next + problem->dim <= search->n_suggested && problem->dim) {
        vector_copy(problem->dim, search->point, search->suggestions + *next);
        *next += problem->dim;
        domain_to_unit(problem, search->point, search->unit);
        if (is_untried(search))
            return true;
    }
    return false;
}

/* Answers a candidate that needs no simulation of its own. */
static bool answer_at_once(struct search *search, const struct candidate *candidate) {
    const struct search_problem *problem = &search->core.problem;
    bool allowed = domain_contains(problem, search->unit);
    if (allowed) {
        domain_snap(problem, search->unit, search->point);
        allowed = domain_screen(problem, search->point, search->scratch) == 0;
    }
    if (!allowed) {
        tell_row(search, candidate->tag, NO_ROW, false);
        return true;
    }
    if (candidate->repeat)
        return false;
    size_t row = history_find(&search->core.history, search->unit);
    struct open_proposal *twin = row == NO_ROW ? open_set_find(&search->open, search->unit) : NULL;
    if (row != NO_ROW)
        tell_row(search, candidate->tag, row, false);
    else if (twin)
        open_proposal_add_tag(twin, candidate->tag);
    return row != NO_ROW || twin;
}

static bool find_untried(struct search *search) {
    const struct search_problem *problem = &search->core.problem;
    double size = domain_size(problem);
    for (int i = 0; i < RANDOM_TRIES && !search->swept; i++) {
        domain_draw(problem, &search->core.rng, search->unit);
        domain_snap(problem, search->unit, search->point);
        if (is_untried(search))
            return true;
    }
    while (size <= most_enumerated && (double)search->swept < size) {
        domain_point_at(problem, search->swept++, search->unit);
        domain_snap(problem, search->unit, search->point);
        if (is_untried(search))
            return true;
    }
    return false;
}

static const double *find_open_start(const struct search *search) {
    if (search->core.start_row != NO_ROW || search->n_suggested != search->core.problem.dim)
        return NULL;
    for (size_t i = 0; i < search->open.count; i++)
        if (search->open.items[i]->proposal.stage == STAGE_START)
            return search->open.items[i]->coordinates;
    return NULL;
}

/* Leaves the point in search->unit and search->point. */
static bool choose(struct search *search, struct candidate *candidate) {
    const struct candidate blank = {search->unit, STAGE_EXPLORE, NO_CLUSTER, NO_TAG, false};
    *candidate = blank;
    if (search->next_suggested < search->n_suggested && !stopping_goal_holds(&search->stopping) &&
        find_suggestion(search, &search->next_suggested)) {
        candidate->stage = STAGE_START;
        return true;
    }
    search->core.open_start = find_open_start(search);
    int patience = search->stalled && !search->exhausted ? PATIENCE_AFTER_STALL : PATIENCE;
    search->stalled = false;
    for (; patience > 0; patience--) {
        if (!stopping_ask(&search->stopping, !search->open.count, candidate))
            return false;
        if (!answer_at_once(search, candidate))
            return true;
        *candidate = blank;
    }
    search->stalled = true;
    search->exhausted = search->exhausted || !find_untried(search);
    return !search->exhausted;
}

enum ask_status search_ask(struct search *search, struct proposal *proposal, double *point) {
    struct search_core *core = &search->core;
    struct candidate candidate;
    if (core->spent >= core->problem.budget || !choose(search, &candidate))
        return search->open.count ? ASK_WAIT : ASK_DONE;
    *proposal = (struct proposal){search->next_ticket++, candidate.stage, candidate.cluster};
    open_proposal_add_tag(open_set_add(&search->open, *proposal, search->unit, candidate.repeat),
                          candidate.tag);
    core->spent++;
    vector_copy(core->problem.dim, point, search->point);
    return ASK_POINT;
}

void search_tell(struct search *search, const struct search_result *result) {
    struct open_proposal *open = open_set_take(&search->open, result->ticket);
    size_t row = core_record(&search->core, result, search->scratch);
    if (!open) {
        search->core.spent += result->stage != STAGE_IMPORTED;
        tell_row(search, NO_TAG, row, true);
    }
    for (size_t i = 0; open && i < open->n_tags; i++)
        tell_row(search, open->tags[i], row, i == 0);
    open_proposal_free(open);
}

void search_set_budget_left(struct search *search, size_t count) {
    search->core.problem.budget = search->core.spent + count;
}

size_t search_open_count(const struct search *search) {
    return search->open.count;
}

size_t search_optima(const struct search *search, struct optimum **optima) {
    return multistart_optima(search->method, optima);
}

struct search_outlook search_outlook(const struct search *search) {
    struct search_outlook outlook = stopping_outlook(&search->stopping);
    if (search_exhausted(search) && !search->open.count && outlook.last_gain != NO_ROW)
        return (struct search_outlook){outlook.last_gain, outlook.last_new, 0, true, false};
    return outlook;
}

bool search_has_suggestion(const struct search *search) {
    return find_suggestion(search, &(size_t){search->next_suggested});
}

bool search_is_finishing(const struct search *search) {
    return search->core.mode != MODE_SEARCH;
}

bool search_has_stopped(const struct search *search) {
    return stopping_has_ended(&search->stopping) &&
           (stopping_goal_holds(&search->stopping) || !search_has_suggestion(search));
}

bool search_is_idle(const struct search *search, size_t axis) {
    return search->core.effects[axis] == EFFECT_NONE;
}

bool search_exhausted(const struct search *search) {
    return search->exhausted ||
           (double)search->core.history.distinct >= domain_size(&search->core.problem);
}

size_t search_cluster_count(const struct search *search) {
    return multistart_basin_count(search->method);
}

void search_cluster_at(const struct search *search, size_t index, struct cluster_view *view) {
    multistart_basin_at(search->method, index, view);
    for (size_t i = 0; i < search->core.problem.dim; i++) {
        struct axis smooth = search->core.problem.axes[i];
        smooth.step = 0;
        view->mean[i] = axis_from_unit(&smooth, view->mean[i]);
    }
}

size_t search_cluster_events(const struct search *search, const struct cluster_event **events) {
    *events = search->core.events;
    return search->core.n_events;
}

void search_recall(struct search *search, const struct search_result *result) {
    core_record(&search->core, result, search->scratch);
    search->core.spent += result->stage != STAGE_IMPORTED;
}

/* State that other stages or sizes made would be misread. */
static bool is_same_search(const struct search_core *core, struct codec *codec) {
    codec_expect(codec, LAYOUT);
    codec_expect(codec, core->problem.options.method);
    codec_expect(codec, (double)core->problem.dim);
    codec_expect(codec, (double)core->history.n_residuals);
    codec_expect(codec, (double)core->history.n_constraints);
    codec_expect(codec, (double)core->history.count);
    for (const struct option_spec *spec = search_option_specs; spec->name; spec++)
        if (spec->methods)
            codec_expect(codec, search_option_value(&core->problem.options, spec));
    return !codec->failed;
}

bool search_transfer(struct search *search, struct codec *codec) {
    struct search_core *core = &search->core;
    if (!is_same_search(core, codec))
        return false;
    CODEC_VALUE(codec, core->rng);
    codec_bytes(codec, core->effects, core->problem.dim);
    CODEC_VALUE(codec, search->next_ticket);
    CODEC_VALUE(codec, search->swept);
    codec_flag(codec, &search->stalled);
    codec_flag(codec, &search->exhausted);
    CODEC_ARRAY(codec, search->suggestions, search->n_suggested, search->suggestions_capacity);
    codec_index(codec, &search->next_suggested, search->n_suggested + 1);
    CODEC_ARRAY(codec, core->events, core->n_events, core->events_capacity);
    open_set_transfer(&search->open, codec);
    for (size_t i = 0; codec->loading && i < search->open.count; i++, core->spent++)
        codec_require(codec, search->open.items[i]->proposal.ticket < search->next_ticket);
    if (!codec->failed)
        multistart_transfer(search->method, codec);
    stopping_transfer(&search->stopping, codec);
    return codec_require(codec, codec->position == codec->size);
}

const struct history *search_history(const struct search *search) {
    return &search->core.history;
}

double search_span(const struct search *search, double best) {
    return core_reward_scale_at(&search->core, best).span;
}

double search_tolerance_at(const struct search *search, size_t row) {
    return peaks_tolerance(&search->core, row);
}

/* Frees the claims. */
static size_t list_claims(const struct search_core *core, size_t count, struct claim *claims,
                          struct optimum *optima) {
    for (size_t i = 0; i < count; i++)
        optima[i] = claims[i].optimum;
    free(claims);
    return shortlist_optima(core, count, optima);
}

size_t search_peaks(const struct search *search, size_t n_known, const struct optimum *known,
                    size_t most, struct optimum **peaks) {
    const struct search_core *core = &search->core;
    struct optimum *sure = NEW(struct optimum, n_known);
    size_t n_sure = 0;
    for (size_t i = 0; i < n_known && core->problem.options.separation == 0; i++)
        if (known[i].converged && !known[i].flat)
            sure[n_sure++] = known[i];
    double reach = sameness_default_reach(core);
    for (size_t i = 0; i < n_sure; i++)
        reach = fmin(reach, sameness_reach_in_list(core, n_sure, sure, i));
    free(sure);
    struct claim *claims;
    size_t count = peaks_find(core, reach, most, &claims);
    *peaks = NEW(struct optimum, count);
    return list_claims(core, count, claims, *peaks);
}

size_t search_join(const struct search *search, size_t n_runs, const size_t *lengths,
                   struct optimum *optima) {
    const struct search_core *core = &search->core;
    struct claim *claims = NEW(struct claim, 0);
    size_t count = 0;
    for (size_t run = 0; run < n_runs; count += lengths[run++]) {
        claims = memory_resize(claims, count + lengths[run], sizeof *claims);
        for (size_t i = 0; i < lengths[run]; i++)
            claims[count + i] = (struct claim){
                optima[count + i], sameness_reach_in_list(core, lengths[run], optima + count, i)};
    }
    return list_claims(core, sameness_keep_distinct(core, count, claims), claims, optima);
}
