/* A plugin with seeded families of problems whose optima are known in every context. Its options
 * are "FAMILY PARAMETERS VARIABLES SEED", and maybe the microseconds that a simulation takes.
 * Parameters x and variables u lie in [0, 1]. Each branch has a centre c(u) that moves along a
 * curve, and its own skewed coordinates
 *
 *     z = diag(s(u)) R (x - c(u)),      w_i = z_i (1 + tanh(z_(i+1)) / 3). */
#include "common/base/linalg.h"
#include "common/base/memory.h"

#include <mmopt/simulator.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_PARAMETERS = 30, MOST_VARIABLES = 3, BRANCHES = 3 };
enum kind { BOWLS, WELLS, VALLEYS, LIMITED, UNRELATED, ROOTS, MISFITS, KINDS };
static const char *const kind_names[KINDS] = {"bowls",     "wells", "valleys", "limited",
                                              "unrelated", "roots", "misfits"};
/* The last branch exists only above this first variable. */
static const double late_start = 0.4;

/* a + b'(u - 1/2) + c sin(f'u + phase) */
struct curve {
    double level, slopes[MOST_VARIABLES], swing, frequencies[MOST_VARIABLES], phase;
};

struct branch {
    struct curve centre[MOST_PARAMETERS], log_scale[MOST_PARAMETERS], height;
    double rotation[MOST_PARAMETERS * MOST_PARAMETERS];
};

struct family {
    enum kind kind;
    size_t dim, n_variables;
    uint64_t seed, stream, microseconds;
    struct branch branches[BRANCHES];
};

static double between(struct rng *rng, double low, double high) {
    return low + (high - low) * rng_uniform(rng);
}

static struct curve draw_curve(struct rng *rng, size_t n_variables, double level, double size) {
    struct curve curve = {level, .swing = size / 4, .phase = between(rng, 0, 2 * M_PI)};
    for (size_t k = 0; k < n_variables; k++) {
        curve.slopes[k] = between(rng, -size, size) * 1.5 / (double)n_variables;
        curve.frequencies[k] = between(rng, 1, 4) / sqrt((double)n_variables);
    }
    return curve;
}

static double curve_at(const struct family *family, const struct curve *curve, const double *u) {
    double sum = curve->level;
    for (size_t k = 0; k < family->n_variables; k++)
        sum += curve->slopes[k] * (u[k] - 0.5);
    return sum + curve->swing *
                     sin(vector_dot(family->n_variables, curve->frequencies, u) + curve->phase);
}

/* The first two parameters keep the branches apart, on a circle. */
static void draw_branches(struct family *family, uint64_t stream) {
    struct rng rng = rng_make(family->seed, family->stream = stream);
    size_t dim = family->dim;
    double turn = rng_uniform(&rng);
    for (size_t b = 0; b < BRANCHES; b++) {
        struct branch *branch = &family->branches[b];
        for (size_t i = 0; i < dim; i++) {
            double level =
                i < 2 ? 0.5 + 0.3 * cos(2 * M_PI * (turn + (double)b / BRANCHES - (double)i / 4))
                      : between(&rng, 0.2, 0.8);
            branch->centre[i] = draw_curve(&rng, family->n_variables,
                                           family->kind == ROOTS ? 0.4 + 0.2 * level : level, 0.18);
            branch->log_scale[i] =
                draw_curve(&rng, family->n_variables, between(&rng, 0, log(4)), 0.3);
            double *row = branch->rotation + i * dim;
            for (size_t j = 0; j < dim; j++)
                row[j] = between(&rng, -1, 1);
            vector_orthonormalize(dim, row, i, branch->rotation);
        }
        branch->height = draw_curve(&rng, family->n_variables, 0, 0.02);
    }
}

static void enter_context(struct family *family, const double *u) {
    uint64_t stream = 0;
    for (size_t k = 0; family->kind == UNRELATED && k < family->n_variables; k++)
        stream = 1009 * stream + (uint64_t)lround(1000 * u[k]);
    if (stream != family->stream)
        draw_branches(family, stream);
}

static void find_coordinates(const struct family *family, const struct branch *branch,
                             const double *x, const double *u, double *z, double *w) {
    size_t dim = family->dim;
    for (size_t i = 0; i < dim; i++)
        w[i] = x[i] - curve_at(family, &branch->centre[i], u);
    matrix_apply(dim, dim, branch->rotation, w, z);
    for (size_t i = 0; i < dim; i++)
        z[i] *= exp(curve_at(family, &branch->log_scale[i], u));
    for (size_t i = 0; i < dim; i++)
        w[i] = z[i] * (1 + tanh(z[(i + 1) % dim]) / 3);
}

