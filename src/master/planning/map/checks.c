#include "master/planning/map/checks.h"

#include "common/archive/trials.h"
#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/planning/map/overlap.h"

/* A check stands while the table's point has moved less than this, in the cube. */
static const double same_point = 1e-3;
/* The contexts are too far apart where the table loses this share of the way from the best
 * objective to a typical point's, and this many tolerances. */
static const double coarse_share = 1e-3, coarse_tolerances = 2;
/* After so many failures and no success, the simulator takes no values between the contexts'. */
enum { MOST_FAILURES = 5 };
/* A check that fails may have been unlucky, and is simulated up to so often. */
enum { MOST_TRIES = 3 };

static bool place_in_grid(const struct checks *checks, size_t context, double *place) {
    const struct lookup_table *table = &checks->policy->table;
    const struct lookup_map *map = &table->maps[policy_map_of(checks->policy, context)];
    const struct space *space = &checks->config->space;
    for (size_t k = 0; k < table->n_variables; k++) {
        const struct lookup_levels *levels = &map->levels[k];
        size_t value = table->variables[k].value, next = 0;
        place[value] = space->fixed[context * space->n_values + value];
        while (next < levels->count && levels->values[next] <= place[value])
            next++;
        if (next < levels->count)
            place[value] = place[value] / 2 + levels->values[next] / 2;
        else if (levels->count > 1)
            return false;
    }
    return map->n_contexts > 1;
}

static size_t farthest_neighbour(const struct graph *graph, size_t context) {
    const struct graph_node *node = &graph->nodes[context];
    size_t n = node->n_neighbours;
    while (n > 0 && !graph_same_map(graph, context, node->neighbours[n - 1]))
        n--;
    return n ? node->neighbours[n - 1] : context;
}

static bool place_among_scattered(const struct checks *checks, size_t context, double *place) {
    const struct lookup_table *table = &checks->policy->table;
    const struct space *space = &checks->config->space;
    size_t other = farthest_neighbour(&checks->branches->graph, context);
    for (size_t k = 0; k < table->n_variables; k++) {
        const double *column = space->fixed + table->variables[k].value;
        place[table->variables[k].value] =
            column[context * space->n_values] / 2 + column[other * space->n_values] / 2;
    }
    return other > context || farthest_neighbour(&checks->branches->graph, other) != context;
}

/* Contexts with files of their own have nothing between them. */
void checks_init(struct checks *checks, const struct config *config,
                 const struct sample_table *samples, const struct branches *branches) {
    const struct space *space = &config->space;
    *checks = (struct checks){config,
                              samples,
                              branches,
                              policy_create(config),
                              NEW(struct cell, space->n_contexts),
                              NEW(double, space->n_contexts * space->n_values),
                              .context = space->n_contexts};
    vector_fill(space->n_contexts * space->n_values, checks->places, NAN);
    const struct policy *policy = checks->policy;
    if (policy->obstacle || (config->simulator.varies && !space->n_cases))
        return;
    for (size_t c = 0; c < space->n_contexts; c++)
        checks->cells[c].exists =
            (policy->table.maps[policy_map_of(policy, c)].is_grid
                 ? place_in_grid
                 : place_among_scattered)(checks, c, checks->places + c * space->n_values);
}

void checks_free(struct checks *checks) {
    for (size_t c = 0; c < checks->config->space.n_contexts; c++)
        free(checks->cells[c].rows);
    policy_destroy(checks->policy);
    free(checks->cells);
    free(checks->places);
}

void checks_transfer(struct checks *checks, struct codec *codec) {
    codec_index(codec, &checks->context, checks->config->space.n_contexts + 1);
    CODEC_VALUE(codec, checks->track);
    codec_flag(codec, &checks->outdated);
}

static void set_place(const struct checks *checks, size_t context, double *values) {
    const struct space *space = &checks->config->space;
    for (size_t i = context * space->n_values; i < (context + 1) * space->n_values; i++)
        *values++ = isnan(checks->places[i]) ? space->fixed[i] : checks->places[i];
}

