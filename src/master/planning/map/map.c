#include "master/planning/map/map.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/planning/map/arrivals.h"
#include "master/planning/map/leads.h"

/* After a find, exploration has this many times its cost to itself. */
static const double find_credit = 1;
/* A context that has taken this share of the budget offers its best optimum, converged or not. */
static const double impatient_share = 0.125;
/* A track's descent is told of a budget of this many evaluations for each parameter and one more.
 */
static const double track_budget = 100;
/* A best sample this far from every member, for each parameter, promises another optimum. */
static const double stray_distance = 0.05;
/* Until a table is smooth, it gets this many evaluations for each that explores. */
static const double sweep_credit = 8;
/* After so many failures in a row, another context has a turn. */
enum { MOST_FAILURES = 4 };
/* If none can, every so many points is one that has worked before. A run of failures that two of
 * those have not ended is the simulator's. */
enum { CONTROL_INTERVAL = 30, SIMULATOR_FAILURES = 2 * CONTROL_INTERVAL + MOST_FAILURES };
/* A context without a feasible point may spend this many evaluations for each parameter and one
 * more, or its equal share of the budget; only this part of the share if all of them fail. */
static const double barren_budget = 100, failing_part = 0.1;
static const double unpark_growth = 2;

bool map_applies(const struct config *config) {
    return config->space.n_contexts > 1 && search_traits(&config->search).follows;
}

struct map *map_create(const struct config *config, const struct archive *archive,
                       struct search *const *searches, size_t budget) {
    size_t count = config->space.n_contexts;
    struct map *map = NEW(struct map, 1);
    *map = (struct map){.config = config,
                        .budget = budget,
                        .searches = memory_clone(searches, count, sizeof(void *)),
                        .following = {NEW(size_t, count), 0, NEW(bool, count)},
                        .polishing = {NEW(size_t, count), 0, NEW(bool, count)},
                        .tries = NEW(size_t, count),
                        .glances = NEW(struct glance, count)};
    branches_init(&map->branches, &archive->problem, searches);
    scouting_init(&map->scouting, &map->branches.graph, config->space.dim, budget);
    checks_init(&map->checks, config, &archive->samples, &map->branches);
    return map;
}

void map_destroy(struct map *map) {
    if (!map)
        return;
    checks_free(&map->checks);
    scouting_free(&map->scouting);
    branches_free(&map->branches);
    void *blocks[] = {(void *)map->searches, map->following.contexts,
                      map->following.holds,  map->polishing.contexts,
                      map->polishing.holds,  map->tries,
                      map->glances,          map};
    for (size_t i = 0; i < LENGTH(blocks); i++)
        free(blocks[i]);
}

static void transfer_ready(struct ready_list *list, size_t n_contexts, struct codec *codec) {
    codec_index(codec, &list->count, n_contexts + 1);
    for (size_t i = 0; i < list->count; i++) {
        codec_index(codec, &list->contexts[i], n_contexts);
        codec_require(codec, !codec->loading || !list->holds[list->contexts[i]]);
        list->holds[list->contexts[i]] = true;
    }
}

void map_transfer(struct map *map, struct codec *codec) {
    size_t count = map->branches.graph.count;
    branches_transfer(&map->branches, codec);
    scouting_transfer(&map->scouting, codec);
    checks_transfer(&map->checks, codec);
    transfer_ready(&map->following, count, codec);
    transfer_ready(&map->polishing, count, codec);
    codec_bytes(codec, map->glances, count * sizeof *map->glances);
    CODEC_VALUE(codec, map->now);
}

static struct tracks *tracks_of(const struct map *map, size_t context) {
    return map->branches.sites[context].tracks;
}

static struct ready_list *list_of(struct map *map, size_t context) {
    const struct site *site = &map->branches.sites[context];
    for (size_t track = 0; track < tracks_count(site->tracks); track++)
        if (site->entries[track].pending && !site->entries[track].spare)
            return &map->following;
    return &map->polishing;
}

