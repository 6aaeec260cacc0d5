"""Ask and tell, for a loop of your own."""
import ctypes
import math
import struct
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import library
from .bounds import ROUNDING, Bounds, Range, read_bounds
from .constraints import Constraint, Constraints, excesses_at, read_constraints
from .handle import Handle
from .results import Optimum, Outlook, Result, Sample, Vector

Indices = NDArray[np.intp]
_pack_number = struct.Struct("d").pack


class Trial(NamedTuple):
    """A point to evaluate."""
    ticket: int
    x: Vector


def _expand(template: Vector, free: Indices, values: Vector) -> Vector:
    point = template.copy()
    point[free] = values
    return point


def _screen(constraints: list[Constraint], template: Vector, free: Indices,
            values: Vector) -> Vector:
    return excesses_at(constraints, _expand(template, free, values))


def _is_outside(value: float, limits: Range) -> bool:
    slack = ROUNDING * limits.step
    return value < limits.min - slack or value > limits.max + slack


def _read_vector(name: str, given: ArrayLike, size: int) -> Vector:
    values = np.asarray(given)
    if values.dtype.kind not in "fiub":
        raise TypeError(f"{name} must be real numbers, not {given!r}")
    if values.size != size:
        raise ValueError(f"{name} must be {size} number{'s' * (size != 1)}, not {values.size}")
    return values.astype(float).ravel()


