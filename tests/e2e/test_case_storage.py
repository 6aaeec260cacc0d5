"""Runs with cases survive kills and damage, notice a changed simulator, and start from others."""
import collections

import h5py
import numpy as np
import pytest

from casework import CENTRES, assert_whole, optima, samples, solve, write
from running import Job, calls, killed_at, write_config

LOADS = "[cases]\nload = [1, 2, 3]"
REPRODUCIBLE = "reproducible = true\nin_flight = 5\ncheckpoint_interval = '0.05s'"


def write_moody(programs, options="", run=REPRODUCIBLE):
    write_config(programs, 300, options, run=run, rest=LOADS,
                 objective="minimize = 'cost + load * sum'\nover_cases = 'worst'")


def test_kills_change_no_sample(programs):
    write_moody(programs, "sleep=0.002 fail=5")
    programs.run("run.toml", "--set", "run.archive=calm.h5", "--set", "simulator.options=fail=5")
    for count, ranks in [(31, None), (95, 4), (170, None), (230, 3)]:
        killed_at(programs, count, ranks=ranks)
        assert len(optima(programs)) > 0
    log = programs.run("run.toml", ranks=3).stderr
    assert "starts again" not in log and "another path" not in log
    calm, resumed = samples(programs, "calm.h5"), samples(programs)
    assert calm["status"].any()
    for key in ["parameters", "objective", "case_objective", "trial", "case", "worst_sample"]:
        np.testing.assert_array_equal(resumed[key], calm[key])


def test_the_cases_of_one_point_run_side_by_side(programs):
    write_moody(programs, "sleep=0.3", run="")
    programs.run("run.toml", "--set", "run.max_evaluations=3", ranks=4)
    columns = samples(programs)
    assert sorted(columns["worker"]) == [1, 2, 3] and set(columns["trial"]) == {1}


def test_a_search_that_starts_again_finishes_the_points_under_way(programs):
    write_moody(programs, run="in_flight = 1\nrecheck = false")
    with Job(programs, hold=32) as job:
        job.reach(32)
        job.process.terminate()
        job.finish(expect=75)
    assert len(samples(programs)["status"]) == 32
    log = programs.run("run.toml", "--set", "objective.over_cases=mean", "--accept-changes").stderr
    assert "starts again" in log
    columns = samples(programs)
    assert_whole(columns, 3)
    assert len(columns["status"]) == len(calls(programs)) == 300
    assert columns["objective"][0] == pytest.approx(columns["case_objective"][:3].mean())


def test_a_damaged_row_is_simulated_again(programs):
    solve(programs, budget=60)
    with h5py.File(programs.folder / "run.h5", "r+") as file:
        file["samples/trial"][4] = 1
    assert "row 4 of /samples" in programs.tool("export", "run.h5", expect=1).stderr
    assert "recovered 59 sound results" in programs.run("run.toml").stderr
    columns = samples(programs)
    assert_whole(columns, 3)
    assert (columns["trial"][-1], columns["case"][-1]) == (2, 1)


def test_a_simulator_that_has_changed_for_one_case_is_noticed(programs):
    data = programs.write("hot.txt", "1")
    programs.write("cold.txt", "5")
    programs.write("run.toml", f"""
parameters.x = {{ min = 0, max = 1 }}
objective.minimize = "f + x"
cases.oven = ["cold", "hot"]
[simulator]
backend = "command"
command = ["sed", "s/^/f = /", "{programs.folder}/{{{{oven}}}}.txt"]
outputs = ["f"]
""")
    programs.run("run.toml", "--set", "run.max_evaluations=8")
    programs.run("run.toml", "--set", "run.max_evaluations=12")
    data.write_text("2")
    error = programs.run("run.toml", "--set", "run.max_evaluations=16", expect=2).stderr
    assert "in case oven=hot, f was 1 and is now 2" in error


@pytest.mark.parametrize("change, words", [
    (CENTRES.replace("b = 1", "b = 2"), "cases[3].b was 1 and is now 2"),
    (CENTRES.replace('"top"', '"up"'), 'case 3 was "top" and is now "up"'),
    ("over_cases = 'worst'" + CENTRES, "objective.over_cases was not set"),
])
def test_changed_cases_are_refused(programs, change, words):
    solve(programs, budget=30)
    write(programs, cases=change, budget=60)
    assert words in programs.run("run.toml", expect=2).stderr


def imported(programs, name="new.h5"):
    columns = samples(programs, name)
    return {key: column[columns["stage"] == 1] for key, column in columns.items()
            if key != "messages"}


@pytest.mark.parametrize("source", ["run.h5", "run.csv"])
def test_whole_points_are_imported_once(programs, source):
    cost = "(x - a)^2 + (y - b)^2 + 0 * sqrt(6 - x - 3 * b)"
    solve(programs, cost=cost)
    header, *rows = programs.tool("export", "run.h5").stdout.splitlines()
    programs.write("run.csv", "\n".join([header, *sorted(rows, key=lambda row: row.split(",")[1])]))
    write(programs, "minimize = 'cost'\nover_cases = 'worst'", cost=cost, budget=60,
          run=f"archive = 'new.h5'\nstart_from = '{source}'")
    programs.run("run.toml")
    programs.run("run.toml", "--set", "run.max_evaluations=90")
    old, taken = samples(programs), imported(programs)
    assert old["status"].any()
    assert len(taken["status"]) == np.isfinite(old["objective"]).sum()
    assert_whole(samples(programs, "new.h5"), 3)
    assert optima(programs, archive="new.h5")[0]["objective"] == pytest.approx(4, abs=1e-3)


def test_fewer_cases_take_their_part_and_more_start_from_the_optima(programs):
    best, = solve(programs)
    start = "archive = 'new.h5'\nstart_from = 'run.h5'"
    write(programs, cases="[cases]\na = [-2, 2]\nb = 0", budget=20, run=start)
    programs.run("run.toml")
    assert collections.Counter(imported(programs)["case"]) == {0: 100, 1: 100}

    (programs.folder / "new.h5").unlink()
    write(programs, cases=CENTRES + "[[cases]]\na = 0\nb = -1", budget=20, run=start)
    assert "left out 300 results" in programs.run("run.toml").stderr
    columns = samples(programs, "new.h5")
    assert len(columns["status"]) == 20
    assert columns["parameters"][4, :2].tolist() == [best["parameters"][name] for name in "xy"]


def test_an_imported_result_needs_its_case(programs):
    programs.write("known.csv", "x,y,cost,reach\n1,1,2,3\n")
    write(programs, run="start_from = 'known.csv'")
    assert 'known.csv:2: a result needs its case' in programs.run("run.toml", expect=2).stderr