static void mark_ready(struct map *map, size_t context) {
    struct ready_list *list = list_of(map, context);
    if (!list->holds[context])
        list->contexts[list->count++] = context;
    list->holds[context] = true;
}

static bool is_needy(const struct map *map, size_t context) {
    const struct history *history = search_history(map->searches[context]);
    for (size_t track = 0; track < tracks_count(tracks_of(map, context)); track++) {
        struct track_view view = tracks_view(tracks_of(map, context), track);
        if (view.sound && branches_of(&map->branches, context, track) != NO_BRANCH &&
            (history->rewards[history->best] - view.optimum.reward <=
                 branches_tie(&view.optimum, &view.optimum) ||
             history_distance(history, history->best, view.optimum.row) <
                 stray_distance * sqrt((double)history->dim)))
            return false;
    }
    return true;
}

static bool has_member(const struct map *map, size_t context) {
    for (size_t track = 0; track < tracks_count(tracks_of(map, context)); track++)
        if (branches_of(&map->branches, context, track) != NO_BRANCH)
            return true;
    return false;
}

/* It has results and no feasible one, though another context has an optimum. */
static bool is_barren(const struct map *map, size_t context) {
    return map->branches.count > 0 && search_history(map->searches[context])->count > 0 &&
           !branches_has_feasible(&map->branches, context);
}

static void found_branches(struct map *map, size_t context, bool impatient) {
    struct optimum *optima = NULL;
    size_t count = search_optima(map->searches[context], &optima);
    for (size_t i = 0; i < count; i++) {
        optima[i].flat |= tracks_is_exact_fit(tracks_of(map, context), &optima[i]);
        if (!(optima[i].converged || (impatient && i == 0)) ||
            !branches_found(&map->branches, context, &optima[i], impatient))
            continue;
        scouting_credit(&map->scouting, context);
        if (!optima[i].flat)
            map->now.credit = -find_credit * scouting_cost(&map->scouting);
    }
    free(optima);
}

static double sum_points(const struct map *map, size_t context) {
    double sum = 0;
    for (size_t track = 0; track < tracks_count(tracks_of(map, context)); track++) {
        const double *point = tracks_view(tracks_of(map, context), track).point;
        for (size_t i = 0; point && i < map->branches.dim; i++)
            sum += point[i];
    }
    return sum;
}

void map_review(struct map *map, size_t context) {
    struct scouting *scouting = &map->scouting;
    uint64_t descents = tracks_other_descents(tracks_of(map, context));
    bool ended = descents != map->glances[context].descents;
    bool impatient = scouting->scouts[context].spent >
                         fmax(impatient_share * (double)map->budget, scouting_cost(scouting)) &&
                     !has_member(map, context);
    map->glances[context].descents = descents;
    if (ended)
        scouting_note_descent(scouting);
    if (ended || impatient)
        found_branches(map, context, impatient);
    bool collected = arrivals_collect(&map->branches, context);
    if (ended || collected) {
        double points = sum_points(map, context);
        map->checks.outdated |= collected || points != map->glances[context].points;
        map->glances[context].points = points;
        scouting->scouts[context].needy = is_needy(map, context);
    }
    scouting->scouts[context].barred &= ~(uint32_t)BARRED_SILENT;
    if (tracks_are_busy(tracks_of(map, context)))
        mark_ready(map, context);
}

void map_count_result(struct map *map, size_t context, enum stage stage) {
    const struct history *history = search_history(map->searches[context]);
    map->failures = isnan(history->rewards[history->count - 1]) ? map->failures + 1 : 0;
    map->has_succeeded |= !map->failures;
    map->tries[context] += map->failures <= SIMULATOR_FAILURES;
    branches_count_result(&map->branches, context, stage == STAGE_EXPLORE && !map->failures);
}

static void lift_bars(struct map *map, uint32_t bars) {
    for (size_t context = 0; context < map->branches.graph.count; context++)
        map->scouting.scouts[context].barred &= ~bars;
}

