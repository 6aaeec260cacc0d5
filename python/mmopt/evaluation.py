"""Runs the user's function for a search, here or on an executor."""
import math
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

import numpy as np

from .constraints import Constraint, excesses_at
from .results import Vector
from .search import Trial

Outcome = tuple[Any, Any]  # the objective or the residuals, and the excesses
Ask = Callable[[], Trial | None]


@dataclass
class Function:
    """All that a worker needs to evaluate a point. It pickles if its members do."""
    fun: Callable[..., Any]
    args: tuple[Any, ...]
    returns_excesses: bool
    constraints: list[Constraint]
    catch: tuple[type[BaseException], ...]

    def __call__(self, x: Vector) -> Outcome:
        try:
            value, excesses = self.fun(x.copy(), *self.args), None
            if self.returns_excesses:
                value, excesses = _split(value)
            if self.constraints and not has_failed(value):
                added = excesses_at(self.constraints, x)
                excesses = added if excesses is None else np.append(excesses, added)
        except self.catch:
            return None, None
        if value is None and not self.returns_excesses:
            raise TypeError("the function returned None; return NaN for a failed evaluation")
        return value, excesses


def has_failed(value: Any) -> bool:
    if isinstance(value, float):
        return not math.isfinite(value)
    return value is None or (np.asarray(value).dtype.kind == "f" and not np.isfinite(value).all())


def _split(returned: Any) -> Outcome:
    if isinstance(returned, tuple | list) and len(returned) == 2:
        return returned[0], returned[1]
    if returned is not None and has_failed(returned):
        return None, None
    raise TypeError(f"with excesses=True the function returns (value, excesses), not {returned!r}")


def in_turn(function: Function, ask: Ask) -> Iterator[tuple[Trial, Outcome]]:
    for trial in iter(ask, None):
        yield trial, function(trial.x)


def in_parallel(executor: Executor, workers: int, function: Function,
                ask: Ask) -> Iterator[tuple[Trial, Outcome]]:
    """Gives each outcome as it arrives. After an error, it first gives those that are under way."""
    finished: SimpleQueue[Future[Outcome]] = SimpleQueue()
    running: dict[Future[Outcome], Trial] = {}
    error: BaseException | None = None
    try:
        while True:
            while not error and len(running) < workers and (trial := ask()):
                future = executor.submit(function, trial.x)
                running[future] = trial
                future.add_done_callback(finished.put)
            if not running:
                break
            future = finished.get()
            trial = running.pop(future)
            if raised := future.exception():
                error = error or raised
            else:
                yield trial, future.result()
    finally:
        for future in running:
            future.cancel()
    if error:
        raise error
