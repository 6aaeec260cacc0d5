#include "master/search/auto/sources.h"

#include "common/base/memory.h"
#include "master/search/auto/auto.h"
#include "master/search/auto/regions.h"
#include "master/search/auto/tune.h"
#include "master/search/domain.h"
#include "master/search/numerics/linalg.h"

enum { MOST_FOREIGN = 2000, MOST_KIN = 64 };

static struct seed_weights weights_of(const struct sources *sources, enum queue queue) {
    double dim = pow((double)sources->atlas->core->problem.dim, TUNE(w_dim, 0.6));
    switch (queue) {
    case QUEUE_EXPLORED:
        return (struct seed_weights){dim, TUNE(we_rank, 0.5), TUNE(we_gap, 0.33), 0,
                                     TUNE(we_pull, 0.3) * fmax(dim - 2, 0)};
    case QUEUE_HOPPED:
        return (struct seed_weights){1, TUNE(wh_rank, 0.3), TUNE(wh_gap, 1), 0, 0};
    case QUEUE_HOP_FROM:
        return (struct seed_weights){1, TUNE(wp_rank, 0.1), TUNE(wp_gap, 1.1), TUNE(wp_tries, 3),
                                     0};
    default:
        return (struct seed_weights){dim, TUNE(wf_rank, 0.1), TUNE(wf_gap, 0.3),
                                     TUNE(wf_tries, 1.3) * dim,
                                     TUNE(wf_pull, 0.3) * fmax(dim - 2, 0)};
    }
}

static void push(struct sources *sources, enum queue queue, struct seed seed) {
    struct seed_weights weights = weights_of(sources, queue);
    seed_queue_push(&sources->queues[queue], sources->atlas, &weights, seed);
}

static bool pop(struct sources *sources, enum queue queue, struct seed *seed) {
    struct seed_weights weights = weights_of(sources, queue);
    return seed_queue_pop(&sources->queues[queue], sources->atlas, &weights, seed);
}

void sources_init(struct sources *sources, struct atlas *atlas) {
    struct search_core *core = atlas->core;
    double dim = (double)core->problem.dim;
    *sources = (struct sources){.atlas = atlas};
    sources->now.explore_debt = fmin(TUNE(first_base, 1.5) + TUNE(first_dim, 1.5) * dim,
                                     1 + 0.2 * (double)core->problem.budget);
}

void sources_free(struct sources *sources) {

    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        seed_queue_free(&sources->queues[queue]);
    free(sources->foreign);
}

static bool top_is_wanted(const struct sources *sources, enum queue queue) {
    const struct seed_queue *seeds = &sources->queues[queue];
    return seeds->count && sources->atlas->core->history.rewards[seeds->heap[0].row] >=
                               atlas_scale(sources->atlas).wanted;
}

void sources_urgency(const struct sources *sources, double *urgency) {
    const struct atlas *atlas = sources->atlas;
    const struct search_core *core = atlas->core;
    double rough = atlas->seen.roughness, rippled = atlas->seen.ripples;
    bool late = (double)core->spent > 0.8 * (double)core->problem.budget;
    urgency[SOURCE_QUICK] =
        TUNE(u_quick, 0.65) * pow(2 / (double)core->problem.dim, TUNE(u_quick_dim, 1.5));
    urgency[SOURCE_PATIENT] = TUNE(u_patient, 1) * (1 - TUNE(u_less, 0.3) * rough);
    urgency[SOURCE_HOP] = device_on(core, DEVICE_HOPS) && sources->queues[QUEUE_HOP_FROM].count > 1
                              ? TUNE(u_hop, 0.07) + TUNE(u_hop_rippled, 1.4) * rippled
                              : 0;
    urgency[SOURCE_FUNNEL] = sources->queues[QUEUE_FUNNELS].count
                                 ? TUNE(u_funnel, 0.05) + TUNE(u_funnel_rough, 4) * rough +
                                       TUNE(u_funnel_rippled, 2) * rippled
                                 : 0;
    urgency[SOURCE_WIDE] = atlas->seen.descents
                               ? TUNE(u_wide, 0.1) + TUNE(u_wide_rough, 2) * rough +
                                     TUNE(u_wide_rippled, 0.5) * rippled
                               : 0;
    if (!device_on(core, DEVICE_POLICY))
        urgency[SOURCE_FUNNEL] = urgency[SOURCE_WIDE] = 0;
    urgency[SOURCE_REVISIT] =
        top_is_wanted(sources, QUEUE_PAUSED) ? (late ? 100 : TUNE(u_polish, 3))
        : sources->queues[QUEUE_PAUSED].count || sources->queues[QUEUE_UNCHECKED].count
            ? (late ? 1 : TUNE(u_revisit, 0.08))
            : 0;
}

