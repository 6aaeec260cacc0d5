#!/usr/bin/env python3
"""Counts the evaluations that fill 95% of a map's (context, branch) entries: for mmopt, for an
earlier release with a separate search in each context, and for SciPy warm-started."""
import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Callable

import h5py
import numpy as np

from family import BRANCHES, Family
from warm_start import WarmStart

SHAPES = [(2, (12,)), (2, (5, 5)), (5, (4, 4, 4)), (10, (5, 5)), (30, (12,))]
FAMILIES = {"tuning": ["bowls", "wells", "roots"], "reporting": ["valleys", "limited", "misfits"]}
# For each context and each parameter and one more. A run that fails is repeated with the next.
BUDGETS = [20, 80, 320]


def evaluations_needed(family: Family, archive: Path) -> int | None:
    with h5py.File(archive) as file:
        contexts, values = file["samples/context"][()], file["samples/parameters"][()]
        outputs = file["samples/outputs"][()]
    branches = family.branches_filled(contexts, values[:, :family.dim], outputs)
    on_grid = (values[:, family.dim:] == family.contexts[contexts]).all(axis=1)
    rows = np.flatnonzero((branches >= 0) & on_grid)
    firsts = np.sort(rows[np.unique(BRANCHES * contexts[rows] + branches[rows],
                                    return_index=True)[1]])
    enough = len(firsts) >= family.entries_needed
    return int(firsts[family.entries_needed - 1]) + 1 if enough else None


def budgets(family: Family) -> list[int]:
    return [each * len(family.contexts) * (family.dim + 1) for each in BUDGETS]


def run_mmopt(program: Path, family: Family) -> int:
    """A run that never gets there counts as needing the largest budget."""
    for budget in budgets(family):
        with tempfile.TemporaryDirectory() as folder:
            config = Path(folder, "run.toml")
            config.write_text(family.config())
            subprocess.run([program, config, "--set", f"run.max_evaluations={budget}"], check=True,
                           capture_output=True)
            needed = evaluations_needed(family, config.with_suffix(".h5"))
        if needed:
            return needed
    return budgets(family)[-1]


class Peers:
    """Keeps the peers' counts in a file, as they take the longest."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.counts: dict[str, int] = json.loads(path.read_text()) if path and path.exists() else {}

    def count(self, peer: str, family: Family, run: Callable[[], int]) -> int:
        key = f"{peer} {family.options} {family.levels} {family.gap}"
        if key not in self.counts:
            self.counts[key] = run()
            if self.path:
                self.path.write_text(json.dumps(self.counts, indent=0))
        return self.counts[key]


def measure(arguments: argparse.Namespace, peers: Peers, family: Family) -> list[float]:
    most = budgets(family)[-1]
    return [run_mmopt(arguments.build / "src/master/mmopt-mpi", family),
            peers.count("separate", family, lambda: run_mmopt(arguments.separate, family))
            if arguments.separate else np.nan,
            peers.count("scipy", family, WarmStart(family, most, told=False).run),
            peers.count("told", family, WarmStart(family, most, told=True).run)]


def print_row(title: str, counts: list[list[float]]) -> None:
    own, *others = np.exp(np.log(counts).mean(axis=0))
    print(f"| {title} | {own:.0f} | "
          + " | ".join(f"{other:.0f} | {own / other:.2f}" for other in others) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--separate", type=Path, help="mmopt-mpi of release 0.1")
    parser.add_argument("--families", nargs="+", default=FAMILIES["reporting"],
                        help=f"{FAMILIES}, or unrelated")
    parser.add_argument("--parameters", nargs="+", type=int, help="only these sizes")
    parser.add_argument("--seeds", nargs="+", type=int, default=[101, 102, 103])
    parser.add_argument("--gap", type=float, default=Family.gap)
    parser.add_argument("--cache", type=Path, help="a file for the peers' counts")
    arguments = parser.parse_args()
    plugin = arguments.build.resolve() / "bench/contexts/libfamilies.so"
    peers = Peers(arguments.cache)
    print("| Family | Parameters | Contexts | mmopt | Separate | Ratio | SciPy | Ratio "
          "| SciPy, told | Ratio |\n|---|" + "--:|" * 9)
    everything = []
    for name in arguments.families:
        for dim, levels in SHAPES:
            if arguments.parameters and dim not in arguments.parameters:
                continue
            counts = [measure(arguments, peers,
                              Family(plugin, name, dim, levels, seed, arguments.gap))
                      for seed in arguments.seeds]
            print_row(f"{name} | {dim} | {' × '.join(map(str, levels))}", counts)
            everything += counts
    print_row("geometric mean | |", everything)


if __name__ == "__main__":
    main()
