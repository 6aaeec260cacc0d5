"""Several distinct optima of a slow function, and the archives of mmopt's runs.

    optima = mmopt.minimize(f, [(-6, 6), (-6, 6)])
    samples = mmopt.open("run.h5").samples
"""
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .archive import Archive as Archive, open as open  # noqa: F401
    from .bounds import Range as Range  # noqa: F401
    from .optimize import least_squares as least_squares, minimize as minimize  # noqa: F401
    from .program import ArchiveError as ArchiveError  # noqa: F401
    from .results import Optimum as Optimum, Outlook as Outlook  # noqa: F401
    from .results import Result as Result, Sample as Sample  # noqa: F401
    from .search import Search as Search, Trial as Trial  # noqa: F401

# Each is imported on first use: a search needs no pandas, and a pool's workers start sooner.
_MODULES = {
    "Archive": "archive", "open": "archive", "ArchiveError": "program", "Range": "bounds",
    "least_squares": "optimize", "minimize": "optimize", "Optimum": "results", "Result": "results",
    "Outlook": "results", "Sample": "results", "Search": "search", "Trial": "search",
}
# `from mmopt import *` must not replace the built-in open.
__all__ = [name for name in _MODULES if name != "open"]


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'mmopt' has no attribute '{name}'")
    globals()[name] = getattr(import_module(f".{_MODULES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(_MODULES)
