#include "master/planning/recheck.h"

#include "common/archive/agreement.h"
#include "common/archive/problem.h"
#include "common/archive/trials.h"
#include "common/base/memory.h"
#include "common/text/number.h"

#include <math.h>
#include <string.h>

/* At a zero of the objective, a changed factor would go unseen. So rows are passed over whose
 * objective is below this share of the usual one. */
static const double negligible_share = 1e-3;
/* A point is given up once its failures in a row are this unlikely among the stored ones. */
static const double unlikely = 1e-3;
enum { LEAST_FAILURES = 3, MOST_FAILURES = 20 };
/* More would keep a short launch with few workers from getting any further. */
enum { MOST_SCENARIOS = 8 };

struct check {
    const char *import; /* the file that the row came from, or NULL for the run's own */
    size_t row;
    struct job *job;
    struct agreement *agreement;
    size_t failures;
};

struct recheck {
    const struct config *config;
    const struct sample_table *samples;
    struct scorer scorer;
    double *point, *values; /* of the row that was last restated */
    struct check *checks;
    size_t count, capacity, passed;
};

struct recheck *recheck_create(const struct config *config, const struct sample_table *samples) {
    struct recheck *recheck = NEW(struct recheck, 1);
    *recheck = (struct recheck){.config = config,
                                .samples = samples,
                                .scorer = scorer_make(config),
                                .point = NEW(double, config->space.dim),
                                .values = NEW(double, config->space.n_values)};
    return recheck;
}

void recheck_free(struct recheck *recheck) {
    if (!recheck)
        return;
    for (size_t i = 0; i < recheck->count; i++) {
        free(recheck->checks[i].job);
        agreement_free(recheck->checks[i].agreement);
    }
    scorer_free(&recheck->scorer);
    free(recheck->checks);
    free(recheck->point);
    free(recheck->values);
    free(recheck);
}

static size_t scenario_of(const struct recheck *recheck, size_t row) {
    return space_scenario(&recheck->config->space, (size_t)recheck->samples->context[row],
                          samples_case(recheck->samples, row));
}

/* Sets the values to the row's point with the config's fixed values. False if the row has no result
 * that a search would use. */
static bool restate(struct recheck *recheck, size_t row) {
    const struct space *space = &recheck->config->space;
    struct sample sample = samples_at(recheck->samples, row);
    if (sample.status != SAMPLE_OK || sample.stage == STAGE_CHECK ||
        !space_reduce(space, sample.values, recheck->point))
        return false;
    space_restate(space, scenario_of(recheck, row), sample.values, recheck->values);
    return true;
}

static bool may_simulate(struct recheck *recheck, size_t row) {
    struct objective *objective = recheck->config->objective;
    if (!restate(recheck, row))
        return false;
    size_t context = scenario_of(recheck, row);
    objective_screen(objective, context, recheck->values, recheck->scorer.screens);
    for (size_t i = 0; i < objective_shape(objective, context).n_screens; i++)
        if (!(recheck->scorer.screens[i] <= 0))
            return false;
    return true;
}

static bool has_other_fixed_values(const struct recheck *recheck, size_t row) {
    struct sample sample = samples_at(recheck->samples, row);
    return !space_in_context(&recheck->config->space, scenario_of(recheck, row), sample.values);
}

/* Which rows compete to be simulated again. */
struct candidates {
    struct row_range rows;
    size_t scenario;
    bool other_fixed; /* only those with other fixed values than the config */
};

/* Simulated rows come before those from a sheet, which are rounded. Then the better one does, as a
 * stale result does the most harm at the top of the list. */
static bool comes_before(const struct recheck *recheck, size_t row, size_t other, double floor) {
    const struct sample_table *samples = recheck->samples;
    if (other == NO_SAMPLE)
        return true;
    if (agreement_is_from_sheet(samples, row) != agreement_is_from_sheet(samples, other))
        return agreement_is_from_sheet(samples, other);
    bool telling = fabs(samples->objective[row]) > floor;
    if (telling != (fabs(samples->objective[other]) > floor))
        return telling;
    if (isnan(samples->objective[row]) || isnan(samples->objective[other]))
        return !isnan(samples->objective[row]);
    return samples_is_better(samples, trials_worst(samples, row), other,
                             objective_shape(recheck->config->objective, 0).maximize);
}

