"""When each optimum was first reached. Its listed sample is often a much later refinement."""
import numpy as np

from .run import Array, Context, Run
from .verdict import falls_short, missed

# Of the way from an optimum's objective to the best tenth of the exploration samples.
REACHED_SHARE = 1e-4
NOISE_DEVIATIONS = 2
NEAR = 0.05  # of the box's diagonal
CHUNK = 4096


def allowances(run: Run, context: Context, rows: Array) -> Array:
    """How near each optimum's objective a sample must come."""
    samples = run.samples
    explored = samples["objective"][rows[(samples["stage"][rows] == run.stages["explore"])
                                         & (samples["status"][rows] == 0)]]
    best = context.optima[0]["objective"]
    good = np.quantile(explored, 0.9 if run.maximize else 0.1) if len(explored) else best
    return np.array([max(REACHED_SHARE * abs(good - best), each["tolerance"] or 0,
                         NOISE_DEVIATIONS * each["standard_error"] * np.sqrt(each["repeats"]))
                     for each in context.optima])


def first_reached(run: Run, context: Context) -> Array:
    """For each optimum, the first feasible row that is about as good and belongs to it: no other
    optimum is nearer, and it is close by, from the same descent, or in the same flat region."""
    firsts = np.array([each["sample"] for each in context.optima], dtype=np.int64)
    if not len(firsts):
        return firsts
    rows = run.rows(context)
    allowed = allowances(run, context, rows)
    objectives = np.array([each["objective"] for each in context.optima])
    flat = np.array([each["flat"] for each in context.optima])
    clusters = run.samples["cluster"][firsts]
    counted = [each.name not in context.optima[0]["idle"] for each in run.free]
    centres = run.places(firsts)[:, counted]
    values = run.samples["objective"][rows]
    rows = rows[(run.samples["feasible"][rows] == 1) & (values >= (objectives - allowed).min())
                & (values <= (objectives + allowed).max())]
    for start in range(0, len(rows), CHUNK):
        some = rows[start:start + CHUNK]
        if some[0] > firsts.max():
            break
        points = run.places(some)[:, counted]
        # |p - c|^2 = |p|^2 + (|c|^2 - 2 p.c)
        nearest = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
        close = ((points - centres[nearest])**2).sum(axis=1) <= NEAR**2 * sum(counted)
        related = (run.samples["cluster"][some] == clusters[nearest]) & (clusters[nearest] >= 0)
        as_good = abs(run.samples["objective"][some] - objectives[nearest]) <= allowed[nearest]
        reached = as_good & (close | related | flat[nearest])
        np.minimum.at(firsts, nearest[reached], some[reached])
    return firsts


def last_gain(run: Run, context: Context, reached: Array) -> int:
    """The last of `reached` that was worth having. One more point of a flat region is not, and nor
    is an optimum that misses targets which another meets."""
    allowed = allowances(run, context, run.rows(context))
    can_meet = not falls_short(context)
    last, flat_levels = 0, np.empty(0)
    for index in np.argsort(reached, kind="stable"):
        optimum = context.optima[index]
        known = optimum["flat"] and any(abs(flat_levels - optimum["objective"]) <= allowed[index])
        if not known and not (can_meet and missed(optimum)):
            last = int(reached[index])
        if optimum["flat"]:
            flat_levels = np.append(flat_levels, optimum["objective"])
    return last
