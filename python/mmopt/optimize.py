"""minimize and least_squares, in the manner of scipy.optimize."""
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .bounds import Bounds, fit_bounds, read_bounds
from .constraints import Constraints, read_constraints
from .evaluation import Ask, Function, Outcome, has_failed, in_parallel, in_turn
from .results import Result, Sample
from .search import Search, Trial

Evaluate = Callable[[Ask], Iterator[tuple[Trial, Outcome]]]


class _Driver:
    """Drives a search to its end.

    A search must know how many residuals and excesses a result has, which only the first good
    result shows. So a pilot search gives points until then. The real one has the same seed and
    starts with the same points, whose results it gets without a second evaluation.
    """

    def __init__(self, make_search: Callable[..., Search], is_fit: bool, known: list[Sample],
                 starts: Sequence[ArrayLike], callback: Callable[[Sample], Any] | None):
        self.make_search, self.is_fit, self.callback = make_search, is_fit, callback
        self.known, self.starts = known, starts
        self.shape = next(filter(None, map(self.shape_of, known)), None)
        self.early: list[Sample] = []  # the pilot's, until the real search has them
        self.asked, self.stopped = 0, False
        self.search = self.start_search()

    def shape_of(self, sample: Sample) -> dict[str, int] | None:
        if has_failed(sample.fun) or (sample.excesses is not None and has_failed(sample.excesses)):
            return None
        return {"residuals": max(np.size(np.array(sample.fun)), 1) if self.is_fit else 0,
                "excesses": 0 if sample.excesses is None else np.size(sample.excesses)}

    def start_search(self) -> Search:
        search = self.make_search(**(self.shape or {"residuals": int(self.is_fit)}))
        for sample in self.known:
            if search.covers(sample.x):
                search.add(sample.x, sample.fun if self.shape else None, sample.excesses)
        for start in self.starts:
            search.suggest(start)
        return search

    def ask(self) -> Trial | None:
        while not self.stopped and self.asked < self.search.max_evaluations:
            trial = self.search.ask()
            if trial and self.early and self.tell_early(trial):
                continue
            self.asked += trial is not None
            return trial
        return None

    def tell_early(self, trial: Trial) -> bool:
        for index, sample in enumerate(self.early):
            if np.array_equal(sample.x, trial.x):
                self.search.tell(trial, sample.fun, sample.excesses)
                del self.early[index]
                return True
        return False

    def report(self, sample: Sample) -> None:
        try:
            self.stopped |= bool(self.callback and self.callback(sample))
        except StopIteration:
            self.stopped = True

    def run_pilot(self, evaluate: Evaluate) -> None:
        def ask() -> Trial | None:
            if self.shape or self.stopped or not (trial := self.search.ask()):
                return None
            self.asked += 1
            return trial

        for trial, outcome in evaluate(ask):
            # Copies, as the function may fill the same array each time.
            value, excesses = (each if each is None else np.array(each)[()] for each in outcome)
            shape = self.shape_of(Sample(trial.x, value, excesses))
            self.shape = self.shape or shape
            self.early.append(Sample(trial.x, value, excesses) if shape else Sample(trial.x, None))
            self.search.tell(trial, None)
            self.report(self.early[-1])

    def samples(self) -> list[Sample]:
        return self.search.samples + self.early

    def run(self, evaluate: Evaluate) -> Result:
        if not self.shape:
            try:
                self.run_pilot(evaluate)
            finally:
                self.search = self.start_search()
        for trial, outcome in evaluate(self.ask):
            sample = self.search.tell(trial, *outcome)
            if self.callback:
                self.report(sample)
        while self.early:
            self.search.add(*self.early.pop(0))
        result = self.search.optima()
        result.nfev = self.asked
        return result


def _count_workers(workers: int | None, executor: Executor | None) -> int:
    cores = len(os.sched_getaffinity(0))
    if workers is None:
        # The standard pools have no public way to tell their size.
        return int(getattr(executor, "_max_workers", None) or cores) if executor else 1
    if not isinstance(workers, int | np.integer) or (workers < 1 and workers != -1):
        raise ValueError(f"workers must be a count, or -1 for every core, not {workers!r}")
    return cores if workers == -1 else int(workers)