static size_t choose_row(struct recheck *recheck, struct candidates from) {
    const struct sample_table *samples = recheck->samples;
    double floor = negligible_share * agreement_usual_objective(samples, from.rows);
    size_t chosen = NO_SAMPLE;
    for (size_t row = from.rows.first; row < from.rows.end; row++)
        if (scenario_of(recheck, row) == from.scenario &&
            comes_before(recheck, row, chosen, floor) &&
            (!from.other_fixed || has_other_fixed_values(recheck, row)) &&
            may_simulate(recheck, row))
            chosen = row;
    return chosen;
}

/* Returns whether there was a row to check. */
static bool add_check(struct recheck *recheck, struct candidates from, const char *import) {
    const struct sample_table *samples = recheck->samples;
    size_t row = samples->n_outputs > 0 ? choose_row(recheck, from) : NO_SAMPLE;
    if (row == NO_SAMPLE)
        return false;
    struct job *job = job_create(recheck->config);
    job->scenario = scenario_of(recheck, row);
    restate(recheck, row);
    memcpy(job->values, recheck->values, samples->n_values * sizeof(double));
    RESERVE(recheck->checks, recheck->capacity, recheck->count + 1);
    recheck->checks[recheck->count++] =
        (struct check){import, row, job, agreement_create(samples, from.rows, row), 0};
    return true;
}

/* Contexts and cases often have data files of their own. Both change from one check to the next,
 * and of many, the newest row picks where to start, so that launches differ. `covered` marks the
 * scenarios that have a check, and may be NULL. */
static void add_checks_by_scenario(struct recheck *recheck, struct row_range rows,
                                   const bool *covered, const char *import) {
    const struct space *space = &recheck->config->space;
    size_t count = space_scenarios(space), width = space->n_contexts, added = 0;
    bool *present = NEW(bool, count);
    for (size_t row = rows.first; row < rows.end; row++)
        present[scenario_of(recheck, row)] = true;
    size_t first = rows.end > 0 ? scenario_of(recheck, rows.end - 1) : 0;
    for (size_t i = 0; i < count && added < MOST_SCENARIOS; i++) {
        size_t k = (first / width + i / width + i % width) % space_runs_per_point(space);
        size_t scenario = space_scenario(space, (first + i) % width, k);
        if (present[scenario] && !(covered && covered[scenario]))
            added += add_check(recheck, (struct candidates){rows, scenario, false}, import);
    }
    free(present);
}

static const char own_ways_on[] =
    "The archive is untouched. The ways on:\n"
    "  - undo the change: to a fixed value, or to the simulator, its modules, data or environment\n"
    "  - set run.archive to a new file, to start anew\n"
    "  - set run.recheck = false to mix old and new results, if the difference does not matter";
static const char import_ways_on[] =
    "Nothing was imported. The ways on:\n"
    "  - take the file out of run.start_from\n"
    "  - list its best points in a CSV file without outputs, so that they are simulated again\n"
    "  - set run.recheck = false to import it anyway, as for measurements from a rig";

/* Such as "with mass = 1500 in place of 1450 ", or "". The caller frees it. */
static char *describe_fixed_change(const struct recheck *recheck, size_t row,
                                   const double *values) {
    const struct space *space = &recheck->config->space;
    const double *stored = samples_at(recheck->samples, row).values;
    for (size_t i = 0; i < space->n_values; i++)
        if (stored[i] != values[i])
            return memory_printf("with %s = %s in place of %s, ", space->parameters[i].name,
                                 number_format(values[i]).text, number_format(stored[i]).text);
    return memory_printf("%s", "");
}

static bool refuse(const struct recheck *recheck, const struct check *check, const double *values,
                   struct difference difference, const char *name, struct error *error) {
    char *fixed = describe_fixed_change(recheck, check->row, values);
    char *where = check->import ? memory_printf("at one of its best points")
                                : memory_printf("at sample %zu", check->row);
    const struct space *space = &recheck->config->space;
    error_set(error, ERROR_USAGE,
              "the results in %s differ from those that this config gives now:\n"
              "  %s%s%s, %s%s was %.9g and is now %.9g\n%s",
              check->import ? check->import : recheck->config->run.archive, where,
              space->n_cases ? " in case " : "",
              space->n_cases ? space->case_names[samples_case(recheck->samples, check->row)] : "",
              fixed, name, difference.stored, difference.fresh,
              check->import ? import_ways_on : own_ways_on);
    free(fixed);
    free(where);
    return false;
}

