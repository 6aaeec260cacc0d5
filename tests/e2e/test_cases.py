"""How the cases of a point are combined, and what the commands show of them."""
import json
import re

import h5py
import numpy as np
import pytest

from casework import CENTRES, assert_whole, optima, place, samples, solve, table, trials, write

WORST = "minimize = 'cost'\nover_cases = 'worst'"


def test_the_mean_is_the_default_and_each_simulation_is_a_row(programs):
    best, = solve(programs)
    assert place(best) == pytest.approx([0, 1 / 3], abs=1e-2)
    assert best["objective"] == pytest.approx(8 / 3 + 2 / 9, abs=1e-4)
    assert [case["name"] for case in best["cases"]] == ["left", "right", "top"]
    assert best["objective"] == sum(case["outputs"]["cost"] for case in best["cases"]) / 3

    columns = samples(programs)
    assert len(columns["status"]) == 300
    assert_whole(columns, 3)
    np.testing.assert_array_equal(columns["case_objective"], columns["outputs"][:, 0])
    np.testing.assert_array_equal(columns["parameters"][:, 2], np.take([-2, 2, 0], columns["case"]))
    for rows in trials(columns):
        own = columns["case_objective"][rows]
        assert columns["objective"][rows] == pytest.approx([own.mean()] * 3)
        assert set(columns["worst_sample"][rows]) == {rows[own.argmax()]}
    with h5py.File(programs.folder / "run.h5") as file:
        assert list(file["optima/case_samples"][0]) == [case["sample"] for case in best["cases"]]
        assert file["cases"].attrs["over_cases"] == "mean"


@pytest.mark.parametrize("objective, value", [
    (WORST, 4), ("maximize = '-cost'\nover_cases = 'worst'", -4)])
def test_the_worst_case_is_found_on_its_kink(programs, objective, value):
    best, = solve(programs, objective, budget=180)
    assert best["objective"] == pytest.approx(value, abs=1e-4) and best["converged"]
    assert best["worst_case"] in ("left", "right")


@pytest.mark.parametrize("over, value", [("worst", 2), ("mean", 5 / 3)])
def test_kinks_within_a_case_are_modelled_too(programs, over, value):
    best = solve(programs, f"minimize = 'abs(x - a) + abs(y - b)'\nover_cases = '{over}'")[0]
    assert best["objective"] == pytest.approx(value, abs=1e-6)


def test_targets_add_up_and_a_case_can_have_its_own(programs):
    cases = """[[cases]]
a = 0
targets = { reach = 1, y = { max = -1 } }
[[cases]]
a = 1
targets = { reach = { value = 5, weight = 2 } }"""
    best, = solve(programs, "targets = { y = 1 }", cases, cost="x")
    assert place(best) == pytest.approx([3, 0], abs=1e-3)
    assert best["objective"] == pytest.approx(4 + 2 + 1 + 1, abs=1e-4)
    misses = table(programs.tool("targets", "run.h5", "--csv").stdout)
    assert [(row["case"], row["name"], round(float(row["miss"]), 2)) for row in misses] == [
        ("1", "y", 1), ("1", "reach", 2), ("2", "y", -1), ("2", "reach", -1)]


def test_a_constraint_holds_in_every_case_or_in_its_own(programs):
    cases = CENTRES + "constraints = ['y - b >= 1']"
    best, = solve(programs, "minimize = 'cost'\nconstraints = ['reach <= 1']", cases)
    assert place(best) == pytest.approx([-1, 2], abs=1e-3)
    columns = samples(programs)
    assert columns["parameters"][:, 1].min() >= 2
    np.testing.assert_array_equal(columns["feasible"], columns["parameters"][:, 0] + 2 <= 1)


def test_a_constraint_on_a_case_s_variable_is_never_broken(programs):
    best, = solve(programs, "minimize = 'cost'\nconstraints = ['x >= a + 1']")
    assert place(best)[0] == pytest.approx(3, abs=1e-3)
    assert samples(programs)["parameters"][:, 0].min() >= 3


def test_derived_parameters_follow_the_case(programs):
    best, = solve(programs, cost="shifted^2 + y^2", parameters="shifted = { formula = 'x - b' }")
    assert place(best) == pytest.approx([1 / 3, 0], abs=1e-2)


def test_every_context_has_all_cases(programs):
    found = solve(programs, WORST, "[contexts]\nb = [-1, 3]\n[cases]\na = [0, 2]", budget=400)
    assert [optimum["context"] for optimum in found] == ["b=-1", "b=3"]
    np.testing.assert_allclose([place(each) for each in found], [[1, -1], [1, 3]], atol=0.02)
    assert len(samples(programs)["context"]) == 400


def test_a_case_changes_the_target_of_its_context(programs):
    lists = """[[contexts]]
a = 0
targets = { x = 1, y = 1 }
[[cases]]
[[cases]]
targets = { x = 3 }"""
    best, = solve(programs, "", lists, cost="x")
    assert place(best) == pytest.approx([2, 1], abs=1e-3)


