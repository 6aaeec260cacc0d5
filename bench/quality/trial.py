"""The benchmark's C problems and scoring, for the peers: a cost to minimise on the unit cube."""
import ctypes
from pathlib import Path

import numpy as np
import numpy.typing as npt

Vector = npt.NDArray[np.float64]


class Finished(Exception):
    """Every optimum is hit, or the evaluations have run out."""


class State(ctypes.Structure):
    """The first fields of `struct trial` in problems/trial.h."""

    _fields_ = [
        ("dim", ctypes.c_size_t),
        ("n_residuals", ctypes.c_size_t),
        ("n_optima", ctypes.c_size_t),
        ("budget", ctypes.c_size_t),
        ("noise", ctypes.c_double),
        ("evaluations", ctypes.c_size_t),
        ("n_hits", ctypes.c_size_t),
        ("hit_at", ctypes.POINTER(ctypes.c_size_t)),
    ]


class Trial:
    def __init__(self, build: Path, problem: str, seed: int) -> None:
        self.library = ctypes.CDLL(str(build / "bench/quality/libproblems.so"))
        self.library.trial_open.restype = ctypes.POINTER(State)
        self.library.trial_unit_cost.restype = ctypes.c_double
        error = ctypes.create_string_buffer(4096)
        self.handle = self.library.trial_open(problem.encode(), ctypes.c_uint64(seed), None, error)
        if not self.handle:
            raise ValueError(ctypes.string_at(ctypes.addressof(error) + 4).decode())
        self.state = self.handle.contents
        self.dim: int = self.state.dim
        self.limit: int = self.state.budget
        self.rng = np.random.default_rng(seed)
        self.point, self.outputs = np.zeros(self.dim), np.zeros(64)
        self.addresses = [ctypes.c_void_p(a.ctypes.data) for a in (self.point, self.outputs)]

    def close(self) -> None:
        self.library.trial_close(self.handle)

    def finished(self) -> bool:
        state = self.state
        return bool(state.n_hits == state.n_optima or state.evaluations >= self.limit)

    def cost(self, unit: Vector) -> float:
        if self.finished():
            raise Finished
        self.point[:] = unit
        return float(self.library.trial_unit_cost(self.handle, *self.addresses))

    def residuals(self, unit: Vector) -> Vector:
        self.cost(unit)
        return self.outputs[:self.state.n_residuals].copy()

    def hits(self) -> list[int]:
        return list(self.state.hit_at[:self.state.n_hits])
