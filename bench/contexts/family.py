"""The problems of families.c, with their configs and their known optima."""
import ctypes
import itertools
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.float64]

FITS = ("roots", "misfits")
BRANCHES = 3
NEAR = 0.05  # to an optimum, for each parameter
SLACK = 1e-6  # by which a constraint may be broken
SHARE = 0.95  # of the entries that must be filled


def pointer(array: Array) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


@dataclass
class Family:
    plugin: Path
    name: str
    dim: int
    levels: tuple[int, ...]  # of each variable
    seed: int
    gap: float = 1e-5  # of the way from an optimum to the median, within which it counts as found

    def __post_init__(self) -> None:
        self.options = f"{self.name} {self.dim} {len(self.levels)} {self.seed}"
        self.library, self.state = ctypes.CDLL(str(self.plugin)), ctypes.c_void_p()
        self.library.family_optimum.restype = ctypes.c_bool
        self.library.mmopt_sim_open(self.options.encode(), ctypes.byref(self.state))
        self.contexts = np.array(
            list(itertools.product(*(np.linspace(0, 1, count) for count in self.levels))))
        widths = {"roots": self.dim, "misfits": self.dim + 1, "limited": 2}
        self.n_outputs = widths.get(self.name, 1)

    def simulate(self, point: Array, place: Array) -> Array:
        values, outputs = np.concatenate([point, place]), np.empty(self.n_outputs)
        self.library.mmopt_sim_evaluate(self.state, ctypes.c_size_t(len(values)), pointer(values),
                                        ctypes.c_size_t(len(outputs)), pointer(outputs))
        return outputs

    def objective(self, outputs: Array) -> Array:
        """Along the last axis. It is infinite where the constraint is broken."""
        if self.name in FITS:
            return np.asarray((outputs**2).sum(axis=-1))
        return np.where((outputs[..., 1:] > SLACK).any(axis=-1), np.inf, outputs[..., 0])

    @cached_property
    def optima(self) -> Array:
        """Contexts x branches x parameters, with NaN where a branch does not exist."""
        optima = np.full((len(self.contexts), BRANCHES, self.dim), np.nan)
        for context, branch in np.ndindex(len(self.contexts), BRANCHES):
            point, place = np.empty(self.dim), self.contexts[context]
            if self.library.family_optimum(self.state, ctypes.c_size_t(branch), pointer(place),
                                           pointer(point)):
                optima[context, branch] = point
        return optima

    @cached_property
    def goals(self) -> Array:
        """Contexts x branches: the objectives that fill the entries."""
        place = self.contexts[len(self.contexts) // 2]
        usual = np.array([self.simulate(point, place)
                          for point in np.random.default_rng(0).random((201, self.dim))])
        median = np.median(self.objective(usual) if self.name in FITS else usual[:, 0])
        best = np.array([[self.objective(self.simulate(point, place)) if np.isfinite(point[0])
                          else np.nan for point in points]
                         for points, place in zip(self.optima, self.contexts)])
        return np.asarray(best + self.gap * (median - np.nanmin(best)))

    @cached_property
    def entries_needed(self) -> int:
        return int(np.ceil(SHARE * np.isfinite(self.goals).sum()))

    def branches_filled(self, contexts: npt.NDArray[np.int64], points: Array,
                        outputs: Array) -> npt.NDArray[np.int64]:
        """The branch whose entry each sample fills, or -1."""
        distances = np.nan_to_num(np.linalg.norm(self.optima[contexts] - points[:, None], axis=2),
                                  nan=np.inf)
        nearest = distances.argmin(axis=1)
        fills = ((distances.min(axis=1) < NEAR * np.sqrt(self.dim))
                 & (self.objective(outputs) <= self.goals[contexts, nearest]))
        return np.where(fills, nearest, -1)

    def config(self) -> str:
        """In terms that every release reads."""
        outputs = [f"y{j}" for j in range(self.n_outputs)]
        lines = [f"run.seed = {self.seed}", "[parameters]",
                 *(f"x{i} = {{ min = 0, max = 1 }}" for i in range(self.dim)),
                 "[simulator]", "backend = 'plugin'", f"library = '{self.plugin}'",
                 f"options = '{self.options}'", f"outputs = {outputs}", "[objective]"]
        if self.name in FITS:
            lines += [f"targets.{output} = {{ value = 0 }}" for output in outputs]
        else:
            lines += ["minimize = 'y0'", f"constraints = {[f'{y} <= 0' for y in outputs[1:]]}"]
        for place in self.contexts:
            lines += ["[[contexts]]", *(f"u{k} = {u!r}" for k, u in enumerate(place.tolist()))]
        return "\n".join(lines)
