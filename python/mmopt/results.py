"""What a search gives back."""
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]


class Sample(NamedTuple):
    """One evaluation."""
    x: Vector
    fun: float | Vector | None  # the objective or the residuals; None if it failed
    excesses: Vector | None = None


@dataclass(frozen=True, eq=False)
class Optimum:
    """A feasible point that was evaluated."""
    x: Vector
    fun: float | Vector    # the objective; for a fit the residuals, as in SciPy
    objective: float       # for a fit the sum of squares; under noise the mean of the repeats
    converged: bool        # refined to `tolerance`
    flat: bool             # it stands for a region of equally good points
    on_rim: bool           # the way on leads into failures, or over a cliff
    tolerance: float       # a difference in the objective that does not matter here
    standard_error: float  # 0 without noise
    repeats: int           # evaluations of this very point

    @property
    def cost(self) -> float:
        """Half a fit's sum of squares, as in SciPy."""
        return self.objective / 2


class Outlook(NamedTuple):
    """Whether more evaluations are worth it. The last two count samples, and are 0 for none."""
    settled: bool  # a find is unlikely, and the optima have converged
    chance: float  # that as many again find a better or a new optimum; NaN if there is no estimate
    last_gain: int
    last_new_optimum: int


class Result(list[Optimum]):
    """The optima, best first. As in SciPy, `x`, `fun` and `cost` are those of the best."""

    def __init__(self, optima: Iterable[Optimum], samples: list[Sample], nfev: int,
                 idle: list[int], outlook: Outlook):
        super().__init__(optima)
        self.samples = samples  # the known ones too
        self.nfev = nfev
        self.idle = idle  # the indices of parameters that were seen to have no effect
        self.outlook = outlook

    @property
    def success(self) -> bool:
        return bool(self) and self[0].converged

    @property
    def message(self) -> str:
        if self:
            unconverged = sum(not each.converged for each in self)
            return (f"{len(self)} optim{'um' if len(self) == 1 else 'a'} in {self.nfev} evaluations"
                    + f", {unconverged} unconverged" * bool(unconverged))
        if self.samples and all(each.fun is None for each in self.samples):
            return f"all {len(self.samples)} evaluations failed"
        return f"no feasible point was found in {self.nfev} evaluations"

    def _best(self) -> Optimum:
        if not self:
            raise ValueError(f"there is no optimum: {self.message}")
        return self[0]

    @property
    def x(self) -> Vector:
        return self._best().x

    @property
    def fun(self) -> float | Vector:
        return self._best().fun

    @property
    def cost(self) -> float:
        return self._best().cost

    def __repr__(self) -> str:
        lines = [f"{rank:4}  {each.objective:<12.6g} x = {each.x}"
                 for rank, each in enumerate(self)]
        return "\n".join([f"mmopt.Result: {self.message}", *lines])
