"""A run that ends by itself: once it has settled, or by run.stop_when."""
import re

import numpy as np
import pytest
from analysis_runs import records
from running import MINIMA, attribute, calls, killed_at, points, read, write_config

HIMMELBLAU = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2"
PLANE = "x = { min = -6, max = 6 }\ny = { min = -6, max = 6 }"


def solve(programs, *settings, parameters=PLANE, objective=f'minimize = "{HIMMELBLAU}"', rest="",
          **options):
    programs.write("run.toml", f'[parameters]\n{parameters}\n[simulator]\nbackend = "formula"\n'
                               f"[objective]\n{objective}\n{rest}")
    return programs.run("run.toml", *(f"--set={each}" for each in settings), **options)


def status(programs):
    return records(programs, "status", "run.h5")


def write_unbudgeted(programs, *arguments, **options):
    path = write_config(programs, 1, *arguments, **options)
    path.write_text(path.read_text().replace("max_evaluations = 1\n", ""))


def count_minima(programs):
    listed = read(programs, "optima/parameters")[:, :2]
    return sum(np.abs(listed - minimum).max(axis=1).min() < 1e-2 for minimum in MINIMA)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_without_a_budget_a_run_ends_once_it_has_settled(programs, seed):
    done = solve(programs, f"run.seed={seed}")
    said = status(programs)
    assert count_minima(programs) == 4 and read(programs, "optima/converged").all()
    assert said["stop_reason"] == "settled" and said["settled"] and 0.06 < said["chance"] < 0.17
    assert said["last_gain"] <= said["last_new_optimum"] <= said["evaluations"] / 2 < 600
    finds = f"last gain at {said['last_gain']}, last new optimum at {said['last_new_optimum']}"
    for text in done.stdout, programs.tool("status", "run.h5").stdout:
        assert finds in text and "Settled: more runs are unlikely to pay" in text


def test_a_lone_optimum_leaves_less_doubt_than_several(programs):
    solve(programs, objective='minimize = "x^2 + y^2"')
    assert status(programs)["settled"] and status(programs)["chance"] < 0.04


def test_a_budget_is_spent_and_the_run_says_whether_more_would_pay(programs):
    assert "Not settled: more runs may" in solve(programs, "run.max_evaluations=60").stdout
    assert not status(programs)["settled"] and status(programs)["chance"] > 0.3
    assert "Settled" in solve(programs, "run.max_evaluations=1800").stdout
    said = status(programs)
    assert (said["evaluations"], said["stop_reason"]) == (1800, "max_evaluations")


def test_a_settled_run_simulates_nothing_more_until_it_is_extended(programs):
    write_unbudgeted(programs)
    programs.run("run.toml")
    first = points(programs)
    assert "run.stop_when = false" in programs.run("run.toml").stderr
    assert points(programs) == calls(programs) == first
    programs.run("run.toml", "--set=run.stop_when=false")
    assert points(programs)[:len(first)] == first and len(points(programs)) == 2000
    assert count_minima(programs) == 4


@pytest.mark.parametrize("before_the_end", [200, 22])
def test_a_killed_run_stops_where_an_undisturbed_one_does(programs, before_the_end):
    write_unbudgeted(programs)
    programs.run("run.toml", "--set=run.archive=whole.h5")
    whole = points(programs, "whole.h5")
    (programs.folder / "calls").unlink()
    killed_at(programs, len(whole) - before_the_end)
    programs.run("run.toml")
    assert points(programs) == whole and attribute(programs, "stop_reason") == "settled"


def test_a_killed_run_dates_its_outlook(programs):
    write_unbudgeted(programs)
    programs.run("run.toml", "--set=run.max_evaluations=60")
    assert status(programs)["outlook_at"] == 60
    assert "checkpoint" not in programs.tool("status", "run.h5").stdout
    killed_at(programs, 90)
    said = status(programs)
    assert 60 <= said["outlook_at"] < said["evaluations"]
    for command in "status", "optima":
        assert (f"last checkpoint, after {said['outlook_at']} evaluations"
                in programs.tool(command, "run.h5").stdout)


def test_workers_settle_among_failures_and_show_the_outlook(programs):
    write_unbudgeted(programs, "fail=4.5 sleep=0.015")
    done = programs.run("run.toml", ranks=4)
    assert attribute(programs, "stop_reason") == "settled" and count_minima(programs) == 4
    assert re.search(r"up to .* left.*(% chance of more|settling); last gain at \d+", done.stderr)