/* No simulation is needed to see a fixed value in the objective or a constraint. */
static bool scores_alike(struct recheck *recheck, size_t row, struct error *error) {
    struct sample old = samples_at(recheck->samples, row), now = old;
    now.values = recheck->values;
    scorer_score(&recheck->scorer, &now);
    bool same_objective = now.objective == old.objective;
    if (same_objective && now.violation == old.violation)
        return true;
    struct difference difference = {.stored = same_objective ? old.violation : old.objective,
                                    .fresh = same_objective ? now.violation : now.objective};
    return refuse(recheck, &(struct check){.row = row}, recheck->values, difference,
                  same_objective ? "the violation" : "the objective", error);
}

bool recheck_add_stored(struct recheck *recheck, size_t end, bool fixed_values_changed,
                        struct error *error) {
    size_t count = space_scenarios(&recheck->config->space);
    bool *changed = NEW(bool, count), alike = true;
    for (size_t row = 0; alike && row < end; row++)
        if (has_other_fixed_values(recheck, row) && restate(recheck, row)) {
            changed[scenario_of(recheck, row)] = true;
            alike = scores_alike(recheck, row, error);
        }
    struct row_range rows = {0, end};
    for (size_t scenario = 0; alike && scenario < count; scenario++)
        changed[scenario] = changed[scenario] && fixed_values_changed &&
                            add_check(recheck, (struct candidates){rows, scenario, true}, NULL);
    if (alike)
        add_checks_by_scenario(recheck, rows, changed, NULL);
    free(changed);
    return alike;
}

void recheck_add_imported(struct recheck *recheck, size_t first, size_t end, const char *path) {
    add_checks_by_scenario(recheck, (struct row_range){first, end}, NULL, path);
}

struct job_queue recheck_jobs(struct recheck *recheck) {
    struct job_queue jobs = {0};
    for (size_t i = 0; i < recheck->count; i++)
        queue_push(&jobs, recheck->checks[i].job);
    return jobs;
}

static bool may_fail_by_chance(const struct sample_table *samples, size_t in_a_row) {
    size_t failures = 0;
    for (size_t row = 0; row < samples->count; row++)
        failures += samples->status[row] != SAMPLE_OK;
    double chance = pow((double)failures / (double)samples->count, (double)in_a_row);
    return in_a_row < LEAST_FAILURES || (in_a_row < MOST_FAILURES && chance > unlikely);
}

static bool refuse_failure(const struct recheck *recheck, const struct check *check,
                           struct error *error) {
    const struct simulation *result = &check->job->result;
    return error_set(error, ERROR_RUNTIME,
                     "the simulator now fails at a point that has a result in %s. The last of %zu "
                     "tries (%s): %s\nOnce that is mended, the same command goes on. If the "
                     "simulator has been changed, set run.archive to a new file.",
                     check->import ? check->import : recheck->config->run.archive, check->failures,
                     sample_status_names[result->status], result->message);
}

static bool judge(struct recheck *recheck, struct check *check, struct job_queue *again,
                  struct error *error) {
    struct job *job = check->job;
    bool failed = job->result.status != SAMPLE_OK;
    check->failures = failed ? check->failures + 1 : 0;
    if (failed && !may_fail_by_chance(recheck->samples, check->failures))
        return refuse_failure(recheck, check, error);
    struct difference difference;
    enum agreement_verdict verdict =
        failed ? AGREEMENT_UNDECIDED : agreement_add(check->agreement, job->outputs, &difference);
    if (verdict == AGREEMENT_DIFFERENT)
        return refuse(recheck, check, job->values, difference,
                      recheck->config->simulator.outputs[difference.output], error);
    if (verdict == AGREEMENT_SAME)
        recheck->passed++;
    else
        queue_push(again, job);
    return true;
}

bool recheck_take(struct recheck *recheck, struct job_queue *answered, struct job_queue *again,
                  struct error *error) {
    struct job_queue others = {0};
    bool sound = true;
    for (struct job *job; (job = queue_pop(answered));) {
        size_t i = 0;
        while (i < recheck->count && recheck->checks[i].job != job)
            i++;
        if (i == recheck->count)
            queue_push(&others, job);
        else if (sound)
            sound = judge(recheck, &recheck->checks[i], again, error);
    }
    *answered = others;
    return sound;
}

bool recheck_passed(const struct recheck *recheck) {
    return recheck->passed == recheck->count;
}
