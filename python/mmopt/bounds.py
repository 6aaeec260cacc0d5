"""The box to search, from each way that SciPy's users write it."""
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from .results import Vector

ROUNDING = 1e-9


@dataclass(frozen=True)
class Range:
    """One parameter's values: min + k * step, or any if the step is 0. min == max fixes it."""
    min: float
    max: float
    step: float = 0
    log: bool = False


@runtime_checkable
class Limits(Protocol):
    """Such as scipy.optimize.Bounds."""
    lb: Any
    ub: Any


Bounds = Iterable[Range | Sequence[float] | Vector] | Limits


def _paired(lower: ArrayLike, upper: ArrayLike, size: int = 1) -> list[Any]:
    return list(zip(*np.broadcast_arrays(lower, upper, np.empty(size))[:2]))


def _read_range(index: int, given: Any) -> Range:
    try:
        low, high = (given.min, given.max) if isinstance(given, Range) else map(float, given)
    except (TypeError, ValueError):
        raise ValueError(f"bounds[{index}] must be two finite numbers (min, max) or an "
                         f"mmopt.Range, not {given!r}") from None
    if not (math.isfinite(high - low) and low <= high):
        raise ValueError(f"bounds[{index}] is ({low}, {high}), but both must be finite, and min "
                         "at most max")
    if not isinstance(given, Range):
        return Range(low, high)
    if given.log and low <= 0:
        raise ValueError(f"bounds[{index}] has a log scale, which needs min above 0")
    if low < high and not 0 <= given.step <= (high - low) * (1 + ROUNDING):
        raise ValueError(f"bounds[{index}] has a step of {given.step}, not from 0 to max - min")
    return given


def _whole_numbers(index: int, given: Range) -> Range:
    if given.step:
        raise ValueError(f"bounds[{index}] has both a step and integrality")
    if math.ceil(given.min) > given.max:
        raise ValueError(f"bounds[{index}] holds no whole number")
    return replace(given, min=math.ceil(given.min), max=math.floor(given.max), step=1)


def read_bounds(bounds: Bounds, integrality: ArrayLike = False) -> list[Range]:
    pairs = _paired(bounds.lb, bounds.ub) if isinstance(bounds, Limits) else bounds
    ranges = [_read_range(index, each) for index, each in enumerate(pairs)]
    if np.shape(integrality) not in ((), (1,), (len(ranges),)):
        raise ValueError(f"integrality must have one entry for each of {len(ranges)} parameters")
    ranges = [_whole_numbers(index, each) if whole else each for index, (each, whole)
              in enumerate(zip(ranges, np.broadcast_to(integrality, len(ranges))))]
    if all(each.min == each.max for each in ranges):
        raise ValueError("bounds must leave a parameter free: give (min, max) for each")
    return ranges


def fit_bounds(bounds: Any, x0: ArrayLike | None) -> Any:
    """Also reads (lower, upper), which only SciPy's least_squares takes."""
    if not isinstance(bounds, tuple | list | np.ndarray) or len(bounds) != 2 or any(
            isinstance(each, Range) for each in bounds):
        return bounds
    columns = _paired(bounds[0], bounds[1], 1 if x0 is None else np.shape(np.atleast_1d(x0))[-1])
    if np.shape(bounds[0]) != (2,) or np.shape(bounds[1]) != (2,):
        return columns
    if not all(isinstance(limit, Real) for each in bounds for limit in each):
        return bounds
    as_columns = all(low < high for low, high in columns)
    # A tuple is SciPy's own form, so there a pair of equal limits is not taken to fix a parameter.
    as_pairs = all(low < high if isinstance(bounds, tuple) else low <= high for low, high in bounds)
    if as_columns and as_pairs and not np.array_equal(columns, bounds):
        raise ValueError(f"bounds {bounds} may be (lower, upper) or two (min, max) pairs; give a "
                         "scipy.optimize.Bounds, or an mmopt.Range for each parameter")
    return columns if as_columns else bounds
