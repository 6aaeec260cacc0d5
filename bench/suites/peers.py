#!/usr/bin/python3
"""Runs the peers on the suites, and adds the runs that it lacks to a table."""
import argparse
import contextlib
import csv
import ctypes
import itertools
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import numpy.typing as npt
import scipy
from scipy.optimize import least_squares, minimize

Vector = npt.NDArray[np.float64]

COLUMNS = ["problem", "solver", "seed", "solved", "evaluations"]
FITS = ("more-wild", "nist", "more-nist")
DESIGNS = ("cec-2006", "more-designs")
SLACK = 1e-6  # by which a peer may break a constraint
HUGE = 1e50  # stands for an output that is not finite


class State(ctypes.Structure):
    """The first fields of `struct task` in task.h."""

    _fields_ = [
        *((name, ctypes.c_size_t)
          for name in ("dim", "n_residuals", "n_constraints", "budget", "evaluations")),
        ("solved", ctypes.c_bool),
        ("slack", ctypes.c_double),
    ]


class Task:
    """A problem on the unit cube. Asking again about a point costs no evaluation."""

    def __init__(self, build: Path, problem: str, nist: Path | None, limit: int) -> None:
        self.library = ctypes.CDLL(str(build / "bench/suites/libtasks.so"))
        self.library.task_open.restype = ctypes.POINTER(State)
        self.library.task_evaluate_unit.restype = ctypes.c_double
        error = ctypes.create_string_buffer(4096)
        self.handle = self.library.task_open(problem.encode(), ctypes.c_uint64(0),
                                             bytes(nist) if nist else None, error)
        if not self.handle:
            sys.exit(error.raw[4:].partition(b"\0")[0].decode())
        self.state = self.handle.contents
        self.state.slack = SLACK
        self.limit: int = min(limit, self.state.budget)
        self.known: dict[bytes, Vector] = {}

    def close(self) -> None:
        self.library.task_close(self.handle)

    def evaluate(self, unit: Vector) -> Vector:
        """The objective, and then the residuals or the constraints' excesses."""
        state, point = self.state, np.clip(unit, 0, 1)
        if point.tobytes() not in self.known:
            values = np.zeros(257)
            values[0] = self.library.task_evaluate_unit(self.handle, point.ctypes,
                                                        values[1:].ctypes)
            self.known[point.tobytes()] = np.nan_to_num(
                values[:1 + state.n_residuals + state.n_constraints], nan=HUGE).clip(-HUGE, HUGE)
        return self.known[point.tobytes()]

    def starts(self, rng: np.random.Generator) -> Iterator[Vector]:
        while not self.state.solved and self.state.evaluations < self.limit:
            yield rng.random(self.state.dim)


def fit(task: Task, rng: np.random.Generator, method: str) -> None:
    for start in itertools.chain([np.full(task.state.dim, 0.5)], task.starts(rng)):
        least_squares(lambda x: task.evaluate(x)[1:].copy(), start, bounds=(0, 1), method=method)


def design(task: Task, rng: np.random.Generator, method: str, options: dict[str, float],
           scaled: bool = False) -> None:
    """Scaling divides each output by its spread over a few points, which count."""
    dim, scales = task.state.dim, np.ones(1 + task.state.n_constraints)
    if scaled:
        spread = np.std([task.evaluate(x) for x in rng.random((dim + 1, dim))], axis=0)
        scales = np.where(spread > 0, spread, 1)

    def margins(x: Vector) -> Vector:
        # SciPy's COBYLA before 1.11 takes no bounds.
        box = [x, 1 - x] if method == "COBYLA" else []
        return np.concatenate([-(task.evaluate(x) / scales)[1:], *box])

    for start in task.starts(rng):
        minimize(lambda x: task.evaluate(x)[0] / scales[0], start, method=method,
                 bounds=None if method == "COBYLA" else [(0, 1)] * dim,
                 constraints={"type": "ineq", "fun": margins}, options=options)


@dataclass(frozen=True)
class Peer:
    solve: Callable[[Task, np.random.Generator], None]
    groups: tuple[str, ...]
    seeds: int
    limit: int = 10**9  # on evaluations, where the peer is slow
    least_scipy: str = "1.0.0"


SLSQP = partial(design, method="SLSQP", options={"maxiter": 200})
PEERS = {
    "trf": Peer(partial(fit, method="trf"), FITS, 5),
    "dogbox": Peer(partial(fit, method="dogbox"), FITS, 5),
    "SLSQP": Peer(SLSQP, DESIGNS, 15),
    "SLSQP scaled": Peer(partial(SLSQP, scaled=True), DESIGNS, 15),
    "COBYLA": Peer(partial(design, method="COBYLA",
                           options={"rhobeg": 0.2, "tol": 1e-7, "maxiter": 3000}), DESIGNS, 9),
    "COBYQA": Peer(partial(design, method="COBYQA",
                           options={"initial_tr_radius": 0.2, "maxfev": 1000}),
                   DESIGNS, 3, limit=1000, least_scipy="1.14.0"),
}


def run(options: argparse.Namespace, solver: str, problem: str, seed: int) -> list[object]:
    peer = PEERS[solver]
    with contextlib.closing(Task(options.build, problem, options.nist, peer.limit)) as task:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            peer.solve(task, np.random.default_rng(seed))
        in_time = task.state.solved and task.state.evaluations <= task.limit
        return [problem, solver, seed, int(in_time), min(task.state.evaluations, task.limit)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", help="names, patterns or groups; default: all")
    parser.add_argument("--peer", action="append", choices=PEERS, help="default: all installed")
    parser.add_argument("--nist", type=Path, help="the folder of NIST's data files")
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--table", type=Path, default=Path(__file__).with_name("peers.tsv"))
    options = parser.parse_args()

    listing = subprocess.check_output(
        [options.build / "bench/suites/suites", "--list", *options.problems,
         *(["--nist", options.nist] if options.nist else [])], text=True)
    with options.table.open("a+", newline="", buffering=1) as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        if file.tell() == 0:
            writer.writerow(COLUMNS)
        file.seek(0)
        done = {tuple(row[:3]) for row in csv.reader(file, delimiter="\t")}
        for solver in options.peer or PEERS:
            peer = PEERS[solver]
            missing = [(problem, seed) for problem, group, _ in map(str.split, listing.splitlines())
                       for seed in range(1, peer.seeds + 1)
                       if group in peer.groups and (problem, solver, str(seed)) not in done]
            if missing and np.lib.NumpyVersion(scipy.__version__) < peer.least_scipy:
                print(f"{solver} is not run: it needs SciPy {peer.least_scipy}", file=sys.stderr)
                continue
            for problem, seed in missing:
                writer.writerow(run(options, solver, problem, seed))


if __name__ == "__main__":
    main()
