"""Fits to measured traces, whose residuals reach the search and the archive."""
import base64
import json
import re
import shutil

import h5py
import numpy as np
import pytest

from running import Job, calls

TRUTH = [1.3, 0.4, 2.2]
SIMULATOR = """awk -v a=$1 -v b=$2 -v c=$3 -v n=$4 'BEGIN { print "time,y"
for (i = 0; i < n; i++) {
t = 4 * i / (n - 1); printf "%.17g,%.17g\\n", t, 3 + a * exp(-b * t) * cos(c * t) } }'"""


def model(points, a, b, c):
    time = 4 * np.arange(points) / (points - 1)
    return time, 3 + a * np.exp(-b * time) * np.cos(c * time)


def write_rig(programs, name, points, seed=1):
    """Its rows are out of order."""
    rng = np.random.default_rng(seed)
    time, exact = model(points, *TRUTH)
    measured = exact + rng.normal(0, 0.01, points)
    rows = rng.permutation(np.column_stack([time, measured]))
    np.savetxt(programs.folder / name, rows, "%.17g", ",", header="time,y", comments="")
    return measured


def write_fit(programs, points=41, keys="", goal="targets = { fit = 0 }", budget=30):
    programs.write("sim.sh", SIMULATOR)
    programs.write("run.toml", f"""
run = {{ max_evaluations = {budget}, reproducible = true }}
[parameters]
a = {{ min = 0.1, max = 2.5, start = 1 }}
b = {{ min = 0.05, max = 2, start = 0.6 }}
c = {{ min = 1, max = 4, start = 2 }}
[simulator]
backend = "command"
command = ["sh", "{programs.folder}/sim.sh", "{{{{a}}}}", "{{{{b}}}}", "{{{{c}}}}", "{points}"]
outputs.fit = {{ signal = "y", measured = "rig.csv"{keys} }}
[objective]
{goal}
""")
    return write_rig(programs, "rig.csv", points)


def samples(programs, name="run.h5"):
    with h5py.File(programs.folder / name) as file:
        return {key: table[:] for key, table in file["samples"].items()}


def drawn(programs):
    """The chart of the traces on the page, as SVG."""
    page = (programs.folder / "page.html").read_text()
    chart = re.search(r'base64,([^"]*)" alt="Measured and simulated"', page)[1]
    return re.sub("<!--.*?-->", "", base64.b64decode(chart).decode())


def kge(simulated, measured):
    ratios = [np.corrcoef(simulated, measured)[0, 1], simulated.std() / measured.std(),
              simulated.mean() / measured.mean()]
    return 1 - np.linalg.norm(np.subtract(ratios, 1))


MEASURES = {
    "error": lambda simulated, measured: np.sqrt(np.mean((simulated - measured) ** 2)),
    "log_error": lambda simulated, measured: np.sqrt(np.mean(np.log(simulated / measured) ** 2)),
    "nse": lambda simulated, measured: 1 - np.mean((simulated - measured) ** 2) / measured.var(),
    "kge": kge,
}


@pytest.mark.parametrize("measure, goal, points, budget", [
    ("error", "targets = { fit = 0 }", 41, 16),
    ("error", "targets = { fit = 0 }", 3000, 16),
    ("error", "minimize = 'fit'", 41, 30),
    ("log_error", "targets = { fit = 0 }", 3000, 16),
    ("nse", "maximize = 'fit'", 41, 16),
    ("kge", "targets = { fit = 1 }", 41, 30),
])
def test_a_few_simulations_fit_as_well_as_the_truth(programs, measure, goal, points, budget):
    measured = write_fit(programs, points, f", measure = '{measure}'", goal, budget)
    programs.run("run.toml")
    found = samples(programs)
    expected = [MEASURES[measure](model(points, *row)[1], measured) for row in found["parameters"]]
    assert found["outputs"][:, 0] == pytest.approx(expected, rel=1e-9)
    ideal = measure in ("nse", "kge")
    at_truth = MEASURES[measure](model(points, *TRUTH)[1], measured)
    assert np.abs(found["outputs"] - ideal).min() <= abs(at_truth - ideal)


