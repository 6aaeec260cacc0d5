"""Error bars of fits: `mmopt optima --uncertainty`."""
import os
import re
from pathlib import Path

import numpy as np
import pytest
from analysis_runs import records, rows
from nist_fits import Problem
from scipy import stats

TIMES = np.linspace(0.2, 4, 12)
DECAY = "a = { min = 1, max = 9, unit = 'V' }\nk = { min = 0.1, max = 3, scale = 'log' }"


def noise(seed=0, size=0.05):
    return np.random.default_rng(seed).normal(0, size, len(TIMES))


def targets(model, data, more=""):
    return "\n".join(f'"{model.replace("T", str(time))}" = {{ value = {value}{more} }}'
                     for time, value in zip(TIMES, data))


def fit(programs, parameters, objective, budget=300, search=""):
    programs.write("fit.toml", f"[run]\nmax_evaluations = {budget}\n[parameters]\n{parameters}\n"
                               f"[simulator]\nbackend = 'formula'\n[search]\n{search}\n{objective}")
    programs.run("fit.toml")
    return records(programs, "optima", "fit.h5", "--uncertainty")


def fit_curve(programs, parameters, model, data, more="", **options):
    objective = f"[objective.targets]\n{targets(model, data, more)}"
    return fit(programs, parameters, objective, **options)[0]


def errors_of(optimum):
    return {name: bar["standard_error"] for name, bar in optimum["uncertainty"].items()}


def text_of(programs):
    return programs.tool("optima", "fit.h5", "--uncertainty").stdout


def decay_covariance(a, k, data=None, sigma=None):
    """s^2 (J'J)^-1 from the exact slopes."""
    curve = np.exp(-k * TIMES)
    slopes = np.column_stack([curve, -a * TIMES * curve])
    variance = sigma ** 2 if sigma else np.sum((a * curve - data) ** 2) / (len(data) - 2)
    return variance * np.linalg.inv(slopes.T @ slopes)


def test_error_bars_match_the_exact_slopes(programs):
    data = 5 * np.exp(-0.7 * TIMES) + noise()
    best = fit_curve(programs, DECAY, "a * exp(-k * T)", data)
    a, k = best["parameters"].values()
    covariance = decay_covariance(a, k, data)
    errors, quantile = np.sqrt(np.diag(covariance)), stats.t.ppf(0.975, 10)
    bars = best["uncertainty"]
    assert list(errors_of(best).values()) == pytest.approx(errors, rel=1e-4)
    correlation = covariance[0, 1] / errors.prod()
    assert bars["a"]["correlations"] == pytest.approx({"a": 1, "k": correlation}, abs=1e-4)
    assert bars["a"]["high"] - a == pytest.approx(quantile * errors[0], rel=1e-4)
    assert np.log(k / bars["k"]["low"]) == pytest.approx(quantile * errors[1] / k, rel=1e-4)
    assert (best["fit"]["degrees_of_freedom"], best["fit"]["slopes"]) == (10, "good")
    assert best["fit"]["remarks"] == []
    text = text_of(programs)
    assert re.search(rf"a +V +{a:.4f} +{errors[0]:.3g}", text) and f"{correlation:.3f}" in text
    row = rows(programs, "optima", "fit.h5", "--uncertainty", "--explain")[0]
    assert float(row["uncertainty.k.standard_error"]) == bars["k"]["standard_error"]


