"""Where the samples lie: the landscape itself with one or two parameters, else a projection."""
import re
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.tri import Triangulation

from .drawing import (FAILURE_COLOUR, FAINT_COLOUR, RANK_COLOURS, START_COLOUR, Chart,
                      cluster_colours, finish, label_range, panels, rank_colour, thin)
from .run import Array, Context, Run
from .wording import number

MOST_DOTS, MOST_MARKS, GRID = 6000, 1000, 110
SHADES, INFEASIBLE_COLOUR = "YlGnBu", "#f4bcbc"
MUTED_COLOURS = ["#93a7c4", "#c4ab93", "#9bbfa6", "#bf9bb4", "#aaa0c8", "#b9b98a"]


def sample_colours(run: Run, context: Context, rows: Array) -> Array:
    clusters = run.samples["cluster"][rows]
    muted = to_rgba_array(MUTED_COLOURS)
    colours = muted[clusters % len(muted)]
    colours[clusters < 0] = to_rgba_array(FAINT_COLOUR)
    for cluster, colour in cluster_colours(context).items():
        colours[clusters == cluster] = to_rgba_array(colour)
    colours[run.samples["feasible"][rows] == 0] = to_rgba_array(INFEASIBLE_COLOUR)
    colours[run.samples["status"][rows] != 0] = to_rgba_array(FAILURE_COLOUR)
    return np.asarray(colours)


def draw_dots(axes: Any, points: Array, colours: Array, **options: Any) -> Any:
    size = 14 if len(points) < 600 else 6
    return axes.scatter(*points.T, c=colours, s=size, linewidths=0, rasterized=True, **options)


def draw_marks(axes: Any, points: Array, context: Context) -> None:
    """`points` are those of marked_rows."""
    count = min(len(context.optima), MOST_MARKS)
    numbered = min(count, len(RANK_COLOURS))
    axes.scatter(*points[numbered:count].T, s=14, c="white", edgecolors=START_COLOUR,
                 linewidths=0.7, rasterized=True)
    for rank in range(numbered, 0, -1):
        depth = 20 - 2 * rank
        axes.plot(*points[rank - 1], "o", markersize=14, color=rank_colour(rank), zorder=depth,
                  markeredgecolor="white", clip_on=False)
        axes.text(*points[rank - 1], str(rank), color="white", weight="bold", size=8, ha="center",
                  va="center_baseline", zorder=depth + 1)
    if context.start >= 0 and np.isfinite(points[-1]).all():
        axes.plot(*points[-1], "D", color=START_COLOUR, markeredgecolor="white", markersize=8)


def marked_rows(context: Context) -> Array:
    rows = [optimum["sample"] for optimum in context.optima[:MOST_MARKS]]
    return np.array(rows + [context.start] * (context.start >= 0), dtype=np.int64)


def shade(run: Run, objectives: Array) -> tuple[Array, Array]:
    """Shades from 0 to 1 (the best) by rank, so that outliers leave the rest its contrast.
    Also returns the objectives in the order of the shades."""
    sign = 1 if run.maximize else -1
    ordered = np.sort(sign * objectives)
    return np.searchsorted(ordered, sign * objectives) / max(len(ordered) - 1, 1), sign * ordered


def add_scale(axes: Any, artist: Any, ordered: Array) -> None:
    bar = axes.figure.colorbar(artist, cax=axes.inset_axes((1.02, 0, 0.025, 1)))
    places = np.linspace(0, 1, 5)
    bar.set_ticks(places, labels=[number(ordered[round(place * (len(ordered) - 1))], 3)
                                  for place in places])
    bar.outline.set_visible(False)


def one_per_cell(run: Run, rows: Array, points: Array) -> Array:
    """The best feasible row in each cell of a grid, if any, so that the surface keeps its peaks."""
    cells = (points * GRID).astype(np.int64) @ np.array([GRID + 1, 1])
    order = np.lexsort([run.samples["objective"][rows] * (-1 if run.maximize else 1),
                        run.samples["feasible"][rows] == 0])
    return np.asarray(rows[order[np.unique(cells[order], return_index=True)[1]]])


def draw_surface(axes: Any, run: Run, rows: Array) -> None:
    """Shades only between feasible samples. Ground that touches any other is ruled out."""
    mesh = Triangulation(*run.places(rows).T)
    feasible = run.samples["feasible"][rows] == 1
    failed = (run.samples["status"][rows] != 0)[mesh.triangles].any(axis=1)
    ruled_out = ~feasible[mesh.triangles].all(axis=1)
    colours = np.where(failed[ruled_out], FAILURE_COLOUR, INFEASIBLE_COLOUR)
    axes.add_collection(PolyCollection(run.places(rows)[mesh.triangles[ruled_out]], zorder=-1,
                                       facecolors=colours, edgecolors=colours, linewidths=0.3))
    axes.set_rasterization_zorder(0)
    axes.grid(False)
    if not ruled_out.all():
        shades = np.zeros(len(rows))
        shades[feasible], ordered = shade(run, run.samples["objective"][rows[feasible]])
        mesh.set_mask(ruled_out)
        add_scale(axes, axes.tricontourf(mesh, shades, np.linspace(0, 1, 17), cmap=SHADES,
                                         zorder=-1), ordered)


