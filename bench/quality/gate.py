#!/usr/bin/python3
"""Fails if the search needs clearly more evaluations than baseline.tsv, on any problem or in all.

Other options, written as --KEY=VALUE, go to the drivers.
"""
import argparse
import csv
import math
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import results
from summary import print_table, shown

# Another CPU's rounding sends a search down another path, so a cost may rise by this many standard
# errors of the mean over the seeds: about 3 of a difference between two such means. It may always
# rise by the least factor.
STANDARD_ERRORS = 4.5
LEAST_FACTOR = 1.1
LEAST_FACTOR_IN_ALL = 1.05

# A driver, the number in flight, the number of seeds and the problems.
CASES = [
    ("quality", 1, 30, "peaks-2 peaks-5 ridges-5 bounds-5 valleys-2 roots-3 fit-3 fit-8 noisy-5 "
                       "funnels-2 cec4 cec10"),
    ("quality", 1, 16, "peaks-10 misfit-12 spectrum-9 kinks-5 cec6 cec7 wells-30 fit-30 "
                       "lattice-8 ripples-5 keel-10 bounds-20"),
    ("quality", 31, 10, "peaks-5 fit-8"),
    ("suites", 1, 30, "mw4-2 mw10-3 mw14-4 mw15-8 mw19-8 g07 g09 g10 g24 hs43 sizing-8 bowl-4"),
    ("suites", 1, 5, "gearshift"),
]


@dataclass
class Cost:
    """The mean over the seeds of the logarithm of the evaluations."""

    mean: float
    standard_error: float

    def limit(self, least_factor: float) -> float:
        return self.mean + max(math.log(least_factor), STANDARD_ERRORS * self.standard_error)


def log_evaluations(run: dict[str, str]) -> float:
    """To the solution, or the mean over the optima. A miss counts as twice the budget."""
    if "solved" in run:
        wanted, hits = 1, [run["evaluations"]] * int(run["solved"])
    else:
        wanted, hits = int(run["optima"]), [at for at in run["hits"].split(",") if at]
    counts = [*map(int, hits), *[2 * int(run["budget"])] * (wanted - len(hits))]
    return statistics.fmean(map(math.log, counts))


def measure(build: Path, chosen: list[str], others: list[str]) -> dict[str, Cost]:
    logs: dict[str, list[float]] = {}
    for driver, in_flight, seeds, problems in CASES:
        names = [name for name in problems.split() if name in chosen or not chosen]
        if not names:
            continue
        rows = subprocess.check_output(
            [build / "bench" / driver / driver, *(["--stop"] if driver == "quality" else []),
             "--in-flight", str(in_flight), "--seeds", f"1-{seeds}", *others, *names], text=True)
        for run in csv.DictReader(rows.splitlines(), delimiter="\t"):
            name = run["problem"] + (f", {in_flight} in flight" if in_flight > 1 else "")
            logs.setdefault(name, []).append(log_evaluations(run))
    return {name: Cost(statistics.fmean(own), statistics.stdev(own) / math.sqrt(len(own)))
            for name, own in logs.items()}


def in_all(costs: list[Cost]) -> Cost:
    return Cost(statistics.fmean(cost.mean for cost in costs),
                math.hypot(*(cost.standard_error for cost in costs)) / len(costs))


def read_baseline(path: Path) -> dict[str, Cost]:
    return {row["problem"]: Cost(math.log(float(row["evaluations"])), float(row["relative_error"]))
            for row in results.read_table(path)}


def write_baseline(path: Path, costs: dict[str, Cost]) -> None:
    path.write_text("problem\tevaluations\trelative_error\n" + "".join(
        f"{name}\t{math.exp(cost.mean):.1f}\t{cost.standard_error:.3f}\n"
        for name, cost in costs.items()))


def compare(costs: dict[str, Cost], baseline: dict[str, Cost]) -> list[str]:
    """Prints both, and returns the problems that are over their limits."""
    if missing := costs.keys() - baseline.keys():
        sys.exit(f"The baseline lacks {'; '.join(missing)}: use --renew.")
    pairs = [(name, cost, baseline[name], LEAST_FACTOR) for name, cost in costs.items()]
    pairs.append(("all", in_all([*costs.values()]), in_all([baseline[name] for name in costs]),
                  LEAST_FACTOR_IN_ALL))
    rows = [["problem", "evaluations", "baseline", "ratio", "limit"]]
    for name, cost, stored, factor in pairs:
        rows.append([name, shown(math.exp(cost.mean)), shown(math.exp(stored.mean)),
                     shown(math.exp(cost.mean - stored.mean), 2),
                     shown(math.exp(stored.limit(factor) - stored.mean), 2)])
    print_table(rows)
    return [name for name, cost, stored, factor in pairs if cost.mean > stored.limit(factor)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("problems", nargs="*", help="names; default: all")
    parser.add_argument("--renew", action="store_true", help="replace the baseline by this run")
    parser.add_argument("--baseline", type=Path, default=results.HERE / "baseline.tsv")
    parser.add_argument("--build", type=Path, default=results.BUILD)
    options, others = parser.parse_known_args()
    costs = measure(options.build, options.problems, results.driver_words(others))
    if not costs:
        parser.error("the gate has none of these problems")
    if options.renew:
        write_baseline(options.baseline, costs)
    elif worse := compare(costs, read_baseline(options.baseline)):
        sys.exit(f"Worse than the baseline: {'; '.join(worse)}")


if __name__ == "__main__":
    main()