/* How much a sample here would add: its distance from the others, less where those failed. */
static double merit_of(const struct atlas *atlas, const double *point) {
    struct row_match matches[3] = {{.distance2 = 1}};
    struct row_query query = {.point = point, .better_than = NO_ROW};
    size_t count = row_tree_nearest(&atlas->landmarks, &query,
                                    atlas->seen.failures ? LENGTH(matches) : 1, matches);
    double merit = sqrt(matches[0].distance2), dim = (double)atlas->core->problem.dim;
    /* The faces of the box are far from everything, so they count as neighbours too. */
    for (size_t i = 0; i < atlas->core->problem.dim; i++)
        merit = fmin(merit, TUNE(face, 3) * dim * fmin(point[i], 1 - point[i]) +
                                0.5 * sqrt(matches[0].distance2));
    for (size_t i = 0; i < count; i++)
        merit *= row_succeeded(&atlas->core->history, matches[i].row) ? 1 : 0.6;
    return merit;
}

/* The centre comes first, then two opposite corners, as optima often lie on bounds. */
/* In many dimensions nearly every point drains into the widest basins, and spacing tells little.
 * Drawing each coordinate again where that lessens the sinks' pull finds the other basins. */
static void shun_sinks(const struct atlas *atlas, double *point) {
    struct rng *rng = &atlas->core->rng;
    size_t dim = atlas->core->problem.dim;
    double pull = atlas_pull(atlas, point, NO_BASIN);
    for (int tries = (int)(TUNE(shun, 1.5) * rng_uniform(rng) * ((double)dim - 3)); tries > 0;
         tries--) {
        size_t i = rng_below(rng, dim);
        double kept = point[i];
        point[i] = rng_uniform(rng);
        double changed = atlas_pull(atlas, point, NO_BASIN);
        point[i] = changed < pull ? point[i] : kept;
        pull = fmin(pull, changed);
    }
}

static enum offer offer_exploration(struct sources *sources, struct candidate *sample) {
    struct search_core *core = sources->atlas->core;
    size_t dim = core->problem.dim;
    uint64_t index = sources->now.drawn++;
    bool fixed = index < (dim == 1 ? 3 : 1);
    bool shunning = sources->atlas->n_sinks && dim > 3 && device_on(core, DEVICE_SINKS) &&
                    rng_uniform(&core->rng) < TUNE(shun_share, 0.6);
    double *point = NEW(double, dim), most = -1;
    int tries = fixed ? 1
                      : (int)fmax(sources->atlas->seen.failures ? 4 : 1,
                                  TUNE(candidates, 20) / (double)dim);
    for (; tries > 0; tries--) {
        if (fixed)
            vector_fill(dim, point, index ? (double)index - 1 : 0.5);
        else
            rng_uniforms(&core->rng, dim, point);
        if (shunning)
            shun_sinks(sources->atlas, point);
        double merit = !domain_repair(&core->problem, point) ? 0
                       : tries == 1 && most < 0              ? 1
                                                             : merit_of(sources->atlas, point);
        if (merit > most) {
            most = merit;
            vector_copy(dim, sample->point, point);
        }
    }
    free(point);
    sources->now.explore_debt--;
    /* Only fair samples may set the median that `within` refers to. */
    sample->stage = shunning ? STAGE_PROBE : STAGE_EXPLORE;
    return OFFER_SAMPLE;
}

static double seed_radius(const struct sources *sources, const struct seed *seed, double share) {
    return fmin(share * seed->isolation,
                TUNE(r_max, 0.12) * sqrt((double)sources->atlas->core->problem.dim));
}

static size_t population_for(const struct sources *sources, double growth) {
    const struct search_core *core = sources->atlas->core;
    double least = (double)cma_default_population(core->problem.dim);
    return (size_t)fmax(least, fmin(least * growth, (double)core->spent / TUNE(pop_cap, 100)));
}

