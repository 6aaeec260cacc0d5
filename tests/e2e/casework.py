"""Helpers for the tests of cases."""
import csv
import io
import json

import h5py
import numpy as np

# The cost is the squared distance from the case's own centre.
CENTRES = """
[[cases]]
name = "left"
a = -2
b = 0
[[cases]]
name = "right"
a = 2
b = 0
[[cases]]
name = "top"
a = 0
b = 1
"""


def write(programs, objective="minimize = 'cost'", cases=CENTRES, budget=300, run="",
          cost="(x - a)^2 + (y - b)^2", parameters=""):
    programs.write("run.toml", f"""[run]
max_evaluations = {budget}
{run}
[parameters]
x = {{ min = -5, max = 5, start = 1 }}
y = {{ min = -5, max = 5, start = 2 }}
{parameters}
[simulator]
backend = "formula"
outputs = {{ cost = "{cost}", reach = "x + a" }}
[objective]
{objective}
{cases}
""")


def optima(programs, *arguments, archive="run.h5"):
    return json.loads(programs.tool("optima", archive, "--json", *arguments).stdout)


def solve(programs, *arguments, **options):
    write(programs, *arguments, **options)
    programs.run("run.toml")
    return optima(programs)


def place(optimum):
    return [optimum["parameters"]["x"], optimum["parameters"]["y"]]


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def samples(programs, name="run.h5"):
    with h5py.File(programs.folder / name) as file:
        return {key: column[()] for key, column in file["samples"].items()}


def trials(columns):
    """The rows of each trial."""
    return [np.flatnonzero(columns["trial"] == number) for number in np.unique(columns["trial"])]


def assert_whole(columns, n_cases):
    """Each trial is one point, with every case once unless one has failed."""
    for rows in trials(columns):
        assert len(np.unique(columns["parameters"][rows, :2], axis=0)) == 1
        assert len(set(columns["case"][rows])) == len(rows)
        assert len(rows) == n_cases or columns["status"][rows].any()
