"""An undisturbed run: what it prints, what it stores, and how it goes on."""
import os
import pty
import re
import subprocess

import h5py
import numpy as np
import pytest

from running import MINIMA, RECHECK, Job, attribute, calls, points, read, wait_for, write_config

REPEAT = 6


@pytest.mark.parametrize("ranks", [None, 1, 4])
def test_spends_the_budget_and_lists_the_optima(programs, ranks):
    write_config(programs, 1200, "workers=3" if ranks == 4 else "")
    done = programs.run("run.toml", ranks=ranks)
    assert sorted(calls(programs)) == sorted(points(programs))
    assert len(calls(programs)) == 1200
    found = read(programs, "optima/parameters")
    assert len(found) == 4
    assert all(np.abs(found - minimum).sum(axis=1).min() < 0.02 for minimum in MINIMA)
    assert "mm" in done.stdout and "finished after 1200" in done.stderr
    assert set(read(programs, "samples/worker")) == ({1, 2, 3} if ranks == 4 else {0})
    assert sorted(path.name for path in programs.folder.glob("run.*")) == ["run.h5", "run.toml"]


def test_the_archive_is_as_documented(programs):
    config = write_config(
        programs,
        300,
        "fail=4",
        x="{ min = -6, max = 6, unit = 'mm', start = 1 }",
        objective="maximize = '-cost'\nconstraints = ['sum <= 4']",
    )
    programs.run("run.toml", "--set", "run.seed=3")
    manual = (programs.root / "docs/archive.md").read_text()
    with h5py.File(programs.folder / "run.h5", "r") as file:
        names = list(file.attrs)
        file.visit(names.append)
        for name in names:
            assert name.startswith("checkpoint") or re.search(
                rf"[`/]{name.split('/')[-1]}[`/]", manual
            )
        assert file.attrs["format_version"] == 2
        assert file.attrs["config"] == config.read_text()
        assert list(file.attrs["overrides"]) == ["run.seed=3"]
        assert file.attrs["stop_reason"] == "max_evaluations"
        samples, optima = file["samples"], file["optima"]
        assert list(samples["parameters"].attrs["names"]) == ["x", "y"]
        assert list(samples["parameters"].attrs["units"]) == ["mm", ""]
        assert list(optima["outputs"].attrs["names"]) == ["cost", "sum"]
        assert h5py.check_enum_dtype(samples["status"].dtype) == {
            "ok": 0,
            "failed": 1,
            "crashed": 2,
            "timeout": 3,
            "invalid": 4,
        }
        x, y = samples["parameters"][()].T
        ok = samples["status"][()] == 0
        assert np.array_equal(ok, x <= 4) and not ok.all()
        assert np.allclose(
            samples["objective"][ok], -((x * x + y - 11) ** 2 + (x + y * y - 7) ** 2)[ok]
        )
        assert (
            np.isnan(samples["objective"][~ok]).all()
            and np.isnan(samples["outputs"][()][~ok]).all()
        )
        assert np.array_equal(samples["feasible"], ok & (x + y <= 4))
        assert np.allclose(samples["violation"][ok], np.maximum(x + y - 4, 0)[ok] / 4)
        assert all(b"no licence" in samples["messages"][i] for i in samples["message"][~ok])
        assert file.attrs["created"] - 1 < samples["started"][0] < file.attrs["updated"]
        rows = optima["sample"][()]
        assert len(rows) and samples["feasible"][()][rows].all()
        assert np.array_equal(optima["parameters"], samples["parameters"][()][rows])
        # Of the optima that tie, the one nearest to the start is first.
        assert (np.diff(optima["objective"][1:]) <= 0).all()
        assert optima["objective"][0] == pytest.approx(optima["objective"][:].max(), abs=1e-9)
        assert list(samples["parameters"][file["contexts/start_sample"][0]]) == [1, 0]
        assert file["clusters/covariance"].shape == (len(file["clusters/id"]), 2, 2)
    assert 'DATASET "objective"' in programs.call(["h5dump", "run.h5"]).stdout


def test_tables_without_rows_are_still_there(programs):
    write_config(programs, 10, "hang=-7", run="max_time = '0.05s'")
    programs.run("run.toml", expect=75)
    assert read(programs, "samples/parameters").shape == (0, 2)
    assert read(programs, "optima/outputs").shape == (0, 2)
    programs.call(["h5dump", "run.h5"])