static void admit_foreign(struct sources *sources) {
    const struct history *history = &sources->atlas->core->history;
    size_t count = sources->n_foreign, stride = count / MOST_FOREIGN + 1, kept = 0;
    /* Of a long list it keeps the best of each stretch, so every part of an earlier run is there.
     */
    for (size_t first = 0; first < count; first += stride) {
        size_t best = sources->foreign[first];
        for (size_t i = first; i < first + stride && i < count; i++)
            best = history_better(history, sources->foreign[i], best) ? sources->foreign[i] : best;
        row_tree_add(&sources->atlas->landmarks, sources->foreign[kept++] = best, 0);
    }
    for (size_t i = 0; i < kept; i++)
        if (row_succeeded(history, sources->foreign[i]))
            push(sources, QUEUE_EXPLORED,
                 (struct seed){.row = sources->foreign[i], .basin = NO_BASIN});
    sources->n_foreign = 0;
}

static enum offer offer_explored(struct sources *sources, enum source source,
                                 struct candidate *sample, struct descent_plan *plan) {
    struct search_core *core = sources->atlas->core;
    struct seed seed;
    admit_foreign(sources);
    if (sources->now.explore_debt > 0 || !pop(sources, QUEUE_EXPLORED, &seed))
        return offer_exploration(sources, sample);
    sources->now.explore_debt = TUNE(debt_start, 0.9) + fmax(sources->now.explore_debt, -1);
    *plan = (struct descent_plan){
        seed.row, NO_BASIN, 0, seed_radius(sources, &seed, TUNE(r_seed, 0.35)), 1, 1, 0, 0};
    if (source == SOURCE_PATIENT)
        plan->haste = 0.9 * pow(TUNE(haste_range, 0.08), 2 * rng_uniform(&core->rng));
    if (source == SOURCE_WIDE) {
        double growth = pow((double)++sources->now.wide_runs, TUNE(wide_growth, 0.7));
        plan->population = population_for(sources, TUNE(wide_pop, 1.5) * growth);
        plan->radius = seed_radius(sources, &seed, TUNE(r_wide, 0.5)) *
                       pow(TUNE(r_wide_range, 0.3), rng_uniform(&core->rng));
        plan->haste = 0.9 * pow(TUNE(p_haste_range, 0.3), rng_uniform(&core->rng));
    }
    return OFFER_DESCENT;
}

/* Differential evolution's move, on optima: the difference between two of them is a step of the
 * right length and direction for this landscape. */
static bool hop_by_difference(struct sources *sources, const struct seed *from, double *point) {
    struct atlas *atlas = sources->atlas;
    const struct history *history = &atlas->core->history;
    struct rng *rng = &atlas->core->rng;
    const double *origin = history_point(history, from->row);
    double reward = history->rewards[from->row];
    double least =
        rng_uniform(rng) < TUNE(kin_share, 0.5)
            ? fmin(reward, atlas_scale(atlas).wanted) - 0.1 * fabs(atlas->seen.best - reward)
            : -INFINITY;
    struct row_match kin[MOST_KIN], known;
    size_t count =
        atlas_nearest_above(atlas, origin, least,
                            (size_t)fmin(MOST_KIN, TUNE(kin, 4.5) * (double)history->dim + 2), kin);
    for (int tries = 0; count > 1 && tries < TUNE(hop_tries, 8); tries++) {
        const double *head = history_point(history, kin[rng_below(rng, count)].row);
        const double *tail = history_point(history, kin[rng_below(rng, count)].row);
        double length2 = vector_distance2(history->dim, head, tail), outside2 = 0;
        for (size_t i = 0; i < history->dim; i++) {
            point[i] = origin[i] + head[i] - tail[i];
            outside2 += pow(point[i] - clamp(point[i], 0, 1), 2);
        }
        if (outside2 < 0.01 * length2 && atlas_nearest(atlas, point, NO_ROW, 1, &known) &&
            known.distance2 > pow(TUNE(hop_known, 0.1), 2) * fmin(length2, kin[1].distance2))
            return true;
    }
    return false;
}

