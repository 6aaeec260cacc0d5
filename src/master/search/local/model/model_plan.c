#include "master/search/local/model/model_plan.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "master/search/core/domain.h"

/* How steps and probes are mixed, for each kind of model. */
struct step_settings {
    /* A step is taken while this many times its gain exceeds the hidden gain. Bolder needs fewer
     * probes, and misses more. */
    double boldness;
    double after_step; /* it is this much bolder straight after a step that did not miss */
    /* A probe's length, over the distance to go and the root of the dimension. Longer ones learn
     * more curvature and less slope. */
    double probe_share;
    double first_share; /* the very first probes are this many times as long */
    double sacrifice;   /* see struct subproblem */
};
static const struct step_settings for_cost = {2.3, 2.3, 0.9, 1, 0};
static const struct step_settings for_limits = {4, 2.3, 0.3, 2, 0};
static const struct step_settings for_residuals = {10, 100, 0.45, 1, 0};
static const struct step_settings for_continuum = {15, 100, 0.4, 0.3, 0.08};
/* Each miss in a row multiplies the boldness by this. */
static const double after_miss = 0.7;
/* Probes in one batch, as a share of the dimension and of the idle workers. A probe is useful if
 * its slope's variance is this many times what it would leave. */
static const double batch_share = 0.1, idle_share = 0.5, useful_variance = 2.5;
/* Probes that go with a step, as a share of the idle workers: normally, and in a run of secant
 * steps. The last is their share of a probe's length. */
static const double escort_shares[] = {0.4, 0.05}, escort_length = 0.3;
static const double other_lengths[] = {0.4, 2};
/* The workers that a batch frees get other points, so the next batch has to wait for them. A
 * hurried step whose batch takes more than this share of them goes on without waiting for its
 * probes. */
static const double most_awaited = 0.5;
/* A fit takes about dim^3 / 3e8 seconds, so a batch has at least (dim / this)^2 points. */
static const double amortized_dimension = 80;
/* A finer scale sees ripples that this one averages out, so it is entered slowly: by at most this
 * factor for each dimension's worth of samples. */
static const double fastest_narrowing = 0.01;
/* The least gain that is worth a step, in standard deviations of noise. */
static const double least_noisy_gain = 0.2;
/* A probe must rise by this many, and be no longer than the second number for each parameter. */
static const double visible_rise = 15, longest_noisy_probe = 0.07, least_longest_probe = 0.25;

static const struct step_settings *settings_for(const struct search_core *core) {
    size_t n_terms = component_on(core, COMPONENT_RESIDUALS) ? core->problem.n_residuals : 0;
    if (n_terms && !core->problem.groups)
        return core_is_underdetermined(core) ? &for_continuum : &for_residuals;
    return n_terms > 1 || core->history.n_constraints ? &for_limits : &for_cost;
}

static bool prefers_step(const struct iteration *iteration) {
    const struct trust *trust = iteration->trust;
    const struct local_model *model = iteration->model;
    double gain = iteration->step->gain, factor = settings_for(model->core)->boldness,
           dim = (double)model->dim;
    if (trust->probes_since_step > 2 * dim || (iteration->negligible && gain > 0))
        return true;
    if (trust->probes_since_step == 0)
        factor *=
            trust->missed_steps && model->n_residuals ? 1 : settings_for(model->core)->after_step;
    if (trust->probes_since_step < dim / 2)
        factor *= pow(after_miss, trust->missed_steps);
    bool bold_enough =
        iteration->state->merit.restoring
            ? !trust->missed_steps || trust->probes_since_step >= dim / 2
            : gain > least_noisy_gain * iteration->noise && factor * gain > iteration->hidden;
    /* A hurried step takes its probes with it. */
    return model->gp.count >= model->dim &&
           (bold_enough || (iteration->spare >= dim && gain > 0 && !trust->missed_steps));
}

/* The samples that one descent can keep busy beside its first. */
static double idle_workers(const struct search_problem *problem) {
    return fmin((double)problem->dim, (double)problem->in_flight - 1);
}

static double least_batch(const struct local_model *model) {
    return pow((double)model->dim / amortized_dimension, 2);
}