def test_a_larger_budget_extends_a_finished_run(programs):
    write_config(programs, 150)
    first = programs.run("run.toml")
    before = points(programs)
    again = programs.run("run.toml")
    assert again.stdout == first.stdout and "raise run.max_evaluations" in again.stderr
    assert "run.seed" not in first.stderr + again.stderr
    assert "still the same run" in programs.run("run.toml", "--set", "run.seed=2").stderr
    programs.run("run.toml", "--set", "run.max_evaluations=50")
    assert points(programs) == before
    more = programs.run("run.toml", "--set", "run.max_evaluations=400", ranks=3)
    assert "starts again" not in more.stderr
    assert points(programs)[:150] == before
    assert len(points(programs)) == len(calls(programs)) - RECHECK == 400


@pytest.mark.parametrize("method", ["auto", "sample"])
def test_reproducible_samples_do_not_depend_on_the_ranks(programs, method):
    write_config(
        programs,
        400,
        "sleep=0.0002 fail=5",
        run="reproducible = true\nin_flight = 7",
        rest=f"[search]\nmethod = '{method}'",
    )
    programs.run("run.toml")
    programs.run("run.toml", "--set", "run.archive=wide.h5", ranks=4)
    assert points(programs) == points(programs, "wide.h5")


def test_one_process_keeps_one_proposal_open(programs):
    write_config(programs, 300)
    programs.run("run.toml")
    programs.run("run.toml", "--set", "run.archive=one.h5", "--set", "run.in_flight=1")
    assert points(programs) == points(programs, "one.h5")


def test_one_process_can_stand_in_for_a_wide_run(programs):
    write_config(programs, 300, run="in_flight = 7")
    programs.run("run.toml")
    programs.run("run.toml", "--set", "run.archive=turns.h5", "--set", "run.reproducible=true")
    assert points(programs) == points(programs, "turns.h5")


def test_a_finite_space_runs_out(programs):
    programs.write(
        "run.toml",
        """
run.max_evaluations = 100
parameters = { a = { min = 1, max = 4, step = 1 }, b = { choices = [0.5, 2, 7] } }
simulator.backend = "formula"
objective = { minimize = "a * b", constraints = ["a + b < 11"] }
""",
    )
    programs.run("run.toml", ranks=3)
    repeats = np.count_nonzero(read(programs, "samples/stage") == REPEAT)
    assert len(set(points(programs))) == len(points(programs)) - repeats == 11
    assert attribute(programs, "stop_reason") == "exhausted"


def test_an_error_is_printed_once(programs):
    write_config(programs, 10, run="sead = 1")
    done = programs.run("run.toml", ranks=4, expect=2)
    assert done.stderr.count("sead") == 1
    assert not (programs.folder / "run.h5").exists()


@pytest.mark.parametrize(
    "arguments, named",
    [
        ([], "one config file"),
        (["run.toml", "--sett", "a=1"], "--sett"),
        (["run.toml", "--set"], "KEY=VALUE"),
        (["run.toml", "--set", "run.archive=no/folder.h5"], "no/folder.h5"),
    ],
)
def test_bad_usage(programs, arguments, named):
    write_config(programs, 10)
    assert named in programs.run(*arguments, expect=2).stderr


def test_a_log_gets_plain_lines(programs):
    write_config(programs, 9999, "sleep=0.02")
    line = r"\d+/9999 evaluations, [\d.]+/s, .* left, best .*, \d+ optim.*, 0 failed, 1/1 busy"
    with Job(programs) as job:
        wait_for(lambda: re.search(line, job.log.read_text()))
    assert "\033" not in job.log.read_text()


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_terminal_gets_a_live_line(programs, ranks):
    write_config(programs, 40, "sleep=0.02")
    ours, theirs = pty.openpty()
    subprocess.run(
        programs.run_command("run.toml", ranks=ranks),
        cwd=programs.folder,
        check=True,
        env={**programs.env, "TERM": "xterm"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=theirs,
    )
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours), os.close(theirs)
    assert shown.count("/40 evaluations") == shown.count("\033[A") >= 2
