#!/usr/bin/python3
"""Fits 12 parameters to ten noisy traces of 10,000 points, and gives the master's time and memory
and the archive's size. Build first."""
import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np

from measure import BUILD, PROGRAM, timed

RINGER = BUILD / "bench/runtime/ringer"
MODES = [(1.0, 0.3, 2.0), (0.7, 0.4, 5.0), (0.5, 0.6, 9.0), (0.4, 0.8, 14.0)]
SENSORS, NOISE = 10, 0.01


def write_measurements() -> float:
    """Returns the objective at the true parameters."""
    subprocess.run([RINGER, *map(str, np.ravel(MODES))], check=True)
    header_bytes = 22
    time, *sensors = np.fromfile("out.mat", offset=header_bytes).reshape(SENSORS + 1, -1)
    noise = np.random.default_rng(1).normal(0, NOISE, np.shape(sensors))
    for index, measured in enumerate(sensors + noise):
        np.savetxt(f"{index}.csv", np.column_stack([time, measured]), "%.6f", ",",
                   header="time,y", comments="")
    return float(np.mean(noise ** 2) * SENSORS)


def write_config(evaluations: int, seed: int) -> None:
    truth = np.ravel(MODES)
    lines = [f"run = {{ max_evaluations = {evaluations}, seed = {seed} }}", "[parameters]"]
    lines += [f"p{index} = {{ min = {value / 2}, max = {value * 1.6}, start = {value * 1.08} }}"
              for index, value in enumerate(truth)]
    command = [str(RINGER), *(f"{{{{p{index}}}}}" for index in range(len(truth)))]
    lines += ["[simulator]", "backend = 'command'", f"command = {command}", "results = 'out.mat'",
              "[simulator.outputs]"]
    lines += [f"fit{index} = {{ signal = 'y(:,{index + 2})', measured = '{index}.csv' }}"
              for index in range(SENSORS)]
    lines += ["[objective.targets]", *(f"fit{index} = 0" for index in range(SENSORS))]
    Path("run.toml").write_text("\n".join(lines))


def measure(evaluations: int, seed: int) -> None:
    floor = write_measurements()
    write_config(evaluations, seed)
    master = [sys.executable, __file__, "--as-master", f"--evaluations={evaluations}"]
    subprocess.run(["mpirun", "--oversubscribe", "-np", "1", *master, ":", "-np", "1", PROGRAM,
                    "run.toml"], check=True)
    with h5py.File("run.h5") as archive:
        reached = np.flatnonzero(archive["samples/objective"][:] <= floor)
    print(f"archive: {Path('run.h5').stat().st_size / 2 ** 20:.0f} MB")
    print(f"as good as the true parameters after {reached[0] + 1 if len(reached) else 'no'} "
          "evaluations")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evaluations", type=int, default=10000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--as-master", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.as_master:
        usage = timed([PROGRAM, "run.toml"])
        print(f"master: {1000 * usage.cpu / options.evaluations:.2f} ms of CPU an evaluation, "
              f"{usage.megabytes:.0f} MB")
        return
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measure(options.evaluations, options.seed)


if __name__ == "__main__":
    main()