def _read_catch(catch: Any) -> tuple[type[BaseException], ...]:
    kinds = tuple(catch) if isinstance(catch, tuple | list | set) else (catch,)
    if not all(isinstance(each, type) and issubclass(each, BaseException) for each in kinds):
        raise TypeError(f"catch must be a class of exceptions, or several, not {catch!r}")
    return kinds


def _read_known(known: Iterable[Sequence[Any]] | Result) -> list[Sample]:
    entries = list(known.samples if isinstance(known, Result) else known)
    for index, each in enumerate(entries):
        if not isinstance(each, tuple | list) or len(each) not in (2, 3):
            raise TypeError(f"known[{index}] must be (x, fun) or (x, fun, excesses), not {each!r}")
    return [Sample(*each) for each in entries]


def _solve(
    is_fit: bool, fun: Callable[..., Any], bounds: Bounds, args: Any, *,
    x0: ArrayLike | None = None, constraints: Constraints = (), excesses: bool = False,
    integrality: ArrayLike = False, known: Iterable[Sequence[Any]] | Result = (),
    workers: int | None = None, executor: Executor | None = None,
    callback: Callable[[Sample], Any] | None = None,
    catch: type[BaseException] | Iterable[type[BaseException]] = (), **options: Any,
) -> Result:
    ranges, listed = read_bounds(bounds, integrality), read_constraints(constraints)
    function = Function(fun, args if isinstance(args, tuple) else (args,), excesses,
                        [each for each in listed if not each.keep_feasible], _read_catch(catch))
    workers = _count_workers(workers, executor)
    make_search = partial(Search, ranges, in_flight=workers, **options,
                          constraints=[each for each in listed if each.keep_feasible])
    driver = _Driver(make_search, is_fit, _read_known(known),
                     [] if x0 is None else list(np.atleast_2d(x0)), callback)
    pool = ProcessPoolExecutor(workers) if not executor and workers > 1 else None
    executor = executor or pool
    try:
        return driver.run(partial(in_parallel, executor, workers, function) if executor
                          else partial(in_turn, function))
    except BaseException as error:
        vars(error)["mmopt_samples"] = driver.samples()
        raise
    finally:
        if pool:
            pool.shutdown()


def minimize(
    fun: Callable[..., Any], bounds: Bounds, args: Any = (), *,
    max_evaluations: int | None = None, x0: ArrayLike | None = None,
    constraints: Constraints = (), seed: int | None = None, workers: int | None = None,
    executor: Executor | None = None, **options: Any,
) -> Result:
    """The distinct minima of fun(x, *args), best first. NaN marks a failed evaluation.

    bounds           (min, max) or an mmopt.Range for each parameter, or a scipy.optimize.Bounds
    max_evaluations  all are spent. Without it, the search ends once it has settled, and after
                     1,000 for each free parameter at the latest.
    until_settled    True to end that way although max_evaluations is given, which is then the cap
    x0               a point, or several, to evaluate first
    constraints      SciPy's LinearConstraint, NonlinearConstraint or {"type": "ineq", "fun": g}
    excesses         True if fun returns (value, excesses), each of which must be at most 0
    integrality      which parameters are whole numbers
    known            results at hand, as (x, fun) or an earlier result; those outside the bounds
                     are left out
    workers          how many evaluations run at once: on the executor, or else in processes
    executor         a concurrent.futures.Executor
    callback         gets each Sample, and ends the search by returning True
    catch            exceptions that count as a failed evaluation. Any other is raised, and has the
                     samples so far as its `mmopt_samples`.
    options          maximize, and the keys of a config's [search], such as within and tolerance
    """
    return _solve(False, fun, bounds, args, max_evaluations=max_evaluations, x0=x0,
                  constraints=constraints, seed=seed, workers=workers, executor=executor, **options)


def least_squares(fun: Callable[..., Any], bounds: Bounds, args: Any = (), *,
                  x0: ArrayLike | None = None, **options: Any) -> Result:
    """The distinct minima of the sum of squares of the residuals fun(x, *args), best first.

    It takes the arguments of minimize, and needs far fewer evaluations than that does for the sum.
    """
    return _solve(True, fun, fit_bounds(bounds, x0), args, x0=x0, **options)