class Search:
    """A search that gives points and takes their results, in any order and from any thread.

    bounds       (min, max) or an mmopt.Range for each parameter, or a scipy.optimize.Bounds
    max_evaluations  all are spent, unless until_settled is True. Without it, the search ends once
                 it has settled, and after 1,000 for each free parameter at the latest.
    residuals    if not 0, a result is this many numbers, whose sum of squares is minimised
    excesses     how many further numbers a result has; each must be at most 0
    constraints  in SciPy's forms, on the parameters alone; no point that breaks one is given
    in_flight    how many points you mean to evaluate at once
    options      maximize, seed, and the keys of a config's [search], such as within and tolerance
    """

    def __init__(self, bounds: Bounds, *, max_evaluations: int | None = None, residuals: int = 0,
                 excesses: int = 0, constraints: Constraints = (), integrality: ArrayLike = False,
                 in_flight: int = 1, **options: float | str | None):
        ranges = self._ranges = read_bounds(bounds, integrality)
        self._template = np.array([(each.min + each.max) / 2 for each in ranges])
        self._free = np.flatnonzero([each.min < each.max for each in ranges])
        self.samples: list[Sample] = []  # in the order told or added
        self.nfev = 0
        self._ended = False
        self._ahead: Trial | None = None  # asked for by `done`, and not yet given out
        self._n_residuals, self._n_excesses = int(residuals), int(excesses)
        self._open: dict[int, Vector] = {}
        self._ticket, self._point = ctypes.c_uint64(), np.empty(len(self._free))
        self._asked = (ctypes.addressof(self._ticket), self._point.ctypes.data)

        self._handle = Handle()
        for each in (ranges[index] for index in self._free):
            self._handle.call("add_parameter", each.min, each.max, each.step, bool(each.log))
        self.max_evaluations = max_evaluations or self._handle.call("usual_budget")
        options.update(max_evaluations=max_evaluations, residuals=residuals, constraints=excesses,
                       in_flight=in_flight)
        for name, value in options.items():
            if value is not None:
                self._handle.set(name, value)
        if screens := read_constraints(constraints):
            self._handle.set_screen(len(self._free), len(excesses_at(screens, self._template)),
                                    partial(_screen, screens, self._template, self._free))

    def covers(self, x: ArrayLike) -> bool:
        """Whether a point lies within the bounds."""
        point = _read_vector("a known point", x, len(self._template))
        return not any(map(_is_outside, point, self._ranges))

    def _free_values(self, point: Vector) -> bytes:
        for index, (value, each) in enumerate(zip(point, self._ranges)):
            if math.isnan(value) or _is_outside(value, each):
                raise ValueError(f"parameter {index} cannot be {value}: its bounds are "
                                 f"({each.min}, {each.max})")
        return point[self._free].tobytes()

    def _read_result(self, x: Vector, fun: ArrayLike | None,
                     excesses: ArrayLike | None) -> tuple[Sample, bytes]:
        """The sample, and its values as the library takes them."""
        if fun is None:
            return Sample(x, None), b""
        value: float | Vector
        if self._n_residuals:
            if isinstance(fun, float | np.floating) and not math.isfinite(fun):
                return Sample(x, None), b""
            value = _read_vector("the residuals", fun, self._n_residuals)
            finite, packed = bool(np.isfinite(value).all()), value.tobytes()
        else:
            value = fun if isinstance(fun, float) else _read_vector("the objective", fun, 1).item()
            finite, packed = math.isfinite(value), _pack_number(value)
        if not finite:
            return Sample(x, None), b""
        if excesses is None and not self._n_excesses:
            return Sample(x, value), packed
        amounts = _read_vector("the excesses", () if excesses is None else excesses,
                               self._n_excesses)
        if not np.isfinite(amounts).all():
            return Sample(x, None), b""
        return Sample(x, value, amounts), packed + amounts.tobytes()

    def suggest(self, x: ArrayLike) -> None:
        """Makes ask give this point before any of its own choice, unless it breaks a constraint."""
        point = _read_vector("a start point", x, len(self._template))
        with self._handle.lock:
            self._handle.call("suggest", self._free_values(point))

    def add(self, x: ArrayLike, fun: ArrayLike | None, excesses: ArrayLike | None = None) -> None:
        """Adds a result that you already have. It costs no evaluation."""
        point = _read_vector("a known point", x, len(self._template))
        sample, values = self._read_result(point, fun, excesses)
        with self._handle.lock:
            self._handle.call("import", self._free_values(point), len(values) // 8, values)
            self.samples.append(sample)

    def ask(self) -> Trial | None:
        """None if the search is done, or must first be told about an open point."""
        with self._handle.lock:
            if trial := self._ahead:
                self._ahead = None
                return trial
            status = self._handle.call("ask", *self._asked)
            self._ended = status == library.DONE
            if status != library.OK:
                return None
            ticket = self._ticket.value
            point = self._open[ticket] = _expand(self._template, self._free, self._point)
        return Trial(ticket, point.copy())

    @property
    def done(self) -> bool:
        """Whether no point is open, and none will come. With none open, it asks ahead to know."""
        with self._handle.lock:
            if not self._open:
                self._ahead = self.ask()
            return self._ended

    def __iter__(self) -> Iterator[Trial]:
        """Asks until there is no point."""
        return iter(self.ask, None)

    def tell(self, trial: Trial | int, fun: ArrayLike | None,
             excesses: ArrayLike | None = None) -> Sample:
        """Takes a trial or its ticket. None, or a value that is not finite, is a failure."""
        ticket = trial.ticket if isinstance(trial, Trial) else trial
        with self._handle.lock:
            if ticket not in self._open:
                raise ValueError(f"ticket {ticket} was told already, or never given out")
            sample, values = self._read_result(self._open[ticket], fun, excesses)
            self.samples.append(sample)  # first, so that it outlasts a lack of memory
            self.nfev += 1
            del self._open[ticket]
            self._handle.call("tell", ticket, len(values) // 8, values)
        return sample

    def _number(self, *call: Any, name: str) -> float:
        value = ctypes.c_double()
        self._handle.call(*call, name.encode(), value)
        return value.value

    def outlook(self) -> Outlook:
        """Whether more evaluations are worth it."""
        with self._handle.lock:
            settled, chance, gain, new = (self._number("outlook", name=name)
                                          for name in Outlook._fields)
        return Outlook(bool(settled), chance, int(gain), int(new))

    def _optimum(self, rank: int) -> Optimum:
        def detail(name: str) -> float:
            return self._number("optimum_detail", rank, name=name)

        found = library.Optimum()
        self._handle.call("optimum", rank, found, None)
        sample = self.samples[int(detail("result"))]
        return Optimum(
            sample.x.copy(), np.array(sample.fun) if self._n_residuals else found.objective,
            found.objective, bool(found.converged), bool(found.flat), bool(detail("on_rim")),
            detail("tolerance"), found.standard_error, found.repeats)

    def optima(self) -> Result:
        """The optima so far. Looking never changes what is asked next."""
        with self._handle.lock:
            ranks = range(self._handle.call("optimum_count"))
            idle = [int(index) for axis, index in enumerate(self._free)
                    if self._handle.call("is_idle", axis)]
            return Result(map(self._optimum, ranks), self.samples.copy(), self.nfev, idle,
                          self.outlook())