def test_only_whole_points_are_started(programs):
    write(programs, budget=32)
    assert "finished after 30 evaluations" in programs.run("run.toml").stderr
    assert "raise run.max_evaluations" in programs.run("run.toml").stderr


def test_a_failure_spares_the_other_cases_and_their_budget(programs):
    best, = solve(programs, cost="(x - a)^2 + (y - b)^2 + 0 * sqrt(3 - x - 3 * b)", budget=600)
    assert place(best) == pytest.approx([0, 1 / 3], abs=0.02)
    columns = samples(programs)
    assert_whole(columns, 3)
    assert len(columns["status"]) > 597
    lost = [rows for rows in trials(columns) if columns["status"][rows].any()]
    assert len(lost) > 20 and np.mean([len(rows) for rows in lost]) < 1.5
    for rows in lost:
        assert np.isnan(columns["objective"][rows]).all() and not columns["feasible"][rows].any()
    counts = json.loads(programs.tool("status", "run.h5", "--json").stdout)["cases"]
    assert [case["failures"] for case in counts] == [
        np.count_nonzero(columns["status"][columns["case"] == k]) for k in range(3)]


def test_a_case_that_never_works_is_named_and_can_be_mended(programs):
    programs.write("run.toml", """
run.max_evaluations = 90
parameters.x = { min = 0, max = 1 }
objective.minimize = "f + x"
cases.code = [0, 3]
[simulator]
backend = "command"
command = ["sh", "-c", "echo f=1; exit {{code}}"]
outputs = ["f"]
""")
    assert "in case code=3" in programs.run("run.toml", expect=1).stderr
    assert "starts anew" in programs.run("run.toml", "--set", "cases.code=[0]").stderr


def test_tables_show_each_case_and_the_worst(programs):
    write(programs, "minimize = 'cost + 10 * b'\nover_cases = 'worst'")
    for text in [programs.run("run.toml").stdout, programs.tool("optima", "run.h5").stdout]:
        assert "in the worst case" in text
        assert re.search(r"^ *start +13 .* left$", text, re.M)
        lines = text[text.index("Rank 1 in each case"):].splitlines()[3:6]
        assert [line.split()[0] for line in lines] == ["left", "right", "top"]
        assert [line.endswith("worst") for line in lines] == [False, False, True]
    row, = table(programs.tool("optima", "run.h5", "--csv").stdout)
    assert row["worst_case"] == "top" and row["top.objective"] == row["objective"]
    assert float(row["left.reach"]) == pytest.approx(float(row["x"]) - 2)
    rows = table(programs.tool("export", "run.h5", "--case", "right").stdout)
    assert len(rows) == 100 and {row["a"] for row in rows} == {"2"}
    assert (rows[0]["case_objective"], rows[0]["objective"]) == ("5", "13")


def test_stored_points_are_ranked_again_and_filtered_by_all_their_cases(programs):
    solve(programs, budget=900)
    columns = samples(programs)
    best = optima(programs, "--set", "objective.over_cases=worst")[0]
    assert best["objective"] == min(
        columns["outputs"][rows, 0].max() for rows in trials(columns))
    assert optima(programs, "--constraint", "reach <= 1")[0]["parameters"]["x"] <= -1
    assert len(optima(programs, "--where", "reach > -3")) == 1
    assert optima(programs, "--where", "reach > -1") == []
    assert optima(programs, "--where", "reach < 1") == []


def test_leeway_is_that_of_the_combined_objective(programs):
    solve(programs, "targets = { reach = 0, y = 0 }", budget=600)
    probes = programs.tool("optima", "run.h5", "--probes")
    programs.write("probes.csv", probes.stdout)
    programs.run("run.toml", *re.findall(r"--set|run\.\S+", probes.stderr))
    leeway = optima(programs, "--drop", "0.75")[0]["leeway"]["x"]
    assert [leeway["low"], leeway["high"]] == pytest.approx([-0.5, 0.5], abs=0.02)


def test_error_bars_rest_on_the_measurements_of_all_cases(programs):
    programs.write("rows.csv", "a,cost,cost.sigma\n0,1.1,0.1\n1,1.9,0.2\n2,3.1,0.1\n3,3.9,0.4\n")
    solve(programs, "", "[cases]\ncsv = 'rows.csv'", cost="x + a * y")
    bars = optima(programs, "--uncertainty")[0]["uncertainty"]
    design = np.array([[1, 0], [1, 1], [1, 2], [1, 3]]) / np.array([[0.1], [0.2], [0.1], [0.4]])
    assert [bars[name]["standard_error"] for name in "xy"] == pytest.approx(
        np.sqrt(np.diag(np.linalg.inv(design.T @ design))), rel=0.01)


