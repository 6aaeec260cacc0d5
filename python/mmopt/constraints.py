"""SciPy's constraints as excesses, each at most 0 where it holds."""
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .bounds import Limits
from .results import Vector

Constraints = Mapping[str, Any] | Limits | Iterable[Mapping[str, Any] | Limits]
# An equality holds within this share of its limit.
SCREENED_EQUALITY, EVALUATED_EQUALITY = 1e-12, 1e-5


@dataclass
class Constraint:
    """lb <= fun(x, *args) <= ub"""
    fun: Callable[..., ArrayLike]
    lb: Vector
    ub: Vector
    keep_feasible: bool  # it is cheap, and no point that breaks it is to be evaluated
    args: tuple[Any, ...] = ()
    maps: dict[int, tuple[Any, Vector, Vector]] = field(default_factory=dict)  # by fun's length

    def _map(self, count: int) -> tuple[Any, Vector, Vector]:
        """For each finite limit: the index of its value, the limit, and its signed size."""
        limits = np.concatenate([np.broadcast_to(each, count) for each in (self.lb, self.ub)])
        used = np.flatnonzero(np.isfinite(limits))
        sizes = np.where(limits[used] == 0, 1, abs(limits[used]))
        return used % count, limits[used], np.where(used < count, -sizes, sizes)

    def excesses(self, x: Vector) -> Vector:
        """As in a config, each is divided by the size of its limit, unless that is 0."""
        values = np.asarray(self.fun(x.copy(), *self.args)).ravel()
        if len(values) not in self.maps:
            self.maps[len(values)] = self._map(len(values))
        indices, limits, divisors = self.maps[len(values)]
        return np.asarray((values[indices] - limits) / divisors)


def _product(matrix: Any, x: Vector) -> Any:
    return matrix @ x


def _read_constraint(given: Any) -> Constraint:
    if isinstance(given, Constraint):
        return given
    if isinstance(given, Mapping) and "fun" in given and given.get("type") in ("ineq", "eq"):
        upper = np.inf if given["type"] == "ineq" else 0.0
        return Constraint(given["fun"], np.array(0.0), np.array(upper), False,
                          tuple(given.get("args", ())))
    if not isinstance(given, Limits):
        raise TypeError("a constraint is a LinearConstraint, a NonlinearConstraint or "
                        f'{{"type": "ineq", "fun": g}} for g(x) >= 0, not {given!r}')
    lb, ub = np.asarray(given.lb, dtype=float), np.asarray(given.ub, dtype=float)
    if hasattr(given, "fun"):
        return Constraint(given.fun, lb, ub, bool(np.any(getattr(given, "keep_feasible", False))))
    if hasattr(given, "A"):
        return Constraint(partial(_product, given.A), lb, ub, True)
    return Constraint(np.asarray, lb, ub, True)


def read_constraints(given: Constraints) -> list[Constraint]:
    listed: Any = given
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        listed = [given]
    constraints = [_read_constraint(each) for each in listed]
    for index, each in enumerate(constraints):
        share = SCREENED_EQUALITY if each.keep_feasible else EVALUATED_EQUALITY
        margin = share * np.where(each.lb == each.ub, abs(each.lb), 0)
        each.lb, each.ub = each.lb - margin, each.ub + margin
        if not np.all(each.lb <= each.ub):
            raise ValueError(f"constraints[{index}] needs lb <= ub")
        if np.any(each.lb == each.ub):
            raise ValueError(f"constraints[{index}] is an equality with 0, which has no size to "
                             "take a tolerance from. Give it a margin, as in "
                             "NonlinearConstraint(g, -0.01, 0.01)")
    return constraints


def excesses_at(constraints: list[Constraint], x: Vector) -> Vector:
    return np.concatenate([each.excesses(x) for each in constraints])
