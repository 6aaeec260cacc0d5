"""Where a map is not smooth: contexts without an optimum, changes of text, forks, and changes of
the contexts between launches."""
import h5py
import numpy as np
import pytest

from analysis_runs import records
from test_contexts import CHECK, PLANE, branches, config, solve

LINE = "x = { min = -3, max = 3 }"
WELLS = "(x^2 - 1)^2 + 0.2 * t * x + (y - s)^2"
GRID = "[contexts]\nt = [0.0, 0.25, 0.5, 0.75, 1.0]\ns = [0.0, 0.5, 1.0]"


def ask(programs, *words):
    return records(programs, "policy", "run.h5", *words)


@pytest.mark.parametrize("objective, most", [
    (f"minimize = '{WELLS} + 0 * sqrt(1.9 - t - s)'", 300),
    (f"minimize = '{WELLS}'\nconstraints = 'g <= 1.9'\n[simulator.outputs]\ng = 't + s + x^2 / 99'",
     2000)])
def test_a_context_without_an_optimum_spoils_nothing_else(programs, objective, most):
    text = config(objective, GRID, budget=None)
    optima, samples, checks = solve(programs, text)
    assert list(np.bincount(optima["context"])) == [2] * 14
    assert np.sum(samples["context"] == 14) == pytest.approx(most, rel=0.05)
    assert np.sum(samples["context"] != 14) < 3000
    assert len(checks["sample"]) == 14 and not checks["coarse"].any()
    again = programs.run("run.toml")
    assert f"having settled, after {len(samples['stage'])} evaluations" in again.stderr
    assert "No branch serves 1 cell" in again.stdout
    assert ask(programs, "--gaps") == [{"variables": {"t": 0.875, "s": 0.75}}]


@pytest.mark.parametrize("start", ["", ", start = 1"])
def test_a_run_outlasts_a_large_part_of_the_map_that_fails(programs, start):
    optima, _, _ = solve(programs, config(
        "minimize = '(x - t / 30)^2 + 0 * sqrt(t - 29.5)'",
        f"[contexts]\nt = {np.arange(40.0).tolist()}", LINE.replace(" }", start + " }"), None))
    assert optima["parameters"] == pytest.approx(
        np.array([[t / 30, t] for t in range(30, 40)]), abs=1e-3)


def by_command(programs, script, loads):
    """y = (x - load)^2, unless the script fails first."""
    programs.write("sim.sh", f"{script}\necho y = $(awk \"BEGIN {{ print ($1 - $2)^2 }}\")\n")
    return (f"[parameters]\n{LINE}\n[simulator]\nbackend = 'command'\noutputs = ['y']\n"
            f"command = ['sh', '{programs.folder}/sim.sh', '{{{{x}}}}', '{{{{load}}}}']\n"
            f"[objective]\nminimize = 'y'\n[contexts]\nload = {loads}\n")


def test_a_simulator_that_has_died_is_not_taken_for_failing_contexts(programs):
    script = f"[ ! -e {programs.folder}/dead ] || exit 1"
    solve(programs, by_command(programs, script, [0.0, 0.5]), "--set", "run.max_evaluations=40")
    text = by_command(programs, script, [0.0, 0.5, 1.0])
    programs.write("run.toml", "run.recheck = false\n" + text)
    programs.write("dead", "")
    for _ in range(3):
        assert "fails on every point" in programs.run("run.toml", expect=1).stderr
    (programs.folder / "dead").unlink()
    optima, _, _ = solve(programs, text, "--set", "run.max_evaluations=500")
    assert optima["parameters"] == pytest.approx(np.array([[u, u] for u in (0, 0.5, 1)]), abs=1e-2)


@pytest.mark.parametrize("condition, tries, coarse", [("mkdir once", 2, 0), ("true", 3, 1)])
def test_a_check_that_fails_is_tried_again(programs, condition, tries, coarse):
    script = f"cd {programs.folder}; [ $2 = 0.25 ] && {condition} && exit 1"
    _, samples, checks = solve(programs, by_command(programs, script, [0.0, 0.5, 1.0]),
                               "--set", "run.max_evaluations=80")
    assert np.sum(samples["parameters"][samples["stage"] == CHECK, 1] == 0.25) == tries
    assert list(checks["coarse"]) == [coarse, 0]


def test_branches_keep_their_numbers_in_later_launches(programs):
    def run(values, budget):
        solve(programs, config("minimize = '(x^2 - 1)^2 + 0.3 * t * x'",
                               f"[contexts]\nt = {values}", LINE, budget))
        return [ask(programs, "t=0.3", "--branch", k)["parameters"]["x"] for k in "12"]

    more = [-1.0, -0.8, -0.5, 0.2, 0.5]
    for values, budget in (more[2:], 300), (more, 500), (more, 600):
        assert run(values, budget) == pytest.approx([-1.011, 0.989], abs=1e-3)
    assert [each["branch"] for each in ask(programs)] == [2, 2, 2, 1, 1]


def test_a_branch_that_a_larger_budget_finds_gets_the_next_number(programs):
    text = config("minimize = 'min((x - t)^2 + y^2, 8 * (x + 1.7)^2 + 8 * (y + 1.7)^2 - 1)'\n"
                  "[search]\nwithin = inf",
                  "[contexts]\nt = [0.0, 0.2]", PLANE.replace("2 }", "2, start = 0.1 }"), 40)
    optima, _, _ = solve(programs, text)
    assert optima["parameters"][:, 0] == pytest.approx([0, 0.2], abs=0.01)
    optima, _, _ = solve(programs, text, "--set", "run.max_evaluations=1500")
    assert np.array([each[:, 0] for each in branches(optima)]) == pytest.approx(
        np.array([[0, 0.2], [-1.7, -1.7]]), abs=0.01)


