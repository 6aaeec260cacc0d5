"""Ranks that die or go silent, and links that are cut."""
import os
import shutil
import signal
import subprocess

import pytest

from running import RECHECK, Job, calls, exported, faults, points, read, wait_for, write_config

IMPATIENT = "worker_timeout = '2s'"


def launcher_version():
    return subprocess.run(["mpirun", "--version"], capture_output=True, text=True).stdout


def assert_complete(programs, budget, repeats):
    assert set(points(programs)) == set(calls(programs)) and len(points(programs)) == budget
    assert len(calls(programs)) <= budget + repeats
    assert not read(programs, "samples/status").any()


def test_a_dead_worker_ends_the_job_and_the_same_command_resumes(programs):
    write_config(programs, 300, "sleep=0.01")
    with Job(programs, ranks=3, hold=200) as job:
        job.reach(10)
        job.send(signal.SIGKILL, [job.ranks()[1]])
        job.finish(None)
        wait_for(lambda: not job.members())
    assert len(exported(programs)) >= len(calls(programs)) - 2
    programs.run("run.toml", ranks=3)
    assert_complete(programs, 300, 2 + RECHECK)


def ulfm_command(programs):
    if "(Open MPI) 5" not in launcher_version():
        pytest.skip("needs Open MPI 5")
    return ["mpirun", "--with-ft", "ulfm", *programs.run_command("run.toml", ranks=4)[1:]]


def test_with_ulfm_the_others_take_over_from_a_dead_worker(programs):
    write_config(programs, 300, "sleep=0.01")
    with Job(programs, command=ulfm_command(programs), hold=100) as job:
        job.reach(30)
        job.send(signal.SIGKILL, [job.ranks()[2]])
        job.release()
        assert "rank 2: its process has died or cannot be reached; going on with 2" in job.finish()
    assert_complete(programs, 300, 1)


def test_with_ulfm_workers_end_when_the_master_dies(programs):
    write_config(programs, 9999, "sleep=0.01")
    with Job(programs, command=ulfm_command(programs)) as job:
        job.reach(30)
        job.send(signal.SIGKILL, [job.ranks()[0]])
        wait_for(lambda: not job.members(), seconds=20)


def test_a_silent_worker_is_noticed_and_the_run_finishes(programs):
    write_config(programs, 200, "sleep=0.005", run=IMPATIENT)
    with Job(programs, ranks=3, hold=100) as job:
        job.reach(10)
        job.send(signal.SIGSTOP, [job.ranks()[2]])
        job.release()
        assert "rank 2: it has been silent" in job.finish()
    assert_complete(programs, 200, 1)


def test_points_that_cannot_be_sent_go_to_the_others(programs):
    write_config(programs, 100, "sleep=0.005 workers=2")
    with Job(programs, ranks=3, env=faults(programs, "mpi_faults", send=8)) as job:
        assert "rank 2: its process has died or cannot be reached" in job.finish()
    assert_complete(programs, 100, 1)


def test_an_mpi_library_that_allows_no_threads_is_refused(programs):
    write_config(programs, 10)
    with Job(programs, ranks=2, env=faults(programs, "mpi_faults", threads=1)) as job:
        assert "allows no threads" in job.finish(1)


def test_workers_end_when_the_master_goes_silent(programs):
    write_config(programs, 9999, "sleep=0.005", run=IMPATIENT)
    with Job(programs, ranks=3) as job:
        job.reach(10)
        job.send(signal.SIGSTOP, [job.ranks()[0]])
        wait_for(lambda: set(job.ranks()) <= {0}, seconds=20)


def test_a_long_simulation_is_not_silence(programs):
    write_config(programs, 1, "slow=-7", run=IMPATIENT)
    assert "silent" not in programs.run("run.toml", ranks=3).stderr
    assert_complete(programs, 1, 0)


def test_three_hosts_finish_although_a_link_is_cut(programs):
    if "(Open MPI) 4" not in launcher_version() or not shutil.which("ip") or os.geteuid() != 0:
        pytest.skip("needs root, iproute2 and Open MPI 4")
    if subprocess.run(["unshare", "--net", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("needs network namespaces")
    write_config(programs, 400, "sleep=0.01 workers=5", run=IMPATIENT)
    command = [programs.root / "tests/fixtures/three-hosts.sh", programs.mmopt_mpi, "run.toml"]
    with Job(programs, command=command, hold=200) as job:
        job.reach(200)
        cut = programs.write("cut", "")
        wait_for(lambda: not cut.exists())
        job.release()
        said = job.finish(None)
        wait_for(lambda: not job.ranks(), seconds=20)
    assert "it has been silent" in said and "finished after 400" in said
    assert set(read(programs, "samples/worker")) == {1, 2, 3, 4, 5}
    assert set(read(programs, "samples/worker")[-2:]) <= {1, 2, 3}
    assert_complete(programs, 400, 2)