void map_reopen(struct map *map) {
    map->now.reopened = true;
    map->now.unsuggested = 0;
}

void map_take_restored(struct map *map, double evaluations_each, bool settled) {
    scouting_inherit(&map->scouting, settled);
    map->now.embargo = 0;
    for (size_t context = 0; context < map->branches.graph.count; context++) {
        if (map->branches.sites[context].restored)
            map_review(map, context);
        else
            map->now.embargo += evaluations_each;
    }
    for (size_t context = 0; context < map->branches.graph.count; context++)
        if (map->branches.sites[context].restored && map->now.embargo > 0)
            map->scouting.scouts[context].barred |= BARRED_EMBARGO;
}

/* The question being answered. */
struct asking {
    struct map *map;
    size_t left, open_checks;
    struct map_request *request;
    double *point;
};

static bool ask_search(const struct asking *asking, size_t context, bool exploring) {
    struct map *map = asking->map;
    struct search *search = map->searches[context];
    const struct history *history = search_history(search);
    double most = track_budget * ((double)history->dim + 1);
    search_set_budget_left(search,
                           exploring ? asking->left : (size_t)fmin((double)asking->left, most));
    tracks_allow_exploring(tracks_of(map, context), exploring);
    asking->request->context = context;
    bool gave = search_ask(search, &asking->request->proposal, asking->point) == ASK_POINT;
    map_review(map, context);
    return gave;
}

/* A context stays in the list while it is asked, so that the review does not add it again. */
static bool ask_tracks(const struct asking *asking, struct ready_list *list) {
    struct map *map = asking->map;
    for (; list->count > 0; list->holds[list->contexts[--list->count]] = false) {
        size_t context = list->contexts[list->count - 1];
        if (list_of(map, context) != list) {
            mark_ready(map, context);
        } else if (ask_search(asking, context, false)) {
            map->now.followed += list == &map->following;
            map->now.credit -= list == &map->polishing;
            return true;
        }
    }
    return false;
}

/* The user's points come first, in each context by turns. */
static bool ask_suggestions(const struct asking *asking) {
    struct map *map = asking->map;
    size_t count = map->branches.graph.count;
    for (; map->now.unsuggested < count; map->now.unsuggested++) {
        size_t context = map->now.turn++ % count;
        if (search_has_suggestion(map->searches[context]) && ask_search(asking, context, false)) {
            map->now.unsuggested = 0;
            return true;
        }
    }
    return false;
}

static void set_point(const struct asking *asking, const double *unit) {
    for (size_t i = 0; i < asking->map->branches.dim; i++)
        asking->point[i] = axis_from_unit(&asking->map->config->space.axes[i], unit[i]);
}

/* The first point that has worked, once more. */
static bool ask_control(const struct asking *asking) {
    const struct map *map = asking->map;
    for (size_t context = 0; context < map->branches.graph.count; context++) {
        const struct history *history = search_history(map->searches[context]);
        for (size_t row = 0; history->best != NO_ROW && row < history->count; row++) {
            if (isnan(history->rewards[row]))
                continue;
            set_point(asking, history_point(history, row));
            *asking->request = (struct map_request){context, {NO_TICKET, STAGE_REPEAT, NO_CLUSTER}};
            return true;
        }
    }
    return false;
}

/* A context where everything fails must not look like a simulator that has died. */
static bool ask_elsewhere(const struct asking *asking) {
    struct map *map = asking->map;
    size_t count = map->branches.graph.count;
    for (size_t i = 0; map->failures >= MOST_FAILURES && i < count; i++) {
        size_t context = map->now.turn++ % count;
        const struct history *history = search_history(map->searches[context]);
        if ((history->best != NO_ROW || !history->count) && !map->scouting.scouts[context].barred &&
            !map_gives_up_on(map, context) && ask_search(asking, context, true)) {
            scouting_charge(&map->scouting, context, true);
            return true;
        }
    }
    return false;
}