def test_branches_overlap_where_a_choice_of_text_changes(programs):
    for values in [0.0, 0.25, 0.5, 0.75, 1.0], [-0.25, 0.0, 0.25, 0.5, 0.75, 1.0]:
        optima, _, checks = solve(programs, config(
            'minimize = "(x - t)^2 + 0.3 * (oil == \'thin\' ? t : 1.05 - t)"',
            f"[contexts]\nt = {values}", LINE + "\noil = { choices = ['thin', 'thick'] }", None))
        assert [len(set(branch[:, 1])) for branch in branches(optima)] == [1, 1]
        assert len(checks["sample"]) == len(values) and ask(programs, "--gaps") == []
        for t, oil in (0.51, "thin"), (0.54, "thick"):
            assert ask(programs, f"t={t}")["parameters"] == {
                "x": pytest.approx(t, abs=0.01), "oil": oil, "t": t}


def test_branches_are_linked_anew_when_the_maps_change(programs):
    def run(setting):
        optima, _, _ = solve(programs, config(
            "minimize = '(x - gear / 4)^2 + (y - t)^2'",
            f"[contexts]\nt = [0.0, 0.5]\ngear = [1, 2, 3]\n[map]\n{setting}", budget=None))
        assert list(optima["branch"]) == [1] * 6 and ask(programs, "--gaps") == []
        return programs.tool("check", "run.toml").stdout

    assert "interpolated: t; that separate maps: gear" in run("")
    assert "interpolated: t, gear; that separate maps: none" in run("separate = []")
    assert ask(programs, "t=0.1", "gear=2.5")["parameters"] == pytest.approx(
        {"x": 0.625, "y": 0.1, "t": 0.1, "gear": 2.5}, abs=1e-3)
    run("separate = ['gear']")
    programs.tool("policy", "run.h5", "t=0.1", "gear=2.5", expect=2)


@pytest.mark.parametrize("before, after, said, setting", [
    ([2, 3], [2, 3, 5], "n has separated maps so far", "['n']"),
    ([1, 2, 4], [1, 2, 3, 4], "n has been interpolated so far", "[]")])
def test_added_contexts_do_not_change_what_separates(programs, before, after, said, setting):
    def text(values):
        return config("minimize = '(x - n / 4)^2'", f"[contexts]\nn = {values}", LINE, None)

    solve(programs, text(before))
    stored = (programs.folder / "run.h5").read_bytes()
    programs.write("run.toml", text(after))
    assert said in programs.run("run.toml", expect=2).stderr
    assert (programs.folder / "run.h5").read_bytes() == stored
    optima, _, _ = solve(programs, text(after) + f"[map]\nseparate = {setting}")
    assert list(optima["branch"]) == [1] * len(after)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_trunk_of_a_fork_goes_on_into_one_arm(programs, seed):
    optima, _, checks = solve(programs, config(
        "minimize = '(x^2 - t)^2 + (y - t)^2'",
        "[contexts]\nt = [-1.0, -0.6, -0.2, 0.2, 0.6, 1.0, 1.4, 1.8]", PLANE.replace("2", "3"),
        None), "--set", f"run.seed={seed}")
    whole, arm = branches(optima)
    assert abs(whole[:, 0]) == pytest.approx(np.sqrt(np.maximum(whole[:, 2], 0)), abs=1e-2)
    assert arm[:, 0] == pytest.approx(-whole[3:, 0], abs=1e-2)
    assert abs(np.sign(arm[:, 0]).sum()) == 5
    assert list(np.bincount(checks["branch"])) == [0, 7, 4]


def test_no_check_rests_on_an_entry_that_is_not_listed(programs):
    optima, _, checks = solve(programs, config(
        "minimize = 'min((x - 1)^2, (x + 1)^2 + (t > 0.6) / 2)'\n[search]\nwithin = 0.05",
        "[contexts]\nt = [0.0, 0.5, 1.0]", LINE, 400))
    assert list(np.bincount(optima["branch"])) == [0, 3, 2]
    assert list(np.bincount(checks["branch"])) == [0, 2, 1]


def test_the_last_lines_cover_each_best_branch_of_each_map(programs):
    programs.write("run.toml", config(
        "minimize = 'min((x + 1)^2 + t / 99, (x - 1 - t^2 / 2)^2 + (1.2 - t) / 99)'",
        "[contexts]\ngear = [1, 2]\nt = [0.0, 1.0]", LINE, 600))
    said = programs.run("run.toml").stdout
    assert "best branches of all maps" in said and "2 of 4 places are too coarse" in said


def test_a_check_that_is_better_than_expected_has_no_error(programs):
    solve(programs, config("minimize = 'x^2 + t^2'", "[contexts]\nt = [0.0, 1.0]", LINE, 100))
    with h5py.File(programs.folder / "run.h5") as file:
        assert file["checks/objective"][0] - file["checks/expected"][0] == pytest.approx(-0.25)
    assert [each["error"] for each in ask(programs, "--checks")] == [0]
