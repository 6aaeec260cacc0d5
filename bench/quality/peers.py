#!/usr/bin/python3
"""Runs the peers on the seeded families, and adds the runs that it lacks to a table."""
import argparse
import contextlib
import itertools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares, minimize
from scipy.stats import qmc

import results
from trial import Finished, Trial, Vector

FULL = 10**9  # no limit but the problem's budget


def starts(trial: Trial) -> Iterator[Vector]:
    sequence = qmc.Halton(trial.dim, seed=trial.rng)
    while True:
        yield from 0.02 + 0.96 * sequence.random(64)


def bobyqa(trial: Trial) -> None:
    import nlopt

    def cost(x: Vector, _: Vector) -> float:
        # NLopt's binding does not always pass an exception on.
        if trial.finished():
            solver.force_stop()
            return 0.0
        return trial.cost(x)

    solver = nlopt.opt(nlopt.LN_BOBYQA, trial.dim)
    solver.set_min_objective(cost)
    solver.set_lower_bounds(0.0)
    solver.set_upper_bounds(1.0)
    solver.set_initial_step(0.05)
    solver.set_ftol_abs(1e-8)
    solver.set_xtol_abs(1e-9)
    for start in starts(trial):
        with contextlib.suppress(nlopt.RoundoffLimited, nlopt.ForcedStop):
            solver.optimize(start)
        if trial.finished():
            return


def l_bfgs_b(trial: Trial, tolerance: float = 1e-7) -> None:
    # Its first step has length 1, which would cross the whole unit cube.
    width = 10
    step = 0.3 if trial.state.noise else 1e-7
    for start in starts(trial):
        minimize(lambda x: trial.cost(x / width), start * width, method="L-BFGS-B",
                 bounds=[(0, width)] * trial.dim,
                 options={"ftol": tolerance, "gtol": 1e-6, "maxcor": 60, "eps": step,
                          "maxfun": FULL})


def trust_region_fit(trial: Trial, method: str = "trf") -> None:
    for start in starts(trial):
        least_squares(trial.residuals, start, bounds=(0, 1), method=method, ftol=1e-4, xtol=1e-4,
                      gtol=1e-4)


def cma_es(trial: Trial, size_factor: int = 1) -> None:
    import cma

    options = {
        "popsize": size_factor * int(4 + 3 * np.log(trial.dim)),
        "tolfun": max(1e-6, 3 * trial.state.noise), "tolx": 1e-9,
        "bounds": [0, 1], "verbose": -9,
    }
    for start in starts(trial):
        seed = int(trial.rng.integers(1, 2**31))
        strategy = cma.CMAEvolutionStrategy(start, 0.15, {**options, "seed": seed})
        while not strategy.stop():
            points = strategy.ask()
            strategy.tell(points, [trial.cost(x) for x in points])


def aposmm(trial: Trial) -> None:
    import libensemble.gen_funcs

    libensemble.gen_funcs.rc.aposmm_optimizers = "nlopt"
    from libensemble.gen_funcs.persistent_aposmm import aposmm as generate

    dim = trial.dim
    fields = [("x", float, dim), ("x_on_cube", float, dim), ("sim_id", int), ("local_min", bool),
              ("local_pt", bool)]
    settings = {
        "lb": np.zeros(dim), "ub": np.ones(dim), "initial_sample_size": 10 * dim,
        "localopt_method": "LN_BOBYQA", "ftol_abs": 1e-7, "xtol_abs": 1e-7,
        "dist_to_bound_multiple": 0.9, "mu": 1e-3, "max_active_runs": 1,
        # Without a manager it asks for a gradient, which BOBYQA never reads.
        "standalone": {"eval_max": trial.limit, "obj_func": trial.cost, "grad_func": np.zeros_like},
    }
    # One worker is the generator, so evaluations are serial.
    generate([], {"rand_stream": trial.rng, "nworkers": 2},
             {"in": [], "out": fields, "user": settings}, {"comm": []})


@dataclass(frozen=True)
class Peer:
    solve: Callable[[Trial], None]
    # The most evaluations that it gets in each group: the peers are slow in Python.
    limits: dict[str, int]
    skipped: tuple[str, ...] = ()  # problems where it is too slow to be worth running


PEERS = {
    "BOBYQA": Peer(bobyqa, {
        "smooth": 40000, "large": 30000, "targets": 20000, "rough": 20000, "gearshift": 5000}),
    "L-BFGS-B": Peer(l_bfgs_b, {
        "smooth": 40000, "large": FULL, "targets": 5000, "rough": 10000, "gearshift": 5000}),
    "L-BFGS-B tight": Peer(partial(l_bfgs_b, tolerance=1e-9), {"smooth": FULL}),
    "least_squares": Peer(trust_region_fit, {"targets": FULL, "gearshift": FULL}),
    "dogbox": Peer(partial(trust_region_fit, method="dogbox"), {"targets": 10000}),
    "CMA-ES": Peer(cma_es, {"smooth": 5000, "rough": FULL}),
    "CMA-ES x4": Peer(partial(cma_es, size_factor=4), {"rough": FULL},
                      ("kinks-30", "creases-10", "noisy-30")),
    "APOSMM": Peer(aposmm, {"smooth": 2000}, ("peaks-30", "ridges-20")),
}


def run(build: Path, solver: str, problem: str, group: str, seed: int) -> results.Run | None:
    peer = PEERS[solver]
    if group not in peer.limits or problem in peer.skipped:
        return None
    with contextlib.closing(Trial(build, problem, seed)) as trial:
        trial.limit = min(trial.limit, peer.limits[group])
        with contextlib.suppress(Finished), contextlib.redirect_stdout(sys.stderr):
            peer.solve(trial)
        state = trial.state
        return results.Run(problem, group, solver, seed, state.n_optima, state.budget,
                           state.evaluations, trial.hits())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", default=["*"], help="names, patterns or groups")
    parser.add_argument("--seeds", type=results.seed_range, default=results.REPORT_SEEDS)
    parser.add_argument("--peer", action="append", choices=PEERS, help="default: all installed")
    parser.add_argument("--build", type=Path, default=results.BUILD)
    parser.add_argument("--table", type=Path, default=results.PEER_TABLE)
    options = parser.parse_args()

    problems = results.list_problems(options.build, options.problems)
    known = results.read_runs(options.table) if options.table.exists() else []
    done = {(row.solver, row.problem, row.seed) for row in known}
    for solver in options.peer or PEERS:
        for (problem, group), seed in itertools.product(problems.items(), options.seeds):
            if (solver, problem, seed) in done:
                continue
            try:
                if row := run(options.build, solver, problem, group, seed):
                    results.append_run(options.table, row)
            except ModuleNotFoundError as missing:
                print(f"{solver} is not run: {sys.executable} has no {missing.name}",
                      file=sys.stderr)
                break


if __name__ == "__main__":
    main()
