"""A quick seeded part of the audit: an independent solver checks every listed optimum."""
import os
import subprocess

import pytest

# All but the slowest.
PROBLEMS = ["[a-fh-z]*", "g[a-z]*", "g0[4689]*", "g24*"]


@pytest.mark.skipif("UBSAN_OPTIONS" in os.environ,
                    reason="takes minutes under the sanitizers; the plain build runs it")
@pytest.mark.parametrize("in_flight", ["1", "31"])
def test_listed_optima_are_real_distinct_and_not_hidden(programs, in_flight):
    """The limits are those of the whole audit, with room for the chance of so small a part."""
    audit = programs.build / "bench/audit/audit"
    if not audit.exists():
        pytest.skip("the audit needs NLopt")
    said = subprocess.run([audit, "--one-in", "14", "--in-flight", in_flight, *PROBLEMS],
                          capture_output=True, text=True).stdout
    rows = [line.split() for line in said.splitlines() if line]
    header = next(row for row in rows if row[0] == "runs")
    total = dict(zip(header, map(float, next(row for row in rows if row[0] == "all")[1:-1])))
    assert total["runs"] > 90 and total["converged"] > 200, said
    assert total["infeasible"] == total["hidden"] == 0, said
    assert total["false"] <= 3 and total["duplicate"] + total["flat"] <= 2, said
    assert total["right%"] >= 92, said


def test_a_cautious_fit_does_not_converge_halfway_down_a_narrow_valley(programs):
    audit = programs.build / "bench/audit/audit"
    if not audit.exists():
        pytest.skip("the audit needs NLopt")
    programs.call([audit, "powell-badly-scaled:fit", "--variant", "plain", "--in-flight", "31",
                   "--seeds", "1-12"])


def test_the_checker_follows_a_continuum_where_limits_pin_a_parameter(programs):
    audit = programs.build / "bench/audit/audit"
    if not audit.exists():
        pytest.skip("the audit needs NLopt")
    dump = programs.folder / "dump.tsv"
    said = subprocess.run([audit, "g18", "--variant", "plain", "--in-flight", "1", "--dump", dump],
                          capture_output=True, text=True).stdout
    assert "converged,flat" in dump.read_text() and "is a single point" not in said
