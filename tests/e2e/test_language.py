"""Runs that use derived parameters, curves, series, equalities, alternatives and kinks."""
import json

import h5py
import numpy as np
import pytest

X = "x = { min = 0, max = 1, count = 3 }"
BOWL = "y = '(x1 - 0.6)^2 + (x2 - 0.5)^2 + (x3 - 0.2)^2'"


def solve(programs, parameters, outputs, objective, budget=60):
    """Every simulated point, and the best feasible one."""
    programs.write("run.toml", f"run.max_evaluations = {budget}\n[parameters]\n{parameters}\n"
                   f"[simulator]\nbackend = 'formula'\noutputs = {{ {outputs} }}\n"
                   f"[objective]\n{objective}\n")
    programs.tool("check", "run.toml", *(["--context", "1"] if "contexts" in objective else []))
    programs.run("run.toml")
    with h5py.File(programs.folder / "run.h5") as file:
        points = file["samples/parameters"][:]
        return points, points[file["contexts/best_sample"][-1]]


def test_an_equality_on_parameters_holds_in_every_simulation(programs):
    points, best = solve(programs, X, BOWL, "minimize = 'y'\nconstraints = 'x1 + x2 + x3 == 1'")
    assert points.sum(axis=1) == pytest.approx(1, abs=2.1e-12)
    assert best == pytest.approx([0.5, 0.4, 0.1], abs=1e-4)


def test_two_equalities_on_parameters_hold_together(programs):
    points, best = solve(programs, X, "y = 'x1'", "maximize = 'y'\nconstraints = "
                         "['x1 + x2 + x3 == 1.2', 'x1^2 + x2^2 + x3^2 == 0.6']")
    assert points.sum(axis=1) == pytest.approx(1.2, abs=3e-12)
    assert best[0] == pytest.approx(0.4 + 0.08 ** 0.5, abs=1e-6)


def test_an_equality_on_an_output_holds_at_the_optimum(programs):
    _, best = solve(programs, X, BOWL + ", s = 'x1^2 + x2^2 + x3^2'",
                    "minimize = 'y'\nconstraints = 's == 1'")
    assert best @ best == pytest.approx(1, abs=1.001e-5)
    assert best == pytest.approx(np.array([0.6, 0.5, 0.2]) / 0.65 ** 0.5, abs=1e-3)


def test_every_simulated_curve_falls_at_its_pace(programs):
    points, best = solve(
        programs, "x = { min = 0, max = 6, count = 4, order = 'falling', max_change = 1 }",
        "y = '(x1 - 6)^2 + (x2 - 3)^2 + (x3 - 1)^2 + (x4 - 4)^2'", "minimize = 'y'", 100)
    assert np.diff(points).max() <= 0 and np.diff(points).min() >= -1 - 1e-14
    assert best == pytest.approx([4.75, 3.75, 2.75, 2.75], abs=1e-3)


@pytest.mark.parametrize("outputs, objective, expected", [
    ("a = '(x1 - 1)^2 + x2^2 + x3^2', b = 'x1^2 + (x2 - 1)^2 + x3^2', "
     "c = 'x1^2 + x2^2 + (x3 - 1)^2'", "minimize = 'max(a, b, c)'", [1 / 3] * 3),
    ("a = 'x1^2 - 0.25', b = 'x1 * x2 - 0.2', c = 'x3 - x2^2'",
     "maximize = '-abs(a) - 2 * (abs(b) + abs(c))'", [0.5, 0.4, 0.16]),
    ("a = 'x1 + x2'", "targets = { a = { max = 0.4 }, x1 = 0.5, x2 = { min = 0.2 }, x3 = 0.3 }",
     [0.4, 0.1, 0.3]),
])
def test_a_kink_on_paper_costs_few_simulations(programs, outputs, objective, expected):
    assert solve(programs, X, outputs, objective, 25)[1] == pytest.approx(expected, abs=1e-4)


# On the diagonal a = b = c = x^2 and d = 3 x - 1.75, so all four are 0.25 in size at x = 0.5.
MISSES = "a = 'x1^2', b = 'x2^2', c = 'x3^2', d = 'x1 + x2 + x3 - 1.75'"
WORST = "max(abs(a), abs(b), abs(c), abs(d))"


