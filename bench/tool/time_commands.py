#!/usr/bin/env python3
"""Times every `mmopt` command, the report and the library, on a small and a large archive.

    bench/tool/time_commands.py [--build build] [--samples 1000000]

Each archive comes from a real run on 30 parameters. The default search spends up to 20,000
evaluations, and de-nrand, which costs little time, spends the rest.
"""
import argparse
import os
import shutil
import subprocess
import time
from pathlib import Path

SMALL, SEARCHED = 2000, 20000
CONFIG = """
[run]
max_evaluations = 1
[parameters]
x = {{ min = -1, max = 1, start = 0.1, unit = "bar", count = 30 }}
[simulator]
backend = "plugin"
library = "{plugin}"
outputs = ["a", "b", "c", "d", "e", "f"]
[objective]
minimize = "a + b + c + d + e + f"
"""
COMMANDS = [
    "mmopt status run.h5",
    "mmopt optima run.h5",
    "mmopt optima run.h5 --json --where a<1",
    "mmopt optima run.h5 --explain",
    "mmopt optima run.h5 --minimize a+b+c+2*d+e+f",
    "mmopt export run.h5",
    "mmopt export run.h5 --json",
    "mmopt export run.h5 --where objective>40",
    "mmopt merge run.h5 other.h5 -o merged.h5",
    "mmopt-report run.h5 -o report.html",
    "mmopt init new.toml",
    "mmopt check run.toml",
    "mmopt eval run.toml --optimum 1",
]


def make_archive(build: Path, folder: Path, name: str, samples: int, seed: int) -> None:
    """Does nothing if the archive is there from an earlier call."""
    if (folder / f"{name}.h5").exists():
        return
    (folder / f"{name}.toml").write_text(CONFIG.format(plugin=build / "bench/tool/libfit.so"))
    steps = [("auto", min(samples, SEARCHED))] + [("de-nrand", samples)] * (samples > SEARCHED)
    for method, budget in steps:
        settings = [f"run.seed={seed}", f"run.max_evaluations={budget}", f"search.method={method}"]
        subprocess.run([build / "src/master/mmopt-mpi", f"{name}.toml",
                        *(f"--set={each}" for each in settings)],
                       cwd=folder, check=True, capture_output=True)


def measure(build: Path, folder: Path, command: str) -> str:
    for made in ("merged.h5", "new.toml"):
        (folder / made).unlink(missing_ok=True)
    program, *arguments = command.split()
    began = time.perf_counter()
    process = subprocess.Popen([build / "src/tool" / program, *arguments], cwd=folder,
                               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"`{command}` failed in {folder}")
    return (f"{time.perf_counter() - began:.2f} s ({usage.ru_utime + usage.ru_stime:.2f} s CPU), "
            f"{usage.ru_maxrss / 1024:.0f} MB")


def measure_stop(build: Path, folder: Path) -> str:
    """Stops a run that goes on from a copy of the archive, once it is saving new results."""
    journal = folder / "live.h5.journal"
    shutil.copyfile(folder / "run.h5", folder / "live.h5")
    settings = ["run.archive=live.h5", "run.max_evaluations=100000000", "search.method=de-nrand"]
    with subprocess.Popen([build / "src/master/mmopt-mpi", "run.toml",
                           *(f"--set={each}" for each in settings)], cwd=folder,
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        try:
            while run.poll() is None and not (journal.exists() and journal.stat().st_size > 1e5):
                time.sleep(0.02)
            return measure(build, folder, "mmopt stop live.h5 --wait")
        finally:
            run.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--samples", type=int, default=1000000)
    arguments = parser.parse_args()
    build, sizes = arguments.build.resolve(), [SMALL, arguments.samples]
    folders = [build / f"bench/tool/runs/{size}" for size in sizes]
    for size, folder in zip(sizes, folders):
        folder.mkdir(parents=True, exist_ok=True)
        make_archive(build, folder, "run", size, seed=1)
        make_archive(build, folder, "other", SMALL, seed=2)

    print("| Command | " + " | ".join(f"{size:,} samples" for size in sizes) + " |\n|---|---|---|")
    for command in COMMANDS:
        cells = [measure(build, folder, command) for folder in folders]
        print(f"| `{command}` | {' | '.join(cells)} |", flush=True)
    stops = [measure_stop(build, folder) for folder in folders]
    print(f"| `mmopt stop live.h5 --wait` | {' | '.join(stops)} |")
    pages = [f"{(folder / 'report.html').stat().st_size / 1e6:.2f} MB" for folder in folders]
    print(f"| the report's size | {' | '.join(pages)} |\n", flush=True)
    for method, count in [("auto", SMALL), ("auto", SEARCHED), ("sample", arguments.samples)]:
        subprocess.run([build / "bench/tool/bench_library", method, str(count)], check=True)


if __name__ == "__main__":
    main()
