"""mmopt targets."""
import numpy as np
import pytest

from analysis_runs import formula_run, noisy_run, records, table


def judged(programs, targets):
    name = formula_run(programs, "run", "x = { min = 0, max = 1 }", f"targets = {targets}", 300)
    return {each["name"]: each for each in records(programs, "targets", name) if each["rank"] == 1}


@pytest.mark.parametrize("targets, miss, met", [
    ('{ "2 * x" = 1 }', 0, True),
    ('{ "100 * x" = 100.5 }', -0.5, True),
    ('{ "100 * x" = 102 }', -2, False),
    ('{ "1e-6 * x" = 2e-6 }', -1e-6, False),
    ('{ "300 + x" = 301.5 }', -0.5, False),
    ('{ "100 * x" = { value = 100.5, weight = 100 } }', -0.5, False),
    ('{ "x" = { value = 1.25, sigma = 0.1 } }', -0.25, True),
    ('{ "100 * x" = { value = 100.35, sigma = 0.1 } }', -0.35, False),
    ('{ "x" = { min = 1.25, sigma = 0.1 } }', -0.25, False),
    ('{ "1e6 * x + 1" = 0 }', 1, True),
    ('{ "x + 0.01" = 0 }', 0.01, False)])
def test_the_margin_suits_the_targets_scale(programs, targets, miss, met):
    target, = judged(programs, targets).values()
    assert target["miss"] == pytest.approx(miss, rel=1e-2, abs=0 if miss else 1e-3)
    assert target["met"] == met


def test_a_context_that_was_only_followed_gets_a_margin_too(programs):
    """Over the box, the median of |x - load| is 50 for each load."""
    programs.write("run.toml", f"""
run.max_evaluations = 600
parameters.x = {{ min = -100, max = 100 }}
simulator.backend = "formula"
objective.targets = {{ "x - load" = 0 }}
contexts.load = {[0.5 * each for each in range(30)]}
""")
    programs.run("run.toml")
    targets = records(programs, "targets", "run.h5")
    assert len(targets) == 30
    assert all(0.01 < each["margin"] < 0.1 and each["met"] for each in targets)


def test_a_target_without_weight_is_not_judged(programs):
    assert list(judged(programs, '{ x = 0.5, "2 * x" = { value = 7, weight = 0 } }')) == ["x"]


def test_noise_is_averaged_and_widens_the_margin(programs):
    noisy_run(programs)
    best = records(programs, "optima", "noisy.h5")[0]
    runs = table(programs, "noisy.h5", "samples/outputs")[
        table(programs, "noisy.h5", "samples/parameters")[:, 0] == best["parameters"]["x"]]
    level, floor = records(programs, "targets", "noisy.h5")[:2]
    assert len(runs) > 1 and (level["met"], floor["met"]) == (True, False)
    assert level["miss"] == pytest.approx(best["outputs"]["level"] - 1)
    assert level["margin"] == pytest.approx(2 * np.std(runs[:, 0], ddof=1))
