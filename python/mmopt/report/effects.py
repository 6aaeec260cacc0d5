"""Which parameters go with the objective, and with failures, over the whole box."""
from dataclasses import dataclass
from typing import Any

import numpy as np

from .drawing import (FAILURE_COLOUR, FAINT_COLOUR, RANK_COLOURS, Chart, finish, label_range,
                      panels, set_log, suits_log, thin)
from .run import Array, Context, Run
from .wording import shorten

MOST_ROWS, LEAST_ROWS, LEAST_FAILURES = 50000, 30, 8
MOST_BARS, DETAILED = 15, 2


@dataclass
class Effects:
    """How much of a response's variance each parameter explains alone."""
    bins: Array  # rows x parameters: the slice of its range that each value is in
    n_bins: int
    shares: Array  # with what chance alone would give taken off
    chance: float  # a share that chance rarely exceeds


def measure_effects(places: Array, response: Array) -> Effects:
    count = len(response)
    n_bins = int(np.clip(np.sqrt(count) / 3, 3, 20))
    bins = np.minimum((places * n_bins).astype(np.int64), n_bins - 1)
    centred = response - response.mean()
    shares = []
    for column in bins.T:
        sizes = np.bincount(column)
        between = (np.bincount(column, centred)[sizes > 0] ** 2 / sizes[sizes > 0]).sum()
        freedom = count - (sizes > 0).sum()
        shares.append(1 - (1 - between / (centred @ centred)) * (count - 1) / max(freedom, 1))
    return Effects(bins, n_bins, np.maximum(shares, 0), 4 * np.sqrt(2 * (n_bins - 1)) / count)


def draw_bars(run: Run, effects: Effects, colour: str) -> list[tuple[Any, int]]:
    """Draws the ranking, and returns empty axes for the strongest parameters, with their index."""
    order = np.argsort(-effects.shares, kind="stable")[:MOST_BARS]
    ranking, *details = panels(1 + min(DETAILED, len(order)), margins={"left": 0.16})
    shares = effects.shares[order]
    ranking.barh(range(len(order)), 100 * shares, height=0.7,
                 color=[colour if each > effects.chance else FAINT_COLOUR for each in shares])
    ranking.set_yticks(range(len(order)), [shorten(run.free[index].name) for index in order])
    ranking.set(title="Share of the variation explained", xlabel="%",
                ylim=(max(len(order), 6) - 0.4, -0.6))
    ranking.set_xlim(left=0)
    ranking.grid(False, axis="y")
    for axes, index in zip(details, order):
        label_range(axes, "x", run.free[index])
    return list(zip(details, order))


def slices(effects: Effects, index: int, values: Array) -> tuple[Array, list[Array]]:
    """The middles of a parameter's occupied slices, and the values in each."""
    used = np.unique(effects.bins[:, index])
    return (used + 0.5) / effects.n_bins, [values[effects.bins[:, index] == each] for each in used]


def sensitivity(run: Run, context: Context) -> Chart:
    rows = run.rows(context)
    explored = run.samples["stage"][rows] == run.stages["explore"]
    rows = thin(rows[explored & (run.samples["status"][rows] == 0)], MOST_ROWS)
    if len(rows) < LEAST_ROWS:
        return Chart("", f"The samples cannot tell: exploration gave only {len(rows)} results.")
    objectives = run.samples["objective"][rows]
    if objectives.min() == objectives.max():
        return Chart("", "Every exploration sample has the same objective.")
    ranks = np.searchsorted(np.sort(objectives), objectives).astype(float)
    effects = measure_effects(run.places(rows), ranks)
    for axes, index in draw_bars(run, effects, RANK_COLOURS[0]):
        middles, groups = slices(effects, index, objectives)
        low, median, high = np.array([np.percentile(each, [25, 50, 75]) for each in groups]).T
        axes.fill_between(middles, low, high, color=RANK_COLOURS[0], alpha=0.15, linewidth=0)
        axes.plot(middles, median, ".-", color=RANK_COLOURS[0])
        axes.set_title("Objective: median and quartiles")
        if suits_log(np.append(low, high)):
            set_log(axes, "y")
    return finish(axes, f"Each parameter's effect alone on the rank of the objective, over the "
                        f"whole box, from {len(rows):,} exploration samples. Grey bars may be "
                        "chance. A parameter that matters only with others does not show.")


def failures(run: Run) -> Chart:
    failed = run.samples["status"] != 0
    if failed.all() or not failed.any():
        return Chart("", "Every simulation failed." if failed.any() else "No simulation failed.")
    # Exploration is spread evenly, whereas the search's other samples come in clumps.
    explored = run.samples["stage"] == run.stages["explore"]
    even = min((explored & failed).sum(), (explored & ~failed).sum()) >= LEAST_FAILURES
    used = explored if even else np.ones_like(failed)
    # Rare failures must survive the thinning, so weights restore their true share.
    parts = [np.flatnonzero(used & failed), np.flatnonzero(used & ~failed)]
    kept = [thin(part, MOST_ROWS // 2) for part in parts]
    weights = np.concatenate([np.full(len(some), len(part) / len(some))
                              for part, some in zip(parts, kept)])
    rows = np.concatenate(kept)
    effects = measure_effects(run.places(rows), failed[rows].astype(float))
    if not even:
        effects.chance = max(effects.chance, effects.shares.max() / 2)
    for axes, index in draw_bars(run, effects, FAILURE_COLOUR):
        middles, bad = slices(effects, index, weights * failed[rows])
        totals = slices(effects, index, weights)[1]
        axes.bar(middles, [100 * some.sum() / total.sum() for some, total in zip(bad, totals)],
                 width=0.9 / effects.n_bins, color=FAILURE_COLOUR, alpha=0.85)
        axes.set_title("Failed runs [%]")
    return finish(axes, "The parameters that best tell failed runs from the others, among "
                        f"{'the exploration' if even else 'all'} samples. Grey bars may be chance.")
