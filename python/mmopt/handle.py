"""One search of libmmopt, with its errors as exceptions."""
import threading
import weakref
from collections.abc import Callable, Mapping
from typing import Any, SupportsFloat

import numpy as np

from . import library
from .results import Vector


class Handle:
    def __init__(self) -> None:
        self._functions = library.functions()
        self._pointer = self._functions["create"]()
        if not self._pointer:
            raise MemoryError("there is no memory for a search")
        # At exit, another thread may still be within a call.
        weakref.finalize(self, self._functions["destroy"], self._pointer).atexit = False
        self._raised: list[BaseException] = []
        self._screen: Any = None
        self.lock = threading.RLock()

    def call(self, name: str, *arguments: object) -> int:
        """Calls mmopt_search_NAME. The caller holds the lock if other threads know the handle."""
        status: int = self._functions[name](self._pointer, *arguments)
        if self._raised:
            raise self._raised[0]
        if status == library.ERROR or name == "optimum_count":
            message = self._functions["error"](self._pointer).decode(errors="replace")
            if self._functions["out_of_memory"](self._pointer):
                raise MemoryError(message)
            if status == library.ERROR:
                raise ValueError(message)
        return status

    def set(self, name: str, value: float | str) -> None:
        if isinstance(value, str):
            self.call("set_choice", name.encode(), value.encode())
        elif isinstance(value, Mapping):
            raise TypeError(f"{name} cannot be a dict; give each option as a keyword, as in "
                            "max_evaluations=1000")
        elif not isinstance(value, SupportsFloat) or np.ndim(value):
            raise TypeError(f"{name} must be one number or a text, not {value!r}")
        else:
            self.call("set_number", name.encode(), float(value))

    def set_screen(self, dim: int, count: int, excesses_at: Callable[[Vector], Vector]) -> None:
        """An exception cannot pass through C. It is raised by this call and by each later one."""
        raised = self._raised

        def screen(_: object, point: Any, excesses: Any) -> None:
            values = [np.inf] * count
            try:
                if not raised:
                    values = excesses_at(np.array(point[:dim])).reshape(count).tolist()
            except BaseException as error:
                raised.append(error)
            for index, value in enumerate(values):
                excesses[index] = value

        self._screen = library.Screen(screen)
        self.call("set_screen", count, self._screen, None)
