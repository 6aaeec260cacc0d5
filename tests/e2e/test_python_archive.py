"""mmopt.open of the Python package."""
import numpy as np
import pandas as pd
import pytest

from analysis_runs import (CONTEXT, HIMMELBLAU, LABEL, UNIT, records, rows, start_slow_run,
                           troubled_run)
from casework import solve
from package import mmopt


def assert_same_as_the_tool(programs, frame, *command):
    assert list(frame.columns) == list(rows(programs, *command)[0])
    listed = records(programs, *command)
    assert len(frame) == len(listed)
    for row, record in zip(frame.to_dict("records"), listed):
        users = {**record.pop("parameters"), **record.pop("outputs")}
        own = {name + "_" * (name in users): value for name, value in record.items()}
        for name, value in {**own, **users}.items():
            assert pd.isna(row[name]) if value is None else row[name] == value


def test_a_finished_run(programs):
    programs.write("run.toml", HIMMELBLAU)
    programs.run("run.toml")
    run = mmopt.open(programs.folder / "run.h5")
    assert_same_as_the_tool(programs, run.samples, "export", "run.h5")
    assert_same_as_the_tool(programs, run.optima, "optima", "run.h5")
    assert (run.parameters, run.units["x"], run.status["state"]) == (["x", "y"], "mm", "finished")
    assert run.optima["standard_error"].dtype == float
    assert np.array_equal(run.samples.loc[run.optima["sample"], ["x", "y"]], run.optima[["x", "y"]])


def test_contexts_choices_failures_and_clashing_names(programs):
    run = mmopt.open(str(programs.folder / troubled_run(programs)))
    assert_same_as_the_tool(programs, run.samples, "export", "troubled.h5")
    assert_same_as_the_tool(programs, run.optima, "optima", "troubled.h5")
    assert set(run.samples["context"]) == {CONTEXT, "other"} and run.units["x"] == UNIT
    assert LABEL in set(run.samples["mode"])
    ok = run.samples.query("status == 'ok'")
    assert np.allclose(ok["seconds"], -ok["x"]) and (ok["seconds_"] > 0).all()


def test_cases(programs):
    solve(programs, budget=60)
    run = mmopt.open(programs.folder / "run.h5")
    assert_same_as_the_tool(programs, run.samples, "export", "run.h5")
    first = rows(programs, "optima", "run.h5")[0]
    assert list(run.optima.columns) == list(first)
    assert run.optima["top.cost"][0] == float(first["top.cost"])
    assert run.optima["worst_case"][0] == run.samples["case"][run.optima["sample"][0]]


def test_a_live_and_then_killed_run_has_what_only_its_journal_does(programs):
    process = start_slow_run(programs)
    try:
        live = mmopt.open(programs.folder / "slow.h5")
    finally:
        process.kill()
        process.wait()
    files = {path: path.read_bytes() for path in programs.folder.glob("slow.h5*")}
    killed = mmopt.open(programs.folder / "slow.h5")
    assert (live.status["state"], killed.status["state"]) == ("running", "killed")
    assert 20 <= len(live.samples) <= len(killed.samples)
    assert_same_as_the_tool(programs, killed.samples, "export", "slow.h5")
    assert_same_as_the_tool(programs, killed.optima, "optima", "slow.h5")
    assert files == {path: path.read_bytes() for path in programs.folder.glob("slow.h5*")}


def test_a_run_without_optima_still_has_their_columns(programs):
    programs.write("run.toml", HIMMELBLAU)
    programs.run("run.toml", "--set", 'objective.minimize="log(-7 - x)"', expect=1)
    optima = mmopt.open(programs.folder / "run.h5").optima
    assert optima.empty and list(optima.columns)[:3] == ["rank", "objective", "x"]


def test_an_archive_of_the_first_format(programs):
    path = programs.root / "tests/fixtures/format-1/run.h5"
    assert_same_as_the_tool(programs, mmopt.open(path).samples, "export", path)


def test_what_is_no_archive_is_named(programs):
    for path in (programs.folder / "missing.h5", programs.write("text.h5", "text")):
        with pytest.raises(mmopt.ArchiveError, match=path.name):
            mmopt.open(path)