/* The policy holds the branch's entries around one place at a time, as its branch 1. */
static bool look_up(const struct checks *checks, size_t context, size_t branch, double *point,
                    struct policy_answer *answer) {
    const struct space *space = &checks->config->space;
    double *values = NEW(double, space->n_values);
    set_place(checks, context, values);
    policy_look_up(checks->policy, values, 1, false, answer);
    for (size_t i = 0; i < answer->stencil.count; i++) {
        size_t corner = policy_corner(checks->policy, answer, i);
        size_t row = overlap_entry(checks->branches, branch, corner).row;
        policy_clear(checks->policy, corner);
        if (row == NO_ROW)
            continue;
        const double *unit = history_point(checks->branches->sites[corner].history, row);
        for (size_t j = 0; j < space->dim; j++)
            point[j] = axis_from_unit(&space->axes[j], unit[j]);
        policy_set(checks->policy, corner, 1, point, 0, 0);
    }
    set_place(checks, context, values);
    bool found = policy_look_up(checks->policy, values, 1, false, answer) == LOOKUP_OK &&
                 space_reduce(space, values, point);
    free(values);
    return found;
}

static bool is_check_of(const struct checks *checks, size_t context, const double *point,
                        size_t row) {
    const struct space *space = &checks->config->space;
    const double *values = samples_at(checks->samples, row).values;
    const double *place = checks->places + context * space->n_values;
    double *own = NEW(double, space->dim), distance2 = 0;
    bool same = space_reduce(space, values, own);
    for (size_t i = 0; i < space->n_values; i++)
        same &= isnan(place[i]) || place[i] == values[i];
    for (size_t j = 0; same && j < space->dim; j++)
        distance2 +=
            pow(axis_to_unit(&space->axes[j], own[j]) - axis_to_unit(&space->axes[j], point[j]), 2);
    free(own);
    return same && distance2 < same_point * same_point;
}

static size_t find_row(const struct checks *checks, size_t context, const double *point) {
    const struct cell *cell = &checks->cells[context];
    for (size_t i = cell->n_rows; i-- > 0;)
        if (is_check_of(checks, context, point, cell->rows[i]))
            return cell->rows[i];
    return NO_SAMPLE;
}

static bool is_due(const struct checks *checks, size_t context, const double *point) {
    const struct cell *cell = &checks->cells[context];
    size_t tries = 0;
    for (size_t i = 0; i < cell->n_rows; i++) {
        if (!is_check_of(checks, context, point, cell->rows[i]))
            continue;
        if (checks->samples->status[cell->rows[i]] == SAMPLE_OK)
            return false;
        tries++;
    }
    return tries < MOST_TRIES;
}

static bool has_given_up(const struct checks *checks) {
    return checks->failures >= MOST_FAILURES && !checks->successes;
}

bool checks_are_done(const struct checks *checks) {
    return has_given_up(checks) ||
           (checks->context == checks->config->space.n_contexts && !checks->outdated);
}

bool checks_next(struct checks *checks, size_t n_open, size_t *context, double *point) {
    const struct branches *branches = checks->branches;
    if (checks->context == branches->graph.count && checks->outdated && !n_open) {
        checks->context = checks->track = 0;
        checks->outdated = false;
    }
    struct policy_answer answer;
    for (; checks->context < branches->graph.count && !has_given_up(checks);
         checks->context++, checks->track = 0) {
        *context = checks->context;
        while (checks->cells[*context].exists &&
               checks->track < 2 * tracks_count(branches->sites[*context].tracks)) {
            size_t turn = checks->track++;
            size_t branch = (turn % 2 ? overlap_branch : branches_of)(branches, *context, turn / 2);
            if (branch != NO_BRANCH && look_up(checks, *context, branch, point, &answer) &&
                is_due(checks, *context, point))
                return true;
        }
    }
    return false;
}