def test_an_fmu_is_fitted_to_its_own_trace(programs):
    shutil.copy(programs.build / "examples/simulators/pi/pi.fmu", programs.folder)
    programs.write("run.toml", """
run.max_evaluations = 40
parameters = { "controller.kp" = {}, "controller.ki" = {} }
objective.targets.fit = 0
[simulator]
backend = "fmu"
model = "pi.fmu"
outputs.top = { signal = "plant.y", measure = "max" }
outputs.fit = { signal = "plant.y", measured = "rig.csv" }
""")

    def write_trace(values):
        programs.write("rig.csv", "time,y\n" + "".join(
            f"{index / 10},{value}\n" for index, value in enumerate(values)))

    write_trace([0] * 50)  # so that the residuals are the simulated trace
    programs.run("run.toml", "--set=run.archive=rig.h5", "--set=run.max_evaluations=1",
                 "--set=parameters.'controller.kp'.start=0.8",
                 "--set=parameters.'controller.ki'.start=0.4")
    write_trace(samples(programs, "rig.h5")["trace_terms"][0])
    programs.run("run.toml")
    found = samples(programs)
    assert found["parameters"][found["objective"].argmin()] == pytest.approx([0.8, 0.4], rel=1e-3)


def test_the_listed_objective_is_the_users_own(programs):
    write_fit(programs, keys=", measure = 'nse'", goal="maximize = '100 * fit'", budget=60)
    programs.run("run.toml")
    with h5py.File(programs.folder / "run.h5") as file:
        best = 100 * file["optima/outputs"][0, 0]
        assert file["optima/objective"][0] == pytest.approx(best, rel=1e-14)
        assert np.nanmax(file["clusters/history/objective"]) == pytest.approx(best, rel=1e-4)


@pytest.mark.parametrize("points", [41, 3000])
def test_the_terms_keep_the_sum_of_squares(programs, points):
    measured = write_fit(programs, points, ", from = 1, to = 3", budget=5)
    programs.run("run.toml")
    found = samples(programs)
    assert found["trace_terms"].shape[1] == (21 if points == 41 else 301)
    for row, terms in zip(found["parameters"], found["trace_terms"]):
        time, simulated = model(points, *row)
        residuals = (simulated - measured)[(time >= 1) & (time <= 3)]
        assert terms @ terms == pytest.approx(residuals @ residuals, rel=1e-12)
        if points == 41:
            assert terms == pytest.approx(residuals, abs=1e-14)


@pytest.mark.parametrize("keys, goal", [
    (", sigma = 0.02", "targets = { fit = 0 }"),
    ("", "targets = { fit = { value = 0, sigma = 0.02 } }")])
def test_sigma_makes_the_objective_chi_square(programs, keys, goal):
    measured = write_fit(programs, keys=keys, goal=goal)
    programs.run("run.toml")
    found = samples(programs)
    expected = [np.sum(((model(41, *row)[1] - measured) / 0.02) ** 2)
                for row in found["parameters"]]
    assert found["objective"] == pytest.approx(expected, rel=1e-9)
    (programs.folder / "rig.csv").unlink()
    again = programs.tool("optima", "run.h5", "--constraint=a < 9", "--explain", "--json")
    assert json.loads(again.stdout)[0]["objective"] == pytest.approx(min(expected), rel=1e-4)


@pytest.mark.parametrize("points, keys, goal", [
    (41, ", sigma = 0.02", "targets = { fit = 0 }"), (3000, "", "targets = { fit = 0 }"),
    (3000, "", "minimize = 'fit'")])
def test_error_bars_count_every_measured_point(programs, points, keys, goal):
    write_fit(programs, points, keys, goal, budget=80)
    programs.run("run.toml")
    best = json.loads(programs.tool("optima", "run.h5", "--uncertainty", "--json").stdout)[0]
    slopes = slopes_at(points, np.array([best["parameters"][name] for name in "abc"]))
    sigma = 0.02 if keys else best["outputs"]["fit"] * np.sqrt(points / (points - 3))
    assert [best["uncertainty"][name]["standard_error"] for name in "abc"] == pytest.approx(
        sigma * np.sqrt(np.diag(np.linalg.inv(slopes @ slopes.T))), rel=0.05)


def error_bars(programs):
    """The best point, and its standard errors."""
    best = json.loads(programs.tool("optima", "run.h5", "--uncertainty", "--json").stdout)[0]
    return np.array([(best["parameters"][name], best["uncertainty"][name]["standard_error"])
                     for name in "abc"]).T


def slopes_at(points, at):
    return np.array([model(points, *at + step)[1] - model(points, *at - step)[1]
                     for step in 1e-6 * np.eye(3)]) / 2e-6


