"""Time limits, signals, stop requests, and company while a run is live."""
import signal

import pytest

from running import RECHECK, Job, attribute, calls, exported, points, read, wait_for, write_config

RUN = "reproducible = true\nin_flight = 3"


def assert_resumes(programs, reason):
    assert attribute(programs, "stop_reason") == reason
    assert not (programs.folder / "run.h5.journal").exists()
    assert 0 < len(points(programs)) < 150
    programs.run("run.toml")
    programs.run("run.toml", "--set", "run.archive=calm.h5", "--set", "simulator.options=''")
    assert points(programs) == points(programs, "calm.h5")
    assert len(calls(programs)) <= 150 + 2 + RECHECK


@pytest.mark.parametrize(
    "number, ranks",
    [(signal.SIGTERM, None), (signal.SIGINT, None), (signal.SIGUSR1, None), (signal.SIGUSR1, 3)],
)
def test_a_signal_ends_the_run_with_75(programs, number, ranks):
    write_config(programs, 150, "sleep=0.004", run=RUN)
    with Job(programs, ranks=ranks, hold=140) as job:
        job.reach(20)
        job.process.send_signal(number)
        assert "same command goes on" in job.finish(75)
    assert_resumes(programs, "signal")


def test_a_signal_to_one_worker_stops_them_all(programs):
    write_config(programs, 150, "sleep=0.004", run=RUN)
    with Job(programs, ranks=3, hold=140) as job:
        job.reach(5)
        job.send(signal.SIGTERM, [job.ranks()[2]])
        job.finish(75)
    assert_resumes(programs, "signal")


def test_sigterm_to_the_launcher_leaves_a_run_that_resumes(programs):
    write_config(programs, 9999, "sleep=0.02")
    with Job(programs, ranks=3) as job:
        job.reach(5)
        job.process.terminate()
        job.finish(None)
        wait_for(lambda: not job.members())
    saved = exported(programs)
    assert len(saved) >= len(calls(programs)) - 2
    programs.run("run.toml", "--set", f"run.max_evaluations={len(saved) + 3}")
    assert points(programs)[:-3] == saved


def test_max_time_does_not_wait_for_running_simulations(programs):
    write_config(programs, 6, "slow=-7", run="max_time = '1.5s'")
    programs.run("run.toml", ranks=3, expect=75)
    assert attribute(programs, "stop_reason") == "max_time" and not calls(programs)


def test_a_live_run_can_be_read_refuses_a_second_job_and_stops_on_request(programs):
    write_config(programs, 99999, "sleep=0.005", run="checkpoint_interval = '0.1s'")
    (programs.folder / "alias.h5").symlink_to("run.h5")
    with Job(programs) as job:
        job.reach(100)
        seen = exported(programs)
        wait_for(lambda: len(points(programs)) > len(seen) and len(read(programs, "optima/sample")))
        assert "running" in programs.tool("status", "run.h5").stdout
        assert (
            "in use" in programs.run("run.toml", "--set", "run.archive=alias.h5", expect=1).stderr
        )
        programs.tool("stop", "run.h5", "--wait")
        assert attribute(programs, "stop_reason") == "requested"
        job.finish(75)
    assert points(programs) == calls(programs) and points(programs)[: len(seen)] == seen
    assert "no job is running" in programs.tool("stop", "run.h5", expect=1).stderr
    programs.run("run.toml", "--set", f"run.max_evaluations={len(calls(programs)) + 30}")
