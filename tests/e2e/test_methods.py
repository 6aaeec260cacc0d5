"""Every method over MPI: it finds an optimum, and a run stopped half way goes on unchanged."""
import json

import h5py
import pytest
from numpy.testing import assert_array_equal

CONFIG = """
[run]
max_evaluations = 3000
reproducible = true
in_flight = 1

[parameters]
x = { min = -6, max = 6 }
y = { min = -6, max = 6 }

[simulator]
backend = "formula"

[objective]
minimize = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2"

[search]
"""


def samples(path):
    with h5py.File(path) as archive:
        return archive["samples/parameters"][:]


# Once a descent has ended, what comes next depends on the budget. So each stops before that.
@pytest.mark.parametrize("search, stop", [
    ('method = "hierarchical"\nstart_samples = 300', 380),
    ('method = "niching-ce"\nstart_samples = 300', 380),
    ('method = "two-phase-ce"\nstart_samples = 480', 560),
    ('method = "cluster-ce"\nstart_samples = 240', 380),
    ('method = "mixture-ce"', 750),
    ('method = "ce"\nbatch = 120', 400),
    ('method = "de"', 750),
    ('method = "de-nrand"', 750),
    ('method = "sample"', 750),
])
def test_a_method_resumes_over_mpi(programs, search, stop):
    programs.write("whole.toml", CONFIG + search)
    programs.write("halves.toml", CONFIG + search)
    programs.run("whole.toml")
    programs.run("halves.toml", "--set", f"run.max_evaluations={stop}")
    programs.run("halves.toml", ranks=2)
    whole, halves = (samples(programs.folder / name) for name in ("whole.h5", "halves.h5"))
    assert_array_equal(halves, whole)
    assert len(halves) > stop
    optima = json.loads(programs.tool("optima", "halves.h5", "--json").stdout)
    assert 1 <= len(optima) <= 4
    assert optima[0]["objective"] < 0.5


def test_a_key_of_another_method_is_refused(programs):
    programs.write("run.toml", CONFIG + 'method = "de"\npolicy = "cma-es"')
    message = programs.run("run.toml", expect=2).stderr
    assert "policy" in message and "hierarchical" in message
