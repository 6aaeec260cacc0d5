"""Start points, imported results and contexts, as the master handles them."""
import numpy as np

from running import RECHECK, calls, killed_at, points, read, write_config

START, IMPORTED = 0, 1
CONTEXTS = """
[[contexts]]
name = "low"
load = 1
[[contexts]]
name = "mid"
load = 2
targets = { sum = 1 }
[[contexts]]
name = "high"
load = 3
targets = { sum = 5 }
"""


def test_points_from_a_sheet_are_simulated_first_and_results_cost_nothing(programs):
    programs.write("ideas.csv", "y,x\n2,2.5\n-1,4\n")
    programs.write("done.csv", "x,y,cost,sum\n0,0,170,0\n1,1,106,2\n")
    write_config(
        programs,
        30,
        run="start_from = ['ideas.csv', 'done.csv']",
        x="{ min = -6, max = 6, start = 1.5 }",
    )
    assert "gain" in programs.run("run.toml").stdout
    assert calls(programs)[:4] == [(1, 1), (1.5, 0), (2.5, 2), (4, -1)]
    assert list(read(programs, "samples/stage")[:5]) == [IMPORTED] * 2 + [START] * 3
    assert list(read(programs, "samples/objective")[:2]) == [170, 106]
    programs.run("run.toml", "--set", "run.max_evaluations=40")
    assert len(points(programs)) == 42 and list(read(programs, "samples/stage")).count(START) == 3
    assert len(calls(programs)) == 40 + 2 * RECHECK


def test_an_earlier_archive_is_scored_under_the_new_objective(programs):
    write_config(programs, 200, "fail=5")
    programs.run("run.toml")
    old = read(programs, "samples/parameters")
    usable = old[(old[:, 0] >= -2) & (old[:, 0] <= 5)]
    write_config(
        programs,
        20,
        name="next.toml",
        run="start_from = ['run.h5']",
        x="{ min = -2, max = 6 }",
        objective="targets = { sum = { value = 1, weight = 4 } }",
    )
    earlier = len(calls(programs))
    said = programs.run("next.toml").stderr
    assert f"took {len(usable)} results" in said and f"left out {200 - len(usable)} rows" in said
    assert np.array_equal(read(programs, "samples/parameters", "next.h5")[:-20], usable)
    assert np.allclose(
        read(programs, "samples/objective", "next.h5")[:-20], 4 * (usable.sum(axis=1) - 1) ** 2
    )
    assert len(calls(programs)) == earlier + 20 + RECHECK


def test_imported_text_choices_keep_their_text(programs):
    config = """
run.max_evaluations = 2
search.method = "sample"
parameters.oil.choices = {}
simulator = {{ backend = "command", command = ["echo", "cost = {{{{oil}}}}"], outputs = ["cost"] }}
objective.minimize = "cost"
"""
    programs.write("run.toml", config.format('["10", "20"]'))
    programs.write("next.toml", "run.start_from = ['run.h5']" + config.format('["30", "20", "10"]'))
    programs.run("run.toml")
    programs.run("next.toml")
    pairs = zip(
        read(programs, "samples/parameters", "next.h5")[:, 0],
        read(programs, "samples/objective", "next.h5"),
    )
    assert sorted(pairs) == [(0, 30), (1, 20), (2, 10)]


def test_an_archive_of_another_problem_is_refused(programs):
    write_config(programs, 5)
    programs.run("run.toml")
    config = write_config(programs, 5, name="next.toml", run="start_from = ['run.h5']")
    config.write_text(config.read_text().replace('"sum"', '"total"'))
    assert 'no output "total"' in programs.run("next.toml", expect=2).stderr
    assert not (programs.folder / "next.h5").exists()


def test_screens_are_never_simulated_and_an_impossible_constraint_shows_the_nearest_miss(programs):
    write_config(
        programs, 200, objective="minimize = 'cost'\nconstraints = ['x <= y', 'sum >= 13']"
    )
    assert "nearest miss" in programs.run("run.toml").stdout.lower()
    assert all(x <= y for x, y in calls(programs))
    assert len(read(programs, "optima/sample")) == 0


def test_contexts_share_workers_and_budget_and_resume_together(programs):
    write_config(
        programs,
        302,
        "sleep=0.001",
        run="reproducible = true\nin_flight = 5",
        objective="targets = { cost = 0, sum = -7 }",
        rest=CONTEXTS,
    )
    killed_at(programs, 150, ranks=3)
    programs.run("run.toml")
    programs.run("run.toml", "--set", "run.archive=calm.h5")
    assert points(programs) == points(programs, "calm.h5")
    context, outputs = read(programs, "samples/context"), read(programs, "samples/outputs")
    assert len(context) == 302
    assert np.array_equal(read(programs, "samples/parameters")[:, 2], context + 1)
    assert np.allclose(
        read(programs, "samples/objective"),
        outputs[:, 0] ** 2 + (outputs[:, 1] - np.array([-7, 1, 5])[context]) ** 2,
    )
    assert set(read(programs, "optima/context")) == {0, 1, 2}
    assert np.array_equal(
        context[read(programs, "optima/sample")], read(programs, "optima/context")
    )
    assert list(read(programs, "contexts/targets")[:, 1]) == [-7, 1, 5]
