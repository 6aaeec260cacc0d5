"""The Python package of the build under test."""
import subprocess
import sys

import pytest

from conftest import BUILD

sys.path.insert(0, str(BUILD / "python"))
import mmopt  # noqa: E402, F401

_needed = subprocess.run(["ldd", BUILD / "src/library/libmmopt.so"], capture_output=True).stdout
needs_library = pytest.mark.skipif(b"san.so" in _needed,
                                   reason="Python cannot load a library built with a sanitizer")
