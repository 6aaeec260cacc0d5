#!/usr/bin/env python3
"""Runs the gear shift of bench/quality over five torques and five speeds. Gives the contexts that
are fitted, and the objective of the table at the centres of the grid's cells."""
import argparse
import itertools
import json
import subprocess
import tempfile
from pathlib import Path

import h5py
import numpy as np

FITTED = 0.01
CHECK = 10  # the stage of a sample between contexts
VARIABLES = ["engine_torque", "engine_speed"]
TORQUES, SPEEDS = range(110, 191, 20), range(2400, 3601, 300)
BUDGET = 25000
# The single shift's targets, scaled with torque and speed.
TARGETS = {
    "shift_time - 0.75": 400,
    "flare": 0.001,
    "peak_jerk - 7 * (TORQUE + SPEED)": 0.1,
    "rms_jerk - 4.2 * (0.6 * TORQUE + 0.4 * SPEED)": 2,
    "torque_hole - 0.25 * TORQUE": 100,
    "clutch_heat - 5 * SPEED * (0.75 * TORQUE + 0.25 * SPEED)": 6,
}


def config_text() -> str:
    """In terms that every release reads."""
    single = (Path(__file__).parents[1] / "quality/problems/gearshift.toml").read_text()
    lines = [single.split("[objective.targets]")[0], "[objective.targets]"]
    for target, weight in TARGETS.items():
        formula = target.replace("TORQUE", "engine_torque / 150")
        formula = formula.replace("SPEED", "engine_speed / 3000")
        lines.append(f"'{formula}' = {{ value = 0, weight = {weight} }}")
    for torque, speed in itertools.product(TORQUES, SPEEDS):
        lines += ["[[contexts]]", f"engine_torque = {torque}", f"engine_speed = {speed}"]
    return "\n".join(lines)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def simulate(tool: Path, config: list[str], values: dict[str, float]) -> float:
    """In the first context, with its variables set anew."""
    words = [f"--set=contexts.1.{name}={value!r}" if name in VARIABLES else f"{name}={value!r}"
             for name, value in values.items() if name != "gear"]
    said = output_of(tool, "eval", *config, "--context=1", *words)
    return float(said.split("objective = ")[-1].split()[0])


def look_up(tool: Path, archive: Path, cell: tuple[tuple[int, int], ...]) -> dict[str, float]:
    """What `mmopt policy` gives. Without branches, it is the mean of the corners' first optima."""
    centre = {name: sum(ends) / 2 for name, ends in zip(VARIABLES, cell)}
    with h5py.File(archive) as file:
        optima = file["optima"]
        if "branch" not in optima:
            names = list(optima["parameters"].attrs["names"])
            firsts = np.unique(optima["context"][()], return_index=True)[1]
            table = optima["parameters"][()][firsts]
            around = np.all([np.isin(table[:, names.index(name)], ends)
                             for name, ends in zip(VARIABLES, cell)], axis=0)
            return dict(zip(names, table[around].mean(axis=0).tolist()))
    place = [f"{name}={value}" for name, value in centre.items()]
    return {**json.loads(output_of(tool, "policy", archive, *place, "--json"))["parameters"],
            **centre}


def judge(tool: Path, config: list[str], archive: Path) -> str:
    with h5py.File(archive) as file:
        fitted = len(set(file["optima/context"][()][file["optima/objective"][()] <= FITTED]))
        fits = np.flatnonzero((file["samples/objective"][()] <= FITTED)
                              & (file["samples/stage"][()] != CHECK))
        firsts = np.unique(file["samples/context"][()][fits], return_index=True)[1]
    times = np.sort(fits[firsts]) + 1
    cells = itertools.product(itertools.pairwise(TORQUES), itertools.pairwise(SPEEDS))
    between = [simulate(tool, config, look_up(tool, archive, cell)) for cell in cells]
    needs = " | ".join(str(times[n - 1]) if len(times) >= n else "never" for n in (20, 24))
    return f"{fitted} | {needs} | {np.median(between):.3g} | {np.max(between):.3g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--program", type=Path, help="another release's mmopt-mpi")
    parser.add_argument("--seeds", nargs="+", type=int, default=[101, 102, 103])
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    print("| Seed | Contexts fitted | Evaluations to fit 20 | To fit 24 | Median between "
          "| Worst between |\n" + "|--:" * 6 + "|")
    for seed in arguments.seeds:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "run.toml")
            path.write_text(config_text())
            plugin = build / "examples/gearshift/libgearshift.so"
            config = [str(path), "--set", f"simulator.library={plugin}"]
            subprocess.run([arguments.program or build / "src/master/mmopt-mpi", *config, "--set",
                            f"run.seed={seed}", "--set", f"run.max_evaluations={BUDGET}"],
                           check=True, capture_output=True)
            row = judge(build / "src/tool/mmopt", config, path.with_suffix(".h5"))
            print(f"| {seed} | {row} |", flush=True)


if __name__ == "__main__":
    main()