@pytest.mark.parametrize("objective, expected, value", [
    ("minimize = 'avg(abs(a - 0.16), abs(b - 0.16), abs(c - 0.16), 0.1 * abs(d))'", 0.4, 0.01375),
    (f"minimize = '20 * log10({WORST})'", 0.5, 20 * np.log10(0.25)),
    (f"minimize = '{WORST}^2'", 0.5, 0.0625),
    (f"maximize = '1 / {WORST}'", 0.5, 4),
    (f"targets = {{ '{WORST}' = 0 }}", 0.5, 0.0625),
    ("minimize = '-d'\nconstraints = 'log10(max(a, b, c)) <= -1'", 0.1 ** 0.5, 1.75 - 0.9 ** 0.5),
])
def test_a_function_of_kinks_costs_few_simulations(programs, objective, expected, value):
    parameters = "x = { min = 0, max = 1, count = 3, start = [0.9, 0.2, 0.7] }"
    _, point = solve(programs, parameters, MISSES, objective, 40)
    assert point == pytest.approx(expected, abs=1e-4)
    with h5py.File(programs.folder / "run.h5") as file:
        best = file["contexts/best_sample"][-1]
        assert file["samples/objective"][best] == pytest.approx(value, rel=1e-3)


def test_alternatives_choices_and_a_contexts_own_constraint(programs):
    _, best = solve(
        programs, "x = { min = 0, max = 1 }\nr = { series = 'E12', min = 1, max = 10 }\n"
        "steel = { choices = ['304', '316'] }",
        "y = \"(x - 0.6)^2 + (r - 4.5)^2 + (steel == '304')\"",
        "minimize = 'y'\n[[contexts]]\n[[contexts]]\n"
        "constraints = \"steel != '316' or x <= 0.3 or x >= 0.8\"", 400)
    assert best == pytest.approx([0.8, 4.7, 1], abs=1e-3)


def test_a_derived_parameter_goes_everywhere(programs):
    points, best = solve(
        programs, "vent = { formula = '2 * lock + load', max = 2.5 }\n"
        "lock = { min = 0, max = 1, start = 0.25 }", "y = '(vent - 3)^2'",
        "minimize = 'y'\n[[contexts]]\nload = 0\n[[contexts]]\nload = 1\n"
        "[map]\nseparate = ['load']")
    assert np.array_equal(points[:, 0], 2 * points[:, 1] + points[:, 2])
    assert best == pytest.approx([2.5, 0.75, 1], abs=1e-4)
    with h5py.File(programs.folder / "run.h5") as file:
        assert file["contexts/start_sample"][:].min() >= 0
    assert "nan" not in programs.tool("optima", "run.h5").stdout
    listed = json.loads(programs.tool("optima", "run.h5", "--json").stdout)
    assert listed[-1]["parameters"]["vent"] == pytest.approx(2.5, abs=1e-4)
    assert "objective = 1 " in programs.tool("eval", "run.toml", "--context=2", "lock=0.5").stdout
    assert "is derived" in programs.tool("eval", "run.toml", "--context=2", "vent=1",
                                         expect=2).stderr

    other = ["--set", "parameters.vent.formula=3 * lock + 9 - 8"]
    assert "parameters.vent.formula was" in programs.run("run.toml", *other, expect=2).stderr
    programs.write("run.csv", programs.tool("export", "run.h5").stdout)
    for index, known in enumerate(["run.h5", "run.csv"]):
        options = ["--set", f"run.start_from={known}", "--set", "run.max_evaluations=2"]
        assert "took 60 results" in programs.run(
            "run.toml", *options, "--set", f"run.archive=same{index}.h5").stderr
        assert "left out" in programs.run(
            "run.toml", *options, *other, "--set", f"run.archive=other{index}.h5").stderr


def test_a_value_that_cannot_be_derived_is_never_simulated(programs):
    points, _ = solve(programs, "x = { min = -1, max = 1, start = 0.5 }\nr = { formula = 'x^0.5' }",
                      "y = '(x + 0.5)^2'", "minimize = 'y'")
    with h5py.File(programs.folder / "run.h5") as file:
        assert np.array_equal(file["samples/status"][:] == 0, points[:, 0] >= 0)
    assert points[:, 0].min() < 0
