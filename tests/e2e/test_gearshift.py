"""The gear-shift example, run as its page says."""
import re
import sys
import tomllib

import numpy as np
import pytest

from analysis_runs import records, rows
from package import needs_library

FOLDER = "examples/gearshift"


def settings(programs, *more):
    library = programs.build / FOLDER / "libgearshift.so"
    return [f"--set={each}" for each in (
        f"run.archive={programs.folder / 'run.h5'}", f"simulator.library={library}", *more)]


def tune(programs, name, *overrides):
    programs.run(programs.root / FOLDER / name, *settings(programs, *overrides))
    return records(programs, "optima", "run.h5")


def simulate(programs, config, parameters, *options):
    words = [f"{name}={value}" for name, value in parameters.items()]
    said = programs.tool("eval", programs.root / config, *settings(programs), *words, *options)
    return {name: float(value) for name, value in re.findall(r"(\w+) += (\S+)", said.stdout)}


def curve(optimum, stem):
    return np.array([value for name, value in optimum["parameters"].items()
                     if name.startswith(stem)])


def test_the_calibration_is_smooth_and_gentle_in_every_case(programs):
    best = tune(programs, "gearshift.toml", "run.max_evaluations=900")[0]
    baseline = [row for row in rows(programs, "export", "run.h5") if row["stage"] == "start"]
    assert max(float(row["peak_jerk"]) for row in baseline) > 35
    for case in best["cases"]:
        outputs = case["outputs"]
        assert outputs["peak_jerk"] < 22 and outputs["flare"] < 10
        assert outputs["peak_jerk"] == max(outputs[f"{each}_jerk"]
                                           for each in ("dip", "rise", "lock"))
    for stem, most in [("inertia_pressure", 0.5), ("release_pressure", 1)]:
        assert all(0 <= drop <= most + 1e-12 for drop in -np.diff(curve(best, stem)))
    for torque in (142.5, 157.5):
        outputs = simulate(programs, f"{FOLDER}/gearshift.toml", {"engine_torque": torque},
                           "--optimum=1", "--case=nominal")
        assert outputs["peak_jerk"] < 24 and outputs["flare"] < 10


@needs_library
def test_the_plot_has_the_baseline_and_an_optimum(programs):
    best = tune(programs, "gearshift.toml", "run.max_evaluations=200")[0]
    programs.call([sys.executable, programs.root / FOLDER / "plot.py", "run.h5", "--top=1",
                   "-o", "shifts.svg"])
    picture = (programs.folder / "shifts.svg").read_text()
    for text in ["baseline: objective 174", f"optimum 1: objective {best['objective']:.3g}",
                 "worn, cold", "pressure [bar]", "acceleration"]:
        assert text in picture


def test_the_map_gives_a_calibration_between_its_contexts(programs):
    tune(programs, "contexts.toml", "run.max_evaluations=400", "contexts.gear=[2]",
         "contexts.engine_torque=[140, 160]", "contexts.engine_speed=[3000]")
    between = records(programs, "policy", "run.h5", "engine_torque=150")["parameters"]
    outputs = simulate(programs, f"{FOLDER}/gearshift.toml", between, "--case=nominal")
    assert outputs["peak_jerk"] < 24 and outputs["flare"] < 20


def test_a_config_without_friction_and_oil_temperature_gets_their_design_values(programs):
    """The figures are those of mmopt 0.1."""
    short = simulate(programs, "bench/quality/problems/gearshift.toml", {})
    full = simulate(programs, f"{FOLDER}/gearshift.toml", {}, "--case=nominal")
    assert short["objective"] == pytest.approx(59.596035490347354, rel=1e-9)
    assert "friction" not in short and "lock_jerk" not in short
    assert all(short[name] == full[name] for name in ("shift_time", "peak_jerk", "clutch_heat"))


def test_both_configs_tune_the_same_parameters(programs):
    single, table = (tomllib.loads((programs.root / FOLDER / name).read_text())
                     for name in ("gearshift.toml", "contexts.toml"))
    assert list(single["parameters"].items()) == list(table["parameters"].items())
    assert single["simulator"] == table["simulator"]
    assert single["objective"]["constraints"] == table["objective"]["constraints"]