/* A whole part of the map may fail, so the first success is sought far from what has been tried. */
static bool ask_far_away(const struct asking *asking) {
    struct map *map = asking->map;
    if (map->has_succeeded || map->failures < MOST_FAILURES)
        return false;
    const struct scout *scouts = map->scouting.scouts;
    size_t farthest = 0;
    for (size_t context = 1; context < map->branches.graph.count; context++)
        if (scouts[context].gap > scouts[farthest].gap)
            farthest = context;
    if (scouts[farthest].spent > 0 || !ask_search(asking, farthest, true))
        return false;
    scouting_charge(&map->scouting, farthest, true);
    return true;
}

static bool control_is_due(struct map *map) {
    map->now.doubts = map->failures >= MOST_FAILURES ? map->now.doubts + 1 : 0;
    return map->now.doubts % CONTROL_INTERVAL == CONTROL_INTERVAL - 1;
}

static bool is_untouched(const struct map *map, size_t context) {
    return !search_history(map->searches[context])->count &&
           !search_open_count(map->searches[context]);
}

/* The best point of the nearest context that has one, or NULL. */
static const double *nearest_best(const struct map *map, size_t context) {
    const double *point = NULL;
    double least = INFINITY;
    for (size_t other = 0; other < map->branches.graph.count; other++) {
        const struct history *history = search_history(map->searches[other]);
        double distance = graph_distance(&map->branches.graph, context, other);
        if (history->best != NO_ROW && distance < least) {
            least = distance;
            point = history_point(history, history->best);
        }
    }
    return point;
}

/* The end of a budget that is too small for the map gives each context one result at least. */
static bool ask_untouched(const struct asking *asking) {
    struct map *map = asking->map;
    size_t count = map->branches.graph.count, untouched = 0, context = 0;
    for (size_t other = 0; asking->left < count && other < count; other++)
        if (is_untouched(map, other) && !untouched++)
            context = other;
    const double *best = untouched && untouched >= asking->left ? nearest_best(map, context) : NULL;
    if (!best)
        return false;
    set_point(asking, best);
    search_suggest(map->searches[context], asking->point);
    return ask_search(asking, context, false);
}

static bool ask_queue(const struct asking *asking, enum queue_kind kind) {
    struct map *map = asking->map;
    for (size_t context;
         (context = leads_start(&map->branches, kind)) < map->branches.graph.count;) {
        mark_ready(map, context);
        if (ask_tracks(asking, list_of(map, context)))
            return true;
    }
    return false;
}

static bool ask_leads(const struct asking *asking) {
    do
        if (ask_queue(asking, QUEUE_RETURN) || ask_queue(asking, QUEUE_FOLLOW))
            return true;
    while (branches_have(&asking->map->branches, QUEUE_RETURN));
    return false;
}

static bool ask_check(const struct asking *asking) {
    struct map *map = asking->map;
    if (map->branches.n_busy > 0 && !asking->open_checks &&
        map->checks.context == map->branches.graph.count)
        return false;
    if (!checks_next(&map->checks, asking->open_checks, &asking->request->context, asking->point))
        return false;
    asking->request->proposal = (struct proposal){NO_TICKET, STAGE_CHECK, NO_CLUSTER};
    map->now.credit--;
    return true;
}

static bool ask_chores(const struct asking *asking) {
    const struct scouting *scouting = &asking->map->scouting;
    const struct scout *scout = &scouting->scouts[scouting->current];
    /* Alternatives wait while a context lacks its first sound optimum. */
    bool pressed = scout->needy && !scout->barred &&
                   scout->spent < impatient_share * (double)asking->map->budget;
    return ask_tracks(asking, &asking->map->polishing) || ask_queue(asking, QUEUE_SMOOTH) ||
           ask_queue(asking, QUEUE_POLISH) || ask_check(asking) ||
           (!pressed && ask_queue(asking, QUEUE_SPARE));
}

