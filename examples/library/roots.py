#!/usr/bin/env python3
"""Finds where a circle crosses a hyperbola, with libmmopt through ctypes.

    python3 roots.py "$(pkg-config --variable=libdir mmopt)/libmmopt.so"

Four points are open at a time, as they would be in a pool of processes.
"""
import sys
from collections.abc import Sequence
from ctypes import (CDLL, POINTER, Structure, byref, c_char_p, c_double, c_int, c_size_t, c_uint64,
                    c_void_p)

OK, ERROR = 0, -1
Doubles = POINTER(c_double)


class Optimum(Structure):
    _fields_ = [("objective", c_double), ("standard_error", c_double), ("repeats", c_size_t),
                ("converged", c_int), ("flat", c_int)]


def load(path: str) -> CDLL:
    library = CDLL(path)
    library.mmopt_search_create.restype = c_void_p
    library.mmopt_search_destroy.argtypes = [c_void_p]
    library.mmopt_search_error.argtypes = [c_void_p]
    library.mmopt_search_error.restype = c_char_p
    library.mmopt_search_add_parameter.argtypes = [c_void_p, c_double, c_double, c_double, c_int]
    library.mmopt_search_set_number.argtypes = [c_void_p, c_char_p, c_double]
    library.mmopt_search_ask.argtypes = [c_void_p, POINTER(c_uint64), Doubles]
    library.mmopt_search_tell.argtypes = [c_void_p, c_uint64, c_size_t, Doubles]
    library.mmopt_search_optimum_count.argtypes = [c_void_p]
    library.mmopt_search_optimum_count.restype = c_size_t
    library.mmopt_search_optimum.argtypes = [c_void_p, c_size_t, POINTER(Optimum), Doubles]
    return library


class Search:
    def __init__(self, library: CDLL, bounds: Sequence[tuple[float, float]], **settings: float):
        self.library = library
        self.handle = library.mmopt_search_create()
        self.point = (c_double * len(bounds))()
        for low, high in bounds:
            self.check(library.mmopt_search_add_parameter(self.handle, low, high, 0, 0))
        for name, value in settings.items():
            self.check(library.mmopt_search_set_number(self.handle, name.encode(), value))

    def __del__(self) -> None:
        self.library.mmopt_search_destroy(self.handle)

    def check(self, status: int) -> int:
        if status == ERROR:
            raise ValueError(self.library.mmopt_search_error(self.handle).decode())
        return status

    def ask(self, most: int) -> dict[int, list[float]]:
        """Points by ticket. None is left once the search is over."""
        points: dict[int, list[float]] = {}
        ticket = c_uint64()
        while len(points) < most and OK == self.check(
                self.library.mmopt_search_ask(self.handle, byref(ticket), self.point)):
            points[ticket.value] = self.point[:]
        return points

    def tell(self, ticket: int, values: Sequence[float]) -> None:
        array = (c_double * len(values))(*values)
        self.check(self.library.mmopt_search_tell(self.handle, ticket, len(values), array))

    def optima(self) -> list[tuple[list[float], Optimum]]:
        found = []
        for rank in range(self.library.mmopt_search_optimum_count(self.handle)):
            optimum = Optimum()
            self.check(self.library.mmopt_search_optimum(self.handle, rank, optimum, self.point))
            found.append((self.point[:], optimum))
        return found


def main() -> None:
    library = load(sys.argv[1] if len(sys.argv) > 1 else "libmmopt.so.0")
    search = Search(library, [(-4, 4), (-4, 4)], max_evaluations=2000, residuals=2, in_flight=4)
    while points := search.ask(4):
        for ticket, (x, y) in points.items():
            search.tell(ticket, [x * x + y * y - 5, x * y - 2])
    for (x, y), optimum in search.optima():
        print(f"{x:9.5f} {y:9.5f}  {optimum.objective:g}")


if __name__ == "__main__":
    main()
