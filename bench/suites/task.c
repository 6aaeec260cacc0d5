#include "task.h"

#include "lattices.h"
#include "more_wild.h"
#include "nist.h"

#include "common/base/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Relative, but for the gear shift's. */
#define NIST_ACCURACY 1e-6
#define DESIGN_ACCURACY 1e-4
#define GEARSHIFT_TARGET 0.01

enum { FIT_BUDGET_A_POINT = 200, DESIGN_BUDGET = 3000, GEARSHIFT_BUDGET = 2000 };

/* Each fills in the source, and what it knows better than task_describe; false past its end. */
typedef bool describer(struct task *task, size_t index);

static bool describe_more_wild(struct task *task, size_t index) {
    const struct more_wild *problem = &more_wild[index];
    task->source = problem->source;
    task->target = problem->target;
    /* Instances of one function stay together. */
    task->for_tuning = problem->function % 2;
    return task->source.name != NULL;
}

static bool describe_nist(struct task *task, size_t index) {
    task->source = nist[index];
    return task->source.name != NULL;
}

static bool describe_more_nist(struct task *task, size_t index) {
    task->source = more_nist[index];
    return task->source.name != NULL;
}

static bool describe_cec(struct task *task, size_t index) {
    task->source = cec_2006[index];
    return task->source.name != NULL;
}

static bool is_continuous(const struct published *source) {
    for (size_t i = 0; i < source->dim; i++)
        if (source->step[i] > 0)
            return false;
    return true;
}

static bool describe_more_designs(struct task *task, size_t index) {
    const struct published *const sets[] = {hock_schittkowski, designs};
    for (size_t set = 0; set < LENGTH(sets); set++)
        for (const struct published *source = sets[set]; source->name; source++)
            if (source->n_constraints && is_continuous(source) && index-- == 0)
                task->source = *source;
    return task->source.name != NULL;
}

/* Each problem comes with its grid and then without. */
static bool describe_lattice(struct task *task, size_t index) {
    task->source = lattice_source(index / 2, index % 2 == 0);
    task->for_tuning = index / 2 % 2 == 0;
    task->budget = DESIGN_BUDGET;
    if (task->source.name && index % 2)
        snprintf(task->name, sizeof task->name, "%s:free", task->source.name);
    return task->source.name != NULL;
}

static bool describe_gearshift(struct task *task, size_t index) {
    task->source.name = "gearshift";
    task->target = GEARSHIFT_TARGET;
    task->budget = GEARSHIFT_BUDGET;
    return index == 0;
}

bool task_describe(struct task *task, size_t index) {
    static const struct {
        const char *name;
        describer *describe;
    } groups[] = {{"more-wild", describe_more_wild},       {"nist", describe_nist},
                  {"more-nist", describe_more_nist},       {"cec-2006", describe_cec},
                  {"more-designs", describe_more_designs}, {"steps", describe_lattice},
                  {"gearshift", describe_gearshift}};
    for (size_t group = 0; group < LENGTH(groups); group++)
        for (size_t member = 0;; member++) {
            *task = (struct task){.group = groups[group].name, .for_tuning = member % 2 == 0};
            if (!groups[group].describe(task, member))
                break;
            if (!*task->name)
                snprintf(task->name, sizeof task->name, "%s", task->source.name);
            if (index-- == 0)
                return true;
        }
    return false;
}

bool task_needs_files(const struct task *task) {
    return strstr(task->group, "nist") && !task->source.n_residuals;
}

static bool load_gearshift(struct task *task, struct error *error) {
    if (!problem_open(&task->gearshift, task->name, 0, NULL, error))
        return false;
    task->dim = task->gearshift.dim;
    task->n_residuals = task->gearshift.n_residuals;
    memcpy(task->axes, task->gearshift.axes, sizeof task->axes);
    return true;
}

static bool load(struct task *task, uint64_t seed, const char *nist_folder, struct error *error) {
    struct published *source = &task->source;
    if (!source->formula)
        return load_gearshift(task, error);
    if (task_needs_files(task) && !(task->data = nist_read(source, nist_folder, error)))
        return false;
    if (strcmp(task->group, "steps") == 0)
        task->data = lattice_draw(source, seed);
    task->dim = source->dim;
    task->n_residuals = source->n_residuals;
    task->n_constraints = source->n_constraints;
    published_axes(source, task->axes);
    if (!task->budget)
        task->budget = task->n_residuals ? FIT_BUDGET_A_POINT * (task->dim + 1) : DESIGN_BUDGET;
    if (task->target == 0)
        task->target =
            source->best +
            fabs(source->best) * (strstr(task->group, "nist") ? NIST_ACCURACY : DESIGN_ACCURACY);
    return true;
}

struct task *task_open(const char *name, uint64_t seed, const char *nist_folder,
                       struct error *error) {
    struct task task;
    for (size_t index = 0; task_describe(&task, index); index++)
        if (strcmp(task.name, name) == 0)
            return load(&task, seed, nist_folder, error) ? memory_clone(&task, 1, sizeof task)
                                                         : NULL;
    error_set(error, ERROR_USAGE, "there is no problem \"%s\"", name);
    return NULL;
}

void task_close(struct task *task) {
    if (!task->source.formula)
        problem_close(&task->gearshift);
    free(task->data);
    free(task);
}

double task_evaluate(struct task *task, const double *x, double *outputs) {
    double objective = task->source.formula
                           ? published_evaluate(&task->source, x, outputs)
                           : -task->gearshift.evaluate(&task->gearshift, x, outputs);
    bool solves = objective <= task->target;
    for (size_t k = 0; k < task->n_constraints; k++) {
        outputs[k] = outputs[k + 1];
        solves &= outputs[k] <= task->slack;
        objective = isfinite(outputs[k]) ? objective : NAN;
    }
    task->evaluations += !task->solved;
    task->solved |= solves;
    return isfinite(objective) ? objective : NAN;
}

double task_evaluate_unit(struct task *task, const double *unit, double *outputs) {
    double x[PROBLEM_MAX_DIM];
    for (size_t i = 0; i < task->dim; i++)
        x[i] = axis_from_unit(&task->axes[i], unit[i]);
    return task_evaluate(task, x, outputs);
}