@pytest.mark.parametrize("scatter", [0, 0.05])
@pytest.mark.parametrize("rate, formulas, values, scale", [
    ("1 / (R1 * C)", ["R1 * C"], [1 / 0.7], "log"),
    ("1 / (R1 * C)", ["R1 * C"], [1 / 0.7], "linear"),
    ("R1^2 / C", ["R1^2 / C"], [0.7], "linear"),
    ("R1 - 2 * C", ["R1 - 2 * C"], [0.7], "linear"),
    ("R1 - 0.37 * C", ["R1 - 0.37 * C"], [0.7], "log"),
    ("0.7 + 0 * R1 * C", [], [], "linear"),
])
def test_what_the_data_leave_open_is_put_into_words(programs, rate, formulas, values, scale,
                                                    scatter):
    ranges = "".join(f"\n{name} = {{ min = 0.3, max = {top}, scale = '{scale}' }}"
                     for name, top in [("R1", 4), ("C", 7)])
    data = 5 * np.exp(-0.7 * TIMES) + noise(size=scatter)
    best = fit_curve(programs, "a = { min = 1, max = 9 }" + ranges, f"a * exp(-({rate}) * T)", data,
                     budget=500)
    errors, combinations = errors_of(best), best["fit"]["combinations"]
    assert errors["R1"] is None and errors["C"] is None and errors["a"] is not None
    assert [each["formula"] for each in combinations] == formulas
    assert [each["value"] for each in combinations] == pytest.approx(values, rel=0.03)
    text = text_of(programs)
    assert "The data do not determine R1, C." in text
    assert all(f"only {formula} is determined" in text for formula in formulas)
    if scatter and formulas:
        value = combinations[0]["value"]
        k = 1 / value if rate.startswith("1 /") else value
        exact = np.sqrt(np.diag(decay_covariance(best["parameters"]["a"], k, data)))
        assert errors["a"] == pytest.approx(exact[0], rel=0.01)
        assert combinations[0]["standard_error"] / value == pytest.approx(exact[1] / k, rel=0.01)


def test_several_open_combinations_are_told_apart(programs):
    parameters = "\n".join(f"{name} = {{ min = 0.2, max = 4 }}" for name in "abcpq")
    best = fit_curve(programs, parameters, "a * b / c * exp(-(p - q) * T)",
                     5 * np.exp(-0.7 * TIMES) + noise(), budget=800)
    assert set(errors_of(best).values()) == {None}
    assert {each["formula"] for each in best["fit"]["combinations"]} == {"a * b / c", "p - q"}


def test_poor_slopes_are_admitted_and_probes_mend_them(programs):
    data = 5 * np.exp(-0.7 * TIMES) + noise()
    started = DECAY.replace("unit", "start = 5, unit").replace("scale", "start = 0.7, scale")
    best = fit_curve(programs, started, "a * exp(-k * T)", data, budget=1)
    assert best["fit"]["slopes"] == "poor" and set(errors_of(best).values()) == {None}
    assert "not good enough" in text_of(programs)
    assert "not good enough" in programs.tool("optima", "fit.h5", "--uncertainty", "--csv").stderr
    probes = programs.tool("optima", "fit.h5", "--uncertainty", "--probes")
    programs.write("probes.csv", probes.stdout)
    programs.run("fit.toml", *re.search(r"--set .*", probes.stderr)[0].split())
    best = records(programs, "optima", "fit.h5", "--uncertainty")[0]
    exact = np.sqrt(np.diag(decay_covariance(*best["parameters"].values(), data)))
    assert best["fit"]["slopes"] == "good"
    assert list(errors_of(best).values()) == pytest.approx(exact, rel=0.05)


def test_outputs_rounded_to_four_decimals_still_give_error_bars(programs):
    data = 5 * np.exp(-0.7 * TIMES) + noise()
    best = fit_curve(programs, DECAY, "floor(1e4 * a * exp(-k * T) + 0.5) / 1e4", data)
    exact = np.sqrt(np.diag(decay_covariance(*best["parameters"].values(), data)))
    assert list(errors_of(best).values()) == pytest.approx(exact, rel=0.02)


def test_steps_count_as_continuous_and_choices_are_held(programs):
    parameters = DECAY.replace("unit", "step = 0.01, unit") + "\nsign = { choices = [1, -1] }"
    data = 5 * np.exp(-0.7 * TIMES) + noise()
    best = fit_curve(programs, parameters, "sign * a * exp(-k * T)", data)
    a, k, _ = best["parameters"].values()
    exact = np.sqrt(np.diag(decay_covariance(a, k, data)))
    assert list(errors_of(best).values()) == pytest.approx([*exact, None], rel=0.02)
    assert re.search(r"sign +1 +held", text_of(programs))


