"""The best setting's simulated traces against the measured ones, with residuals."""
from dataclasses import dataclass
from typing import Any

import h5py
import numpy as np
from matplotlib.figure import Figure

from .drawing import OTHER_COLOUR, WIDTH, Chart, finish, rank_colour, set_log
from .run import Array, Context, Run
from .wording import number, shorten

MOST_PANELS, MOST_COLUMNS, MOST_POINTS = 12, 3, 600
PANEL_HEIGHT = 3.0  # inches
# docs/archive.md lays out /traces.
KINDS = ["RMS error", "log error", "NSE", "KGE"]
LOG_ERROR, KGE = 1, 3
ORDER, LEAST_NORM = 6, 1e-6


@dataclass
class Trace:
    title: str
    unit: str
    time: Array
    measured: Array
    simulated: Array
    residuals: Array
    log: bool
    smoothed: bool


def segment_basis(time: Array) -> Array:
    """Rows of orthonormal polynomials, as the worker builds them."""
    place = (time - time[0]) / (np.ptp(time) or 1)
    basis = np.zeros((ORDER, len(time)))
    for degree in range(ORDER):
        row = basis[degree - 1] * place if degree else np.ones(len(time))
        for _ in range(2):
            row = row - basis @ row @ basis
        norm = np.linalg.norm(row)
        basis[degree] = row / norm if norm > LEAST_NORM else 0
    return basis


def restore(time: Array, measured: Array, ends: Array, terms: Array) -> Array:
    """The simulated trace, or of a long one its projection on the segments' polynomials."""
    if not len(ends):
        return np.asarray(measured + terms)
    parts = []
    for index, (start, end) in enumerate(zip([0, *ends], ends)):
        basis = segment_basis(time[start:end])
        own_terms = terms[index * ORDER:(index + 1) * ORDER]
        parts.append((basis @ measured[start:end] + own_terms) @ basis)
    return np.concatenate(parts)


def read_trace(run: Run, group: h5py.Group, row: int, case: str) -> Trace | None:
    about = group.attrs
    first, kind = about["first_term"], about["kind"]
    terms = run.file["samples/trace_terms"][row, first:first + about["terms"]]
    if kind == KGE or about["points"] == 0 or np.isnan(terms).any():
        return None
    time, measured, ends = (group[name][:] for name in ("time", "measured", "segment_ends"))
    log = kind == LOG_ERROR
    compared = np.log(measured) if log else measured
    simulated = restore(time, compared, ends, terms)
    name, unit = run.outputs[about["output"]]
    value = number(run.samples["outputs"][row, about["output"]], 3)
    return Trace(f"{shorten(name)}{case and ', ' + shorten(case)}: {KINDS[kind]} {value}", unit,
                 time, measured, np.exp(simulated) if log else simulated, simulated - compared,
                 log, len(ends) > 0)


def simulations(run: Run, row: int) -> list[tuple[int, int, str]]:
    """The row, scenario and case name of each simulation of this row's setting."""
    context = int(run.samples["context"][row])
    if "trial" not in run.samples:
        return [(row, context, "")]
    rows = np.flatnonzero(run.samples["trial"] == run.samples["trial"][row])
    names = run.file["cases/names"].asstr(errors="replace")[:]
    return [(each, case * len(run.contexts) + context, names[case])
            for case, each in sorted(zip(run.samples["case"][rows], rows))]


def sources(run: Run, row: int) -> list[tuple[h5py.Group, int, str]]:
    traces = run.file["traces"]
    variants = traces["variants"][:]
    by_variant: dict[int, list[h5py.Group]] = {}
    for index in range(traces.attrs["count"]):
        by_variant.setdefault(traces[str(index)].attrs["variant"], []).append(traces[str(index)])
    return [(group, each, case) for each, scenario, case in simulations(run, row)
            for group in by_variant[variants[scenario] if len(variants) else 0]]


def draw_trace(upper: Any, lower: Any, trace: Trace) -> None:
    shown = np.unique(np.linspace(0, len(trace.time) - 1, MOST_POINTS).astype(int))
    dots = {"marker": ".", "linestyle": "", "markersize": 3, "color": OTHER_COLOUR}
    upper.plot(trace.time[shown], trace.measured[shown], **dots)
    upper.plot(trace.time, trace.simulated, color=rank_colour(1), linewidth=1.2)
    upper.set(title=trace.title, ylabel=shorten(trace.unit, 12))
    upper.tick_params(labelbottom=False)
    if trace.log:
        set_log(upper, "y")
    lower.plot(trace.time[shown], trace.residuals[shown], **dots)
    lower.axhline(0, color=rank_colour(1), linewidth=0.8)
    lower.set(xlabel="time", ylabel="log ratio" if trace.log else "residual")


def draw(traces: list[Trace]) -> Any:
    columns = min(len(traces), MOST_COLUMNS)
    rows = -(-len(traces) // columns)
    height = rows * PANEL_HEIGHT
    figure = Figure(figsize=(WIDTH, height))
    grid = figure.add_gridspec(rows, columns, left=0.07, right=0.985, top=1 - 0.32 / height,
                               bottom=0.5 / height, wspace=0.25, hspace=0.38)
    for index, trace in enumerate(traces):
        pair = grid[index].subgridspec(2, 1, height_ratios=[2.5, 1], hspace=0.08)
        upper, lower = pair.subplots(sharex=True)
        draw_trace(upper, lower, trace)
    return figure.axes[0]


def fits(run: Run, context: Context) -> dict[str, Chart]:
    """The chart by its title, or nothing if there is no trace to draw."""
    row = context.optima[0]["sample"] if context.optima else context.best
    found = sources(run, row) if "traces" in run.file and row >= 0 else []
    traces = [trace for source in found[:MOST_PANELS] if (trace := read_trace(run, *source))]
    if not traces:
        return {}
    caption = (f"Dots are measured, and the line is simulated at the best "
               f"{'optimum' if context.optima else 'sample'}. Below each is simulated less "
               "measured: a pattern there is something that the model lacks.")
    if any(trace.smoothed for trace in traces):
        caption += " A long trace is stored in short form, so its line lacks the finest detail."
    if len(traces) < len(found):
        caption += f" {len(traces)} of the {len(found)} traces are shown."
    return {"Measured and simulated": finish(draw(traces), caption)}
