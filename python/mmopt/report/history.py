"""Charts of how the run went: progress, the clusters, and the workers."""
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from .arrivals import first_reached, last_gain
from .drawing import (OTHER_COLOUR, RANK_COLOURS, START_COLOUR, Chart, cluster_colours, finish,
                      panels, rank_colour, set_log, suits_log, thin)
from .run import Array, Context, Run
from .wording import share, time_unit

MOST_CLUSTERS, MOST_STEPS = 300, 400
# Of the run: a last find after the first is late, and before the second needs a log scale.
LATE_SHARE, EARLY_SHARE = 0.5, 0.2
TIME_BINS, MOST_WORKER_ROWS = 500, 128


def evaluations_by(run: Run, context: Context, samples: Array) -> Array:
    """How many of the context's rows had been simulated by each of these rows of the archive."""
    simulated = np.flatnonzero((run.samples["context"] == context.index)
                               & (run.samples["stage"] != run.stages["imported"]))
    return np.asarray(np.searchsorted(simulated, samples, side="right"))


def draw_best(axes: Any, run: Run, context: Context, rows: Array, total: int) -> None:
    feasible = rows[run.samples["feasible"][rows] == 1]
    better: Any = np.maximum if run.maximize else np.minimum
    best = better.accumulate(run.samples["objective"][feasible])
    steps = np.flatnonzero(np.diff(best, prepend=np.nan) != 0)
    steps = np.unique(np.concatenate([steps[:1], thin(steps, MOST_STEPS), steps[-1:]]))
    axes.step(np.append(evaluations_by(run, context, feasible[steps]), total),
              np.append(best[steps], best[-1]), where="post", color=RANK_COLOURS[0])
    if context.start >= 0 and run.samples["status"][context.start] == 0:
        axes.axhline(run.samples["objective"][context.start], color=START_COLOUR, linewidth=1,
                     linestyle="--", label="start")
        axes.legend(loc="center right")
    if suits_log(best):
        set_log(axes, "y")
    axes.set(title="Best objective so far", xlabel="evaluations")


def draw_arrivals(axes: Any, reached: Array, total: int) -> None:
    """`reached` has each optimum's evaluation, by rank."""
    order = np.argsort(reached, kind="stable")
    axes.step([0, *reached[order], total], [*range(len(order) + 1), len(order)], where="post",
              color=OTHER_COLOUR)
    for count, index in enumerate(order, 1):
        if index < len(RANK_COLOURS):
            axes.plot(reached[index], count, "o", color=rank_colour(index + 1))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(title="Optima reached", xlabel="evaluations")


def arrivals_caption(run: Run, context: Context, reached: Array, total: int) -> str:
    if not len(reached):
        return ""
    caption = f"The best optimum was first reached at evaluation {reached[0]:,} of {total:,}"
    if len(reached) > 1:
        caption += f", and the last of the {len(reached):,} at evaluation {reached.max():,}"
    gain = last_gain(run, context, reached)
    if gain > LATE_SHARE * total:
        return f"{caption}. That is late in the run, so a larger max_evaluations may find more."
    if gain < reached.max():
        return (f"{caption}. Those after evaluation {gain:,} lie in a flat region that was known, "
                "or miss targets that others meet.")
    return f"{caption}. The other {total - gain:,} added no optimum to the list."


def progress(run: Run, context: Context) -> Chart:
    rows = run.rows(context)
    if not run.samples["feasible"][rows].any():
        return Chart("", "No feasible result has come in.")
    total = int(evaluations_by(run, context, np.array([len(run.samples["stage"])]))[0])
    reached = evaluations_by(run, context, first_reached(run, context))
    left, right = panels(2, sharex=True)
    draw_best(left, run, context, rows, total)
    draw_arrivals(right, reached, total)
    if len(reached) and 0 < reached.max() < EARLY_SHARE * total:
        set_log(right, "x")
        right.set_xlim(1, total)
    return finish(left, arrivals_caption(run, context, reached, total))


def draw_cluster_lines(axes: Any, lines: list[Array], colours: list[str]) -> None:
    widths = [0.7 if colour == OTHER_COLOUR else 1.7 for colour in colours]
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=widths, rasterized=True))
    ends = np.array([line[-1] for line in lines])
    axes.scatter(ends[:, 0], ends[:, 1], c=colours, s=9 * np.array(widths), linewidths=0,
                 rasterized=True)
    values = np.concatenate([line[:, 1] for line in lines])
    if suits_log(values[np.isfinite(values) & (values != 0)]):
        set_log(axes, "y")
    axes.autoscale()


