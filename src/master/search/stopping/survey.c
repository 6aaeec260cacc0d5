#include "master/search/stopping/survey.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "common/leeway.h"
#include "master/search/core/domain.h"

/* Only a ragged objective needs as many on one side. */
enum { MOST_PROBES = 10 };

struct subject {
    const struct search_core *core;
    const struct optimum *optimum;
    double drop;
};

static size_t side_count(const struct survey *survey, size_t dim) {
    return survey->count * 2 * dim;
}

void survey_free(struct survey *survey) {
    free(survey->sides);
}

void survey_transfer(struct survey *survey, const struct history *history, struct codec *codec) {
    codec_index(codec, &survey->count, LEEWAY_OPTIMA + 1);
    for (struct optimum *each = survey->optima; each < survey->optima + survey->count; each++) {
        codec_index(codec, &each->row, history->count);
        CODEC_VALUE(codec, each->reward);
        CODEC_VALUE(codec, each->cluster);
    }
    CODEC_VALUE(codec, survey->drop);
    size_t count = side_count(survey, history->dim);
    if (codec->loading)
        survey->sides = NEW(struct survey_side, count);
    codec_bytes(codec, survey->sides, count * sizeof *survey->sides);
}

void survey_choose(struct survey *survey, const struct search_core *core, size_t count,
                   const struct optimum *optima) {
    struct survey chosen = {0};
    if (count)
        chosen.drop = leeway_default_drop(core_reward_scale_at(core, optima[0].reward).span);
    bool same = chosen.drop == survey->drop;
    for (size_t i = 0; i < count && i < core->problem.surveyed; i++) {
        if (!leeway_is_measurable(optimum_noise(&optima[i]), chosen.drop))
            continue;
        same &= survey->optima[chosen.count].row == optima[i].row;
        chosen.optima[chosen.count++] = optima[i];
    }
    if (same && chosen.count == survey->count)
        return;
    survey_free(survey);
    chosen.sides = NEW(struct survey_side, side_count(&chosen, core->problem.dim));
    *survey = chosen;
}

static double respond(const void *context, size_t row, double *excesses) {
    const struct subject *subject = context;
    const struct history *history = &subject->core->history;
    vector_copy(history->n_constraints, excesses, history_excesses(history, row));
    return (subject->optimum->reward - history->rewards[row]) / subject->drop;
}

static bool allows(const void *context, size_t axis, double value) {
    const struct subject *subject = context;
    const struct search_problem *problem = &subject->core->problem;
    double *unit = NEW(double, 2 * problem->dim + problem->n_screens), *point = unit + problem->dim;
    vector_copy(problem->dim, unit, history_point(&subject->core->history, subject->optimum->row));
    domain_snap(problem, unit, point);
    point[axis] = value;
    bool allowed = domain_screen(problem, point, point + problem->dim) == 0;
    free(unit);
    return allowed;
}

static double next_distance(const struct subject *subject, size_t side) {
    const struct search_core *core = subject->core;
    struct leeway leeway = {.dim = core->problem.dim,
                            .n_rows = core->history.count,
                            .n_excesses = core->history.n_constraints,
                            .axes = core->problem.axes,
                            .points = core->history.points,
                            .centre = subject->optimum->row,
                            .context = subject,
                            .respond = respond,
                            .allows = core->problem.n_screens ? allows : NULL};
    double next;
    leeway_find_probes(&leeway);
    leeway_walk(&leeway, side, &next);
    free(leeway.probes);
    return next;
}

bool survey_ask(struct survey *survey, const struct search_core *core,
                struct candidate *candidate) {
    size_t dim = core->problem.dim;
    for (size_t index = 0; index < side_count(survey, dim); index++) {
        struct survey_side *state = &survey->sides[index];
        if (state->open || state->done)
            continue;
        const struct optimum *optimum = &survey->optima[index / (2 * dim)];
        size_t side = index % (2 * dim);
        double distance = next_distance(&(struct subject){core, optimum, survey->drop}, side);
        state->done = distance == 0 || state->probes++ >= MOST_PROBES;
        if (state->done)
            continue;
        state->open = true;
        double *point = candidate->point;
        vector_copy(dim, point, history_point(&core->history, optimum->row));
        point[side / 2] = clamp(point[side / 2] + (side % 2 ? distance : -distance), 0, 1);
        *candidate = (struct candidate){point, STAGE_PROBE, optimum->cluster, index, false};
        return true;
    }
    return false;
}

void survey_tell(struct survey *survey, const struct search_core *core, uint32_t tag) {
    if (tag < side_count(survey, core->problem.dim))
        survey->sides[tag].open = false;
}