static bool plan_probes(const struct iteration *iteration, double length) {
    const struct local_model *model = iteration->model;
    const struct search_core *core = model->core;
    double dim = (double)model->dim, known = (double)model->gp.count;
    double most = fmax(fmax(batch_share * dim, idle_share * idle_workers(&core->problem)),
                       least_batch(model));
    most = fmax(most, iteration->spare);
    slope_probes_choose(&iteration->state->work->probes, &iteration->problem,
                        history_point(&core->history, model->near->centre), length,
                        useful_variance * length * length,
                        (size_t)ceil(known < dim ? dim - known : most), iteration->batch);
    iteration->trust->probes_since_step += (double)iteration->batch->count;
    return iteration->batch->count > 0;
}

/* With idle workers the probes that would follow the step go with it. */
static void plan_step(const struct iteration *iteration, double probe_length) {
    const struct local_model *model = iteration->model;
    const struct model_step *step = iteration->step;
    struct trust *trust = iteration->trust;
    vector_copy(model->dim, batch_add(iteration->batch), step->trial.point);
    trust->predicted = step->gain;
    trust->confidence = step->gain / (step->gain + iteration->hidden / 4);
    trust->step_length = step->length;
    trust->idle_steps = iteration->negligible            ? trust->idle_steps + 1
                        : iteration->problem.rim->active ? 0
                                                         : trust->idle_steps;
    bool secant = model->n_residuals && !model->near->fitted.creeping;
    double escort =
        iteration->negligible ? 0 : escort_shares[secant] * idle_workers(&model->core->problem);
    if (!iteration->negligible)
        escort = fmax(escort, iteration->spare);
    slope_probes_choose(&iteration->state->work->probes, &iteration->problem, step->trial.point,
                        escort_length * probe_length, 0,
                        (size_t)fmax(escort, least_batch(model)) + 1, iteration->batch);
    /* Workers beyond those try a shorter and a longer step. */
    for (size_t k = 0; k < LENGTH(other_lengths) && (double)iteration->batch->count <= escort;
         k++) {
        double *point = batch_add(iteration->batch);
        for (size_t i = 0; i < model->dim; i++) {
            double from = history_point(&model->core->history, model->near->centre)[i];
            point[i] = from + other_lengths[k] * (step->trial.point[i] - from);
        }
        domain_repair(&model->core->problem, point);
    }
    if (iteration->spare > 0 &&
        (double)iteration->batch->count > most_awaited * (iteration->spare + 1))
        iteration->batch->optional = iteration->batch->count - 1;
}

static double probe_share(const struct search_core *core) {
    return settings_for(core)->probe_share / sqrt((double)core->problem.dim);
}

void model_plan_first_probe(struct search_core *core, const double *centre, size_t axis,
                            double radius, struct batch *batch) {
    slope_probes_along(core, centre, axis,
                       settings_for(core)->first_share * probe_share(core) * radius, batch);
}

double model_plan_sacrifice(const struct local_model *model) {
    return settings_for(model->core)->sacrifice;
}

void model_plan(const struct iteration *iteration) {
    struct local_model *model = iteration->model;
    struct neighbourhood *near = &iteration->state->near;
    struct trust *trust = iteration->trust;
    const struct model_step *step = iteration->step;
    double unit = near->fitted.unit, curvature = local_model_curvature(model),
           dim = (double)model->dim;
    /* The distance to the optimum, with what the uncertain slope may add. */
    double to_go =
        hypot(step->length, unit * sqrt(2 * iteration->hidden / (curvature + step->trial.damping)));
    to_go = fmin(fmax(to_go, unit * pow(fastest_narrowing, iteration->new_samples / dim)),
                 trust->radius);
    double least = fmin(unit * sqrt(2 * visible_rise * iteration->noise / curvature),
                        fmax(least_longest_probe, longest_noisy_probe * sqrt(dim)));
    double length = fmax(probe_share(model->core) * to_go, least) / unit;
    trust->radius = fmax(trust->radius, fmin(least, 2 * trust->radius));
    if (prefers_step(iteration) || !plan_probes(iteration, length)) {
        if (step->gain > 0) {
            plan_step(iteration, length);
        } else {
            trust->radius /= 2;
            trust->probes_since_step = 0;
        }
    }
    local_model_learn_metric(model, near, iteration->new_samples);
    near->fitted.unit = fmax(to_go, least);
}
