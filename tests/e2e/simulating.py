"""Helpers for the tests of the back ends."""
import re
import time
from pathlib import Path

import h5py

ONE_PARAMETER = "x = { min = 0, max = 1, start = 0.25 }"


def write_config(programs, simulator, parameters=ONE_PARAMETER, objective="f"):
    programs.write("sim.toml", f"""
[run]
max_evaluations = 40
[search]
method = "sample"
[objective]
minimize = "{objective}"
[parameters]
{parameters}
[simulator]
{simulator}
""")


def check(programs, *arguments, **options):
    """The outputs that `mmopt check` says it read."""
    write_config(programs, *arguments, **options)
    text = programs.tool("check", "sim.toml").stdout
    return {name: float(value) for name, value in re.findall(r"^Read (.+?) = (\S+)", text, re.M)}


def refusal(programs, *arguments, expect=2, **options):
    write_config(programs, *arguments, **options)
    return programs.tool("check", "sim.toml", expect=expect).stderr


def samples(programs, *arguments, ranks=None, **options):
    """Runs a search, and returns the parameters, outputs and status of each sample."""
    write_config(programs, *arguments, **options)
    programs.run("sim.toml", ranks=ranks)
    with h5py.File(programs.folder / "sim.h5") as archive:
        return [archive["samples"][name][:] for name in ("parameters", "outputs", "status")]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
