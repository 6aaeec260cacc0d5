"""A quick seeded part of bench/quality: `auto` must keep its lead over the peers' stored runs."""
import sys

import pytest


def benchmark(programs, *arguments, cec=()):
    """Runs the driver, and returns the summary's row for the whole group."""
    driver = programs.build / "bench/quality/quality"
    programs.write("runs.tsv", programs.call([driver, *cec, *arguments]).stdout)
    summary = programs.call(
        [sys.executable, programs.root / "bench/quality/summary.py", "runs.tsv", *cec]).stdout
    header, *_, total = ([cell.strip() for cell in line.split("|")]
                         for line in summary.split("\n\n")[0].splitlines())
    return dict(zip(header, total))


@pytest.mark.parametrize("problems, least", [
    ("peaks-2 peaks-5 peaks-10 ridges-5 bounds-5 valleys-2 roots-3", 2.0),
    ("fit-3 fit-8 misfit-12 spectrum-9", 2.0),
    ("kinks-5 noisy-5 funnels-2", 1.4),
])
def test_speed_up_on_the_seeded_families(programs, problems, least):
    total = benchmark(programs, "--seeds", "1-10", "--stop", *problems.split())
    assert float(total["speed-up"]) >= least
    assert float(total["100%"]) >= 0.95


def test_speed_up_on_cec_2013(programs, cec_data):
    total = benchmark(programs, "--seeds", "1-5", "--stop", "cec[2-5]", "cec7", "cec1[0-3]",
                      cec=("--cec", cec_data))
    assert float(total["speed-up"]) >= 1.3
    assert float(total["100%"]) >= 0.98


@pytest.mark.parametrize("in_flight", [1, 31])
def test_the_listed_optima_are_distinct_hits(programs, in_flight):
    total = benchmark(programs, "--seeds", "1-5", "--budget", 3000, "--in-flight", in_flight,
                      "peaks-2", "peaks-5", "bounds-5", "valleys-2", "roots-3")
    assert float(total["precision"]) >= 0.98
    assert float(total["100%"]) >= 0.85


def test_space_filling_alone_would_fail_these_checks(programs):
    total = benchmark(programs, "--seeds", "1-3", "--method", "sample", "peaks-5")
    assert float(total["speed-up"]) < 0.1 and float(total["precision"]) == 0