static enum offer offer_hop(struct sources *sources, struct candidate *sample,
                            struct descent_plan *plan) {
    struct search_core *core = sources->atlas->core;
    size_t dim = core->problem.dim;
    struct seed seed;
    if (sources->now.hop_debt <= 0 && pop(sources, QUEUE_HOPPED, &seed)) {
        struct row_match nearest = {.distance2 = INFINITY};
        atlas_nearest(sources->atlas, history_point(&core->history, seed.row), NO_ROW, 1, &nearest);
        seed.isolation = fmax(sqrt(nearest.distance2), 1e-9);
        sources->now.hop_debt = 1;
        *plan = (struct descent_plan){
            seed.row,           NO_BASIN, 0, seed_radius(sources, &seed, TUNE(r_hop, 0.3)),
            TUNE(hop_haste, 1), 1,        0, 0};
        /* Neighbouring basins tend to be of one kind. */
        if (nearest.distance2 < INFINITY && sources->atlas->basins[nearest.label].is.population &&
            rng_uniform(&core->rng) < TUNE(hop_policy, 0.8)) {
            plan->population = population_for(sources, TUNE(hop_pop, 1));
            plan->radius *=
                TUNE(r_hop_policy, 0.5) * pow(TUNE(r_hop_range, 0.3), rng_uniform(&core->rng));
        }
        return OFFER_DESCENT;
    }
    if (!pop(sources, QUEUE_HOP_FROM, &seed))
        return OFFER_NONE;
    seed.tries++;
    push(sources, QUEUE_HOP_FROM, seed);
    if (rng_uniform(&core->rng) < TUNE(hop_random, 0.17) ||
        !hop_by_difference(sources, &seed, sample->point)) {
        double length = seed_radius(sources, &seed, 0.5) * TUNE(hop_length, 1) *
                        pow(TUNE(hop_range, 0.05), rng_uniform(&core->rng));
        rng_normals(&core->rng, dim, sample->point);
        for (size_t i = 0; i < dim; i++)
            sample->point[i] = history_point(&core->history, seed.row)[i] +
                               length * sample->point[i] / sqrt((double)dim);
    }
    domain_repair(&core->problem, sample->point);
    sources->now.hop_debt--;
    sample->stage = STAGE_POLICY;
    sample->cluster = (int32_t)seed.basin;
    return OFFER_SAMPLE;
}

static enum offer offer_funnel(struct sources *sources, struct descent_plan *plan) {
    struct rng *rng = &sources->atlas->core->rng;
    struct seed seed;
    if (!pop(sources, QUEUE_FUNNELS, &seed))
        return OFFER_NONE;
    double growth =
        pow(TUNE(funnel_growth, 1.7), seed.tries) *
        pow((double)++sources->now.funnel_runs, TUNE(funnel_age, 0.25) * rng_uniform(rng));
    double radius = seed_radius(sources, &seed, TUNE(r_funnel, 0.4)) * TUNE(r_funnel_all, 0.7) *
                    pow(TUNE(r_funnel_range, 0.25), rng_uniform(rng));
    *plan =
        (struct descent_plan){.start = seed.row,
                              .basin = NO_BASIN,
                              .population = population_for(sources, TUNE(funnel_pop, 1) * growth),
                              .radius = radius,
                              .haste = 0.9 * pow(TUNE(p_haste_range, 0.3), rng_uniform(rng)),
                              .hope = 1};
    sources->atlas->basins[seed.basin].is.funnel_tries = ++seed.tries;
    push(sources, QUEUE_FUNNELS, seed);
    return OFFER_DESCENT;
}

static bool take_current(struct sources *sources, enum queue queue, struct seed *seed) {
    while (sources->queues[queue].count) {
        *seed = seed_queue_take(&sources->queues[queue]);
        if (seed_is_current(seed, sources->atlas))
            return true;
    }
    return false;
}

static enum offer offer_revisit(struct sources *sources, struct descent_plan *plan) {
    struct atlas *atlas = sources->atlas;
    struct seed seed;
    bool check_first =
        !top_is_wanted(sources, QUEUE_PAUSED) &&
        (!sources->queues[QUEUE_PAUSED].count ||
         rng_uniform(&atlas->core->rng) * (1 + 0.1 * (double)atlas->seen.isolated) < 0.7);
    while (check_first && take_current(sources, QUEUE_UNCHECKED, &seed)) {
        double shift = regions_next_shift(&atlas->basins[seed.basin]);
        *plan = (struct descent_plan){seed.row, NO_BASIN, 0, shift, 0, INFINITY, shift, seed.basin};
        if (shift > 0 && atlas->basins[seed.basin].is.reward >= atlas_scale(atlas).wanted)
            return OFFER_DESCENT;
    }
    if (!take_current(sources, QUEUE_PAUSED, &seed))
        return OFFER_NONE;
    struct basin *basin = &atlas->basins[seed.basin];
    double radius = basin->is.spread * sqrt((double)atlas->core->problem.dim);
    basin->is.resumes++;
    *plan = (struct descent_plan){seed.row,
                                  seed.basin,
                                  basin->is.population,
                                  basin->is.population ? radius : 3 * radius,
                                  0.5,
                                  pow(30, basin->is.resumes),
                                  0,
                                  0};
    return OFFER_DESCENT;
}

