"""Helpers for tests that start, disturb and resume runs of tests/fixtures/moody.c."""
import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np

MINIMA = np.array([[3, 2], [-2.805118, 3.131312], [-3.779310, -3.283186], [3.584428, -1.848126]])
RECHECK = 1  # the simulation by which a resume or an import checks the stored results


def write_config(
    programs,
    budget,
    options="",
    run="",
    simulator="",
    rest="",
    name="run.toml",
    x="{ min = -6, max = 6, unit = 'mm' }",
    objective="minimize = 'cost'",
):
    return programs.write(
        name,
        f"""
[run]
max_evaluations = {budget}
{run}
[parameters]
x = {x}
y = {{ min = -6, max = 6 }}
[simulator]
backend = "plugin"
library = "{programs.build}/tests/fixtures/libmoody.so"
options = "log={programs.folder}/calls {options}"
outputs = ["cost", "sum"]
{simulator}
[objective]
{objective}
{rest}
""",
    )


def read(programs, path, name="run.h5"):
    with h5py.File(programs.folder / name, "r") as file:
        return file[path][()]


def attribute(programs, key, name="run.h5"):
    with h5py.File(programs.folder / name, "r") as file:
        return file.attrs[key]


def calls(programs):
    """The points that the simulator has finished, in every launch so far."""
    path = programs.folder / "calls"
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [tuple(map(float, line.split())) for line in lines]


def exported(programs):
    """The points in the archive and its journal."""
    header, *rows = [
        line.split(",") for line in programs.tool("export", "run.h5").stdout.splitlines()
    ]
    column = header.index("x")
    return [(float(row[column]), float(row[column + 1])) for row in rows]


def points(programs, name="run.h5"):
    return [tuple(row[:2]) for row in read(programs, "samples/parameters", name)]


def preloaded(programs, name):
    """The variables that preload this library of tests/fixtures."""
    return {
        "LD_PRELOAD": str(programs.build / f"tests/fixtures/lib{name}.so"),
        "ASAN_OPTIONS": programs.env.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
    }


def faults(programs, library="cluster_faults", **chosen):
    variables = {f"FAULT_{name.upper()}": str(value) for name, value in chosen.items()}
    return {**preloaded(programs, library), **variables}


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)


def living_processes():
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if entry.joinpath("stat").read_text().rsplit(")", 1)[1].split()[0] != "Z":
                yield entry


class Job:
    """A run in the background. Its processes are those that carry its mark in their environment.

    With `hold`, simulations wait for release() once that many have finished over all launches.
    """

    def __init__(self, programs, *arguments, ranks=None, command=None, env=None, hold=None,
                 log="job.log"):
        env = {**(env or {}), **({"MOODY_HOLD": str(hold)} if hold else {})}
        self.programs = programs
        self.mark = f"{os.getpid()}-{time.monotonic_ns()}"
        self.log = programs.folder / log
        command = command or programs.run_command("run.toml", *arguments, ranks=ranks)
        with self.log.open("w") as output:
            self.process = subprocess.Popen(
                [str(word) for word in command],
                cwd=programs.folder,
                stdin=subprocess.DEVNULL,
                env={**programs.env, **env, "TEST_JOB": self.mark},
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.send(signal.SIGKILL, self.members())
        self.process.wait()

    def members(self):
        """Maps each process id to its environment."""
        found = {}
        for entry in living_processes():
            with contextlib.suppress(OSError):
                variables = (
                    entry.joinpath("environ").read_bytes().decode(errors="replace").split("\0")
                )
                if f"TEST_JOB={self.mark}" in variables:
                    found[int(entry.name)] = variables
        return found

    def ranks(self):
        return {
            int(variable.split("=")[1]): pid
            for pid, variables in self.members().items()
            for variable in variables
            if variable.startswith(("OMPI_COMM_WORLD_RANK=", "PMI_RANK="))
        }

    @staticmethod
    def send(number, pids):
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def reach(self, count):
        """Waits until the simulator has finished this many points over all launches."""
        wait_for(lambda: len(calls(self.programs)) >= count or self.process.poll() is not None)

    def release(self):
        (self.programs.folder / "calls.go").touch()

    def kill(self):
        """Kills the launcher and the ranks. The simulators have to go by themselves."""
        self.send(signal.SIGKILL, [*self.ranks().values(), self.process.pid])
        self.process.wait()
        wait_for(lambda: not self.members())

    def finish(self, expect=0):
        code = self.process.wait(timeout=120)
        assert expect is None or code == expect, self.log.read_text()
        return self.log.read_text()


def killed_at(programs, count, *arguments, ranks=None):
    with Job(programs, *arguments, ranks=ranks, hold=count + 20) as job:
        job.reach(count)
        assert job.process.poll() is None, job.log.read_text()
        job.kill()