def test_a_bound_that_holds_the_fit_back_is_named(programs):
    best = fit_curve(programs, DECAY.replace("9", "4.5"), "a * exp(-k * T)",
                     5 * np.exp(-0.7 * TIMES) + noise())
    assert best["parameters"]["a"] == 4.5
    text = text_of(programs)
    assert "leaves the range of a" in text and "standard errors away" in text


def test_without_spare_measurements_there_is_no_scale(programs):
    (best,) = fit(programs, DECAY, "[objective.targets]\n'a * k' = 2\na = 4")
    assert set(errors_of(best).values()) == {None} and "need a sigma" in text_of(programs)


@pytest.mark.parametrize("sigma, remark", [(0.05, None), (0.005, "sigma is too small"),
                                           (0.5, "sigma is probably too large")])
def test_sigma_sets_the_scale(programs, sigma, remark):
    best = fit_curve(programs, DECAY, "a * exp(-k * T)", 5 * np.exp(-0.7 * TIMES) + noise(),
                     f", sigma = {sigma}")
    a, k = best["parameters"].values()
    exact = np.sqrt(np.diag(decay_covariance(a, k, sigma=sigma)))
    assert list(errors_of(best).values()) == pytest.approx(exact, rel=1e-4)
    assert best["uncertainty"]["a"]["high"] - a == pytest.approx(1.96 * exact[0], rel=1e-3)
    assert [remark in each for each in best["fit"]["remarks"]] == [True] * bool(remark)


def test_limits_and_targets_without_weight_are_no_measurements(programs):
    data = 5 * np.exp(-0.7 * TIMES) + noise()
    others = "'a * k' = { max = 9 }\nk = { min = 0.2, max = 2 }\na = { value = 1, weight = 0 }"
    best = fit(programs, DECAY,
               f"[objective.targets]\n{others}\n{targets('a * exp(-k * T)', data)}")[0]
    exact = np.sqrt(np.diag(decay_covariance(*best["parameters"].values(), data)))
    assert list(errors_of(best).values()) == pytest.approx(exact, rel=1e-3)


def test_a_derived_parameter_can_be_determined_where_its_parts_are_not(programs):
    parameters = ("a = { min = 1, max = 9 }\nR1 = { min = 0.3, max = 4 }\n"
                  "C = { min = 0.3, max = 7 }\n"
                  "k = { formula = '1 / (R1 * C)' }\ntwice = { formula = '2 * C' }")
    data = 5 * np.exp(-0.7 * TIMES) + noise()
    best = fit_curve(programs, parameters, "a * exp(-k * T)", data, budget=500)
    values = best["parameters"]
    a, k = np.sqrt(np.diag(decay_covariance(values["a"], values["k"], data)))
    assert errors_of(best) == pytest.approx(
        {"a": a, "R1": None, "C": None, "k": k, "twice": None}, rel=0.01)


def test_an_equality_ties_one_parameter_to_the_others(programs):
    parameters = "\n".join(f"{name} = {{ min = 0, max = 1 }}" for name in "abc")
    data = 0.2 + 0.3 * TIMES + 0.5 * TIMES ** 2 + noise()
    best = fit(programs, parameters, "[objective]\nconstraints = ['a + b + c == 1']\n"
               f"[objective.targets]\n{targets('a + b * T + c * T^2', data)}")[0]
    slopes = np.column_stack([1 - TIMES ** 2, TIMES - TIMES ** 2])
    lift = np.array([[1, 0], [0, 1], [-1, -1]])
    covariance = lift @ np.linalg.inv(slopes.T @ slopes) @ lift.T * best["objective"] / 10
    assert list(errors_of(best).values()) == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-3)


