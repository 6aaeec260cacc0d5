#include "master/search/numerics/warp.h"

#include "common/base/linalg.h"

#include <math.h>

struct fit {
    struct taylor_gp *gp;
    const double *costs;
    double centre, lowest, highest;
    double *values;
};

static double box_cox(double log_ratio, double power) {
    return fabs(power) < 1e-9 ? log_ratio : expm1(power * log_ratio) / power;
}

double warp_apply(const struct warp *warp, double centre, double cost) {
    if (warp->order == 0)
        return cost - centre;
    double span = centre - warp->pole;
    return span * box_cox(log1p(fmax((cost - centre) / span, -1)), 1 - warp->order);
}

double warp_gain(const struct warp *warp, double centre, double gain) {
    if (warp->order == 0)
        return gain;
    double span = centre - warp->pole, power = 1 - warp->order, ratio = -gain / span;
    return -span * expm1(fabs(power) < 1e-9 ? ratio : log1p(fmax(power * ratio, -1)) / power);
}

/* Twice the negative log posterior, with the signal's size profiled out. */
static double measure(const struct fit *fit, const struct warp *warp) {
    size_t count = fit->gp->count;
    bool identity = warp->order == 0;
    if (!identity && !(warp->pole < fit->lowest || warp->pole > fit->highest))
        return INFINITY;
    double span = fit->centre - warp->pole, log_slopes = 0;
    for (size_t i = 0; i < count; i++) {
        double rise = fit->costs[i] - fit->centre, log_ratio = identity ? 0 : log1p(rise / span);
        fit->values[i] = identity ? rise : span * box_cox(log_ratio, 1 - warp->order);
        log_slopes -= warp->order * log_ratio;
    }
    double misfit = taylor_gp_misfit(fit->gp, 1, fit->values);
    double score = taylor_gp_freedom(fit->gp) * (log(misfit) - 2 * log_slopes / (double)count);
    /* A warp must earn its two parameters, and more, as a spurious one misleads the steps. */
    return isnan(score) ? INFINITY
                        : score + (identity ? 0 : 2.5 + 0.2 * taylor_gp_freedom(fit->gp));
}

/* Changes the gap between the pole and the costs, and the order, on a random scale. */
static struct warp vary(const struct fit *fit, struct warp warp, struct rng *rng, bool afresh) {
    double draws[2], size = exp(-4 * rng_uniform(rng));
    rng_normals(rng, 2, draws);
    bool above = afresh ? rng_uniform(rng) < 0.6 : warp.pole > fit->highest;
    double gap = above ? warp.pole - fit->highest : fit->lowest - warp.pole;
    if (afresh) {
        gap = (fit->highest - fit->lowest) * exp(2 * draws[0] - 2);
        warp.order = above ? 1 : 0.5 * draws[1];
    } else {
        gap *= exp(2 * size * draws[0]);
        warp.order += 0.5 * size * draws[1];
    }
    warp.order = above ? clamp(warp.order, 0.2, 3) : clamp(warp.order, -1, 0.9);
    warp.pole = above ? fit->highest + gap : fit->lowest - gap;
    return warp;
}

void warp_fit(struct warp *warp, struct taylor_gp *gp, struct rng *rng, double centre,
              const double *costs, double *values) {
    struct fit fit = {gp, costs, centre, centre, centre, values};
    for (size_t i = 0; i < gp->count; i++) {
        fit.lowest = fmin(fit.lowest, costs[i]);
        fit.highest = fmax(fit.highest, costs[i]);
    }
    struct warp best = *warp, identity = {0};
    *warp = identity;
    if (taylor_gp_freedom(gp) >= 3 && fit.highest > fit.lowest) {
        double least = best.order == 0 ? INFINITY : measure(&fit, &best);
        for (int trial = 0; trial < 12; trial++) {
            struct warp other = vary(&fit, best, rng, trial < 2 || least == INFINITY);
            double score = measure(&fit, &other);
            if (score < least) {
                least = score;
                best = other;
            }
        }
        if (least < measure(&fit, &identity))
            *warp = best;
    }
    for (size_t i = 0; i < gp->count; i++)
        values[i] = warp_apply(warp, centre, costs[i]);
}
