#!/usr/bin/env python3
"""Draws the pressures and the acceleration of each optimum beside the baseline's."""
import argparse
import ctypes
import sys
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from matplotlib import rcParams
from matplotlib.figure import Figure
from numpy.typing import NDArray

Array = NDArray[np.float64]

# struct trace_row in shift.h
ROW = np.dtype([(name, float) for name in (
    "time", "off_going", "on_coming", "engine_speed", "acceleration")])
N_ROWS = 1000
SHOWN_TIME = 1.5  # s
PANELS = {"pressure [bar]": ["off_going", "on_coming"], "engine speed [rpm]": ["engine_speed"],
          "acceleration [m/s²]": ["acceleration"]}
BASELINE_COLOUR, CASE_COLOURS = "#b4bcc6", ["#1c2530", "#1f6fd0", "#e8710a", "#189a5a", "#c93a8e"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("-o", "--output", type=Path, metavar="FILE",
                        help="a .png, .svg or .pdf; default: the archive's name with .png")
    parser.add_argument("--context", metavar="NAME", help="default: the first")
    parser.add_argument("--top", type=int, metavar="N", help="draw only the best N")
    return parser.parse_args()


def open_plugin(file: h5py.File) -> ctypes.CDLL:
    """The one that the run used."""
    paths = file["problem/files"].asstr()[:]
    if [Path(each).name for each in paths] != ["libgearshift.so"]:
        sys.exit("plot.py: this is not a run of the gear shift")
    return ctypes.CDLL(paths[0])


def simulate(plugin: ctypes.CDLL, values: Array) -> NDArray[Any]:
    rows = np.zeros(N_ROWS, ROW)
    plugin.gearshift_trace.restype = ctypes.c_size_t
    count = plugin.gearshift_trace(ctypes.c_size_t(len(values)), values.ctypes,
                                   ctypes.c_size_t(N_ROWS), rows.ctypes)
    return rows[:count]


def read_cases(file: h5py.File, context: int) -> dict[str, Array]:
    """The fixed values of each case, with NaN for the calibration."""
    if "cases" not in file:
        return {"optimum": file["contexts/parameters"][context]}
    fixed = file["cases/parameters"][context::len(file["contexts/names"])]
    return dict(zip(file["cases/names"].asstr(), fixed))


def read_calibrations(file: h5py.File, context: int, top: int | None) -> dict[str, Array]:
    """The baseline, and then the optima, by title."""
    start, optima = file["contexts/start_sample"][context], file["optima"]
    rows = np.flatnonzero(optima["context"][:] == context)[:top]
    if start < 0 or not len(rows):
        sys.exit("plot.py: the run needs start values and an optimum")
    return {f"baseline: objective {file['samples/objective'][start]:.3g}":
            file["samples/parameters"][start]} | {
        f"optimum {rank}: objective {optima['objective'][row]:.3g}": optima["parameters"][row]
        for rank, row in enumerate(rows, 1)}


def draw_shift(row: list[Any], trace: NDArray[Any], **style: Any) -> None:
    for axes, names in zip(row, PANELS.values()):
        for name in names:
            axes.plot(trace["time"], trace[name], **style,
                      linestyle="--" if name == "off_going" else "-")


def draw(plugin: ctypes.CDLL, calibrations: dict[str, Array], cases: dict[str, Array]) -> Figure:
    """A row for each calibration, with a line for each case, over the baseline's first case."""
    figure = Figure(figsize=(12, 0.6 + 2 * len(calibrations)), layout="constrained")
    grid = figure.subplots(len(calibrations), len(PANELS), sharex=True, sharey="col")
    traces = [[simulate(plugin, np.where(np.isnan(fixed), values, fixed))
               for fixed in cases.values()] for values in calibrations.values()]
    for row, title, own in zip(grid, calibrations, traces):
        draw_shift(row, traces[0][0], color=BASELINE_COLOUR, linewidth=3, label="baseline")
        for index, (name, trace) in enumerate(zip(cases, own)):
            draw_shift(row, trace, color=CASE_COLOURS[index % len(CASE_COLOURS)], linewidth=1,
                       label=name)
        row[0].set_title(title, loc="left", fontweight="bold")
        for axes, label in zip(row, PANELS):
            axes.set(ylabel=label, xlim=(0, SHOWN_TIME))
    for axes in grid[-1]:
        axes.set_xlabel("time [s]")
    grid[0][0].set_title("dashed: off-going", loc="right", fontsize="medium")
    grid[0][1].legend(frameon=False)
    return figure


def main() -> None:
    arguments = parse_arguments()
    rcParams.update({"font.size": 9, "text.parse_math": False, "axes.spines.top": False,
                     "axes.spines.right": False})
    output = arguments.output or arguments.archive.with_suffix(".png")
    with h5py.File(arguments.archive) as file:
        names = list(file["contexts/names"].asstr())
        if arguments.context not in (None, *names):
            sys.exit(f"plot.py: the contexts are {'; '.join(names) or 'none'}")
        context = names.index(arguments.context) if arguments.context else 0
        draw(open_plugin(file), read_calibrations(file, context, arguments.top),
             read_cases(file, context)).savefig(output)
    print(f"Wrote {output}.", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"plot.py: {error}")
