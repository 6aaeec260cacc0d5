#!/usr/bin/env python3
"""Runs a gear-shift map, and judges its table: how many contexts are fitted, and what the objective
is at the centres of the grid's cells, where the parameters are the mean of the corners' first optima."""
import argparse
import itertools
import subprocess
import tempfile
from pathlib import Path

import h5py
import numpy as np

FITTED = 0.01
CHECK = 10  # the stage of a sample between contexts
VARIABLES = ["engine_torque", "engine_speed"]


def simulate(tool: Path, config: list[str], names: list[str], values: list[float]) -> float:
    """In the first context, with its variables set anew."""
    settings = [word for name, value in zip(names, values) if name in VARIABLES
                for word in ("--set", f"contexts.1.{name}={value!r}")]
    point = [f"{name}={value!r}" for name, value in zip(names, values)
             if name not in VARIABLES and name != "gear"]
    done = subprocess.run([str(tool), "eval", *config, *settings, "--context", "1", *point],
                          capture_output=True, text=True, check=False)
    return np.inf if done.returncode else float(done.stdout.split("objective = ")[-1].split()[0])


def judge(tool: Path, config: list[str], archive: Path) -> str:
    with h5py.File(archive) as file:
        names = list(file["optima/parameters"].attrs["names"])
        firsts = np.unique(file["optima/context"][()], return_index=True)[1]
        table, objectives = file["optima/parameters"][()][firsts], file["optima/objective"][()][firsts]
        fits = np.flatnonzero((file["samples/objective"][()] <= FITTED)
                              & (file["samples/stage"][()] != CHECK))
        times = np.sort(fits[np.unique(file["samples/context"][()][fits], return_index=True)[1]])
        needed = int(np.ceil(0.95 * len(file["contexts/names"])))
    places = table[:, [names.index(name) for name in VARIABLES]]
    between = []
    for cell in itertools.product(*(itertools.pairwise(np.unique(column)) for column in places.T)):
        corners = np.all([np.isin(column, ends) for column, ends in zip(places.T, cell)], axis=0)
        between.append(simulate(tool, config, names, table[corners].mean(axis=0).tolist()))
    filled = times[needed - 1] + 1 if len(times) >= needed else "never"
    return (f"{(objectives <= FITTED).sum()} | {filled} | {np.median(between):.3g} "
            f"| {np.max(between):.3g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="mmopt-mpi")
    parser.add_argument("tool", type=Path, help="mmopt")
    parser.add_argument("config", type=Path, help="the map")
    parser.add_argument("--set", action="append", default=[], help="as for mmopt-mpi")
    parser.add_argument("--seeds", nargs="+", type=int, default=[101, 102, 103])
    arguments = parser.parse_args()
    config = [str(arguments.config), *(word for each in arguments.set for word in ("--set", each))]
    print("| Seed | Contexts fitted | Evaluations to fit 95% | Median between | Worst between |\n"
          + "|--:" * 5 + "|")
    for seed in arguments.seeds:
        with tempfile.TemporaryDirectory() as folder:
            archive = Path(folder, "run.h5")
            subprocess.run([arguments.program, *config, "--set", f"run.seed={seed}", "--set",
                            f"run.archive={archive}"], check=True, capture_output=True)
            print(f"| {seed} | {judge(arguments.tool, config, archive)} |", flush=True)


if __name__ == "__main__":
    main()