def sandwich(slopes, weights, sigmas):
    """The standard errors of a fit whose weights need not be 1 / sigma^2."""
    inverse = np.linalg.inv(sum(w * j @ j.T for j, w in zip(slopes, weights)))
    middle = sum((w * s) ** 2 * j @ j.T for j, w, s in zip(slopes, weights, sigmas))
    return np.sqrt(np.diag(inverse @ middle @ inverse))


@pytest.mark.parametrize("goal", ["targets = { fit = 0 }", "minimize = 'fit'"])
def test_error_bars_of_a_short_and_a_long_trace(programs, goal):
    write_fit(programs, budget=120, goal=goal + "\n[cases]\nn = [21, 2000]")
    config = (programs.folder / "run.toml").read_text()
    programs.write("run.toml", config.replace('"41"', '"{{n}}"').replace("rig.csv", "{{n}}.csv"))
    rigs = {n: write_rig(programs, f"{n}.csv", n, seed=n) for n in (21, 2000)}
    programs.run("run.toml")
    at, errors = error_bars(programs)
    rms = {n: MEASURES["error"](model(n, *at)[1], rigs[n]) for n in rigs}
    weights = [1 / n / (1 if "targets" in goal else rms[n]) for n in rigs]
    assert errors == pytest.approx(
        sandwich([slopes_at(n, at) for n in rigs], weights, [0.01, 0.01]), rel=0.05)


@pytest.mark.parametrize("aim, weight", [("0", 1 / 2000), ("{ value = 0, sigma = 0.01 }", 1e4)])
def test_each_output_s_traces_have_their_own_scatter(programs, aim, weight):
    write_fit(programs, 2000, goal=f"targets = {{ fit = {aim}, rough = 0 }}", budget=60)
    time, exact = model(2000, *TRUTH)
    rough = exact + np.random.default_rng(7).normal(0, 0.2, 2000)
    np.savetxt(programs.folder / "rough.csv", np.column_stack([time, rough]), "%.17g", ",",
               header="time,y", comments="")
    programs.write("run.toml", (programs.folder / "run.toml").read_text().replace(
        "[objective]", "outputs.rough = { signal = 'y', measured = 'rough.csv' }\n[objective]"))
    programs.run("run.toml")
    at, errors = error_bars(programs)
    assert errors == pytest.approx(
        sandwich([slopes_at(2000, at)] * 2, [weight, 1 / 2000], [0.01, 0.2]), rel=0.05)


@pytest.mark.parametrize("sigma, met", [(0.01, True), (0.008, False)])
def test_a_trace_meets_its_target_if_sigma_explains_the_misses(programs, sigma, met):
    write_fit(programs, 2000, f", sigma = {sigma}")
    programs.run("run.toml")
    target = json.loads(programs.tool("targets", "run.h5", "--json").stdout)[0]
    assert (target["margin"], target["met"]) == (pytest.approx(sigma * 1.04743, rel=1e-5), met)


def test_a_changed_sigma_is_named(programs):
    write_fit(programs, keys=", sigma = 0.5", budget=5)
    programs.run("run.toml")
    write_fit(programs, keys=", sigma = 0.25", budget=5)
    assert "fit.sigma = 0.25 changes the weight from 164 to 656" in programs.run(
        "run.toml", expect=2).stderr


def test_kge_gives_no_error_bars(programs):
    write_fit(programs, keys=", measure = 'kge'", goal="targets = { fit = 1 }", budget=10)
    programs.run("run.toml")
    assert "cannot use KGE" in programs.tool("optima", "run.h5", "--uncertainty", expect=2).stderr


@pytest.mark.parametrize("measure, goal", [
    ("error", "targets = { fit = { value = 0, sigma = 0.01 } }"), ("nse", "maximize = 'fit'")])
def test_each_case_has_the_terms_of_its_own_file(programs, measure, goal):
    write_fit(programs, keys=f", measure = '{measure}'", budget=54, goal=goal + """
[cases]
n = [3000, 41, 11]""")
    config = (programs.folder / "run.toml").read_text()
    programs.write("run.toml", config.replace('"41"', '"{{n}}"').replace("rig.csv", "{{n}}.csv"))
    rigs = {n: write_rig(programs, f"{n}.csv", n, seed=n) for n in (3000, 41, 11)}
    programs.run("run.toml")

    def cost(parameters):
        squares = {n: np.sum((model(n, *parameters)[1] - rigs[n]) ** 2) for n in rigs}
        return (np.mean([squares[n] / n / rigs[n].var() - 1 for n in rigs]) if measure == "nse"
                else sum(squares.values()) / 0.01 ** 2)

    found = samples(programs)
    costs = [cost(row[:3]) for row in found["parameters"]]
    assert found["objective"] * (-1 if measure == "nse" else 1) == pytest.approx(costs, rel=1e-9)
    assert min(costs) <= cost(TRUTH)
    programs.call([programs.mmopt.with_name("mmopt-report"), "run.h5", "-o", "page.html"])
    assert drawn(programs).count("fit, ") == 3


