#!/usr/bin/env python3
"""Counts the simulations that mmopt and SciPy need for fits and worst-case designs over cases."""
import argparse
import subprocess
import tempfile
from pathlib import Path

import h5py
import numpy as np
from scipy.optimize import least_squares, minimize

from designs import FITS, WORST_CASES, Array, Design

POINTS = 400  # each solver's budget; one that never arrives counts as needing that many
GAP = 1e-5  # of the way from the best known objective to the median over the ranges
SLACK = 1e-6  # by which a constraint may be broken


class Spent(Exception):
    """SciPy has used its budget."""


class Record:
    """Simulates each new point once in every case, and keeps the outputs in order."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.low, self.high = np.array(list(design.ranges.values()), dtype=float).T
        self.outputs: dict[bytes, Array] = {}

    def point(self, unit: Array) -> Array:
        return np.asarray(self.low + unit * (self.high - self.low))

    def __call__(self, unit: Array) -> Array:
        if unit.tobytes() not in self.outputs:
            if len(self.outputs) == POINTS:
                raise Spent
            self.outputs[unit.tobytes()] = self.design.simulate(self.point(unit))
        return self.outputs[unit.tobytes()]


def score(design: Design, outputs: Array) -> Array:
    """The objective of points x cases x outputs, which is infinite where a constraint is broken."""
    if design.truth:
        return np.asarray(((outputs - design.measurements())**2).sum(axis=(1, 2)))
    broken = (outputs[:, :, 1:] > SLACK).any(axis=(1, 2))
    return np.where(broken, np.inf, outputs[:, :, 0].max(axis=1))


def solve_epigraph(record: Record, start: Array) -> None:
    def margins(x: Array) -> Array:
        outputs = record(x[:-1])
        return np.concatenate([x[-1] - outputs[:, 0], -outputs[:, 1:].ravel()])

    slope = np.eye(len(start) + 1)[-1]
    minimize(lambda x: x[-1], [*start, record(start)[:, 0].max()], jac=lambda x: slope,
             method="SLSQP", bounds=[(0, 1)] * len(start) + [(None, None)],
             constraints={"type": "ineq", "fun": margins}, options={"ftol": 1e-10})


def run_scipy(design: Design, start: Array, seed: int) -> Array:
    """Works in the unit cube, and starts again at random whenever it stops."""
    record, chance = Record(design), np.random.default_rng([seed, 1])
    measured = design.measurements() if design.truth else None
    try:
        while True:
            if measured is None:
                solve_epigraph(record, start)
            else:
                least_squares(lambda x: (record(x) - measured).ravel(), start, bounds=(0, 1))
            start = chance.random(len(start))
    except Spent:
        return np.array(list(record.outputs.values()))


def config_text(design: Design, start: Array, seed: int) -> str:
    lines = [f"run = {{ max_evaluations = {POINTS * len(design.cases)}, seed = {seed + 1}, "
             "in_flight = 1 }", "simulator.backend = 'formula'"]
    lines += [f"parameters.{name} = {{ min = {low}, max = {high}, start = {value:.17g} }}"
              for (name, (low, high)), value in zip(design.ranges.items(), start)]
    lines += [f"simulator.outputs.y{j} = '{text}'" for j, text in enumerate(design.outputs)]
    if not design.truth:
        limits = [f"y{j} <= 0" for j in range(1, len(design.outputs))]
        lines += ["[objective]", "minimize = 'y0'", "over_cases = 'worst'",
                  f"constraints = {limits}"]
    for k, case in enumerate(design.cases):
        lines += ["[[cases]]", *(f"{name} = {value}" for name, value in case.items())]
        if design.truth:
            lines += [f"targets.y{j} = {y:.17g}" for j, y in enumerate(design.measurements()[k])]
    return "\n".join(lines)


def run_mmopt(program: Path, design: Design, start: Array, seed: int) -> tuple[Array, Array]:
    """The outputs of each point, and whether it was one of the exploration."""
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "run.toml")
        config.write_text(config_text(design, Record(design).point(start), seed))
        subprocess.run([program, config], check=True, capture_output=True)
        with h5py.File(config.with_suffix(".h5")) as file:
            outputs, stages = file["samples/outputs"][()], file["samples/stage"]
            explored = stages[()] == h5py.check_enum_dtype(stages.dtype)["explore"]
    count = len(design.cases)
    return outputs.reshape(-1, count, len(design.outputs)), explored[::count]


def usual_objective(design: Design) -> float:
    record, chance = Record(design), np.random.default_rng(0)
    scores = score(design, np.array([record(chance.random(len(design.ranges)))
                                     for _ in range(POINTS)]))
    return float(np.median(scores[np.isfinite(scores)]))


def points_needed(scores: Array, goal: float) -> int:
    reached = np.flatnonzero(scores <= goal)
    return int(reached[0]) + 1 if len(reached) else POINTS


def compare(program: Path, design: Design, seeds: int) -> float:
    """Prints a row of the table, and returns the ratio of the medians."""
    starts = np.random.default_rng(7).random((seeds, len(design.ranges)))
    runs = [[score(design, run_mmopt(program, design, start, seed)[0]),
             score(design, run_scipy(design, start, seed))] for seed, start in enumerate(starts)]
    best = min(scores.min() for pair in runs for scores in pair)
    goal = best + GAP * (usual_objective(design) - best)
    needs = np.array([[points_needed(scores, goal) for scores in pair] for pair in runs])
    own, peer = np.median(needs, axis=0) * len(design.cases)
    misses = (needs == POINTS).sum(axis=0)
    print(f"| {design.name} | {len(design.ranges)} | {len(design.cases)} | {own:.0f} | {peer:.0f} "
          f"| {own / peer:.2f} | {misses[0]}, {misses[1]} |", flush=True)
    return float(own / peer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="mmopt-mpi")
    parser.add_argument("--seeds", type=int, default=15)
    arguments = parser.parse_args()
    for peer, designs in [("`least_squares`", FITS), ("SLSQP", WORST_CASES)]:
        print(f"| Problem | Parameters | Cases | mmopt | {peer} | Ratio | Misses |\n"
              "|---|--:|--:|--:|--:|--:|--:|")
        ratios = [compare(arguments.program, design, arguments.seeds) for design in designs]
        print(f"| geometric mean | | | | | {np.exp(np.log(ratios).mean()):.2f} | |\n")


if __name__ == "__main__":
    main()