DERIVED = "twice = { formula = '2 * x', unit = 'mm' }\nshifted = { formula = 'x + a' }"


@pytest.mark.parametrize("purpose", [[], ["--uncertainty"]])
def test_probes_are_simulated_with_their_own_derived_values(programs, purpose):
    solve(programs, "targets = { reach = 1, y = 0 }", parameters=DERIVED, budget=90)
    probes = programs.tool("optima", "run.h5", "--probes", "--top=1", *purpose)
    programs.write("probes.csv", probes.stdout)
    programs.run("run.toml", *re.findall(r"--set|run\.\S+", probes.stderr))
    simulated = {tuple(row) for row in samples(programs)["parameters"][90:, [0, 2]]}
    assert {(float(row["x"]), 2 * float(row["x"])) for row in table(probes.stdout)} <= simulated


def test_tables_show_derived_parameters(programs):
    solve(programs, "targets = { reach = 1.5, y = 1 }", parameters=DERIVED)
    text = programs.tool("optima", "run.h5", "--uncertainty").stdout
    assert re.search(r"x +y +twice +shifted .*\n.* mm\n(.*\n)? +1 .* 1.5 +1 +3 ", text), text
    assert re.search(r"shifted differs between the cases, and is given for (left|right)", text)
    assert "twice differs" not in text


def test_the_status_of_one_case_counts_the_optima(programs):
    solve(programs)
    assert re.search(r"^Optima +1$", programs.tool("status", "run.h5", "--case=top").stdout, re.M)


def test_eval_combines_the_cases_or_shows_one(programs):
    write(programs, WORST)
    text = programs.tool("eval", "run.toml", "x=-1", "y=0").stdout
    assert re.findall(r"^objective = (\S+)", text, re.M) == ["9"]
    assert re.search(r"^right +9 .*worst$", text, re.M)
    text = programs.tool("eval", "run.toml", "x=-1", "y=0", "--case", "top").stdout
    assert "objective of this case = 2 " in text and "right" not in text
    assert "objective = 10 " in programs.tool("eval", "run.toml", "x=-1", "y=0", "b=1").stdout
    write(programs, cost="sqrt(-b)")
    error = programs.tool("check", "run.toml", expect=1).stderr
    assert "case top ended with status invalid" in error


def test_merged_runs_keep_their_trials_apart(programs):
    write(programs)
    programs.run("run.toml")
    programs.run("run.toml", "--set", "run.seed=2", "--set", "run.archive=other.h5")
    programs.tool("merge", "run.h5", "other.h5", "run.h5", "-o", "both.h5")
    columns = samples(programs, "both.h5")
    assert len(columns["status"]) == 600
    assert_whole(columns, 3)
    best, = optima(programs, archive="both.h5")
    assert best["objective"] == pytest.approx(8 / 3 + 2 / 9, abs=1e-4)
    programs.run("run.toml", "--set", "run.archive=both.h5", "--set", "run.max_evaluations=660")
    assert_whole(samples(programs, "both.h5"), 3)


def test_noisy_cases_are_averaged_over_whole_trials(programs):
    programs.write("noisy.py", """import json, random, sys
random.seed(1)
for request in sys.stdin:
    x, y, _ = json.loads(request).values()
    print(json.dumps({"cost": x * x + y * y + random.gauss(0, 0.5)}), flush=True)
""")
    programs.write("run.toml", """
run = { max_evaluations = 1500, reproducible = true, in_flight = 3 }
parameters = { x = { min = -3, max = 3 }, y = { min = -3, max = 3 } }
objective.minimize = "cost + load"
cases.load = [0, 10]
[simulator]
backend = "command"
command = ["python3", "noisy.py"]
files = ["noisy.py"]
persistent = true
outputs = ["cost"]
""")
    programs.run("run.toml")
    best = optima(programs)[0]
    assert best["repeats"] > 1 and best["objective"] == pytest.approx(5, abs=0.6)
    assert np.mean([case["outputs"]["cost"] for case in best["cases"]]) == pytest.approx(
        best["objective"] - 5)
    assert_whole(samples(programs), 2)


@pytest.mark.parametrize("objective, words", [
    (WORST, "as the worst of the cases"),
    ("targets = { reach = { max = -9 }, y = 0 }", "reach in right (-3 against")])
def test_the_page_shows_the_cases(programs, objective, words):
    solve(programs, objective, cost="(x - a)^2 + (y - b)^2 + 0 * sqrt(6 - x - 3 * b)")
    programs.call([programs.build / "src/tool/mmopt-report", "run.h5", "-o", "page.html"])
    page = (programs.folder / "page.html").read_text()
    assert words in page
    cases = page.split("The best optimum in each case")[1].split("</table>")[0]
    assert re.findall(r'<th scope="row">(\w+)', cases) == ["left", "right", "top"]
    assert cases.count(">worst<") == 1
