#include "tool/uncertainty/scatter.h"

#include "common/archive/trials.h"
#include "common/base/linalg.h"
#include "common/base/memory.h"

/* A group with fewer degrees of freedom takes the scatter of all. */
static const double least_freedom = 0.5;

/* A target or a trace that has residuals, unless it is one-sided. */
struct part {
    const struct trace_fit *fit; /* NULL for one number */
    double weight;
    bool has_sigma;
};

/* In the order of their residuals. The caller frees the list. */
static size_t list_parts(const struct config *config, size_t scenario, struct part **parts) {
    size_t count = 0, n_targets = objective_shape(config->objective, scenario).n_targets;
    *parts = NEW(struct part, n_targets + config->simulator.n_outputs);
    for (size_t i = 0; i < n_targets; i++) {
        const struct target *target = objective_target(config->objective, scenario, i);
        if (!target_count_limits(target))
            (*parts)[count++] =
                (struct part){target_fit(target), target->weight, !isnan(target->sigma)};
    }
    const struct trace_fit *fit;
    for (size_t i = 0; (fit = objective_formula_fit(config->objective, scenario, i)); i++)
        (*parts)[count++] = (struct part){fit, 1, false};
    return count;
}

static const char *obstacle_of(struct part part) {
    if (!part.fit || part.weight == 0)
        return NULL;
    if (part.fit->kind == FIT_KGE)
        return "cannot use KGE, whose components are no independent measurements; fit with the "
               "measure \"error\"";
    return part.fit->n_points ? NULL
                              : "needs to know how many points are compared; write the trace's "
                                "from and to as dates";
}

const char *scatter_obstacle(const struct config *config, size_t context) {
    const char *obstacle = NULL;
    for (size_t k = 0; !obstacle && k < space_runs_per_point(&config->space); k++) {
        struct part *parts;
        size_t count = list_parts(config, space_scenario(&config->space, context, k), &parts);
        for (size_t i = 0; !obstacle && i < count; i++)
            obstacle = obstacle_of(parts[i]);
        free(parts);
    }
    return obstacle;
}

/* What the objective multiplies a trace's misses by, apart from the target's weight. */
static double trace_factor(struct part part, const double *misses, const double *residuals) {
    double factor = vector_length(part.fit->count, residuals) /
                    vector_length(part.fit->count, misses + part.fit->first) / sqrt(part.weight);
    return isnormal(factor) ? factor : 1 / sqrt((double)part.fit->n_points);
}

/* Returns the place after its residuals. */
static size_t add_part(struct scatter *scatter, struct part part, struct sample sample,
                       size_t first) {
    size_t count = part.fit ? part.fit->count : 1;
    if (part.weight == 0)
        return first + count;
    bool own = part.fit && !part.has_sigma;
    size_t group = own ? 1 + part.fit->output : 0;
    scatter->groups[group].measurements += part.fit ? part.fit->n_points : 1;
    scatter->groups[group].estimated |= !part.has_sigma;
    vector_fill(count, scatter->deviations + first,
                own ? trace_factor(part, sample.traces.values, scatter->residuals + first) : 1);
    for (size_t i = first; i < first + count; i++)
        scatter->group_of[i] = group;
    return first + count;
}

struct scatter scatter_make(struct trial_scorer *scorer, const struct sample_table *samples,
                            size_t row) {
    const struct config *config = scorer->simulation.config;
    size_t context = (size_t)samples->context[row], *rows = trials_rows(samples, row);
    struct trial_shape shape = trial_scorer_shape(scorer, context);
    size_t n_terms = shape.n_terms - shape.n_one_sided, n_groups = 1 + config->simulator.n_outputs;
    trial_scorer_stack(scorer, samples, row);
    struct scatter scatter = {n_terms,
                              n_groups,
                              memory_clone(scorer->terms, n_terms, sizeof(double)),
                              NEW(double, n_terms),
                              NEW(size_t, n_terms),
                              NEW(struct scatter_group, n_groups)};
    for (size_t k = 0, next = 0; k < space_runs_per_point(&config->space); k++) {
        struct part *parts;
        size_t count = list_parts(config, space_scenario(&config->space, context, k), &parts);
        for (size_t i = 0; i < count; i++)
            next = add_part(&scatter, parts[i], samples_at(samples, rows[k]), next);
        free(parts);
    }
    free(rows);
    return scatter;
}

void scatter_free(struct scatter *scatter) {
    free(scatter->residuals);
    free(scatter->deviations);
    free(scatter->group_of);
    free(scatter->groups);
}

/* A group loses as many degrees of freedom as its leverages add up to. Returns the total. */
static struct scatter_group tally_groups(struct scatter *scatter, const struct slopes *slopes,
                                         const bool *determined) {
    for (size_t i = 0; i < scatter->n_terms; i++) {
        struct scatter_group *group = &scatter->groups[scatter->group_of[i]];
        double left = scatter->residuals[i];
        for (size_t k = 0; k < slopes->dim; k++) {
            double image = determined[k] ? slopes->images[k * scatter->n_terms + i] : 0;
            left -= slopes->pulls[k] * image;
            group->freedom -= image * image;
        }
        if (scatter->deviations[i] > 0)
            group->squares += pow(left / scatter->deviations[i], 2);
    }
    struct scatter_group all = {0};
    for (size_t g = 0; g < scatter->n_groups; g++) {
        scatter->groups[g].freedom += (double)scatter->groups[g].measurements;
        all.squares += scatter->groups[g].squares;
        all.freedom += scatter->groups[g].freedom;
    }
    return all;
}

static double deviation_of(struct scatter_group group) {
    return group.freedom >= least_freedom ? sqrt(group.squares / group.freedom) : NAN;
}

double scatter_estimate(struct scatter *scatter, const struct slopes *slopes,
                        const bool *determined) {
    struct scatter_group all = tally_groups(scatter, slopes, determined);
    for (size_t g = 0; g < scatter->n_groups; g++)
        if (scatter->groups[g].freedom < least_freedom) {
            scatter->groups[g].squares = all.squares;
            scatter->groups[g].freedom = all.freedom;
        }
    for (size_t i = 0; i < scatter->n_terms; i++) {
        struct scatter_group group = scatter->groups[scatter->group_of[i]];
        scatter->deviations[i] *= group.estimated ? deviation_of(group) : 1;
    }
    return deviation_of(all);
}

/* The Welch-Satterthwaite equation. */
size_t scatter_freedom(const struct scatter *scatter, const double *shares) {
    double *parts = NEW(double, scatter->n_groups), inverse = 0, most = 0;
    double length = vector_length(scatter->n_terms, shares);
    for (size_t i = 0; length > 0 && i < scatter->n_terms; i++)
        parts[scatter->group_of[i]] += pow(shares[i] / length, 2);
    for (size_t g = 0; g < scatter->n_groups; g++) {
        struct scatter_group group = scatter->groups[g];
        inverse += group.estimated ? parts[g] * parts[g] / group.freedom : 0;
        most += group.measurements ? group.freedom : 0;
    }
    free(parts);
    return inverse > 0 ? (size_t)fmax(round(fmin(1 / inverse, most)), 1) : SIZE_MAX;
}
