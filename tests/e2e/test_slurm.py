"""What Slurm and large nodes bring: their variables, their launchers and their many cores."""
import os
import signal
from pathlib import Path

import pytest

from running import Job, attribute, faults, read, write_config

STEP = {"SLURM_JOB_ID": "1", "SLURM_JOBID": "1", "SLURM_NODELIST": "localhost",
        "SLURM_STEP_ID": "0", "SLURM_STEPID": "0", "SLURM_PROCID": "0", "SLURM_LOCALID": "0"}


def write_command_config(programs, command, output):
    programs.write("run.toml", f"""
run.max_evaluations = 1
parameters.x = {{ min = 0, max = 1 }}
simulator = {{ backend = "command", command = {command}, outputs = ["{output}"] }}
objective.minimize = "{output}"
""")


def test_a_simulator_in_a_job_step_can_start_mpi(programs):
    write_command_config(programs, [str(programs.build / "tests/fixtures/mpi_singleton"), "{{x}}"],
                         "ranks")
    variables = [f"{name}={value}" for name, value in STEP.items()]
    programs.call(["mpirun", "-np", "2", "env", *variables, programs.mmopt_mpi, "run.toml"])
    assert list(read(programs, "samples/objective")) == [1]


@pytest.mark.parametrize("variables, code, said", [
    ({"SLURM_STEP_NUM_TASKS": "4"}, 2, "srun started 4 processes"),
    ({"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "3"}, 2, None),
    ({"MPI_LOCALNRANKS": "4"}, 2, "mpirun of the MPI library"),
    ({"SLURM_STEP_NUM_TASKS": "1"}, 0, "finished"),
    ({"SLURM_STEP_NUM_TASKS": "4", "SLURM_PTY_PORT": "1"}, 0, "finished"),
])
def test_tasks_that_cannot_reach_each_other_are_refused(programs, variables, code, said):
    write_config(programs, 5)
    with Job(programs, env={**STEP, **variables}) as job:
        log = job.finish(code)
    assert said in log if said else not log
    assert (programs.folder / "run.h5").exists() == (code == 0)


@pytest.mark.parametrize("setting", [{}, {"OPENBLAS_NUM_THREADS": "32"}])
def test_a_rank_starts_no_thread_for_each_core(programs, setting):
    write_config(programs, 5)
    with Job(programs, env={**faults(programs, cores=64), **setting}, hold=1) as job:
        job.reach(1)
        for pid in [job.process.pid] if setting else job.members():
            assert len(list(Path(f"/proc/{pid}/task").iterdir())) < 10


def test_the_simulator_inherits_the_environment_as_it_was(programs):
    script = "env >$MMOPT_CONFIG_FOLDER/env; echo y = {{x}}"
    write_command_config(programs, ["sh", "-c", script], "y")
    for setting in [{}, {"OPENBLAS_NUM_THREADS": "3"}]:
        (programs.folder / "run.h5").unlink(missing_ok=True)
        with Job(programs, env={**STEP, **setting}) as job:
            job.finish()
        lines = (programs.folder / "env").read_text().splitlines()
        seen = dict(line.split("=", 1) for line in lines if "=" in line)
        for name in ["PATH", "OPENBLAS_NUM_THREADS", "SLURM_JOB_ID", "SLURM_LOCALID"]:
            assert seen.get(name) == {**programs.env, **STEP, **setting}.get(name)


@pytest.mark.parametrize("out_of_time", [True, False])
def test_the_batch_script_requeues_only_at_the_time_limit(programs, out_of_time):
    """This mpirun is a shell script that any signal kills, as Intel's is."""
    write_config(programs, 9999, "sleep=0.02")
    programs.write("mpirun", '#!/bin/sh\nshift 2\n"$@"\nexit $?\n').chmod(0o755)
    programs.write("scontrol", '#!/bin/sh\necho "scontrol $*"\n').chmod(0o755)
    path = f"{programs.folder}:{programs.mmopt_mpi.parent}:{os.environ['PATH']}"
    command = ["bash", programs.root / "examples/slurm/mmopt.sbatch", "run.toml"]
    with Job(programs, command=command, env={"PATH": path, "SLURM_JOB_ID": "7"}) as job:
        job.reach(3)
        if out_of_time:
            job.process.send_signal(signal.SIGUSR1)
        else:
            programs.tool("stop", "run.h5")
        assert ("scontrol requeue 7" in job.finish(75)) == out_of_time
    assert attribute(programs, "stop_reason") == "requested"
    assert not list(programs.folder.glob("*.stop"))
