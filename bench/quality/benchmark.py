#!/usr/bin/python3
"""Runs the search and any missing peers on the benchmark, prints the tables and draws the curves.

Other options, written as --KEY=VALUE or --stop, go to the driver: see `quality --help`.
"""
import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("problems", nargs="*", help="names, patterns or groups; default: all")
    parser.add_argument("--seeds", default=results.REPORT_SEEDS, help="tune on 1-10")
    parser.add_argument("--cec", type=Path, help="the CEC 2013 data folder")
    parser.add_argument("--wide", metavar="N", help="run again with N in flight, and compare")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--build", type=Path, default=results.BUILD)
    parser.add_argument("--peer-python", default=sys.executable, metavar="PYTHON",
                        help="an interpreter that has the peers; used for runs not in peers.tsv")
    options, others = parser.parse_known_args()
    cec = ["--cec", str(options.cec)] if options.cec else []
    problems = options.problems or [
        "smooth", "large", "targets", "rough", "gearshift", *(["cec"] if cec else [])]
    driver = [str(options.build / "bench/quality/quality"), "--seeds", options.seeds, *cec]
    driver += results.driver_words(others)

    subprocess.run(["ninja", "-C", options.build, "bench/quality/quality"], stdout=sys.stderr,
                   check=True)
    names = list(results.list_problems(options.build, problems))
    if subprocess.run([options.peer_python, results.HERE / "peers.py", "--build", options.build,
                       "--seeds", options.seeds, *names]).returncode:
        print("Going on with the peers' stored runs.", file=sys.stderr)

    commands = [[*driver, name] for name in names]
    if options.wide:
        commands += [[*driver, "--stop", "--in-flight", options.wide, name] for name in names]
    table = options.build / "bench/quality/runs.tsv"
    with table.open("wb") as file, ThreadPoolExecutor(options.jobs) as pool:
        for done, rows in enumerate(pool.map(subprocess.check_output, commands), 1):
            file.write(rows)
            file.flush()
            print(f"{done} of {len(commands)}: {commands[done - 1][-1]}", file=sys.stderr)

    curves = table.with_name("curves.png")
    subprocess.run([sys.executable, results.HERE / "summary.py", table, *cec, "--curves", curves,
                    "--show-peers", options.seeds], check=True)
    print(f"Runs: {table}\nCurves: {curves}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
