#include "master/search/starts/revisits.h"

#include "master/search/basins/regions.h"
#include "master/search/core/device.h"
#include "master/search/core/domain.h"
#include "master/search/numerics/linalg.h"

void revisits_free(struct revisits *revisits) {
    seed_queue_free(&revisits->paused);
    seed_queue_free(&revisits->unchecked);
}

static void note_unchecked(struct revisits *revisits, struct atlas *atlas, size_t index) {
    const struct basin *basin = &atlas->basins[index];
    if (basin->is.state != BASIN_CONVERGED || regions_review(atlas, index))
        return;
    /* The check needs a model to descend by, and a parameter to shift. */
    if (atlas->seen.noise > 0 || basin->is.population ||
        isfinite(domain_size(&atlas->core->problem)))
        return;
    double priority = basin->is.returns                   ? -INFINITY
                      : basin->is.flatness == FLAT_NEARBY ? INFINITY
                                                          : basin->is.reward;
    if (basin->is.reward >= atlas_scale(atlas).wanted)
        seed_queue_insert(&revisits->unchecked,
                          (struct seed){.row = basin->row, .basin = index, .priority = priority});
}

/* Wanted basins come first. Of the others, those whose forecast came closest to their gap. */
static void note_paused(struct revisits *revisits, const struct atlas *atlas, size_t index) {
    const struct basin *basin = &atlas->basins[index];
    struct reward_scale scale = atlas_scale(atlas);
    struct seed seed = {.row = basin->row, .basin = index};
    double gap = scale.wanted - basin->is.reward, resumes = basin->is.resumes;
    /* An optimum that only just misses a tie may have converged too soon. */
    bool near_miss = basin->is.state == BASIN_CONVERGED && gap > 0 && gap < 100 * scale.tolerance &&
                     resumes == 0 && atlas->seen.noise == 0;
    /* A model can be stuck at the very tip of a cone, which only a policy can confirm. */
    bool stuck_on_top =
        basin->is.state == BASIN_ROUGH && gap <= 0 && atlas->curved_region == NO_BASIN &&
        scale.best - basin->is.reward < 0.01 * scale.span && device_on(atlas->core, DEVICE_POLICY);
    if (basin->is.state != BASIN_PAUSED && !near_miss && !stuck_on_top)
        return;
    if (gap <= 0)
        seed.priority = 1000 - resumes + fmin((basin->is.reward - scale.best) / scale.span, 0);
    else if (!near_miss)
        seed.priority =
            log(fmin(basin->is.remaining / gap, 1) / (gap / scale.span + 0.1)) - 3 * resumes;
    seed_queue_insert(&revisits->paused, seed);
}

void revisits_note(struct revisits *revisits, struct atlas *atlas, const struct descent *descent) {
    if (descent->basin == NO_BASIN)
        return;
    note_paused(revisits, atlas, descent->basin);
    bool check_goes_on =
        descent->plan.shift > 0 && basin_stands(&atlas->basins[descent->plan.like]);
    note_unchecked(revisits, atlas, check_goes_on ? descent->plan.like : descent->basin);
}

static bool wanted_basin_waits(const struct revisits *revisits, const struct atlas *atlas) {
    return revisits->paused.count &&
           atlas->basins[revisits->paused.heap[0].basin].is.reward >= atlas_scale(atlas).wanted;
}

/* Late in a run, finishing what is known beats starting what cannot be finished. */
double revisits_urgency(const struct revisits *revisits, const struct atlas *atlas) {
    bool late = (double)atlas->core->spent > 0.8 * (double)atlas->core->problem.budget;
    if (wanted_basin_waits(revisits, atlas))
        return (late ? 100 : 3) /
               pow(1 + atlas->basins[revisits->paused.heap[0].basin].is.resumes, 2);
    return revisits->paused.count + revisits->unchecked.count == 0 ? 0 : late ? 1 : 0.08;
}

static bool plan_check(struct revisits *revisits, const struct atlas *atlas,
                       struct descent_plan *plan) {
    struct seed seed;
    while (seed_queue_take_current(&revisits->unchecked, atlas, &seed)) {
        double shift = regions_next_shift(atlas, seed.basin);
        if (shift == 0 || atlas->basins[seed.basin].is.reward < atlas_scale(atlas).wanted)
            continue;
        *plan = (struct descent_plan){.start = seed.row,
                                      .basin = NO_BASIN,
                                      .radius = shift,
                                      .hope = INFINITY,
                                      .shift = shift,
                                      .like = seed.basin};
        revisits->checks++;
        return true;
    }
    return false;
}

bool revisits_plan(struct revisits *revisits, struct atlas *atlas, struct descent_plan *plan) {
    bool check_first = !wanted_basin_waits(revisits, atlas) &&
                       rng_uniform(&atlas->core->rng) < 7 / (10 + (double)revisits->checks);
    struct seed seed;
    if (check_first && plan_check(revisits, atlas, plan))
        return true;
    if (!seed_queue_take_current(&revisits->paused, atlas, &seed))
        return plan_check(revisits, atlas, plan);
    struct basin *basin = &atlas->basins[seed.basin];
    size_t dim = atlas->core->problem.dim, population = basin->is.population;
    double spread = (population ? 1 : 3) * basin->is.spread;
    if (basin->is.state == BASIN_ROUGH && atlas->seen.noise > 0 && !basin->is.resumes) {
        /* The model may have failed only because it did not know of the noise. */
        spread = 0.1;
    } else if (basin->is.state == BASIN_ROUGH) {
        struct reward_scale scale = atlas_scale(atlas);
        population = cma_default_population(dim);
        spread = clamp(fmax(10 * spread, 30 * scale.tolerance / scale.span), 1e-4, 0.03);
    }
    basin->is.resumes++;
    *plan = (struct descent_plan){.start = seed.row,
                                  .basin = seed.basin,
                                  .like = basin->is.state == BASIN_ROUGH ? NO_BASIN : seed.basin,
                                  .population = population,
                                  .radius = spread * sqrt((double)dim),
                                  .haste = 0.5,
                                  .hope = pow(30, basin->is.resumes)};
    return true;
}

void revisits_transfer(struct revisits *revisits, const struct atlas *atlas, struct codec *codec) {
    seed_queue_transfer(&revisits->paused, atlas, true, codec);
    seed_queue_transfer(&revisits->unchecked, atlas, true, codec);
    CODEC_VALUE(codec, revisits->checks);
}
