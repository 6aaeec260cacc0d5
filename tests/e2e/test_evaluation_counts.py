"""A quick seeded part of bench/: `auto` must keep to its baseline, and its lead over the peers."""
import os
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


def gate(programs, *arguments, **options):
    return programs.call([sys.executable, programs.root / "bench/quality/gate.py",
                          "--build", programs.build, *arguments], **options)


@pytest.mark.skipif("UBSAN_OPTIONS" in os.environ,
                    reason="takes minutes under the sanitizers; the plain build runs it")
def test_no_problem_needs_more_evaluations_than_its_baseline(programs):
    rows = gate(programs).stdout
    assert "wells-30" in rows and "fit-30" in rows


def test_the_gate_names_the_one_problem_that_got_worse(programs):
    chosen = ["--baseline", "own.tsv", "cec4", "cec10", "fit-3", "g09", "mw4-2", "mw14-4", "hs43"]
    gate(programs, "--renew", *chosen)
    gate(programs, *chosen)
    rows = [line.split("\t") for line in (programs.folder / "own.tsv").read_text().splitlines()]
    programs.write("own.tsv", "".join(
        f"{name}\t{float(count) / 1.15}\t0\n" if name == "g09" else f"{name}\t{count}\t{error}\n"
        for name, count, error in rows))
    assert gate(programs, *chosen, expect=1).stderr == "Worse than the baseline: g09\n"


def test_the_suites_set_the_search_beside_the_peers(programs):
    def compare(*arguments):
        output = programs.call([sys.executable, programs.root / "bench/suites/compare.py",
                                "--build", programs.build, "mw4-2", *arguments]).stdout
        header, _, row = ([cell.strip() for cell in line.split("|")]
                          for line in output.splitlines()[:3])
        return dict(zip(header, row))

    row = compare()
    assert (row["dogbox"], row["DFO-LS"], row["solved %"]) == ("49", "17", "100")
    assert float(row["best peer / ours"]) == pytest.approx(17 / float(row["ours"]), abs=0.006)
    assert compare("--method=sample")["ours"] == "miss"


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