/* Three roots along the first rotated axis t. Two of them meet and vanish as u falls. */
static double root_at(const double *u, size_t branch) {
    double half_gap = sqrt(0.03 * (u[0] - 0.3) / 0.7);
    return branch == 0 ? -0.25 : branch == 1 ? 0.15 - half_gap : 0.15 + half_gap;
}

static void simulate_roots(const struct family *family, const double *x, const double *u,
                           double *outputs) {
    const struct branch *branch = family->branches;
    double z[MOST_PARAMETERS];
    find_coordinates(family, branch, x, u, z, outputs);
    double t = z[0] / exp(curve_at(family, branch->log_scale, u));
    outputs[0] = 30 * (t + 0.25) * (pow(t - 0.15, 2) - 0.03 * (u[0] - 0.3) / 0.7);
}

/* Returns the cost. `extra` gets a fit's last residual, or the excess of a constraint. */
static double simulate_branch(const struct family *family, const struct branch *branch,
                              const double *x, const double *u, double *w, double *extra) {
    size_t dim = family->dim;
    double z[MOST_PARAMETERS], height = curve_at(family, &branch->height, u);
    find_coordinates(family, branch, x, u, z, w);
    for (size_t i = 1; family->kind == VALLEYS && i < dim; i += 2)
        w[i] = 4 * (z[i] - z[i - 1] * z[i - 1] / 2);
    double square = vector_dot(dim, w, w) / (double)dim;
    *extra = family->kind == LIMITED ? square - z[0] : 0.1 + height + square / 2;
    if (family->kind == MISFITS)
        return (double)dim * square + *extra * *extra;
    if (family->kind == WELLS)
        return -(1 + height) * exp(-square / 0.3);
    return height + square + (family->kind == LIMITED ? z[0] / 10 : 0);
}

static bool exists(const struct family *family, size_t branch, const double *u) {
    return branch + 1 < BRANCHES || u[0] > late_start || family->kind == UNRELATED;
}

int mmopt_sim_open(const char *options, void **state) {
    struct family *family = *state = NEW(struct family, 1);
    char *end = strchrnul(options, ' ');
    while (family->kind < KINDS &&
           strncmp(options, kind_names[family->kind], (size_t)(end - options)) != 0)
        family->kind++;
    family->dim = strtoul(end, &end, 10);
    family->n_variables = strtoul(end, &end, 10);
    family->seed = strtoul(end, &end, 10);
    family->microseconds = strtoul(end, &end, 10);
    if (family->kind == KINDS || family->dim < 2 || family->dim > MOST_PARAMETERS ||
        family->n_variables < 1 || family->n_variables > MOST_VARIABLES) {
        fprintf(stderr, "the options must be FAMILY PARAMETERS VARIABLES SEED\n");
        return 1;
    }
    draw_branches(family, 0);
    return 0;
}

/* The outputs are a fit's residuals, or else the cost and maybe an excess. The best branch at x
 * gives them. */
int mmopt_sim_evaluate(void *state, size_t n_params, const double *params, size_t n_outputs,
                       double *outputs) {
    struct family *family = state;
    const double *u = params + n_params - family->n_variables;
    if (family->microseconds)
        usleep((useconds_t)family->microseconds);
    enter_context(family, u);
    if (family->kind == ROOTS) {
        simulate_roots(family, params, u, outputs);
        return 0;
    }
    double least = INFINITY, w[MOST_PARAMETERS], extra = 0;
    for (size_t b = 0; b < BRANCHES; b++) {
        double cost = simulate_branch(family, &family->branches[b], params, u, w, &extra);
        if (!exists(family, b, u) || !(cost < least))
            continue;
        least = cost;
        vector_copy(n_outputs - 1, outputs, family->kind == MISFITS ? w : &cost);
        outputs[n_outputs - 1] = n_outputs > 1 ? extra : cost;
    }
    return 0;
}

void mmopt_sim_close(void *state) {
    free(state);
}

/* For compare.py. Returns whether the branch exists in this context. */
bool family_optimum(struct family *family, size_t branch, const double *u, double *x);
bool family_optimum(struct family *family, size_t branch, const double *u, double *x) {
    enter_context(family, u);
    bool of_roots = family->kind == ROOTS;
    const struct branch *own = &family->branches[of_roots ? 0 : branch];
    for (size_t i = 0; i < family->dim; i++)
        x[i] = curve_at(family, &own->centre[i], u) +
               (of_roots ? root_at(u, branch) * own->rotation[i] : 0);
    return of_roots ? isfinite(x[0]) : exists(family, branch, u);
}