def test_a_jittery_simulator_still_gives_error_bars(programs):
    script = programs.write("decay.awk", """BEGIN { srand(int(1e12 * a * k) % 2147483647)
        for (i = 1; i <= 12; i++) {
            time = 0.2 + 3.8 * (i - 1) / 11
            printf "y%d = %.9f\\n", i, a * exp(-k * time) + 0.002 * rand()
        } }""")
    data = 5 * np.exp(-0.7 * TIMES) + noise()
    programs.write("fit.toml", f"""[run]\nmax_evaluations = 200\n[parameters]\n{DECAY}
[simulator]\nbackend = 'command'\noutputs = {[f'y{i + 1}' for i in range(12)]}
command = ['awk', '-v', 'a={{{{a}}}}', '-v', 'k={{{{k}}}}', '-f', '{script}']
[objective.targets]\n""" + "\n".join(f"y{i + 1} = {value}" for i, value in enumerate(data)))
    programs.run("fit.toml")
    best = records(programs, "optima", "fit.h5", "--uncertainty")[0]
    exact = np.sqrt(np.diag(decay_covariance(*best["parameters"].values(), data)))
    assert list(errors_of(best).values()) == pytest.approx(exact, rel=0.05)


def test_a_trace_without_its_residuals_is_refused(programs):
    archive = programs.root / "tests/fixtures/format-1-trace/run.h5"
    assert "needs the residuals" in programs.tool("optima", archive, "--uncertainty",
                                                  expect=2).stderr


def test_an_objective_that_is_no_fit_is_refused(programs):
    programs.write("fit.toml", f"[run]\nmax_evaluations = 20\n[parameters]\n{DECAY}\n"
                               "[simulator]\nbackend = 'formula'\n[objective]\nminimize = 'a * k'")
    programs.run("fit.toml")
    assert "least-squares fit" in programs.tool("optima", "fit.h5", "--uncertainty",
                                                expect=2).stderr
    assert "not an error bar" in programs.tool("optima", "fit.h5", "--explain").stdout


@pytest.mark.parametrize("more", ["", ", sigma = 0.02"])
def test_intervals_cover_the_truth_at_the_stated_rate(programs, more):
    # Each context is one experiment. With five points, a normal quantile would cover only 85%.
    count, truth = 400, {"a": 5, "k": 0.7}
    objective = "[objective]\n" + "".join(
        f"[[contexts]]\nname = 'c{seed}'\n[contexts.targets]\n"
        f"{targets('a * exp(-k * T)', (5 * np.exp(-0.7 * TIMES) + noise(seed, 0.02))[:5], more)}\n"
        for seed in range(count))
    optima = [optimum for optimum in fit(programs, DECAY, objective, budget=30 * count)
              if optimum["rank"] == 1]
    assert len(optima) == count
    least, most = stats.binom.interval(0.999, count, 0.95)
    for name, value in truth.items():
        bars = [optimum["uncertainty"][name] for optimum in optima]
        assert least <= sum(bar["low"] <= value <= bar["high"] for bar in bars) <= most


@pytest.mark.skipif("MMOPT_NIST_DATA" not in os.environ,
                    reason="needs the folder of NIST's data files in $MMOPT_NIST_DATA")
@pytest.mark.parametrize("name", """Bennett5 BoxBOD Chwirut1 Chwirut2 DanWood ENSO Eckerle4 Gauss1
    Gauss2 Gauss3 Hahn1 Kirby2 Lanczos1 Lanczos2 Lanczos3 MGH09 MGH10 MGH17 Misra1a Misra1b Misra1c
    Misra1d Nelson Rat42 Rat43 Roszman1 Thurber""".split())
def test_standard_errors_agree_with_nist(programs, name):
    problem = Problem(Path(os.environ["MMOPT_NIST_DATA"]) / f"{name}.dat")
    programs.write("fit.toml", problem.config(budget=150 * len(problem.values)))
    programs.run("fit.toml")
    # Swapping two peaks or decays gives an equal optimum.
    certified = [optimum for optimum in records(programs, "optima", "fit.h5", "--uncertainty")
                 if optimum["parameters"] == pytest.approx(problem.values, rel=0.01)]
    assert errors_of(certified[0]) == pytest.approx(problem.deviations, rel=0.05, abs=0)
