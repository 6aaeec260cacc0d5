#!/usr/bin/python3
"""Times mmopt-mpi's dispatch, use of workers, memory, checkpoints and resume. Build first."""
import argparse
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable, NamedTuple

import h5py
import numpy as np

BUILD = Path(os.environ.get("MMOPT_BUILD", Path(__file__).parents[2] / "build")).resolve()
PROGRAM = str(BUILD / "src/master/mmopt-mpi")
TRIVIAL = BUILD / "bench/backends"
WELLS = f"""
run.max_evaluations = 1
parameters.x = {{ min = -1, max = 1, count = 30 }}
objective.minimize = "f"
[simulator]
backend = "plugin"
library = "{BUILD}/bench/runtime/libsleeper.so"
outputs = ["f"]
"""
DAKOTA = """
method sampling sample_type random samples = {count} seed = 1 output silent
variables uniform_uncertain = 30 lower_bounds = 30*-1 upper_bounds = 30*1
interface {interface}
responses response_functions = 1 no_gradients no_hessians
"""


class Usage(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def timed(command: list[str]) -> Usage:
    start = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 75):
        raise SystemExit(f"{' '.join(command)} ended with {process.returncode}")
    return Usage(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def command(config: Path, ranks: int, *settings: str) -> list[str]:
    launcher = ["mpirun", "--oversubscribe", "-np", str(ranks)] if ranks > 1 else []
    overrides = [f"--set={setting}" for setting in (f"run.archive={Path.cwd()}/run.h5", *settings)]
    return [*launcher, PROGRAM, str(config), *overrides]


def fresh(config: Path, ranks: int, count: int, *settings: str) -> list[str]:
    for path in Path().glob("run.h5*"):
        path.unlink()
    return command(config, ranks, f"run.max_evaluations={count}", *settings)


def sleeping(seconds: float, words: list[str]) -> list[str]:
    return ["env", f"SLEEPER_SECONDS={seconds}", *words]


def compare(name: str, count: int, peer_count: int, interface: str) -> None:
    """Rates are over whole commands, start-up and the last checkpoint included."""
    for ranks in (2, 1):
        rate = count / timed(fresh(TRIVIAL / f"{name}.toml", ranks, count)).seconds
        print(f"dispatch through {name}, {ranks} rank(s): {rate:,.0f} a second")
    if not shutil.which("dakota"):
        print("dakota is not on PATH")
        return
    Path("dakota.in").write_text(DAKOTA.format(count=peer_count, interface=interface))
    rate = peer_count / timed(["dakota", "-i", "dakota.in"]).seconds
    print(f"Dakota, {interface.split()[0]}: {rate:,.0f} a second")


def dispatch() -> None:
    compare("plugin", 500_000, 5000, "direct analysis_drivers = 'text_book'")
    compare("command", 10_000, 10_000, f"fork analysis_drivers = '{TRIVIAL}/trivial'")


def busy_share(first_row: int = 0) -> float:
    """From when every worker has begun until the last point starts."""
    with h5py.File("run.h5") as file:
        started, seconds, worker = (
            file["samples"][key][first_row:] for key in ("started", "seconds", "worker")
        )
    ranks = np.unique(worker)
    first, last = max(started[worker == rank].min() for rank in ranks), started.max()
    worked = np.clip(started + seconds, first, last) - np.clip(started, first, last)
    return float(worked.sum() / (last - first) / len(ranks))


def busy() -> None:
    for ranks, seconds, count in ((32, 0.2, 4000), (2, 0.002, 2000)):
        timed(sleeping(seconds, fresh(Path("wells.toml"), ranks, count)))
        print(f"{ranks - 1} real worker(s) at {seconds} s: {busy_share():.1%} busy")


def wide() -> None:
    for workers, seconds in ((31, 0.2), (255, 1), (1000, 1), (4000, 1), (16000, 1)):
        count = max(20 * workers, 20_000)
        subprocess.run(
            [BUILD / "bench/runtime/wide", str(workers), str(seconds), str(count)], check=True
        )


def large() -> None:
    """`auto` with a million samples of 30 parameters and one output."""
    config, wide_run = Path("wells.toml"), "run.in_flight=31"
    for count in (100_000, 1_000_000):
        first = timed(fresh(config, 1, count, wide_run))
        print(
            f"{count:,} samples ({count * 31 * 8 / 2**20:.0f} MB): {first.megabytes:.0f} MB, "
            f"{1e3 * first.cpu / count:.3f} ms of CPU each"
        )
    more = timed(command(config, 1, f"run.max_evaluations={count + 1}", wide_run))
    print(
        f"resume, one evaluation and save: {more.seconds:.2f} s ({more.cpu:.2f} s of CPU), "
        f"{more.megabytes:.0f} MB"
    )
    for name in ("status", "optima"):
        print(f"{name}: {timed([str(BUILD / 'src/tool/mmopt'), name, 'run.h5']).seconds:.3f} s")
    checkpoint_share(config, count + 1)


def checkpoint_share(config: Path, count: int) -> None:
    """Goes on with a slow simulator. The temporary file exists while a checkpoint is written."""
    words = sleeping(0.2, command(config, 9, "run.max_evaluations=2000000"))
    edges: list[float] = []  # the launch's first write and two checkpoints: each start and end
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        while len(edges) < 6:
            if job.poll() is not None:
                raise SystemExit(f"{' '.join(words)} ended with {job.returncode}")
            if os.path.exists("run.h5.tmp") != len(edges) % 2:
                edges.append(time.monotonic())
            time.sleep(0.005)
        job.send_signal(signal.SIGUSR1)
    starts, ends = np.array(edges[::2]), np.array(edges[1::2])
    writing, period = (ends - starts)[1:].mean(), np.diff(starts).mean()
    print(
        f"checkpoints: {writing:.2f} s of writing every {period:.0f} s, {writing / period:.1%} of "
        f"wall time, while 8 workers at 0.2 s are {busy_share(count):.1%} busy"
    )


def cpu_seconds(launcher: int) -> float:
    ranks = subprocess.check_output(["pgrep", "--parent", str(launcher)], text=True).split()
    stats = (Path(f"/proc/{rank}/stat").read_text().rsplit(")", 1)[1].split() for rank in ranks)
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def idle() -> None:
    """One point sleeps, and thirty workers have nothing to do."""
    waiting = sleeping(1000, fresh(Path("wells.toml"), 32, 1, "run.max_time=14s"))
    with subprocess.Popen(waiting, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        time.sleep(8)
        before = cpu_seconds(job.pid)
        time.sleep(5)
        print(f"32 idle ranks: {(cpu_seconds(job.pid) - before) / 5:.3f} core")


def main() -> None:
    parts: dict[str, Callable[[], None]] = {
        part.__name__: part for part in (dispatch, busy, wide, large, idle)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="*", default="all", choices=["all", *parts])
    chosen = parser.parse_args().part
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("wells.toml").write_text(WELLS)
        for name, part in parts.items():
            if name in chosen or "all" in chosen:
                part()


if __name__ == "__main__":
    main()
