"""A planner that never returns, and a file system that stalls."""
import signal
import time

import numpy as np
import pytest

from casework import assert_whole, samples
from running import (RECHECK, Job, attribute, calls, exported, faults, points, read, wait_for,
                     write_config)

RUN = "reproducible = true\nin_flight = 3"


def stuck_job(programs, results, *arguments, ranks=None):
    command = programs.run_command("run.toml", *arguments, ranks=ranks)
    command[command.index(programs.mmopt_mpi)] = programs.build / "tests/fixtures/stuck-mmopt-mpi"
    return Job(programs, command=command, env={"STUCK_AT": str(results)})


def stop_with_stuck_planner(programs, how, ranks=None):
    limit = ["--set", "run.max_time=2s"] if how == "max_time" else []
    with stuck_job(programs, 40, *limit, ranks=ranks) as job:
        wait_for((programs.folder / "stuck").exists)
        if how == "signal":
            job.process.send_signal(signal.SIGUSR1)
        elif how == "requested":
            programs.tool("stop", "run.h5")
        assert "in the middle of a long step" in job.finish(75)
        wait_for(lambda: not job.members())
    assert attribute(programs, "stop_reason") == how
    assert sorted(points(programs)) == sorted(calls(programs)) == sorted(exported(programs))
    assert np.array_equal(
        read(programs, "samples/objective"), read(programs, "samples/outputs")[:, 0])
    assert not (programs.folder / "run.h5.lock").exists()


@pytest.mark.parametrize("how, ranks", [("signal", None), ("requested", 3), ("max_time", None)])
def test_a_stop_does_not_wait_for_the_planner_and_the_run_resumes_exactly(programs, how, ranks):
    write_config(programs, 100, run=RUN)
    stop_with_stuck_planner(programs, how, ranks)
    assert "another path" not in programs.run("run.toml").stderr
    assert len(calls(programs)) == 100 + RECHECK
    programs.run("run.toml", "--set", "run.archive=calm.h5")
    assert points(programs) == points(programs, "calm.h5")


def test_the_archive_of_such_a_stop_is_whole_without_its_journal(programs):
    write_config(programs, 100, "sleep=0.01", run=RUN + "\ncheckpoint_interval = '0.01s'")
    stop_with_stuck_planner(programs, "signal")
    before = points(programs)
    (programs.folder / "run.h5.journal").unlink()
    programs.run("run.toml")
    assert points(programs)[: len(before)] == before
    assert len(points(programs)) == 100 and len(calls(programs)) == 100 + RECHECK


@pytest.mark.parametrize("keeps_journal", [True, False])
def test_such_a_stop_between_the_cases_of_a_point(programs, keeps_journal):
    write_config(programs, 120, run=RUN + "\nrecheck = false", rest="[cases]\nload = [1, 2, 3]")
    with stuck_job(programs, 38) as job:
        wait_for((programs.folder / "stuck").exists)
        job.process.send_signal(signal.SIGUSR1)
        assert "in the middle of a long step" in job.finish(75)
    assert np.isnan(read(programs, "samples/objective")).any()
    if not keeps_journal:
        (programs.folder / "run.h5.journal").unlink()
    assert ("starts again" in programs.run("run.toml").stderr) != keeps_journal
    assert_whole(samples(programs), 3)
    assert len(points(programs)) == len(calls(programs)) == 120


def test_a_stop_does_not_wait_for_a_resume_to_load(programs):
    write_config(programs, 10)
    programs.run("run.toml")
    before = (programs.folder / "run.h5").read_bytes()
    with stuck_job(programs, 10, "--set", "run.max_time=0.1s", ranks=2) as job:
        assert "stopped at run.max_time while starting" in job.finish(75)
    assert (programs.folder / "run.h5").read_bytes() == before


@pytest.mark.parametrize("finished", [0, 20])
def test_workers_outlast_a_stalled_journal_and_get_no_new_work(programs, finished):
    write_config(programs, 100, "sleep=0.002", run="worker_timeout = '2s'",
                 rest="[search]\nmethod = 'sample'")
    gate = programs.folder / "gate"
    if not finished:
        gate.touch()
    with Job(programs, ranks=3, env=faults(programs, journal=gate), hold=finished) as job:
        job.reach(finished)
        wait_for((programs.folder / "run.h5").exists)
        gate.touch()
        job.release()
        time.sleep(3)
        assert len(calls(programs)) <= finished + 4
        gate.unlink()
        assert "silent" not in job.finish()
    assert sorted(points(programs)) == sorted(calls(programs)) and len(calls(programs)) == 100
