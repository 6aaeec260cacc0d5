#!/usr/bin/env python3
"""The CPU time that the Python package adds to each evaluation.

    PYTHONPATH=build/python bench/tool/time_package.py

The functions return at once, and the method `sample` does next to nothing, so nearly all of the
time is the package's. bench_library gives the library's share.
"""
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy.optimize import LinearConstraint

import mmopt

EVALUATIONS, ROUNDS = 20000, 5
BOUNDS = [(-1, 1)] * 30
SETTINGS: dict[str, Any] = {"max_evaluations": EVALUATIONS, "method": "sample"}
RESIDUALS, EXCESSES = np.ones(6), -np.ones(2)


def ask_and_tell() -> None:
    search = mmopt.Search(BOUNDS, **SETTINGS)
    for trial in search:
        search.tell(trial, 1.0)


def on_threads() -> None:
    with ThreadPoolExecutor(4) as pool:
        mmopt.minimize(lambda x: 1.0, BOUNDS, executor=pool, **SETTINGS)


def threads_alone() -> None:
    with ThreadPoolExecutor(4) as pool:
        for _ in range(EVALUATIONS // 4):
            for future in [pool.submit(float) for _ in range(4)]:
                future.result()


CASES: dict[str, Callable[[], object]] = {
    "`ask` and `tell`": ask_and_tell,
    "`minimize`": lambda: mmopt.minimize(lambda x: 1.0, BOUNDS, **SETTINGS),
    "`least_squares`, 6 residuals":
        lambda: mmopt.least_squares(lambda x: RESIDUALS, BOUNDS, **SETTINGS),
    "`minimize`, 2 excesses":
        lambda: mmopt.minimize(lambda x: (1.0, EXCESSES), BOUNDS, excesses=True, **SETTINGS),
    "`minimize`, a SciPy constraint": lambda: mmopt.minimize(
        lambda x: 1.0, BOUNDS, constraints={"type": "ineq", "fun": lambda x: 1.0}, **SETTINGS),
    "`minimize`, a `LinearConstraint`": lambda: mmopt.minimize(
        lambda x: 1.0, BOUNDS, constraints=LinearConstraint(np.ones(30), ub=30), **SETTINGS),
    "`minimize` on four threads": on_threads,
    "those threads without mmopt": threads_alone,
}


def microseconds(case: Callable[[], object]) -> float:
    began = time.process_time()
    case()
    return 1e6 * (time.process_time() - began) / EVALUATIONS


if __name__ == "__main__":
    print("| Case | µs an evaluation |\n|---|---|")
    for name, case in CASES.items():
        print(f"| {name} | {min(microseconds(case) for _ in range(ROUNDS)):.1f} |", flush=True)