static bool ask_scout(const struct asking *asking) {
    struct map *map = asking->map;
    struct scouting *scouting = &map->scouting;
    for (size_t context; (context = scouting_choose(scouting)) < map->branches.graph.count;) {
        bool enough = map_vouches_for(map, context);
        tracks_vouch(tracks_of(map, context), enough);
        if (!map_gives_up_on(map, context) && ask_search(asking, context, true)) {
            if (!enough || !search_is_finishing(map->searches[context]))
                scouting_charge(scouting, context, !is_barren(map, context));
            map->now.credit = fmin(
                map->now.credit + (branches_have(&map->branches, QUEUE_SMOOTH) ? sweep_credit : 1),
                scouting_cost(scouting));
            return true;
        }
        /* A rule for stopping can end a search in the middle of its first descent. */
        if (!search_open_count(map->searches[context]) && !has_member(map, context)) {
            found_branches(map, context, true);
            map_review(map, context);
        }
        scouting->scouts[context].barred |= BARRED_SILENT;
        if (ask_tracks(asking, &map->following) || ask_leads(asking))
            return true;
    }
    return false;
}

/* Leads compete with exploration by the same bound, where a find is a lead that went as expected.
 * So they get little where contexts are unrelated. */
static bool leads_pay(struct map *map) {
    struct scouting *scouting = &map->scouting;
    double links = (double)map->branches.links;
    return branches_are_related(&map->branches) ||
           (links + sqrt(links) + LINK_PRIOR) / (map->now.followed + scouting_cost(scouting)) >=
               fmax(scouting_bound(scouting, scouting->current), scouting->now.rival);
}

static void lift_restraints(struct map *map) {
    if (map->now.embargo > 0 && --map->now.embargo <= 0)
        lift_bars(map, BARRED_EMBARGO);
    if (map->now.embargo <= 0 && map->scouting.now.spent >= map->now.unpark_at) {
        map->now.unpark_at = unpark_growth * map->scouting.now.spent + 1;
        leads_unpark(&map->branches);
    }
}

bool map_ask(struct map *map, size_t left, size_t open_checks, struct map_request *request,
             double *point) {
    const struct asking asking = {map, left, open_checks, request, point};
    lift_restraints(map);
    if ((control_is_due(map) && ask_control(&asking)) || ask_far_away(&asking) ||
        ask_suggestions(&asking) || ask_untouched(&asking) || ask_elsewhere(&asking) ||
        ask_tracks(&asking, &map->following) || (leads_pay(map) && ask_leads(&asking)) ||
        (map->now.credit > 0 && ask_chores(&asking)) || ask_scout(&asking))
        return true;
    /* With nothing to explore, the other work need not wait for its share. */
    bool gave = false;
    for (size_t ended = SIZE_MAX; !gave && ended != map->branches.n_ended;) {
        ended = map->branches.n_ended;
        gave = ask_tracks(&asking, &map->following) || ask_leads(&asking) || ask_chores(&asking);
    }
    if (gave || (map->now.embargo <= 0 && !map->now.reopened))
        return gave;
    lift_bars(map, BARRED_SILENT | BARRED_EMBARGO);
    map->now.embargo = 0;
    map->now.reopened = false;
    return ask_scout(&asking);
}

bool map_is_settled(const struct map *map) {
    for (enum queue_kind kind = 0; kind < QUEUE_PARKED; kind++)
        if (branches_have(&map->branches, kind))
            return false;
    return !map->branches.n_busy && checks_are_done(&map->checks);
}

bool map_gives_up_on(const struct map *map, size_t context) {
    const struct history *history = search_history(map->searches[context]);
    double share = (double)map->budget / (double)map->branches.graph.count;
    return is_barren(map, context) &&
           (double)map->tries[context] >=
               fmax(barren_budget * ((double)history->dim + 1),
                    history->best == NO_ROW ? failing_part * share : share);
}

bool map_vouches_for(const struct map *map, size_t context) {
    const struct scout *scout = &map->scouting.scouts[context];
    return scouting_has_looked_enough(&map->scouting) && map_is_settled(map) &&
           has_member(map, context) && (!scout->needy || scout->spent > 0);
}
