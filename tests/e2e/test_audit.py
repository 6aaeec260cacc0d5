"""A quick seeded part of the audit: an independent solver checks every listed optimum."""
import os
import subprocess

import pytest

# All but the slowest.
PROBLEMS = ["[a-fh-z]*", "g[a-z]*", "g0[4689]*", "g24*"]


def audit(programs, *arguments):
    program = programs.build / "bench/audit/audit"
    if not program.exists():
        pytest.skip("the audit needs NLopt")
    return subprocess.run([program, *arguments], capture_output=True, text=True).stdout


def totals(said):
    rows = [line.split() for line in said.splitlines() if line]
    header = next(row for row in rows if row[0] == "runs")
    return dict(zip(header, map(float, next(row for row in rows if row[0] == "all")[1:-1])))


@pytest.mark.skipif("UBSAN_OPTIONS" in os.environ,
                    reason="takes minutes under the sanitizers; the plain build runs it")
@pytest.mark.parametrize("in_flight", ["1", "31"])
def test_listed_optima_are_real_distinct_and_not_hidden(programs, in_flight):
    """The limits are those of the whole audit, with room for the chance of so small a part."""
    said = audit(programs, "--one-in", "14", "--in-flight", in_flight, *PROBLEMS)
    total = totals(said)
    assert total["runs"] > 90 and total["converged"] > 200, said
    assert total["infeasible"] == total["hidden"] == 0, said
    assert total["false"] <= 3 and total["duplicate"] + total["flat"] <= 2, said
    assert total["right%"] >= 92, said


def test_a_cautious_fit_does_not_converge_halfway_down_a_narrow_valley(programs):
    said = audit(programs, "powell-badly-scaled:fit", "--variant", "plain", "--in-flight", "31",
                 "--seeds", "1-12")
    assert totals(said)["right%"] == 100 and "FAIL" not in said, said


def test_the_checker_follows_a_continuum_where_limits_pin_a_parameter(programs):
    dump = programs.folder / "dump.tsv"
    said = audit(programs, "g18", "--variant", "plain", "--in-flight", "1", "--dump", dump)
    assert "converged,flat" in dump.read_text() and "is a single point" not in said


def test_a_point_with_a_coarse_tolerance_does_not_make_an_optimum_flat(programs):
    said = audit(programs, "brown-badly-scaled:fit", "--variant", "noise", "--in-flight", "31",
                 "--seeds", "1-12")
    assert totals(said)["runs"] == 12 and totals(said)["flat"] == 0, said


@pytest.mark.skipif("UBSAN_OPTIONS" in os.environ,
                    reason="takes minutes under the sanitizers; the plain build runs it")
def test_a_shallow_valley_does_not_part_one_optimum_in_two(programs):
    said = audit(programs, "tension-spring:screens", "--variant", "wide", "--in-flight", "1",
                 "--seeds", "1-40")
    assert totals(said)["runs"] == 40 and totals(said)["duplicate"] == 0, said