enum offer sources_offer(struct sources *sources, enum source source, struct candidate *sample,
                         struct descent_plan *plan) {
    switch (source) {
    case SOURCE_HOP:
        return offer_hop(sources, sample, plan);
    case SOURCE_FUNNEL:
        return offer_funnel(sources, plan);
    case SOURCE_REVISIT:
        return offer_revisit(sources, plan);
    default:
        return offer_explored(sources, source, sample, plan);
    }
}

void sources_take_sample(struct sources *sources, enum source source, size_t row) {
    struct atlas *atlas = sources->atlas;
    row_tree_add(&atlas->landmarks, row, 0);
    if (row_succeeded(&atlas->core->history, row))
        push(sources, source == SOURCE_HOP ? QUEUE_HOPPED : QUEUE_EXPLORED,
             (struct seed){.row = row, .basin = NO_BASIN});
}

void sources_take_foreign(struct sources *sources, size_t row) {
    RESERVE(sources->foreign, sources->foreign_capacity, sources->n_foreign + 1);
    sources->foreign[sources->n_foreign++] = row;
}

static void blend(double *mean, double value, uint64_t count) {
    *mean += (value - *mean) / fmin((double)count, TUNE(memory, 20));
}

static void note_character(struct atlas *atlas, const struct descent *descent) {
    if (descent->plan.basin != NO_BASIN || descent->plan.shift > 0)
        return;
    blend(&atlas->seen.novelty, descent->ending != BASIN_MERGED && !descent->now.refound, 4);
    if (!descent->modelling || descent->has_policy || descent->source == SOURCE_HOP)
        return;
    double smoothness = descent->model.near.fitted.smoothness;
    uint64_t count = ++atlas->seen.descents;
    blend(&atlas->seen.smoothness, log(clamp(smoothness, 1e-3, 10)), count);
    blend(&atlas->seen.roughness, descent->now.met_roughness, count);
    const struct basin *basin = &atlas->basins[descent->basin];
    blend(&atlas->seen.ripples,
          basin_stands(basin) && !descent->now.refound &&
              basin->is.reward < atlas_scale(atlas).wanted,
          count + (uint64_t)TUNE(ripple_delay, 20));
}

/* With fewer targets than free parameters, an exact fit lies on a continuum of them. */
static bool is_underdetermined(const struct atlas *atlas, const struct basin *basin) {
    const struct search_problem *problem = &atlas->core->problem;
    size_t free_axes = 0;
    for (size_t i = 0; i < problem->dim; i++) {
        double place = history_point(&atlas->core->history, basin->row)[i];
        free_axes += problem->axes[i].step == 0 && place > 0 && place < 1;
    }
    return problem->n_residuals && problem->n_residuals < free_axes &&
           -basin->is.reward <= atlas_scale(atlas).tolerance;
}

static void follow_flatness(struct sources *sources, const struct descent *descent) {
    struct atlas *atlas = sources->atlas;
    size_t index = descent->plan.shift > 0 ? descent->plan.checked : descent->basin;
    if (index == NO_BASIN || atlas->basins[index].is.state != BASIN_CONVERGED)
        return;
    const struct basin *basin = &atlas->basins[index];
    struct seed seed = {.row = basin->row,
                        .basin = index,
                        .priority =
                            basin->is.flatness == FLATNESS_NEARBY ? INFINITY : basin->is.reward};
    /* A flat optimum that the arrival test did not join to its neighbour lies on a curve. */
    if (is_underdetermined(atlas, basin) ||
        (basin->is.flatness == FLATNESS_FLAT && basin->region == NO_BASIN))
        regions_mark_curved(atlas, index);
    else if (atlas->seen.noise == 0 && !basin->is.population &&
             isinf(domain_size(&atlas->core->problem)) &&
             basin->is.reward >= atlas_scale(atlas).wanted &&
             regions_next_shift(basin) > descent->plan.shift)
        seed_queue_insert(&sources->queues[QUEUE_UNCHECKED], seed);
}

/* A basin that beats all its neighbours is a step down a funnel. */
static double progress_of(const struct atlas *atlas, size_t index, double gap) {
    const struct history *history = &atlas->core->history;
    struct row_match matches[6];
    size_t count = atlas_nearest(atlas, history_point(history, atlas->basins[index].row), NO_ROW,
                                 LENGTH(matches), matches);
    double best = -INFINITY;
    for (size_t i = 0; i < count; i++)
        best = matches[i].label == index ? best
                                         : fmax(best, atlas->basins[matches[i].label].is.reward);
    double rise = atlas->basins[index].is.reward - best;
    return count == LENGTH(matches) && rise > 0 ? TUNE(progress, 0.1) * rise / (rise + gap) : 0;
}