def test_a_kill_loses_no_terms(programs):
    write_fit(programs, 3000, budget=60)
    programs.write("sim.sh", f"""cd {programs.folder}; echo $1 >>calls
while [ -e hold ] && [ $(wc -l <calls) -gt 20 ]; do sleep 0.01; done
{SIMULATOR}""")
    programs.run("run.toml", "--set", "run.archive=whole.h5", ranks=3)
    assert len(calls(programs)) == 60
    programs.write("calls", "")
    hold = programs.write("hold", "")
    with Job(programs, ranks=3) as job:
        job.reach(21)
        job.kill()
    hold.unlink()
    programs.tool("merge", "run.h5", "-o", "copy.h5")
    programs.run("run.toml", ranks=3)
    whole, copy = samples(programs, "whole.h5"), samples(programs, "copy.h5")
    assert np.array_equal(samples(programs)["trace_terms"], whole["trace_terms"])
    assert 0 < len(copy["trace_terms"]) < 60
    assert {row.tobytes() for row in copy["trace_terms"]} <= {
        row.tobytes() for row in whole["trace_terms"]}


@pytest.mark.parametrize("known", ["first.h5", "first.csv"])
def test_known_points_bring_their_terms_if_they_have_any(programs, known):
    write_fit(programs, budget=6)
    programs.run("run.toml", "--set", "run.archive=first.h5")
    programs.write("first.csv", programs.tool("export", "first.h5").stdout)
    programs.run("run.toml", "--set", f"run.start_from={known}", "--set", "run.max_evaluations=150")
    found = samples(programs)
    assert np.isnan(found["trace_terms"][:6]).all() == known.endswith("csv")
    assert found["parameters"][found["objective"].argmin()] == pytest.approx(TRUTH, abs=0.02)


def test_a_format_1_fit_goes_on(programs):
    shutil.copytree(programs.root / "tests/fixtures/format-1-trace", programs.folder,
                    dirs_exist_ok=True)
    before = samples(programs)
    programs.run("run.toml", "--set", "run.max_evaluations=80")
    after = samples(programs)
    assert np.array_equal(after["outputs"][:len(before["outputs"])], before["outputs"])
    assert after["parameters"][after["objective"].argmin()] == pytest.approx([1, 5], abs=1e-3)


@pytest.mark.parametrize("keys, rig, message", [
    (", measure = 'log_error'", "0,1\n1,0", "needs values above 0"),
    (", measure = 'nse'", "0,0.1\n1,0.1\n2,0.1", "values that vary"),
    (", measure = 'kge'", "0,-1\n1,1", "divides by the mean"),
    (", measure = 'nse', sigma = 1", "0,1\n1,2", "sigma"),
    (", sigma = 0", "0,1\n1,2", "sigma"),
    (", measure = 'max'", "0,1\n1,2", "to go with `measured`"),
])
def test_mistakes_are_named_with_their_line(programs, keys, rig, message):
    write_fit(programs, keys=keys)
    programs.write("rig.csv", "time,y\n" + rig)
    refusal = programs.tool("check", "run.toml", expect=2).stderr
    assert "run.toml:10:" in refusal and message in refusal


@pytest.mark.parametrize("points", [41, 3000])
def test_the_page_draws_the_simulated_trace(programs, monkeypatch, points):
    write_fit(programs, points, ", measure = 'log_error'")
    programs.run("run.toml")
    programs.call([programs.mmopt.with_name("mmopt-report"), "run.h5", "-o", "page.html"])
    assert "fit: log error 0.00" in drawn(programs)

    monkeypatch.syspath_prepend(programs.build / "python")
    from mmopt.report import run, traces
    with run.open_run(programs.folder / "run.h5", [], None) as opened:
        trace = traces.read_trace(opened, *traces.sources(opened, 0)[0])
    assert trace.simulated == pytest.approx(model(points, 1, 0.6, 2)[1], abs=1e-7)
