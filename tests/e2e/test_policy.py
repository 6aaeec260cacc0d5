"""mmopt policy on runs whose branches are known."""
import json
import re
import shutil

import h5py
import pytest

from analysis_runs import CONTEXT, HIMMELBLAU, LABEL, records, rows, troubled_run
from policy_runs import BREACHED, CROSSING, STEEP, run_config


def ask(programs, *words):
    return records(programs, "policy", "run.h5", *words)


def refusal(programs, *words):
    done = programs.tool("policy", "run.h5", *words, expect=2)
    assert done.stdout == ""
    return done.stderr


def test_crossing_branches_are_never_blended(programs):
    run_config(programs, CROSSING)
    for load, branch, side in [(1, 1, -1), (4.9, 1, -1), (5.1, 2, 1), (10, 2, 1)]:
        answer = ask(programs, f"load={load}", "speed=14")
        assert answer["branch"] == branch and not answer["extrapolated"]
        assert answer["parameters"] == pytest.approx(
            {"x": side * (1 + load / 10), "y": 0.14 * load, "load": load, "speed": 14}, abs=1e-3)
        assert answer["expected"] == pytest.approx(0.001 * min(load, 10 - load), abs=1e-6)
    other = ask(programs, "speed=14", "load=1", "--branch", "2")
    assert other["parameters"]["x"] == pytest.approx(1.1, abs=1e-3)
    assert other["checked"] == pytest.approx(0.009, abs=1e-5) and not other["coarse"]

    optima = records(programs, "optima", "run.h5")
    assert all(each["branch"] == 1 + (each["parameters"]["x"] > 0) for each in optima)
    best = [each for each in optima if each["rank"] == 1]
    assert ask(programs, "load=2", "speed=30")["parameters"] == best[5]["parameters"]
    assert ask(programs, "--context", "load=7,speed=10")["parameters"] == best[9]["parameters"]
    assert [each["parameters"] for each in ask(programs)] == [each["parameters"] for each in best]
    assert "Do not interpolate" in programs.tool("policy", "run.h5", "--csv").stderr
    right = rows(programs, "policy", "run.h5", "--branch", "2")
    assert list(right[0]) == "context branch x y load speed objective converged".split()
    assert len(right) == 15 and all(float(row["x"]) > 0 for row in right)
    assert rows(programs, "policy", "run.h5", "--all")[15:] == right

    overview = programs.tool("policy", "run.h5").stdout
    assert "15 contexts over load 0 to 10, speed 10 to 30" in overview
    assert re.search(r"\n4 +1 +1 +1\n7 +2 +2 +2\n", overview) and "too coarse here" not in overview
    assert "branch 2" in programs.tool("optima", "run.h5").stdout

    assert "span load 0 to 10, speed 10 to 30" in refusal(programs, "load=11", "speed=20")
    beyond = programs.tool("policy", "run.h5", "load=11", "speed=20", "--extrapolate", "--json")
    assert json.loads(beyond.stdout)["parameters"]["x"] == pytest.approx(2.1, abs=0.01)
    assert "Extrapolated" in beyond.stderr


def test_a_branch_is_not_served_beyond_its_end(programs):
    """A constraint shuts the left well from a load of 7 on."""
    run_config(programs, CROSSING.replace("[contexts]",
                                          'constraints = ["x >= 0.5 or load <= 5"]\n[contexts]'))
    left = ask(programs, "load=1", "speed=10")["branch"]
    assert ask(programs, "load=4.5", "speed=10")["parameters"]["x"] == pytest.approx(1.45, abs=1e-3)
    asked = ["load=4.5", "speed=10", f"--branch={left}"]
    assert "context load=7,speed=10 has no entry" in refusal(programs, *asked)
    assert ask(programs, *asked, "--extrapolate")["parameters"]["x"] == pytest.approx(-1.45,
                                                                                      abs=0.01)
    table = programs.tool("policy", "run.h5", "--csv", f"--branch={left}")
    assert len(table.stdout.splitlines()) == 1 + 9 and len(table.stderr.splitlines()) == 6


