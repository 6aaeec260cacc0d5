#!/usr/bin/env python3
"""Measures the master's time and memory for up to 1,000 contexts, and how busy 31 workers stay."""
import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import h5py

from family import Family

GRIDS = [(5, 5, 5), (10, 5, 5), (10, 10, 5), (10, 10, 10)]
PARAMETERS = 5
EACH = 100  # evaluations for a context
WORKERS, MICROSECONDS, WIDE_EVALUATIONS = 31, 200_000, 6000


def launch(family: Family, folder: str, command: list[str], *settings: str) -> tuple[float, float]:
    """The CPU seconds, with the simulator's, and the peak megabytes."""
    config = Path(folder, "run.toml")
    config.write_text(family.config())
    config.with_suffix(".h5").unlink(missing_ok=True)
    words = [word for setting in settings for word in ("--set", setting)]
    with subprocess.Popen([*command, str(config), *words], stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def busy_share(archive: Path) -> float:
    """From the first simulation's start to the last one's."""
    with h5py.File(archive) as file:
        started, seconds = file["samples/started"][()], file["samples/seconds"][()]
    worked = seconds.clip(max=started.max() - started).sum()
    return float(worked / (WORKERS * (started.max() - started.min())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    build = parser.parse_args().build.resolve()
    program = str(build / "src/master/mmopt-mpi")
    plugin = build / "bench/contexts/libfamilies.so"
    print("| Contexts | Evaluations | CPU seconds | Megabytes |\n" + "|--:" * 4 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for grid in GRIDS:
            family = Family(plugin, "valleys", PARAMETERS, grid, 101)
            count = len(family.contexts)
            seconds, size = launch(family, folder, [program], f"run.max_evaluations={EACH * count}")
            print(f"| {count} | {EACH * count} | {seconds:.1f} | {size:.0f} |", flush=True)
        launch(family, folder, ["mpirun", "--oversubscribe", "-np", str(WORKERS + 1), program],
               f"run.max_evaluations={WIDE_EVALUATIONS}",
               f"simulator.options={family.options} {MICROSECONDS}")
        print(f"\n{WORKERS} workers are {busy_share(Path(folder, 'run.h5')):.1%} busy.")


if __name__ == "__main__":
    main()
