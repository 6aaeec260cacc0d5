#!/usr/bin/env python3
"""Bounds what skipping the remaining cases of lost exploration points could save.

A sum of squares or a worst case only grows with each case, so a point has lost once its cases so
far are worse than the median of the exploration before it, or break a constraint. The bound takes
the search to do just as well without the skipped results.
"""
import argparse
from pathlib import Path

import numpy as np

from compare import GAP, SLACK, points_needed, run_mmopt, score, usual_objective
from designs import FITS, WORST_CASES, Array, Design


def count_skipped(design: Design, outputs: Array, explored: Array) -> Array:
    """For each point. The case that has most often been the worst goes first."""
    costs = (((outputs - design.measurements())**2).sum(axis=2) if design.truth
             else outputs[:, :, 0])
    broken = (outputs[:, :, 1:] > SLACK).any(axis=2) & (not design.truth)
    times_worst, skipped = np.zeros(len(design.cases)), np.zeros(len(outputs))
    earlier: list[float] = []
    for point in np.flatnonzero(explored):
        order = np.argsort(-times_worst, kind="stable")
        own = costs[point, order]
        so_far = np.cumsum(own) if design.truth else np.maximum.accumulate(own)
        lost = broken[point, order] | (so_far > (np.median(earlier) if earlier else np.inf))
        skipped[point] = len(order) - 1 - lost.argmax() if lost.any() else 0
        times_worst[np.where(broken[point], np.inf, costs[point]).argmax()] += 1
        earlier.append(so_far[-1])
    return skipped


def shares(program: Path, design: Design, start: Array, seed: int) -> list[float]:
    outputs, explored = run_mmopt(program, design, start, seed)
    scores, skipped = score(design, outputs), count_skipped(design, outputs, explored)
    needed = points_needed(scores, scores.min() + GAP * (usual_objective(design) - scores.min()))
    return [float(skipped[:end].mean()) / len(design.cases) for end in (needed, len(outputs))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="mmopt-mpi")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    print("| Problem | Saved until the optimum | Saved over the whole run |\n|---|--:|--:|")
    for design in FITS + WORST_CASES:
        starts = np.random.default_rng(7).random((arguments.seeds, len(design.ranges)))
        early, whole = np.mean([shares(arguments.program, design, start, seed)
                                for seed, start in enumerate(starts)], axis=0)
        print(f"| {design.name} | {early:.1%} | {whole:.1%} |", flush=True)


if __name__ == "__main__":
    main()