@pytest.mark.parametrize("objective, rule", [
    (f'minimize = "{HIMMELBLAU}"', "objective <= 0.01"),
    (f'maximize = "5 - ({HIMMELBLAU})"', "settled || objective >= 4.99"),
    ('targets = { "x^2 + y" = { value = 11 }, "x + y^2" = { value = 7 } }', "objective < 0.01")])
def test_a_goal_ends_the_run_when_it_is_met(programs, objective, rule):
    solve(programs, f"run.stop_when={rule}", objective=objective)
    values = read(programs, "samples/objective")
    met = np.flatnonzero((5 - values if "maximize" in objective else values) <= 0.01)
    assert len(values) - 1 - met[0] in (0, 1)  # a repeat may test it for noise
    assert attribute(programs, "stop_reason") == "stop_when"


def test_a_rule_counts_optima_evaluations_and_stagnation(programs):
    solve(programs, "run.stop_when=evaluations >= 25", "run.in_flight=4", ranks=3)
    assert status(programs)["evaluations"] == 25
    solve(programs, "run.stop_when=optima >= 3")
    assert read(programs, "optima/converged").sum() == 3
    solve(programs, "run.stop_when=since_gain >= 700")
    said = status(programs)
    assert said["evaluations"] == max(said["last_gain"], said["last_new_optimum"]) + 700
    done = solve(programs, "run.stop_when=settled && objective < -1")
    assert status(programs)["evaluations"] == 2000
    assert "came before run.stop_when held" in done.stderr
    assert "came before stop_when held" in programs.tool("status", "run.h5").stdout


def test_no_goal_is_met_and_nothing_settles_without_a_feasible_point(programs):
    write_unbudgeted(programs, objective="minimize = 'cost'\nconstraints = ['sum >= 13']",
                     run="stop_when = 'settled || objective > 0'")
    programs.run("run.toml")
    assert len(points(programs)) == 2000 and not status(programs)["settled"]


@pytest.mark.parametrize("rule, words", [
    ('"setled"', "settled"), ('"x < 1"', "x"), ("true", "a condition"), ("0.01", "a condition"),
    ('"objective"', "compare"), ('"1 < 2"', "compare"), ('"objective = 0"', "="), ('""', "")])
def test_a_bad_rule_is_refused(programs, rule, words):
    said = solve(programs, rest=f"[run]\nstop_when = {rule}", expect=2).stderr
    assert "run.stop_when" in said and words in said.split("run.stop_when")[1]


def test_each_context_settles_or_meets_the_goal(programs):
    problem = {"parameters": "x = { min = -4, max = 4 }\ny = { min = -4, max = 4 }",
               "objective": 'minimize = "(x^2 - load)^2 + y^2"',
               "rest": "[contexts]\nload = [1, 4, 9]"}
    solve(programs, "run.stop_when=objective < 1e-3", **problem)
    said = status(programs)
    assert all(each["best"] < 1e-3 for each in said["contexts"]) and said["evaluations"] < 600
    assert "Settled: more runs" in solve(programs, **problem).stdout
    assert status(programs)["stop_reason"] == "settled"
    assert sorted(read(programs, "optima/parameters")[:, 0]) == pytest.approx(
        [-3, -2, -1, 1, 2, 3], abs=1e-3)
    owners = read(programs, "samples/context")
    for index, each in enumerate(status(programs)["contexts"]):
        assert each["last_gain"] <= each["outlook_at"] == np.sum(owners == index)


@pytest.mark.parametrize("setting", ["run.stop_when=objective <= -1", "run.stop_when=false"])
def test_contexts_that_go_on_share_the_budget(programs, setting):
    solve(programs, setting, objective='minimize = "(x^2 - load)^2 + y^2"',
          rest="[contexts]\nload = [1, 2, 3, 4]")
    spent = [each["evaluations"] for each in status(programs)["contexts"]]
    assert sum(spent) == 8000 and min(spent) > 1000


def test_a_run_with_cases_settles_with_leeway(programs):
    solve(programs, objective='minimize = "(x^2 - load)^2 + y^2"', rest="[cases]\nload = [3, 5]")
    optima = records(programs, "optima", "run.h5", "--explain")
    assert status(programs)["stop_reason"] == "settled"
    assert sorted(each["parameters"]["x"] for each in optima) == pytest.approx([-2, 2], abs=1e-2)
    assert optima[0]["leeway"]["y"]["high"] == pytest.approx(optima[0]["drop"] ** 0.5, rel=0.05)


