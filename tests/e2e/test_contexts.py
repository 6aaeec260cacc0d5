"""Contexts learn from each other: branches, their checks, and adding contexts."""
import h5py
import numpy as np
import pytest

from policy_runs import CROSSING

CHECK = 10
LOADS = "[contexts]\nload = [0.0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1.0]"
PLANE = "x = { min = -2, max = 2 }\ny = { min = -2, max = 2 }"


def config(objective, contexts=LOADS, parameters=PLANE, budget=1000):
    run = f"run.max_evaluations = {budget}\n" if budget else ""
    return (f"{run}[parameters]\n{parameters}\n[simulator]\nbackend = 'formula'\n"
            f"[objective]\n{objective}\n{contexts}\n")


def solve(programs, text, *arguments, name="run"):
    """Every dataset of the archive's /optima, /samples and /checks."""
    programs.write(f"{name}.toml", text)
    programs.run(f"{name}.toml", *arguments)
    with h5py.File(programs.folder / f"{name}.h5") as file:
        return [{key: file[group][key][()] for key in file[group]}
                for group in ("optima", "samples", "checks")]


def branches(optima):
    return [optima["parameters"][optima["branch"] == number]
            for number in range(1, optima["branch"].max() + 1)]


def test_crossing_branches_keep_their_numbers_and_the_best_changes(programs):
    optima, _, checks = solve(programs, CROSSING)
    left, right = branches(optima)
    for branch, sign in (left, -1), (right, 1):
        x, y, load, speed = branch.T
        assert len(branch) == 15
        assert x == pytest.approx(sign * (1 + load / 10), abs=1e-3)
        assert y == pytest.approx(load * speed / 100, abs=1e-3)
    firsts = np.unique(optima["context"], return_index=True)[1]
    assert list(optima["branch"][firsts]) == [1] * 9 + [2] * 6
    assert optima["converged"].all()
    assert list(np.bincount(checks["branch"])) == [0, 8, 8] and not checks["coarse"].any()


@pytest.mark.parametrize("as_targets, most", [(True, 8), (False, 30)])
def test_a_further_context_costs_few_evaluations(programs, as_targets, most):
    misses = [f"x{i} + x{(i + 1) % 8}^2 / 4 - sin({i} + load) / 2" for i in range(8)]
    objective = ("\n".join(f"targets.'{miss}' = 0" for miss in misses) if as_targets
                 else "minimize = '" + " + ".join(f"({miss})^2" for miss in misses) + "'")
    loads = f"[contexts]\nload = {np.linspace(0, 2, 30).tolist()}"
    parameters = "\n".join(f"x{i} = {{ min = -1, max = 1 }}" for i in range(8))
    optima, _, _ = solve(programs, config(objective, loads, parameters, 30 * most))
    assert len(branches(optima)[0]) == 30
    assert optima["objective"][optima["branch"] == 1].max() < 1e-4


def test_a_branch_that_exists_in_a_corner_is_found_and_ends_there(programs):
    optima, _, _ = solve(programs, config(
        "minimize = 'min((x + 1 - load / 4)^2 + y^2, load > 0.7 ? (x - 1)^2 + (y - load)^2 : 99)'"))
    whole, part = branches(optima)
    assert whole[:, 0] == pytest.approx(np.linspace(-1, -0.75, 9), abs=1e-3)
    assert part == pytest.approx(np.array([[1, u, u] for u in (0.75, 0.875, 1)]), abs=1e-3)


def test_branches_that_end_in_folds_are_not_joined(programs):
    """The left well ends at a load of 0.74 and the right one begins at 0.26."""
    optima, _, _ = solve(programs, config(
        "minimize = '(x^2 - 1)^2 - 6.4 * (load - 0.5) * x + y^2'\n[search]\nwithin = 100"))
    left, right = sorted(branches(optima), key=lambda branch: branch[0, 0])
    assert (left[:, 0] < -0.57).all() and list(left[:, 2]) == [i / 8 for i in range(6)]
    assert (right[:, 0] > 0.57).all() and list(right[:, 2]) == [i / 8 for i in range(3, 9)]


def test_a_branch_keeps_its_choice_of_text(programs):
    optima, _, _ = solve(programs, config(
        "minimize = '(x - load)^2 + y^2 + kind * (0.45 - load)'",
        parameters=PLANE + "\nkind = { choices = ['steel', 'brass'] }"))
    firsts = np.unique(optima["context"], return_index=True)[1]
    assert list(optima["parameters"][firsts, 2]) == [0] * 4 + [1] * 5
    assert all(len(set(branch[:, 2])) == 1 for branch in branches(optima))


def test_an_optimum_that_turns_into_a_saddle_is_not_listed(programs):
    optima, _, _ = solve(programs, config(
        "minimize = 'x^4 + 4 * (0.7 - load) * x^2 + (y - load)^2'", budget=2000))
    x, _, load = optima["parameters"].T
    assert abs(x) == pytest.approx(np.sqrt(2 * np.maximum(load - 0.7, 0)), abs=5e-3)
    assert list(np.bincount(optima["context"])) == [1] * 6 + [2] * 3


