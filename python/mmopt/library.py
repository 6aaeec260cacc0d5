"""libmmopt through ctypes. include/mmopt/search.h documents each call."""
import functools
from ctypes import (CDLL, CFUNCTYPE, POINTER, Structure, c_char_p, c_double, c_int, c_size_t,
                    c_uint64, c_void_p)
from pathlib import Path
from typing import Any

OK, WAIT, DONE, ERROR = 0, 1, 2, -1
Screen = CFUNCTYPE(None, c_void_p, POINTER(c_double), POINTER(c_double))


class Optimum(Structure):
    _fields_ = [("objective", c_double), ("standard_error", c_double), ("repeats", c_size_t),
                ("converged", c_int), ("flat", c_int)]


# The result, then the arguments. Arrays go in as bytes, which ctypes passes fastest.
SIGNATURES: dict[str, list[Any]] = {
    "create": [c_void_p],
    "destroy": [None, c_void_p],
    "error": [c_char_p, c_void_p],
    "out_of_memory": [c_int, c_void_p],
    "add_parameter": [c_int, c_void_p, c_double, c_double, c_double, c_int],
    "usual_budget": [c_size_t, c_void_p],
    "set_number": [c_int, c_void_p, c_char_p, c_double],
    "set_choice": [c_int, c_void_p, c_char_p, c_char_p],
    "set_screen": [c_int, c_void_p, c_size_t, Screen, c_void_p],
    "suggest": [c_int, c_void_p, c_char_p],
    "import": [c_int, c_void_p, c_char_p, c_size_t, c_char_p],
    "ask": [c_int, c_void_p, c_void_p, c_void_p],
    "tell": [c_int, c_void_p, c_uint64, c_size_t, c_char_p],
    "optimum_count": [c_size_t, c_void_p],
    "optimum": [c_int, c_void_p, c_size_t, POINTER(Optimum), c_void_p],
    "optimum_detail": [c_int, c_void_p, c_size_t, c_char_p, POINTER(c_double)],
    "outlook": [c_int, c_void_p, c_char_p, POINTER(c_double)],
    "is_idle": [c_int, c_void_p, c_size_t],
}


@functools.cache
def functions() -> dict[str, Any]:
    """Each mmopt_search_NAME by its NAME."""
    library = CDLL(str(Path(__file__).with_name("native") / "libmmopt.so"))
    found = {name: library[f"mmopt_search_{name}"] for name in SIGNATURES}
    for name, function in found.items():
        function.restype, *arguments = SIGNATURES[name]
        function.argtypes = arguments
    return found