def test_a_small_grid_is_covered(programs):
    done = solve(programs, parameters=PLANE.replace("6 }", "6, step = 0.5 }"))
    assert len(set(points(programs))) == 25 ** 2 and "every allowed point" in done.stdout


@pytest.mark.parametrize("method", ["hierarchical", "de-nrand", "sample"])
def test_other_methods_have_no_estimate_but_stop_at_a_goal(programs, method):
    done = solve(programs, f"search.method={method}", "run.stop_when=settled || objective < 2")
    said = status(programs)
    assert said["best"] < 2 and said["stop_reason"] == "stop_when" and said["chance"] is None
    assert "no estimate" in done.stdout


BOWL = {"parameters": "\n".join(f"{name} = {{ min = 0, max = 10 }}" for name in "abcd"),
        "objective": 'minimize = "100 * (a - 5)^2 + (b - 2)^2 + 0.001 * (c - 4)^2 + 9 * abs(d - 6)"'
                     '\nconstraints = ["b + c <= 9"]'}


def test_a_settled_run_has_measured_the_leeway_and_the_scatter(programs):
    solve(programs, **BOWL)
    best = records(programs, "optima", "run.h5", "--explain")[0]
    drop, leeway = best["drop"], best["leeway"]
    assert [leeway["a"]["low"] - 5, leeway["a"]["high"] - 5, leeway["d"]["high"] - 6] == \
        pytest.approx([-(drop / 100) ** 0.5, (drop / 100) ** 0.5, drop / 9], rel=0.05)
    assert (leeway["c"]["low_limit"], leeway["c"]["high_limit"]) == ("bound", "constraint")
    assert leeway["c"]["high"] == pytest.approx(7, abs=0.02)
    # A uniform error of up to h has a mean square of h^2 / 3, and a mean size of h / 2.
    assert best["scatter"]["mean_loss"] == pytest.approx(101 * 0.1 ** 2 / 3 + 9 * 0.05, rel=0.15)

    def scatter(*texts):
        return records(programs, "optima", "run.h5",
                       *(f"--scatter={each}" for each in texts))[0]["scatter"]

    wide = scatter("3%", "[cd]=0")
    assert wide["mean_loss"] == pytest.approx((100 * 0.15 ** 2 + 0.06 ** 2) / 3, rel=0.1)
    assert wide["high_loss"] == pytest.approx(100 * (0.95 * 0.15) ** 2, rel=0.1)
    assert (wide["culprit"], wide["disallowed"]) == ("a", 0)
    assert scatter("c=4")["disallowed"] == pytest.approx(1 / 8, abs=0.04)
    assert "a costs the most" in programs.tool("optima", "run.h5", "--scatter=a=3%").stdout
    assert "a has not been probed that far" in programs.tool("optima", "run.h5",
                                                             "--scatter=300%").stdout
    for bad, words in [("3", "3%"), ("e=1%", "no searched"), ("a=-1", "3%"), ("a=1,5", "3%"),
                       ("0%", "moves no parameter"), ("a=0", "moves no parameter")]:
        assert words in programs.tool("optima", "run.h5", f"--scatter={bad}", expect=2).stderr


RIPPLES = 'minimize = "x^2 + y^2 + 10 * (2 - cos(6 * x) - cos(6 * y))"'


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_scatter_and_breadth_are_right_or_unknown(programs, seed):
    """Other optima lie along each axis, and are no probes."""
    solve(programs, "run.stop_when=settled", "run.max_evaluations=600", f"run.seed={seed}",
          "search.within=inf", objective=RIPPLES)
    optima = [each for each in records(programs, "optima", "run.h5", "--explain")
              if each["converged"] and max(map(abs, each["parameters"].values())) < 4]
    losses = [each["scatter"]["mean_loss"] for each in optima]
    assert losses[0] and None in losses
    assert all(loss == pytest.approx(1.69, rel=0.2) for loss in losses if loss is not None)