@pytest.mark.parametrize("parameters, rest, expected", [
    (PLANE, "constraints = 'x^2 + y^2 <= 0.25'", lambda u: np.array([1, u]) / 2 / np.hypot(1, u)),
    (PLANE, "constraints = 'r <= 0.25'\n[simulator.outputs]\nr = 'x^2 + y^2'",
     lambda u: np.array([1, u]) / 2 / np.hypot(1, u)),
    (PLANE, "constraints = 'x + y == 1'", lambda u: [1 - u / 2, u / 2]),
    (PLANE.replace("-2, max = 2 }", "-2, max = 0.5 }"), "", lambda u: [0.5, min(u, 0.5)]),
    (PLANE.replace("2 }", "2, step = 0.125 }"), "", lambda u: [1, u]),
    (PLANE + "\nwear = 0", "[cases]\nwear = [-0.5, 0.5]", lambda u: [1, u]),
])
def test_a_branch_follows_constraints_bounds_steps_and_cases(programs, parameters, rest, expected):
    shift = " - wear" if "wear" in parameters else ""
    optima, _, checks = solve(programs, config(
        f"minimize = '(x - 1{shift})^2 + (y - load)^2'\n{rest}", parameters=parameters))
    branch, = branches(optima)
    assert branch[:, :2] == pytest.approx(np.array([expected(u / 8) for u in range(9)]), abs=2e-3)
    assert optima["converged"].all() and len(checks["sample"]) == 8 and checks["feasible"].all()


def test_members_of_a_continuum_interpolate_well_and_stay_near_the_start(programs):
    parameters = "\n".join(f"{name} = {{ min = 0, max = 2, start = 0.5 }}" for name in "abcdef")
    optima, _, checks = solve(programs, config(
        "targets = { 'a * b + c + d^2 - 1 - load' = 0, 'max(c, e) + f * a - 0.8 - speed / 2' = 0 }",
        "[contexts]\nload = [0.0, 0.2, 0.4, 0.6]\nspeed = [0.0, 0.3, 0.6]", parameters, 3000))
    first = optima["branch"] == 1
    assert first.sum() == 12 and optima["flat"][first].all()
    assert first[np.unique(optima["context"], return_index=True)[1]].all()
    assert optima["objective"][first].max() < 1e-8
    assert abs(optima["parameters"][first, :6] - 0.5).max() < 0.4
    assert checks["objective"][checks["branch"] == 1].max() < 1e-3


def test_checks_interpolate_the_contexts_targets_and_find_the_coarse_place(programs):
    contexts = "".join(f"[[contexts]]\nload = {u}\ntargets = {{ y = {u / 4} }}\n"
                       for u in (0.0, 1.0, 2.0, 4.0))
    optima, samples, checks = solve(programs, config(
        "targets = { 'x - max(0, load - 3)' = 0 }", contexts))
    assert checks["parameters"] == pytest.approx(
        np.array([[0, 0.125, 0.5], [0, 0.375, 1.5], [0.5, 0.75, 3]]), abs=1e-4)
    assert checks["objective"] == pytest.approx([0, 0, 0.25], abs=1e-4)
    assert list(checks["coarse"]) == [0, 0, 1]
    assert (samples["stage"][checks["sample"]] == CHECK).all()
    assert (samples["stage"][optima["sample"]] != CHECK).all()
    assert "1 of 3 places is too coarse" in programs.run("run.toml").stdout


@pytest.mark.parametrize("gears, separates", [
    ("[1, 2]", True), ("[10, 20]\n[map]\nseparate = 'gear'", True), ("[true, false]", True),
    ("[1.0, 2.0]", False), ("[1, 2]\n[map]\nseparate = []", False), ("[10, 20]", False)])
def test_a_variable_that_separates_maps_is_never_interpolated(programs, gears, separates):
    optima, samples, checks = solve(programs, config(
        "minimize = '(x - gear / 20)^2 + (y - load)^2'",
        f"[contexts]\nload = [0.0, 0.5, 1.0]\ngear = {gears}", budget=400))
    assert len(set(samples["parameters"][:, 3])) == (2 if separates else 3)
    assert len(checks["sample"]) == (4 if separates else 2)
    assert list(optima["branch"]) == [1] * 6


@pytest.mark.parametrize("name, said", [("laod", '"load"'), ("x", "no context sets x")])
def test_only_a_variable_of_the_contexts_can_separate_maps(programs, name, said):
    contexts = f"{LOADS}\n[map]\nseparate = '{name}'"
    programs.write("run.toml", config("minimize = 'x + load'", contexts))
    assert said in programs.run("run.toml", expect=2).stderr


