"""Runs each of examples/simulators, and checks its answer against theory."""
import json
import shutil

import numpy as np
import pytest


def optima(programs, config, *arguments):
    programs.run(config, "--set", f"run.archive={programs.folder}/run.h5", *arguments)
    found = json.loads(programs.tool("optima", "run.h5", "--json").stdout)
    (programs.folder / "run.h5").unlink()
    return found


def test_ngspice_finds_both_resistor_pairs(programs):
    if not shutil.which("ngspice"):
        pytest.skip("needs ngspice")
    found = optima(programs, programs.root / "examples/simulators/ngspice/filter.toml")
    pairs = [list(optimum["parameters"].values()) for optimum in found[:2]]
    np.testing.assert_allclose(pairs[0], pairs[1][::-1], rtol=0.02)
    for r1, r2 in pairs:
        s = 2j * np.pi * 1000
        gain = abs(1 / (1 + s * 10e-9 * (r1 + r2) + s**2 * r1 * r2 * 47e-9 * 10e-9))
        damping = (r1 + r2) / 2 * np.sqrt(10 / 47 / r1 / r2)
        assert 20 * np.log10(gain) == pytest.approx(-3, abs=0.05)
        assert np.exp(-np.pi * damping / np.sqrt(1 - damping**2)) == pytest.approx(0.08, abs=0.002)


def test_the_pi_controller_trades_overshoot_for_speed(programs):
    config = programs.build / "examples/simulators/pi/pi.toml"
    calm = optima(programs, config)[0]
    lively = optima(programs, config, "--set",
                    'objective.minimize="rise_time + 0.1 * settling_time + 0.02 * overshoot"')[0]
    assert calm["outputs"]["overshoot"] < 1 < 5 < lively["outputs"]["overshoot"]
    assert lively["outputs"]["rise_time"] < calm["outputs"]["rise_time"]

    kp, ki = lively["parameters"].values()
    loop = np.poly1d([1, 3, 3, 1 + kp, ki])
    times = np.linspace(0, 60, 6001)
    response = 1 + sum((kp * pole + ki) / (pole * loop.deriv()(pole)) * np.exp(pole * times)
                       for pole in loop.roots).real
    assert lively["outputs"]["overshoot"] == pytest.approx(100 * (response.max() - 1), abs=0.02)


def test_python_finds_den_hartog_s_absorber(programs):
    best = optima(programs, programs.root / "examples/simulators/python/absorber.toml")[0]
    assert best["parameters"]["tuning"] == pytest.approx(1 / 1.1, rel=0.01)
    assert best["objective"] == pytest.approx(np.sqrt(1 + 2 / 0.1), rel=0.01)


def test_fortran_finds_the_flat_and_the_high_throw(programs):
    config = programs.build / "examples/simulators/fortran/throw.toml"
    if not config.exists():
        pytest.skip("needs a Fortran compiler")
    found = optima(programs, config)
    flat, high = sorted(optimum["parameters"]["angle"] for optimum in found)
    in_a_vacuum = np.degrees(np.arcsin(50 * 9.81 / 30**2)) / 2
    assert in_a_vacuum < flat < 45 < high < 90 - in_a_vacuum
    assert [o["outputs"]["distance"] for o in found] == pytest.approx([50, 50], abs=0.05)


def test_the_amplifier_keeps_its_gain_in_every_corner(programs):
    if not shutil.which("ngspice"):
        pytest.skip("needs ngspice")
    best = optima(programs, programs.root / "examples/simulators/ngspice/amplifier.toml")[0]
    corners = {case["name"]: case["outputs"] for case in best["cases"]}
    assert len(corners) == 6 and best["converged"]
    assert best["worst_case"] == "temperature=125,supply=13"
    assert best["objective"] == corners[best["worst_case"]]["power"]
    # Gain is the collector current over kT/q times the load, so it is least when hot and starved.
    assert corners["temperature=125,supply=11"]["gain"] == pytest.approx(75, abs=0.01)
    assert min(each["gain"] for each in corners.values()) >= 75
    assert min(each["headroom"] for each in corners.values()) == pytest.approx(2, abs=0.01)


def test_three_experiments_give_the_loop_s_true_parameters(programs):
    best = optima(programs, programs.build / "examples/simulators/pi/fit.toml")[0]
    assert list(best["parameters"].values())[:3] == pytest.approx([1.2, 0.35, 1.5], rel=0.03)
    assert [case["name"] for case in best["cases"]] == ["step", "ramp", "swing"]
    assert [case["outputs"]["miss"] for case in best["cases"]] == pytest.approx([0.01] * 3, rel=0.4)