def test_breadth_is_unknown_if_an_unknown_width_decides_it(programs):
    solve(programs, "run.max_evaluations=1", parameters="\n".join(
        f"{name} = {{ min = -1, max = 1, start = 0 }}" for name in "xyz"),
        objective='minimize = "100 * x^2 + 100 * y^2 + z^2"')
    header, *rows = programs.tool("optima", "run.h5", "--probes").stdout.splitlines()
    column = header.split(",").index("y")

    def breadth(rows, budget):
        programs.write("probes.csv", "\n".join([header, *rows]))
        programs.run("run.toml", "--set=run.start_from=probes.csv",
                     f"--set=run.max_evaluations={budget}")
        return records(programs, "optima", "run.h5", "--drop=0.25")[0]["breadth"]

    without_y = [row for row in rows if float(row.split(",")[column]) == 0]
    assert breadth(without_y, 1 + len(without_y)) is None
    assert breadth(rows, 1 + len(rows)) == pytest.approx(0.05, rel=0.05)


@pytest.mark.parametrize("cap", [250, 600])
def test_a_run_that_reaches_its_cap_unsettled_has_measured_the_leeway_too(programs, cap):
    # The slack constraint keeps scans of single parameters from having probed already.
    turned = 'minimize = "x^2 + y^2 + 10 * (2 - cos(5 * x + 3 * y) - cos(3 * x - 5 * y))"'
    solve(programs, "run.stop_when=settled", f"run.max_evaluations={cap}",
          objective=turned + '\nconstraints = ["x + y <= 100"]')
    said, best = status(programs), records(programs, "optima", "run.h5", "--explain")[0]
    assert (said["evaluations"], said["settled"]) == (cap, False)
    moved = read(programs, "samples/parameters")[-60:] - list(best["parameters"].values())
    assert np.sum(np.abs(moved).min(axis=1) < 1e-12) >= 4
    assert all(each["width"] for each in best["leeway"].values())


NOISY_BOWL = """
#include <stdlib.h>
int mmopt_sim_evaluate(void *state, size_t n, const double *x, size_t m, double *y) {
    *y = x[0] * x[0] + 3 * x[1] * x[1] + 0.002 * (drand48() + drand48() - 1);
    return 0;
}"""


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_scatter_below_the_noise_is_read_off_the_probes_that_stand_out(programs, seed):
    programs.write("bowl.c", NOISY_BOWL)
    programs.call(["cc", "-shared", "-fPIC", "bowl.c", "-o", "bowl.so"])
    programs.write("run.toml", f"""
run = {{ seed = {seed}, stop_when = "settled", max_evaluations = 20000 }}
parameters.x = {{ min = -1, max = 1, count = 2 }}
simulator = {{ backend = "plugin", library = "./bowl.so", outputs = ["y"] }}
objective.minimize = "y"
""")
    programs.run("run.toml")
    scatter = records(programs, "optima", "run.h5", "--explain")[0]["scatter"]
    assert scatter["mean_loss"] == pytest.approx(4 * 0.02 ** 2 / 3, rel=0.25)
    assert 0 < scatter["standard_error"] < 0.2 * scatter["mean_loss"]
    assert re.search(r"worsens by \S+ \+/- \S+ on average",
                     programs.tool("optima", "run.h5", "--explain").stdout)


def test_scatter_that_gains_by_breaking_a_constraint_says_so(programs):
    solve(programs, parameters="x = { min = 0.99, max = 2 }",
          objective='maximize = "x"\nconstraints = ["x <= 1"]')
    said = programs.tool("optima", "run.h5", "--scatter=x=0.04").stdout
    # The mean of an error that is uniform within 0.04, and cut off at -0.01.
    assert float(re.search(r"improves by (\S+)", said)[1]) == pytest.approx(0.0056, rel=0.25)


def test_scatter_shows_an_optimum_that_sits_on_a_constraint(programs):
    write_unbudgeted(programs, objective="minimize = 'cost'\nconstraints = ['sum <= 4.8']")
    programs.run("run.toml", "--set=parameters.x.min=0", "--set=parameters.y.min=0")
    best = records(programs, "optima", "run.h5", "--explain")[0]
    assert best["outputs"]["sum"] == pytest.approx(4.8, abs=1e-3)
    assert best["scatter"]["broken"] == pytest.approx(0.5, abs=0.06)


def test_support_counts_only_samples_nearby(programs):
    solve(programs, "run.max_evaluations=300", objective='minimize = "x^2 + y^2"')
    best = records(programs, "optima", "run.h5", "--drop=1000")[0]
    distances = np.linalg.norm(read(programs, "samples/parameters"), axis=1) / 12
    assert best["support"] == np.sum(distances <= 0.05 * 2 ** 0.5) < 300