void checks_take(struct checks *checks, size_t row) {
    struct cell *cell = &checks->cells[checks->samples->context[row]];
    RESERVE(cell->rows, cell->capacity, cell->n_rows + 1);
    cell->rows[cell->n_rows++] = row;
    bool failed = checks->samples->status[row] != SAMPLE_OK;
    *(failed ? &checks->failures : &checks->successes) += 1;
    checks->outdated |= failed;
}

static double sum_of_squares(struct objective_shape shape, const double *residuals) {
    double sum = 0;
    for (size_t k = 0; k < shape.n_residuals; k++)
        sum += pow(k + shape.n_one_sided < shape.n_residuals ? residuals[k] : fmax(residuals[k], 0),
                   2);
    return sum;
}

/* A row is scored by one context's targets. Residuals are linear in those, so blending the corners'
 * residuals blends their targets. Returns what that adds to the objective. */
static double blend_targets(const struct checks *checks, struct scorer *scorer, size_t row,
                            const struct policy_answer *answer) {
    const struct config *config = checks->config;
    struct sample sample = samples_at(checks->samples, row);
    struct objective_shape shape =
        objective_shape(config->objective, space_scenario(&config->space, (size_t)sample.context,
                                                          (size_t)sample.case_index));
    double *blend = NEW(double, shape.n_residuals), change = 0;
    scorer_score(scorer, &sample);
    change -= sum_of_squares(shape, scorer->score.residuals);
    bool alike = true;
    for (size_t i = 0; alike && i < answer->stencil.count; i++) {
        size_t corner = policy_corner(checks->policy, answer, i);
        struct objective_shape other = objective_shape(
            config->objective, space_scenario(&config->space, corner, (size_t)sample.case_index));
        sample.context = (int32_t)corner;
        scorer_score(scorer, &sample);
        alike = other.n_residuals == shape.n_residuals && other.n_one_sided == shape.n_one_sided &&
                sample.status == SAMPLE_OK;
        if (alike)
            vector_add(shape.n_residuals, blend, answer->stencil.weights[i],
                       scorer->score.residuals);
    }
    change += sum_of_squares(shape, blend);
    free(blend);
    return alike ? change : 0;
}

static double objective_at(const struct checks *checks, struct scorer *scorer, size_t row,
                           const struct policy_answer *answer) {
    double objective = checks->samples->objective[row];
    if (isnan(objective) || objective_formula(checks->config->objective))
        return objective;
    size_t *rows = trials_rows(checks->samples, row);
    for (size_t k = 0; k < space_runs_per_point(&checks->config->space); k++)
        objective += blend_targets(checks, scorer, rows[k], answer);
    free(rows);
    return fmax(objective, 0);
}

bool checks_result(const struct checks *checks, struct trial_scorer *scorer, size_t context,
                   size_t branch, struct entry_filter filter, struct archive_check *result) {
    double *point = NEW(double, checks->config->space.dim);
    struct policy_answer answer;
    size_t row = checks->cells[context].n_rows && checks->cells[context].exists &&
                         look_up(checks, context, branch, point, &answer)
                     ? find_row(checks, context, point)
                     : NO_SAMPLE;
    free(point);
    if (row == NO_SAMPLE)
        return false;
    double sign = objective_shape(checks->config->objective, 0).maximize ? 1 : -1;
    double reward = 0, harmless = coarse_share * branches_scale(checks->branches, context).span;
    for (size_t i = 0; i < answer.stencil.count; i++) {
        size_t corner = policy_corner(checks->policy, &answer, i);
        if (!filter.has(filter.data, corner, branch))
            return false;
        struct optimum optimum = overlap_entry(checks->branches, branch, corner);
        reward +=
            answer.stencil.weights[i] * (optimum.reward - trial_scorer_least_cost(scorer, corner));
        harmless = fmax(harmless, coarse_tolerances * optimum.tolerance);
    }
    *result =
        (struct archive_check){row, objective_at(checks, &scorer->simulation, row, &answer),
                               sign * reward + 0.0, .feasible = checks->samples->feasible[row]};
    result->coarse = !result->feasible || !(reward - sign * result->objective <= harmless);
    return true;
}
