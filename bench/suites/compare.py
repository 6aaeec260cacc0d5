#!/usr/bin/python3
"""Runs the search and any missing peers on the suites, and prints their evaluations side by side.

Other options, written as --KEY=VALUE, go to the driver: see `suites --help`.
"""
import argparse
import csv
import math
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "quality"))

from results import BUILD, driver_words, read_table  # noqa: E402
from summary import geometric_mean, mean, print_table, shown  # noqa: E402

WORKERS = "31"


@dataclass
class Problem:
    name: str
    group: str
    part: str
    miss: float  # what an unsolved run counts as
    runs: list[dict[str, str]] = field(default_factory=list)
    peers: dict[str, float] = field(default_factory=dict)  # median evaluations
    quoted: dict[str, float] = field(default_factory=dict)  # the same, from quoted.tsv

    def median(self, runs: list[dict[str, str]], column: str = "evaluations") -> float:
        return statistics.median(
            float(run[column]) if run["solved"] == "1" else self.miss for run in runs)

    def ours(self) -> float:
        return self.median(self.runs)

    def solved(self) -> float:
        return mean(100 * int(run["solved"]) for run in self.runs)

    def cell(self, evaluations: float) -> str:
        return "miss" if evaluations >= self.miss else shown(evaluations)

    def gain(self, peer: str, quoted: bool = False) -> float:
        figures = self.quoted if quoted else self.peers
        best = min(figures.values(), default=math.nan)
        return (best if peer == "best peer" else figures.get(peer, math.nan)) / self.ours()


def run_search(command: list[str]) -> dict[str, Problem]:
    problems: dict[str, Problem] = {}
    for run in csv.DictReader(subprocess.check_output(command, text=True).splitlines(),
                              delimiter="\t"):
        new = Problem(run["problem"], run["group"], run["part"], 2 * float(run["budget"]))
        problems.setdefault(new.name, new).runs.append(run)
    return problems


def add_peers(problems: dict[str, Problem]) -> None:
    """A peer counts with the better of its runs here and its quoted figure."""
    for row in read_table(HERE / "quoted.tsv"):
        if problem := problems.get(row["problem"]):
            problem.peers[row["solver"]] = problem.quoted[row["solver"]] = (
                problem.miss if row["median"] == "miss" else float(row["median"]))
    runs = defaultdict(list)
    for row in read_table(HERE / "peers.tsv"):
        runs[row["problem"], row["solver"]].append(row)
    for (name, solver), own in runs.items():
        if problem := problems.get(name):
            problem.peers[solver] = min(problem.median(own), problem.peers.get(solver, math.inf))


def peers_of(problems: list[Problem]) -> list[str]:
    return list(dict.fromkeys(peer for problem in problems for peer in problem.peers))


def print_problems(title: str, problems: list[Problem], free: dict[str, Problem]) -> None:
    peers = peers_of(problems)
    rows = [[title, "part", "solved %", "us", "ours",
             *([*peers, "best peer / ours"] if peers else ["without grid", "ratio"])]]
    for problem in problems:
        others = [problem.peers.get(peer, math.nan) for peer in peers] or [
            free[problem.name].ours()]
        ratio = problem.gain("best peer") if peers else problem.ours() / others[0]
        rows.append([problem.name, problem.part, shown(problem.solved()),
                     shown(mean(float(run["search_us"]) for run in problem.runs)),
                     *map(problem.cell, [problem.ours(), *others]), shown(ratio, 2)])
    print_table(rows)


def summary_row(title: str, problems: list[Problem], measure: Callable[[Problem], float],
                average: Callable[[Iterable[float]], float] = geometric_mean) -> list[str]:
    parts = [[problem for problem in problems if part in (problem.part, "all")]
             for part in ("tuning", "reporting", "all")]
    return [title, *(shown(average(map(measure, part)), 2) for part in parts)]


def summarise(title: str, problems: list[Problem], free: dict[str, Problem]) -> list[list[str]]:
    rows = [[*summary_row(f"{title}: {peer} / ours", problems, partial(Problem.gain, peer=peer)),
             shown(geometric_mean(problem.gain(peer, quoted=True) for problem in problems), 2)]
            for peer in [*peers_of(problems), "best peer"]]
    if not peers_of(problems):
        rows = [[*summary_row(f"{title}: with / without grid", problems,
                              lambda problem: problem.ours() / free[problem.name].ours()), "-"]]
    return [*rows, [*summary_row(f"{title}: solved %", problems, Problem.solved, mean), "-"]]


def print_suites(problems: dict[str, Problem], brief: bool) -> None:
    free = {name.removesuffix(":free"): problem for name, problem in problems.items()
            if name.endswith(":free")}
    suites = {"least squares": ("more-wild", "nist"), "of those NIST": ("nist",),
              "more NIST": ("more-nist",), "CEC 2006": ("cec-2006",),
              "more designs": ("more-designs",), "steps": ("steps",)}
    rows = []
    for title, groups in suites.items():
        members = [problem for name, problem in problems.items()
                   if problem.group in groups and (problem.peers or name in free)]
        if members and not brief and groups != ("nist",):
            print_problems(title, members, free)
        rows += summarise(title, members, free) if members else []
    if rows:
        print_table([["measure", "tuning", "reporting", "all", "all, quoted"], *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("problems", nargs="*", help="names, patterns or groups; default: all")
    parser.add_argument("--seeds", default="1-5")
    parser.add_argument("--nist", help="the folder of NIST's data files")
    parser.add_argument("--brief", action="store_true", help="no rows for single problems")
    parser.add_argument("--build", type=Path, default=BUILD)
    parser.add_argument("--peer-python", default=sys.executable, metavar="PYTHON",
                        help="an interpreter that has the peers; used for runs not in peers.tsv")
    options, others = parser.parse_known_args()
    chosen = [*options.problems, *(["--nist", options.nist] if options.nist else [])]
    driver = [str(options.build / "bench/suites/suites"), "--seeds", options.seeds,
              *driver_words(others)]

    problems = run_search([*driver, *chosen])
    if subprocess.run([options.peer_python, HERE / "peers.py", "--build", options.build,
                       *chosen]).returncode:
        print("Going on with the peers' stored runs.", file=sys.stderr)
    add_peers(problems)
    print_suites(problems, options.brief)
    if serial := problems.get("gearshift"):
        wide = run_search([*driver, "--in-flight", WORKERS, "gearshift"])["gearshift"]
        print(f"Gear shift from its start: {serial.cell(serial.ours())} evaluations; "
              f"{wide.cell(wide.median(wide.runs, 'rounds'))} rounds of {WORKERS}")
    if not options.nist:
        print("Without --nist, the problems that need NIST's files are left out.", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