def test_gears_have_their_own_maps_and_a_coarse_cell_is_named(programs):
    run_config(programs, STEEP)
    for gear in (1, 2):
        answer = ask(programs, f"gear={gear}", "load=0.5")
        assert answer["parameters"]["x"] == pytest.approx(gear - 1, abs=1e-3)
        assert not answer["coarse"]
    assert "There are maps for gear = 1; gear = 2" in refusal(programs, "gear=1.5", "load=1",
                                                              "--extrapolate")
    coarse = [each for each in ask(programs, "--checks") if each["coarse"]]
    assert [tuple(each["variables"].values()) for each in coarse] == [(1, 3), (2, 3)]
    assert [each["error"] for each in coarse] == pytest.approx([1, 1], abs=0.01)
    overview = programs.tool("policy", "run.h5").stdout
    assert overview.count("branch 1 at load = 3: objective 0.9") == 2
    warned = programs.tool("policy", "run.h5", "gear=2", "load=2.2", "--json")
    assert json.loads(warned.stdout)["coarse"] and "too coarse" in warned.stderr


def test_mistakes_are_named(programs):
    run_config(programs, STEEP.replace("[simulator]", "mass = 7\n[simulator]"),
               "--set", "run.max_evaluations=300")
    assert ask(programs, "gear=1", "load=1", "mass=7.0")["parameters"]["mass"] == 7
    for words, message in [
            ("gear=1", "also needs a value for load"), ("gear=1 laod=1", 'did you mean "load"'),
            ("gear=1 load=1,5", "not a number"), ("gear=1 load=nan", "not a number"),
            ("gear=1 load 1", "NAME=VALUE"), ("gear=1 load=1 load=2", "twice"),
            ("gear=1 load=1 x=2", "that the policy gives"), ("--branch 99", "no branch 99"),
            ("gear=1 load=1 mass=8 --extrapolate", "mass is 7 throughout"),
            ("gear=1 load=1 --c", "choose one"), ("--c --csv", "choose one"),
            ("--extrapolate", "needs an operating point"), ("--context 3", "no context")]:
        assert message in refusal(programs, *words.split())


def test_optima_without_branches_are_not_interpolated(programs):
    run_config(programs, CROSSING)
    with h5py.File(programs.folder / "run.h5", "r+") as file:
        file["optima/branch"][:] = 0
    assert "not linked into branches" in refusal(programs, "load=5", "speed=10")
    assert {each["branch"] for each in records(programs, "optima", "run.h5")} == {None}


def test_without_contexts_the_ranks_are_the_branches(programs):
    run_config(programs, HIMMELBLAU)
    third = records(programs, "optima", "run.h5")[2]
    assert third["branch"] == 3
    assert ask(programs, "--branch", "3")["parameters"] == third["parameters"]
    shutil.copy(programs.root / "tests/fixtures/format-1-trace/run.h5", programs.folder)
    assert ask(programs)["parameters"] == records(programs, "optima", "run.h5")[0]["parameters"]


def test_contexts_that_differ_only_in_their_targets_are_chosen_by_name(programs):
    run_config(programs, """
contexts = [{ name = "soft", targets = { x = 0.2 } }, { name = "firm", targets = { x = 0.7 } }]
run.max_evaluations = 100
parameters.x = { min = 0, max = 1 }
simulator.backend = "formula"
objective.targets = { x = 0 }
""")
    assert ask(programs, "--context", "firm")["parameters"]["x"] == pytest.approx(0.7, abs=1e-3)
    assert [row["context"] for row in rows(programs, "policy", "run.h5")] == ["soft", "firm"]
    assert 'no variable tells the contexts "soft" and "firm" apart' in refusal(programs, "--c")


def test_text_in_the_table_stays_text(programs):
    first = rows(programs, "policy", troubled_run(programs))[0]
    assert first["context"] == "'" + CONTEXT.replace("\u202e", r"\xe2\x80\xae")
    assert first["mode"] == "'" + LABEL


def test_a_branch_whose_check_broke_a_constraint_gives_way(programs):
    run_config(programs, BREACHED)
    answer = ask(programs, "t=0.4")
    assert answer["branch"] == 2 and answer["feasible"]
    assert answer["parameters"] == pytest.approx({"x": -2, "y": 0.4, "t": 0.4}, abs=1e-3)
    assert ask(programs, "t=1")["branch"] == 1
    assert not ask(programs, "t=0.4", "--branch", "1")["feasible"]
    assert [each["error"] for each in ask(programs, "--checks", "--branch", "1")] == [None] * 2
