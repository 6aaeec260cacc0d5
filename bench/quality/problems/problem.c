#include "problem.h"

#include "families.h"

#include "common/base/memory.h"
#include "worker/backends/builtin/functions.h"

#include <string.h>

/* Far from the streams that a search with the same seed uses. */
#define INSTANCE_STREAM (UINT64_C(1) << 40)

struct member {
    const char *name, *group;
    family_draw *draw;
    size_t dim, n_optima, budget;
};

static const struct member members[] = {
    {"peaks-2", "smooth", draw_peaks, 2, 6, 5000},
    {"peaks-5", "smooth", draw_peaks, 5, 4, 10000},
    {"peaks-10", "smooth", draw_peaks, 10, 4, 20000},
    {"peaks-30", "smooth", draw_peaks, 30, 4, 50000},
    {"peaks-50", "large", draw_peaks, 50, 4, 80000},
    {"ridges-5", "smooth", draw_ridges, 5, 4, 20000},
    {"ridges-20", "smooth", draw_ridges, 20, 4, 100000},
    {"bounds-5", "smooth", draw_bounds, 5, 4, 10000},
    {"bounds-20", "smooth", draw_bounds, 20, 4, 40000},
    {"valleys-2", "smooth", draw_valleys, 2, 4, 10000},
    {"valleys-10", "smooth", draw_valleys, 10, 4, 60000},
    {"roots-3", "smooth", draw_roots, 3, 8, 10000},
    {"roots-8", "smooth", draw_roots, 8, 16, 60000},
    {"wells-30", "smooth", draw_wells, 30, 4, 30000},
    {"fit-3", "targets", draw_fit, 3, 8, 5000},
    {"fit-8", "targets", draw_fit, 8, 16, 20000},
    {"fit-30", "targets", draw_fit, 30, 8, 30000},
    {"misfit-12", "targets", draw_misfit, 12, 8, 20000},
    {"spectrum-9", "targets", draw_spectrum, 9, 6, 20000},
    {"kinks-5", "rough", draw_kinks, 5, 4, 40000},
    {"kinks-30", "rough", draw_kinks, 30, 4, 200000},
    {"creases-10", "rough", draw_creases, 10, 4, 100000},
    {"noisy-5", "rough", draw_noisy, 5, 4, 20000},
    {"noisy-30", "rough", draw_noisy, 30, 4, 100000},
    {"funnels-2", "rough", draw_funnels, 2, 4, 20000},
    {"funnels-6", "rough", draw_funnels, 6, 4, 150000},
    {"lattice-8", "single", draw_lattice, 8, 1, 20000},
    {"ripples-5", "single", draw_ripples, 5, 1, 20000},
    {"keel-10", "single", draw_keel, 10, 1, 20000},
    {"gearshift", "gearshift", NULL, 30, 4, 12000},
};

const char *problem_name(size_t index) {
    return index < LENGTH(members) ? members[index].name : function_name(index - LENGTH(members));
}

const char *problem_group(size_t index) {
    const char *name = problem_name(index);
    if (!name)
        return NULL;
    if (index < LENGTH(members))
        return members[index].group;
    return strncmp(name, "cec", 3) == 0 ? "cec" : "report";
}

static double evaluate_builtin(const struct problem *problem, const double *x, double *residuals) {
    (void)residuals;
    return function_evaluate(problem->instance, x);
}

static void release_builtin(void *instance) {
    function_close(instance);
    free(instance);
}

static bool open_builtin(struct problem *problem, const char *cec_data, struct error *error) {
    struct function function;
    if (!function_open(&function, problem->name, cec_data, error))
        return false;
    problem->dim = function.dim;
    for (size_t i = 0; i < function.dim; i++)
        problem->axes[i] = (struct axis){.min = function.lower[i], .max = function.upper[i]};
    problem->budget = function.budget;
    problem->n_optima = function.n_optima;
    problem->best = function.best;
    problem->radius = function.radius;
    problem->evaluate = evaluate_builtin;
    problem->instance = memory_clone(&function, 1, sizeof function);
    problem->release = release_builtin;
    return true;
}

static bool open_member(struct problem *problem, const struct member *member, uint64_t seed,
                        struct error *error) {
    struct rng rng = rng_make(seed, INSTANCE_STREAM + member->dim);
    problem->dim = member->dim;
    for (size_t i = 0; i < member->dim; i++)
        problem->axes[i] = (struct axis){.min = -5, .max = 5};
    problem->budget = member->budget;
    problem->n_optima = member->n_optima;
    problem->release = free;
    if (!member->draw)
        return open_gearshift(problem, error);
    member->draw(problem, &rng);
    return true;
}

bool problem_open(struct problem *problem, const char *name, uint64_t seed, const char *cec_data,
                  struct error *error) {
    size_t index = 0;
    while (problem_name(index) && strcmp(problem_name(index), name) != 0)
        index++;
    if (!problem_name(index))
        return error_set(error, ERROR_USAGE, "there is no problem \"%s\"", name);
    *problem = (struct problem){
        .name = problem_name(index), .group = problem_group(index), .accuracy = 1e-5};
    if (index >= LENGTH(members))
        return open_builtin(problem, cec_data, error);
    return open_member(problem, &members[index], seed, error);
}

void problem_close(struct problem *problem) {
    problem->release(problem->instance);
    free(problem->optima);
}