def draw_shaded_dots(axes: Any, run: Run, context: Context, rows: Array, points: Array) -> None:
    feasible = run.samples["feasible"][rows] == 1
    draw_dots(axes, points[~feasible], sample_colours(run, context, rows[~feasible]))
    if feasible.any():
        shades, ordered = shade(run, run.samples["objective"][rows[feasible]])
        order = np.argsort(shades)
        add_scale(axes, draw_dots(axes, points[feasible][order], shades[order], cmap=SHADES,
                                  vmin=-0.1, vmax=1), ordered)


def has_screen(run: Run) -> bool:
    """Whether a constraint is on the parameters alone. No sample shows where it is broken."""
    outputs = [rf"(?<![\w.]){re.escape(name)}(?![\w.])" for name, _ in run.outputs]
    return any(not any(re.search(each, text) for each in outputs) for text in run.constraints)


def surface_rows(run: Run, rows: Array) -> Array | None:
    """The corners of the landscape's triangles, if the run has a landscape to draw."""
    if len(run.free) != 2 or any(each.choices for each in run.free) or has_screen(run):
        return None
    rows = one_per_cell(run, rows, run.places(rows))
    points = run.places(rows)
    spread = len(rows) >= 20 and np.linalg.matrix_rank(points - points[0], 1e-6) == 2
    return rows if spread else None


def map_key(run: Run, context: Context, rows: Array) -> list[tuple[str, str, str]]:
    failed, feasible = run.samples["status"][rows] != 0, run.samples["feasible"][rows] == 1
    clustered = run.samples["cluster"][rows] >= 0
    entries = [
        (len(context.optima), "disc", RANK_COLOURS[0], "an optimum, with its rank"),
        (len(context.optima) > len(RANK_COLOURS), "ring", START_COLOUR, "a further optimum"),
        (context.start >= 0, "diamond", START_COLOUR, "the start"),
        ((feasible & ~clustered).any(), "dot", FAINT_COLOUR, "a sample of no cluster"),
        ((feasible & clustered).any(), "dot", MUTED_COLOURS[0], "a sample, by its cluster"),
        ((~feasible & ~failed).any(), "area", INFEASIBLE_COLOUR, "breaks a constraint"),
        (failed.any(), "area", FAILURE_COLOUR, "failed"),
    ]
    return [(shape, colour, meaning) for used, shape, colour, meaning in entries if used]


def principal_plane(run: Run, context: Context, shown: Array) -> tuple[Array, Array]:
    """The plane in which the optima differ most; the samples decide what those leave open."""
    samples = run.places(shown)
    optima = run.places(np.array([each["sample"] for each in context.optima], dtype=np.int64))
    centre = (optima if len(optima) else samples).mean(axis=0)
    scatter = 1e-3 * (samples - centre).T @ (samples - centre) / len(samples)
    scatter += (optima - centre).T @ (optima - centre) / max(len(optima), 1)
    return centre, np.linalg.eigh(scatter)[1][:, :-3:-1]


def line_map(run: Run, context: Context, shown: Array, caption: str) -> Chart:
    def locate(rows: Array) -> Array:
        return np.column_stack([run.places(rows), run.samples["objective"][rows]])

    axes, = panels(1)
    points = locate(shown)
    draw_dots(axes, points, sample_colours(run, context, shown))
    failed = points[np.isnan(points[:, 1]), 0]
    axes.plot(failed, np.full(len(failed), 0.02), "|", color=FAILURE_COLOUR, rasterized=True,
              transform=axes.get_xaxis_transform())
    draw_marks(axes, locate(marked_rows(context)), context)
    label_range(axes, "x", run.free[0])
    axes.set_title("Objective")
    return finish(axes, caption)


def plane_map(run: Run, context: Context, shown: Array, caption: str) -> Chart:
    flat = len(run.free) == 2
    centre, plane = (np.zeros(2), np.eye(2)) if flat else principal_plane(run, context, shown)

    def locate(some: Array) -> Array:
        return np.asarray((run.places(some) - centre) @ plane)

    left, right = panels(2, 4.6, {"right": 0.915, "wspace": 0.08}, sharex=True, sharey=True)
    draw_dots(left, locate(shown), sample_colours(run, context, shown))
    if (corners := surface_rows(run, run.rows(context))) is not None:
        draw_surface(right, run, corners)
        caption += " The surface is interpolated between samples."
    else:
        draw_shaded_dots(right, run, context, shown, locate(shown))
    for axes, title in ((left, "By cluster"), (right, "By objective (darker is better)")):
        draw_marks(axes, locate(marked_rows(context)), context)
        axes.set_title(title)
        if flat:
            label_range(axes, "x", run.free[0])
        else:
            axes.set_xlabel("first principal direction")
    if flat:
        label_range(left, "y", run.free[1])
        return finish(left, caption)
    left.set_ylabel("second principal direction")
    return finish(left, f"{caption} The {len(run.free)} parameters are projected onto the plane in "
                        "which the optima differ most.")


def sample_map(run: Run, context: Context) -> Chart:
    rows = run.rows(context)
    if not len(rows):
        return Chart("", "There are no samples.")
    shown = thin(rows, MOST_DOTS)
    shown = shown[np.argsort(run.samples["cluster"][shown] >= 0, kind="stable")]
    caption = f"{len(shown):,} of {len(rows):,} samples are drawn." * (len(shown) < len(rows))
    caption += " Points that break a constraint on the parameters are not tried." * has_screen(run)
    chart = (line_map if len(run.free) == 1 else plane_map)(run, context, shown, caption)
    chart.key = map_key(run, context, rows)
    return chart