def test_unrelated_contexts_each_get_their_own_optima(programs):
    wells = ", ".join(f"(x - 1.5 * sin({k} + 97 * load))^2 + (y - 1.5 * cos({k} + 97 * load))^2"
                      for k in (0, 2, 4))
    optima, _, _ = solve(programs, config(f"minimize = 'min({wells})'", budget=2000))
    assert list(np.bincount(optima["context"])) == [3] * 9
    assert optima["objective"].max() < 1e-8


@pytest.mark.parametrize("failing", ["load == 0.5", "load > 0.7", "load < 0.8"])
def test_contexts_where_everything_fails_do_not_end_the_run(programs, failing):
    optima, _, _ = solve(programs, config(
        f"minimize = '(x - load)^2 + y^2 + sqrt({failing} ? -1 : 0)'"))
    loads = [load for load in np.linspace(0, 1, 9) if not eval(failing)]
    assert optima["parameters"] == pytest.approx(np.array([[u, 0, u] for u in loads]), abs=1e-3)


def test_a_small_budget_gives_every_context_a_result(programs):
    optima, _, _ = solve(programs, config("minimize = '(x - load)^2 + y^2'", budget=30))
    assert set(optima["context"]) == set(range(9))


def test_a_check_is_no_result_of_its_context(programs):
    solve(programs, config("minimize = 'x^2 + y^2 - load'", "[contexts]\nload = [0.0, 1.0]"))
    with h5py.File(programs.folder / "run.h5") as file:
        best = file["samples/objective"][()][file["contexts/best_sample"][()]]
        assert file["checks/objective"][()] == pytest.approx([-0.5], abs=1e-6)
    assert best == pytest.approx([0, -1], abs=1e-6)
    assert "-0.5" not in programs.tool("status", "run.h5", "--context", "load=0").stdout


TWO_WELLS = "minimize = '(abs(x) - 1 - load / 4)^2 + (y - load^2)^2'"
FEW, MORE = "[contexts]\nload = [0.0, 0.5, 1.0]", "[contexts]\nload = [0.0, 0.25, 0.5, 1.0, 1.25]"


def assert_two_whole_branches(optima):
    assert optima["converged"].all()
    for branch in branches(optima):
        x, y, load = branch.T
        assert list(load) == [0, 0.25, 0.5, 1, 1.25]
        assert x * np.sign(x[0]) == pytest.approx(1 + load / 4, abs=1e-3)
        assert y == pytest.approx(load**2, abs=1e-3)
    assert optima["branch"].max() == 2


@pytest.mark.parametrize("first, second", [(600, 700), (None, None)])
def test_adding_contexts_costs_only_the_new_ones(programs, first, second):
    _, before, _ = solve(programs, config(TWO_WELLS, FEW, budget=first))
    optima, after, checks = solve(programs, config(TWO_WELLS, MORE, budget=second))
    count = len(before["stage"])
    assert np.array_equal(after["parameters"][:count], before["parameters"])
    assert np.array_equal(after["context"][:count], np.array([0, 2, 3])[before["context"]])
    added = after["context"][count:][after["stage"][count:] != CHECK]
    assert set(added) == {1, 4} and len(added) <= 100
    assert_two_whole_branches(optima)
    assert len(checks["sample"]) == 8


def test_a_new_archive_takes_over_the_branches_of_an_old_one(programs):
    solve(programs, config(TWO_WELLS, FEW, budget=600))
    optima, samples, _ = solve(programs, config(TWO_WELLS, MORE, budget=100),
                               "--set", "run.start_from=run.h5", name="next")
    assert set(samples["context"][~np.isin(samples["stage"], [1, CHECK])]) == {1, 4}
    assert_two_whole_branches(optima)


def test_adding_contexts_hides_no_other_change(programs):
    solve(programs, config(TWO_WELLS, FEW, budget=100))
    stored = (programs.folder / "run.h5").read_bytes()
    programs.write("run.toml", config(TWO_WELLS.replace("/ 4", "/ 5"), MORE))
    assert "objective.minimize was" in programs.run("run.toml", expect=2).stderr
    programs.write("run.toml", config(TWO_WELLS, MORE.replace("0.5,", "0.6,")))
    assert "cannot help" in programs.run("run.toml", expect=2).stderr
    assert (programs.folder / "run.h5").read_bytes() == stored


def test_a_map_settles_without_exploring_every_context(programs):
    loads = f"[contexts]\nload = {np.linspace(0, 1, 60).tolist()}"
    optima, samples, checks = solve(programs, config(TWO_WELLS, loads, budget=None))
    with h5py.File(programs.folder / "run.h5") as file:
        assert file.attrs["stop_reason"] == "settled"
    assert [len(branch) for branch in branches(optima)] == [60, 60] and optima["converged"].all()
    assert len(checks["sample"]) == 118
    assert len(set(samples["context"][samples["stage"] == 2])) < 30
