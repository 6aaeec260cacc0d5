"""Simulators that fail and hang, and nodes that are bad."""
import collections
import subprocess

import numpy as np
import pytest

from running import MINIMA, Job, attribute, calls, points, read, write_config

OK, FAILED, CRASHED, TIMEOUT = range(4)
SAMPLE = "[search]\nmethod = 'sample'"


@pytest.mark.parametrize("ranks", [None, 4])
def test_stops_early_if_the_first_runs_all_fail(programs, ranks):
    write_config(programs, 5000, "fail=-7")
    said = programs.run("run.toml", ranks=ranks, expect=1).stderr
    assert said.count("no licence for the solver") == 1
    assert len(calls(programs)) <= 40 and attribute(programs, "stop_reason") == "error"
    write_config(programs, 30)
    assert "starts anew" in programs.run("run.toml").stderr
    assert list(read(programs, "samples/status")) == [OK] * 30


def test_a_simulator_that_cannot_start_is_reported_once_and_leaves_no_archive(programs):
    config = write_config(programs, 10)
    config.write_text(config.read_text().replace("libmoody", "libtripwire"))
    done = subprocess.run(
        programs.run_command("run.toml", ranks=3),
        cwd=programs.folder,
        env=programs.env,
        capture_output=True,
        text=True,
    )
    assert done.returncode in (1, 2) and done.stderr.count("mmopt_sim_evaluate") == 1
    assert [path.name for path in programs.folder.glob("run.*")] == ["run.toml"]


def test_a_small_budget_of_failures_is_a_failure(programs):
    write_config(programs, 3, "crash=-7")
    assert "all 3 simulations" in programs.run("run.toml", expect=1).stderr


def test_a_simulator_that_breaks_down_does_not_use_up_the_budget(programs):
    down = programs.folder / "down"
    write_config(programs, 600, f"sleep=0.001 down={down}")
    with Job(programs, ranks=3, hold=100) as job:
        job.reach(50)
        down.touch()
        job.release()
        assert "now fails on every point" in job.finish(1)
    down.unlink()
    programs.run("run.toml")
    assert np.count_nonzero(read(programs, "samples/status")) <= 120


def test_retries_outlast_a_passing_fault(programs):
    (programs.folder / "seen").mkdir()
    write_config(
        programs, 40, f"flaky={programs.folder}/seen fail=5", simulator="retries = 2", rest=SAMPLE
    )
    programs.run("run.toml")
    tries = collections.Counter(calls(programs))
    for point, status in zip(points(programs), read(programs, "samples/status")):
        assert (status, tries[point]) == ((FAILED, 3) if point[0] > 5 else (OK, 2))


def test_a_bad_node_is_set_aside_and_its_points_go_elsewhere(programs):
    write_config(programs, 200, f"sleep=0.003 workers=3 bad={programs.folder}/bad")
    said = programs.run("run.toml", ranks=4).stderr
    assert said.count("is set aside") == 1 and "no licence" in said
    assert list(read(programs, "samples/status")) == [OK] * 200
    assert len(set(read(programs, "samples/worker"))) == 2
    assert len(calls(programs)) <= 215


def test_a_crash_zone_is_avoided_and_sets_no_worker_aside(programs):
    write_config(programs, 1000, "crash=4.2")
    assert "set aside" not in programs.run("run.toml", ranks=4).stderr
    crashed = read(programs, "samples/status") == CRASHED
    assert np.array_equal(crashed, read(programs, "samples/parameters")[:, 0] > 4.2)
    assert 0 < crashed.mean() < 0.15
    found = read(programs, "optima/parameters")
    assert len(found) == 4 and all(
        np.abs(found - minimum).sum(axis=1).min() < 0.05 for minimum in MINIMA
    )


def test_without_a_timeout_hangs_end_and_slow_runs_do_not(programs):
    """The limit starts at 30 s and halves with each hang, so this run has a history of hangs."""
    programs.write("hangs.csv", "x,y\n0,0\n" + "".join(f"5.9,{y}\n" for y in range(4)))
    write_config(programs, 5, "hang=5.5", run="start_from = ['hangs.csv']")
    programs.run("run.toml", "--set", "simulator.timeout=0.2s")
    programs.write("hangs.csv", "x,y\n5.8,0\n")
    assert "ended as hung" in programs.run("run.toml", "--set", "run.max_evaluations=6").stderr
    assert list(read(programs, "samples/status")) == [OK] + [TIMEOUT] * 5
    assert b"simulator.timeout" in read(programs, "samples/messages")[-1]

    programs.write("slow.csv", "x,y\n0,0\n1,0\n5.9,0\n")
    write_config(programs, 3, "slow=5.5", run="start_from = ['slow.csv']", name="slow.toml")
    programs.run("slow.toml")
    assert list(read(programs, "samples/status", "slow.h5")) == [OK] * 3