double sources_take_descent(struct sources *sources, const struct descent *descent) {
    struct atlas *atlas = sources->atlas;
    double dim = (double)atlas->core->problem.dim, cost = (double)descent->now.evaluations + 2;
    if (descent->source == SOURCE_HOP)
        sources->now.hop_debt += TUNE(hop_debt, 0.4) * cost;
    else if (descent->source != SOURCE_FUNNEL && descent->source != SOURCE_REVISIT)
        sources->now.explore_debt +=
            TUNE(debt, 0.15) * pow(2 / dim, TUNE(debt_dim, 0.7)) * fmin(cost, 50 * dim);
    TRACE("END n=%zu src=%zu basin=%ld state=%zu evals=%lu reward=%.9g pop=%lu r0=%.2g "
          "start=%.4g,%.3f,%.3f x=%.4f %.4f\n",
          atlas->core->history.count, descent->source, descent->basin, descent->ending,
          descent->now.evaluations, atlas->core->history.rewards[descent->best],
          descent->policy.population, descent->plan.radius,
          atlas->core->history.rewards[descent->plan.start],
          history_point(&atlas->core->history, descent->plan.start)[0],
          history_point(&atlas->core->history, descent->plan.start)[1],
          history_point(&atlas->core->history, descent->best)[0],
          history_point(&atlas->core->history, descent->best)[1]);
    if (descent->plan.shift == 0 && descent->now.evaluations && descent->ending != BASIN_ROUGH &&
        descent->ending != BASIN_BLOCKED)
        atlas_note_catch(atlas,
                         descent->ending == BASIN_MERGED ? descent->valley.basin : descent->basin);
    note_character(atlas, descent);
    follow_flatness(sources, descent);
    if (descent->basin == NO_BASIN || !basin_stands(&atlas->basins[descent->basin]))
        return 0;
    struct basin *basin = &atlas->basins[descent->basin];
    struct reward_scale scale = atlas_scale(atlas);
    struct seed seed = {.row = basin->row, .basin = descent->basin};
    double gap = scale.wanted - basin->is.reward;
    if (descent->plan.start != basin->row || descent->plan.basin == NO_BASIN) {
        push(sources, QUEUE_HOP_FROM, seed);
        seed.tries = basin->is.funnel_tries =
            fmax(basin->is.funnel_tries, basin->is.state == BASIN_ROUGH ? 0
                                         : gap <= 0 && basin->is.state == BASIN_CONVERGED
                                             ? TUNE(tries_wanted, 2)
                                         : descent->has_policy ? 1
                                                               : TUNE(tries_smooth, 0.5));
        push(sources, QUEUE_FUNNELS, seed);
    }
    bool near_miss = basin->is.state == BASIN_CONVERGED && gap > 0 && gap < 100 * scale.tolerance &&
                     !basin->is.resumes && atlas->seen.noise == 0;
    if (basin->is.state == BASIN_PAUSED || near_miss) {
        seed.priority =
            near_miss ? 0
            : gap <= 0
                ? 100 - basin->is.resumes + gap / -scale.span
                : log(fmin(basin->is.remaining / gap, 1) * scale.span / (gap + 0.1 * scale.span)) -
                      3 * basin->is.resumes;
        seed_queue_insert(&sources->queues[QUEUE_PAUSED], seed);
    }
    if (gap > 0 && basin->is.state != BASIN_ROUGH && descent->plan.basin == NO_BASIN)
        return progress_of(atlas, descent->basin, gap);
    if (gap > 0 || basin->is.state == BASIN_ROUGH ||
        (descent->now.refound && descent->now.absorbed_reward >= scale.wanted))
        return 0;
    return regions_find(atlas, descent->basin) == NO_BASIN ? 1 : 0.2;
}

void sources_transfer(struct sources *sources, struct codec *codec) {
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        seed_queue_transfer(&sources->queues[queue], sources->atlas, codec);
    CODEC_ARRAY(codec, sources->foreign, sources->n_foreign, sources->foreign_capacity);
    for (size_t i = 0; i < sources->n_foreign; i++)
        codec_require(codec, sources->foreign[i] < sources->atlas->core->history.count);
    CODEC_VALUE(codec, sources->now);
}