def clusters(run: Run, context: Context) -> Chart:
    history = run.history
    events = np.flatnonzero(history["context"] == context.index)
    if not len(events):
        return Chart("", "The search recorded no clusters.")
    colours = cluster_colours(context)
    ids = np.unique(history["cluster"][events])
    shown = [*thin(ids[~np.isin(ids, list(colours))], MOST_CLUSTERS),
             *(each for each in colours if each in ids)]
    tracks = [thin(events[history["cluster"][events] == each], MOST_STEPS) for each in shown]
    times = evaluations_by(run, context, history["samples"].astype(np.int64) - 1)
    titles = {"objective": "Each cluster's best objective",
              "spread": "Spread of its policy (each range counts as 1)"}
    both = panels(2, sharex=True)
    for axes, (name, title) in zip(both, titles.items()):
        lines = [np.column_stack([times[track], history[name][track]]) for track in tracks]
        draw_cluster_lines(axes, lines, [colours.get(each, OTHER_COLOUR) for each in shown])
        axes.set(title=title, xlabel="evaluations")
    count = f"{len(shown)} of {len(ids):,}" if len(shown) < len(ids) else str(len(ids))
    return finish(both[0], f"A line for each cluster ({count}). Those that led to the best optima "
                           "have their colours. A cluster converges as its spread shrinks.")


def close_pauses(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Returns times from 0 without the long pauses between launches, and where those were."""
    order = np.argsort(starts)
    gaps = np.append(0, starts[order][1:] - np.maximum.accumulate(ends[order])[:-1])
    covered = ends.max() - starts.min() - gaps[gaps > 0].sum()
    pauses = gaps > max(0.2 * covered, 10)
    closed = np.empty_like(starts)
    closed[order] = starts[order] - starts.min() - np.cumsum(gaps * pauses)
    return closed, closed[order][pauses]


def busy_shares(lanes: Array, starts: Array, ends: Array, count: int) -> Array:
    """For each lane and time bin, how many simulations ran on average. Times are in bins."""
    width = TIME_BINS + 2
    changes = np.zeros(count * width)
    for times, sign in ((starts, 1), (ends, -1)):
        bins = times.astype(np.int64)
        changes += sign * np.bincount(lanes * width + bins, 1 - (times - bins), count * width)
        changes += sign * np.bincount(lanes * width + bins + 1, times - bins, count * width)
    return np.asarray(changes.reshape(count, width).cumsum(axis=1)[:, :TIME_BINS])


def workers(run: Run) -> Chart:
    samples = run.samples
    timed = ((samples["stage"] != run.stages["imported"]) & np.isfinite(samples["started"])
             & (samples["seconds"] > 0))
    if not timed.any():
        return Chart("", "No simulation was timed.")
    starts, seconds = samples["started"][timed], samples["seconds"][timed]
    starts, pauses = close_pauses(starts, starts + seconds)
    span = (starts + seconds).max()
    ranks, indices = np.unique(samples["worker"][timed], return_inverse=True)
    per_lane = -(-len(ranks) // MOST_WORKER_ROWS)
    sizes = np.bincount(np.arange(len(ranks)) // per_lane)
    busy = busy_shares(indices // per_lane, starts / span * TIME_BINS,
                       (starts + seconds) / span * TIME_BINS, len(sizes))

    unit, length = time_unit(span)
    left, right = panels(2, height=2.2 if len(ranks) < 8 else 3.3, sharex=True)
    left.imshow(busy / sizes[:, None], cmap="Blues", vmin=0, vmax=1.2, aspect="auto",
                interpolation="none", extent=(0, span / length, len(ranks) - 0.5, -0.5))
    ticks = np.unique(np.linspace(0, len(ranks) - 1, 6).round().astype(int))
    left.set_yticks(ticks, [str(rank) for rank in ranks[ticks]])
    left.grid(False)
    left.set(title="Each worker (dark while it simulates)", ylabel="rank")
    right.stairs(busy.sum(axis=0), np.linspace(0, span / length, TIME_BINS + 1), fill=True,
                 color=RANK_COLOURS[0], alpha=0.8)
    right.set(title="Busy workers", ylim=(0, 1.05 * max(len(ranks), busy.sum(axis=0).max())))
    for axes in (left, right):
        axes.set_xlabel(f"time [{unit}]")
        for pause in pauses:
            axes.axvline(pause / length, color=START_COLOUR, linewidth=1, linestyle=":")
    caption = f"Workers simulated for {share(seconds.sum() / span / len(ranks))} of the time."
    if len(pauses):
        caption += " Dotted lines mark pauses, which are left out."
    return finish(left, caption)
