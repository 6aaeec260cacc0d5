"""One job at a time, and `status` and `stop` from another node, without the help of fcntl locks."""
import json
import os
import signal
import time

import pytest

from running import Job, attribute, calls, faults, points, wait_for, write_config


def on(programs, host, locks="local"):
    return faults(programs, host=host, locks=locks)


def tool(programs, env, *arguments, **options):
    variables = [f"{name}={value}" for name, value in env.items()]
    return programs.call(["env", *variables, programs.mmopt, *arguments], **options)


def state(programs, env):
    return json.loads(tool(programs, env, "status", "run.h5", "--json").stdout)["state"]


def let_lease_run_out(programs):
    past = time.time() - 60
    os.utime(programs.folder / "run.h5.lock", (past, past))


@pytest.mark.parametrize("locks, second", [("local", "node2"), ("none", "node1")])
def test_a_second_job_is_refused_and_a_login_node_can_stop_the_first(programs, locks, second):
    write_config(programs, 9999, "sleep=0.02")
    login = on(programs, "login", locks)
    with Job(programs, env=on(programs, "node1", locks)) as first:
        first.reach(5)
        with Job(programs, env=on(programs, second, locks), log="second.log") as other:
            assert "in use by another running job on node1" in other.finish(1)
        assert state(programs, login) == "running"
        let_lease_run_out(programs)  # as if the nodes' clocks differed
        assert state(programs, login) == "running"
        tool(programs, login, "stop", "run.h5", "--wait")
        assert attribute(programs, "stop_reason") == "requested"
        first.finish(75)
    assert points(programs) == calls(programs)
    assert state(programs, login) == "stopped"


def test_a_job_killed_on_the_same_node_is_known_dead_at_once(programs):
    write_config(programs, 40)
    node = on(programs, "node1", "none")
    with Job(programs, env=node, hold=20) as job:
        job.reach(20)
        job.kill()
    assert state(programs, node) == "killed"
    with Job(programs, env=node) as job:
        assert "waiting" not in job.finish()


def test_a_silent_job_elsewhere_loses_the_archive_and_writes_no_more(programs):
    write_config(programs, 40)
    with Job(programs, env=on(programs, "node1"), hold=20) as first:
        first.reach(20)
        first.process.send_signal(signal.SIGSTOP)
        assert state(programs, on(programs, "login")) == "running"
        let_lease_run_out(programs)
        with Job(programs, "--set", "run.max_evaluations=999", env=on(programs, "node2"), hold=30,
                 log="second.log") as second:
            second.reach(30)
            first.process.send_signal(signal.SIGCONT)
            assert "another job has taken over" in first.finish(1)
            assert state(programs, on(programs, "login")) == "running"
            second.release()
            second.finish()
    assert len(points(programs)) == 999 and set(points(programs)) == set(calls(programs))


def test_a_job_killed_elsewhere_is_known_dead_after_its_lease(programs):
    write_config(programs, 40)
    with Job(programs, env=on(programs, "node1"), hold=20) as job:
        job.reach(20)
        job.kill()
    let_lease_run_out(programs)
    assert state(programs, on(programs, "login")) == "killed"


def test_a_lock_file_that_is_removed_comes_back(programs):
    write_config(programs, 40)
    with Job(programs, hold=20) as job:
        job.reach(20)
        (programs.folder / "run.h5.lock").unlink()
        wait_for(lambda: state(programs, {}) == "running")
        job.release()
        job.finish()
